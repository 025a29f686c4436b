/* What hosts do to their libraries: fork, threads, small stacks, locales and full disks. */
#include <dirent.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixtures.h"

static const char *const FORMATS[] = {"text", "rules", "dot", "json", "c"};

static size_t entries_in(const char *path) {
    size_t count = 0;
    DIR *folder = opendir(path);
    CHECK(folder != NULL);
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += strcmp(entry->d_name, ".") && strcmp(entry->d_name, "..");
    closedir(folder);
    return count;
}

static cdtree_tree *fitted_on_threads(const cdtree_dataset *data, int threads) {
    cdtree_tree *tree = new_tree();
    OK(cdtree_set_int(tree, "threads", threads));
    OK(cdtree_fit(tree, data, NULL));
    return tree;
}

static void fork_after_a_threaded_fit(void) {
    Rows rows = make_rows(20000, 1);
    cdtree_tree *tree = fitted_on_threads(&rows.classes, 4);
    const pid_t child = fork();
    int status;
    if (child == 0) {
        alarm(600);
        cdtree_tree *again = fitted_on_threads(&rows.classes, 4);
        CHECK(same_tree(tree, again) && predicts(tree, &rows.classes));
        cdtree_free(again);
    } else {
        CHECK(waitpid(child, &status, 0) == child && status == 0);
    }
    cdtree_free(tree);
    free_rows(rows);
    if (child == 0) exit(0);
}

enum { READERS = 16, BUILDERS = 3, SHARED_ROWS = 8000 };
static Rows shared_rows;
static cdtree_tree *shared_tree;
static pthread_barrier_t start;

static void *read_shared_tree(void *number) {
    const size_t me = (size_t)number;
    char own_error[32];
    cdtree_prediction one;
    snprintf(own_error, sizeof own_error, "x has %zu columns", COLS + 1 + me);
    pthread_barrier_wait(&start);
    FAILS(SHAPE, own_error, cdtree_predict_row_double(shared_tree, shared_rows.x, COLS + 1 + me, &one));
    for (size_t step = 0; step < SHARED_ROWS; ++step) {
        const size_t row = (step + me * 997) % SHARED_ROWS;
        OK(cdtree_predict_row_double(shared_tree, shared_rows.x + row * COLS, COLS, &one));
        CHECK(one.label == shared_rows.labels[row]);
    }
    CHECK(predicts(shared_tree, &shared_rows.classes) && strstr(cdtree_last_error(), own_error));
    return NULL;
}

static void *build_own_tree(void *number) {
    pthread_barrier_wait(&start);
    cdtree_tree *tree = fitted_on_threads(&shared_rows.classes, (int)((size_t)number - READERS + 1));
    CHECK(same_tree(tree, shared_tree));
    cdtree_free(tree);
    return NULL;
}

static void threads_share_one_tree_while_others_build(void) {
    pthread_t threads[READERS + BUILDERS];
    shared_rows = make_rows(SHARED_ROWS, 2);
    shared_tree = fitted(shared_rows.classes);
    CHECK(pthread_barrier_init(&start, NULL, COUNT(threads)) == 0);
    for (size_t i = 0; i < COUNT(threads); ++i)
        CHECK(pthread_create(&threads[i], NULL, i < READERS ? read_shared_tree : build_own_tree, (void *)i) ==
              0);
    for (size_t i = 0; i < COUNT(threads); ++i) CHECK(pthread_join(threads[i], NULL) == 0);
    cdtree_free(shared_tree);
    free_rows(shared_rows);
}

static void *use_a_very_deep_tree(void *unused) {
    enum { ROWS = 5000 };
    static double x[ROWS];
    static int32_t y[ROWS];
    for (int32_t row = 0; row < ROWS; ++row) x[row] = row, y[row] = row % 2;
    const cdtree_dataset data = labelled(doubles(x, ROWS, 1), y);
    cdtree_tree *tree = fitted_on_threads(&data, 1), *copy, *loaded;
    size_t depth;
    OK(cdtree_get_depth(tree, &depth));
    CHECK(depth == ROWS - 1 && predicts(tree, &data));
    OK(cdtree_clone(tree, &copy));
    OK(cdtree_save(copy, "deep.cdtree"));
    OK(cdtree_load("deep.cdtree", &loaded));
    CHECK(predicts(loaded, &data));
    for (size_t i = 0; i < COUNT(FORMATS); ++i) {
        char *text;
        OK(cdtree_export(loaded, FORMATS[i], NULL, &text, NULL));
        cdtree_free_buffer(text);
    }
    OK(cdtree_set_double(tree, "ccp_alpha", 1e-9));
    OK(cdtree_fit(tree, &data, &data));
    CHECK(predicts(tree, &data));

    /* Every other path runs on this stack too. */
    Rows rows = make_rows(300, 3);
    const char *algorithms[] = {"ID3", "C4.5", "auto"};
    for (size_t i = 0; i < COUNT(algorithms); ++i) {
        OK(cdtree_set_string(copy, "algorithm", algorithms[i]));
        OK(cdtree_fit(copy, &rows.classes, NULL));
    }
    OK(cdtree_fit(copy, &rows.numbers, NULL));
    cdtree_csv_reader *reader;
    cdtree_table *table;
    OK(cdtree_csv_reader_new(NULL, &reader));
    OK(cdtree_csv_read_bytes(reader, (const uint8_t *)"a,y\n1,x\n2,z\n", 12, NULL, &table));
    cdtree_table_free(table);
    cdtree_csv_reader_free(reader);
    free_rows(rows);
    cdtree_free(tree);
    cdtree_free(copy);
    cdtree_free(loaded);
    return unused;
}

/* AddressSanitizer pads every local and shares no slots between them, so its frames are several times as large. */
#ifdef __SANITIZE_ADDRESS__
enum { STACK_BYTES = 1 << 20 };
#else
enum { STACK_BYTES = 128 << 10 };
#endif

static void a_stack_of_128_kib(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    CHECK(pthread_attr_init(&attributes) == 0 && pthread_attr_setstacksize(&attributes, STACK_BYTES) == 0);
    CHECK(pthread_create(&thread, &attributes, use_a_very_deep_tree, NULL) == 0 &&
          pthread_join(thread, NULL) == 0);
    pthread_attr_destroy(&attributes);
}

static void a_locale_with_decimal_commas(void) {
    const cdtree_dataset data =
        labelled(doubles((double[]){0.3, 0.30000000000000004}, 2, 1), (int32_t[]){0, 1});
    cdtree_tree *tree = fitted(data), *loaded;
    char *before[COUNT(FORMATS)], *after;
    OK(cdtree_save(tree, "locale.cdtree"));
    for (size_t i = 0; i < COUNT(FORMATS); ++i) OK(cdtree_export(tree, FORMATS[i], NULL, &before[i], NULL));

    CHECK(setlocale(LC_ALL, "de_DE.UTF-8") && *localeconv()->decimal_point == ',');
    OK(cdtree_load("locale.cdtree", &loaded));
    CHECK(node_of(loaded, 0).threshold == 0.3 && predicts(loaded, &data) && same_tree(tree, loaded));
    for (size_t i = 0; i < COUNT(FORMATS); ++i) {
        OK(cdtree_export(loaded, FORMATS[i], NULL, &after, NULL));
        CHECK(strcmp(before[i], after) == 0);
        cdtree_free_buffer(before[i]);
        cdtree_free_buffer(after);
    }
    cdtree_csv_reader *reader;
    cdtree_table *table;
    cdtree_dataset read;
    OK(cdtree_csv_reader_new(NULL, &reader));
    OK(cdtree_csv_read_bytes(reader, (const uint8_t *)"0.3,0\n1.5,1\n", 12, NULL, &table));
    OK(cdtree_table_get_dataset(table, &read));
    CHECK(read.x.rows == 2 && *(const double *)read.x.data == 0.3);
    setlocale(LC_ALL, "C");
    cdtree_table_free(table);
    cdtree_csv_reader_free(reader);
    cdtree_free(tree);
    cdtree_free(loaded);
}

/* A cap on file size fails a write part way, as a full disk does, and needs no rights. */
static void a_full_disk_keeps_the_old_file(void) {
    Rows rows = make_rows(2000, 4);
    cdtree_tree *old = fitted(rows.classes), *larger = fitted(rows.numbers), *loaded;
    OK(cdtree_save(old, "full.cdtree"));
    const size_t files = entries_in(".");
    struct rlimit usual;
    CHECK(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    for (rlim_t room = 0; room < 30000; room += 10000) {
        CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){room, usual.rlim_max}) == 0);
        const cdtree_status status = cdtree_save(larger, "full.cdtree");
        CHECK(setrlimit(RLIMIT_FSIZE, &usual) == 0);
        FAILS(IO, "full.cdtree", status);
        OK(cdtree_load("full.cdtree", &loaded));
        CHECK(same_tree(loaded, old) && entries_in(".") == files);
        cdtree_free(loaded);
    }
    cdtree_free(old);
    cdtree_free(larger);
    free_rows(rows);
}

int main(void) {
    RUN(fork_after_a_threaded_fit);
    RUN(threads_share_one_tree_while_others_build);
    RUN(a_stack_of_128_kib);
    RUN(a_locale_with_decimal_commas);
    RUN(a_full_disk_keeps_the_old_file);
    return 0;
}
