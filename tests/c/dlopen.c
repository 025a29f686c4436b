/* A plug-in host loads the library, uses it on threads, and unloads it, again and again. */
#include <cdtree.h>
#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>

#undef NDEBUG
#include <assert.h>

#define CALL(name) (__extension__(__typeof__(name) *) dlsym(library, #name))

enum { ROWS = 40000, ROUNDS = 1100 };
static const char LIBRARY[] = "libcdtree.so";
static float x[ROWS];
static int32_t y[ROWS];
static pthread_barrier_t turn;

static int threads;

static void use(void *library) {
    cdtree_tree *tree;
    int32_t label;
    assert(CALL(cdtree_new)(1, 0, 0, &tree) == CDTREE_OK);
    assert(CALL(cdtree_predict)(tree, x, 1, 1, 0, &label) == CDTREE_ERROR_NOT_BUILT);
    assert(CALL(cdtree_set_int)(tree, "threads", threads) == CDTREE_OK);
    assert(CALL(cdtree_build_tree)(tree, x, y, ROWS, 1, 0, "CART") == CDTREE_OK);
    assert(CALL(cdtree_predict)(tree, x + ROWS - 1, 1, 1, 0, &label) == CDTREE_OK && label == 1);
    assert(threads > 1 || CALL(cdtree_save)(tree, "dlopen.cdtree") == CDTREE_OK);
    CALL(cdtree_free)(tree);
}

/* Ends after dlclose, which is when the destructors that the library left on the thread run. */
static void *use_and_linger(void *library) {
    use(library);
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    return NULL;
}

int main(void) {
    for (int row = 0; row < ROWS; ++row) x[row] = (float)row, y[row] = row > ROWS / 2;
    pthread_barrier_init(&turn, NULL, 2);
    size_t settled = 0;
    /* More rounds than a process has thread-local keys. */
    for (int round = 0; round < ROUNDS; ++round) {
        /* A threaded call happens to pin the library, which would hide a fault of the others. */
        threads = round < 10 ? 1 : 2;
        void *library = dlopen(LIBRARY, RTLD_NOW);
        pthread_t thread;
        assert(library && pthread_create(&thread, NULL, use_and_linger, library) == 0);
        use(library);
        pthread_barrier_wait(&turn);
        assert(dlclose(library) == 0);
        pthread_barrier_wait(&turn);
        assert(pthread_join(thread, NULL) == 0);
        if (round == 100) settled = mallinfo2().uordblks;
    }
    const size_t last = mallinfo2().uordblks;
    printf("%d rounds: the heap went from %zu to %zu bytes\n", ROUNDS, settled, last);
    assert(last < settled + 65536);
    puts("ok " __FILE__);
    return 0;
}
