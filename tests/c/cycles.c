/* Memory does not grow with use, and one-row prediction takes none. */
#include <malloc.h>

#include "fixtures.h"

/* Counts calls on their way to glibc. */
void *__libc_malloc(size_t size);
static size_t allocations;
void *malloc(size_t size) {
    __atomic_add_fetch(&allocations, 1, __ATOMIC_RELAXED);
    return __libc_malloc(size);
}

static size_t heap_in_use(void) {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static void build_and_free(const Rows *rows, int cycles) {
    const char *algorithms[] = {"ID3", "C4.5", "CART", "CART"};
    for (int cycle = 0; cycle < cycles; ++cycle) {
        cdtree_tree *tree = new_tree();
        OK(cdtree_set_string(tree, "algorithm", algorithms[cycle % 4]));
        OK(cdtree_set_int(tree, "threads", 2));
        OK(cdtree_fit(tree, cycle % 4 == 3 ? &rows->numbers : &rows->classes, NULL));
        FAILS(PARAMETER, "unknown", cdtree_set_int(tree, "none", 0));
        cdtree_free(tree);
    }
}

static void check_growth(size_t row_count, int cycles) {
    Rows rows = make_rows(row_count, 1);
    build_and_free(&rows, 100);
    const size_t before = heap_in_use();
    build_and_free(&rows, cycles);
    const size_t after = heap_in_use();
    printf("%d builds of %zu rows: the heap went from %zu to %zu bytes\n", cycles, row_count, before, after);
    /* The allocator's caches count as in use. */
    CHECK(after < before + 65536);
    free_rows(rows);
}

static void many_builds_do_not_grow_memory(void) {
    check_growth(30, 100000);
    check_growth(8000, 500);
}

static void one_row_allocates_nothing(void) {
    Rows rows = make_rows(500, 2);
    size_t before = allocations;
    cdtree_tree *tree = fitted(rows.classes);
    CHECK(allocations > before);
    before = allocations;
    for (size_t row = 0; row < 500; ++row) {
        cdtree_prediction one;
        double shares[4];
        OK(cdtree_predict_row_double(tree, rows.x + row * COLS, COLS, &one));
        OK(cdtree_get_node_probabilities(tree, one.node, 1, shares, 4));
        CHECK(shares[rows.labels[row]] == 1);
    }
    CHECK(allocations == before);
    cdtree_free(tree);
    free_rows(rows);
}

int main(void) {
    RUN(many_builds_do_not_grow_memory);
    RUN(one_row_allocates_nothing);
    return 0;
}
