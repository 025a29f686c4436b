/* Sparse matrices from raw arrays. */
#include "fixtures.h"

/* 4 rows by 3 columns. Row 1 has its 2 in column 1 as two cells, row 2 stores a 0, and row 3 is unsorted. */
static const float dense[] = {0, 0, 0, 0, 2, 0, 5, 0, 0, 4, -1, 0};
static const int32_t labels[] = {0, 1, 0, 2};
static const int32_t offsets[] = {0, 0, 2, 4, 6}, indices[] = {1, 1, 0, 2, 1, 0};
static const float values[] = {1, 1, 5, 0, -1, 4};

static cdtree_sparse_arrays by_rows(void) {
    return (cdtree_sparse_arrays){sizeof(cdtree_sparse_arrays),
                                  4,
                                  3,
                                  0,
                                  CDTREE_INT32,
                                  CDTREE_FLOAT,
                                  offsets,
                                  indices,
                                  values,
                                  COUNT(values)};
}

static char *grown_on(cdtree_matrix x) {
    const cdtree_dataset data = labelled(x, labels);
    cdtree_tree *tree;
    char *text;
    OK(cdtree_new(-1, 0, 0, &tree));
    OK(cdtree_fit(tree, &data, NULL));
    CHECK(predicts(tree, &data));
    OK(cdtree_export(tree, "json", NULL, &text, NULL));
    cdtree_free(tree);
    return text;
}

static void both_orders_give_the_dense_tree(void) {
    const int64_t starts[] = {0, 2, 4, 4}, rows[] = {2, 3, 1, 3};
    const float cells[] = {5, 4, 2, -1};
    const cdtree_sparse_arrays forms[] = {
        by_rows(),
        {sizeof(cdtree_sparse_arrays), 4, 3, 1, CDTREE_INT64, CDTREE_FLOAT, starts, rows, cells, 4}};
    char *expected = grown_on((cdtree_matrix){dense, CDTREE_FLOAT, 4, 3, 3, 1});
    for (size_t form = 0; form < COUNT(forms); ++form) {
        cdtree_sparse *sparse;
        cdtree_matrix x;
        OK(cdtree_sparse_new(&forms[form], &sparse));
        OK(cdtree_sparse_get_matrix(sparse, &x));
        char *found = grown_on(x);
        CHECK(strcmp(found, expected) == 0);
        cdtree_free_buffer(found);
        cdtree_sparse_free(sparse);
    }
    cdtree_free_buffer(expected);
}

#define REFUSED(kind, words, change)                                       \
    do {                                                                   \
        cdtree_sparse_arrays arrays = by_rows();                           \
        cdtree_sparse *sparse;                                             \
        arrays.change;                                                     \
        CHECK(cdtree_sparse_new(&arrays, &sparse) == CDTREE_ERROR_##kind); \
        CHECK(strstr(cdtree_last_error(), words) != NULL);                 \
        CHECK(sparse == NULL);                                             \
    } while (0)

static void bad_arrays_are_refused(void) {
    const int32_t falling[] = {0, 3, 2, 4, 6}, negative[] = {1, 1, 0, -2, 1, 0};
    REFUSED(DATA, "offset 2", offsets = falling);
    REFUSED(DATA, "its 5 stored cells", count = 5);
    REFUSED(DATA, "column -2", indices = negative);
    REFUSED(DATA, "there are 2 columns", cols = 2);
    REFUSED(LIMIT, "columns", cols = SIZE_MAX);
    REFUSED(LIMIT, "offsets", rows = SIZE_MAX);
    REFUSED(POINTER, "values", values = NULL);
    REFUSED(PARAMETER, "index_type", index_type = CDTREE_INT16);
    REFUSED(PARAMETER, "size", size = 0);
}

int main(void) {
    RUN(both_orders_give_the_dense_tree);
    RUN(bad_arrays_are_refused);
    return 0;
}
