/* Each mistake gives its own status and a message that names the cause. */
#include <errno.h>

#include "fixtures.h"

static const float X[] = {1, 2, 3, 4};
static const double WIDE[] = {1, 2, 3, 4};
static const int32_t Y[] = {0, 0, 1, 1};
static cdtree_tree *tree;
static int32_t labels[4];

static void before_any_build(void) {
    cdtree_prediction prediction;
    char stale, *text = &stale;
    FAILS(NOT_BUILT, "not built", cdtree_predict(tree, X, 4, 1, 0, labels));
    FAILS(NOT_BUILT, "not built", cdtree_predict_row_float(tree, X, 1, &prediction));
    FAILS(NOT_BUILT, "not built", cdtree_save(tree, "never"));
    FAILS(NOT_BUILT, "not built", cdtree_export(tree, "text", NULL, &text, NULL));
    CHECK(text == NULL);
}

static void null_pointers(void) {
    FAILS(POINTER, "out is NULL", cdtree_new(4, 3, 0, NULL));
    FAILS(POINTER, "tree is NULL", cdtree_build_tree(NULL, X, Y, 4, 1, 0, "ID3"));
    FAILS(POINTER, "x is NULL", cdtree_build_tree(tree, NULL, Y, 4, 1, 0, "ID3"));
    FAILS(POINTER, "y is NULL", cdtree_build_tree(tree, X, NULL, 4, 1, 0, "ID3"));
    FAILS(POINTER, "algorithm is NULL", cdtree_build_tree(tree, X, Y, 4, 1, 0, NULL));
    FAILS(POINTER, "validation x is NULL",
          cdtree_build_tree_with_validation(tree, X, Y, 4, NULL, Y, 4, 1, 0, "ID3"));
    FAILS(POINTER, "validation y is NULL",
          cdtree_build_tree_with_validation(tree, X, Y, 4, X, NULL, 4, 1, 0, "ID3"));
    FAILS(POINTER, "training is NULL", cdtree_fit(tree, NULL, NULL));
    FAILS(POINTER, "tree is NULL", cdtree_predict(NULL, X, 4, 1, 0, labels));
    FAILS(POINTER, "x is NULL", cdtree_predict(tree, NULL, 4, 1, 0, labels));
    FAILS(POINTER, "labels is NULL", cdtree_predict(tree, X, 4, 1, 0, NULL));
    FAILS(POINTER, "path is NULL", cdtree_save(tree, NULL));
    FAILS(POINTER, "name is NULL", cdtree_set_int(tree, NULL, 1));
    cdtree_free(NULL);
    cdtree_free_buffer(NULL);
    cdtree_schema_free(NULL);
    cdtree_table_free(NULL);
    cdtree_csv_reader_free(NULL);
}

static void bad_shapes(void) {
    FAILS(SHAPE, "0 rows", cdtree_build_tree(tree, X, Y, 0, 1, 0, "CART"));
    FAILS(SHAPE, "0 rows", cdtree_build_tree(tree, NULL, NULL, 0, 1, 0, "CART"));
    FAILS(SHAPE, "0 columns", cdtree_build_tree(tree, X, Y, 4, 0, 0, "CART"));
    FAILS(SHAPE, "validation x is empty",
          cdtree_build_tree_with_validation(tree, X, Y, 4, X, Y, 0, 1, 0, "ID3"));
    FAILS(SHAPE, "0 rows", cdtree_predict(tree, X, 0, 1, 0, labels));
    FAILS(SHAPE, "2 columns, but the tree was built on 1", cdtree_predict(tree, X, 2, 2, 0, labels));
    FAILS(SHAPE, "0 columns, but the tree was built on 1", cdtree_predict(tree, X, 2, 0, 0, labels));
    cdtree_dataset data = labelled(doubles(WIDE, 3, 1), Y);
    data.y_count = 2;
    FAILS(SHAPE, "3 rows, but y has 2", cdtree_fit(tree, &data, NULL));
    FAILS(SHAPE, "4 places", cdtree_predict_labels(tree, &data.x, labels, 4));
    FAILS(SHAPE, "4 places", cdtree_get_classes(tree, labels, 4));
    cdtree_node node;
    FAILS(SHAPE, "node 3 is out of range", cdtree_get_nodes(tree, 3, 1, &node));
    FAILS(SHAPE, "out of range", cdtree_get_nodes(tree, SIZE_MAX, 2, &node));
}

static void sizes_past_the_address_space(void) {
    const size_t half = (size_t)1 << (4 * sizeof(size_t));
    for (cdtree_layout layout = 0; layout < 2; ++layout) {
        FAILS(LIMIT, "address space", cdtree_build_tree(tree, X, Y, half, half, layout, "CART"));
        FAILS(LIMIT, "address space", cdtree_build_tree(tree, X, Y, 2, SIZE_MAX, layout, "CART"));
        FAILS(LIMIT, "address space", cdtree_predict(tree, X, SIZE_MAX, 1, layout, labels));
    }
    cdtree_matrix x = doubles(WIDE, 4, 1);
    x.row_stride = PTRDIFF_MIN;
    FAILS(LIMIT, "address space", cdtree_predict_labels(tree, &x, labels, 4));
}

static void past_the_limits(void) {
    cdtree_dataset data = labelled((cdtree_matrix){WIDE, CDTREE_DOUBLE, 2000000000, 1, 0, 0}, Y);
    data.y_count = 4;
    FAILS(LIMIT, "2000000000 rows", cdtree_fit(tree, &data, NULL));
    data.x.rows = 4;
    data.x.cols = 20000000;
    FAILS(LIMIT, "20000000 columns", cdtree_fit(tree, &data, NULL));

    enum { ROWS = 1000000 };
    static int32_t prices[ROWS];
    for (int32_t row = 0; row < ROWS; ++row) prices[row] = row;
    data = labelled((cdtree_matrix){WIDE, CDTREE_DOUBLE, ROWS, 1, 0, 0}, prices);
    FAILS(LIMIT, "use regression", cdtree_fit(tree, &data, NULL));
}

static void bad_values(void) {
    const float infinite[] = {1, 2, INFINITY, 4};
    FAILS(DATA, "row 2, column 0", cdtree_build_tree(tree, infinite, Y, 4, 1, 0, "CART"));
    FAILS(DATA, "row 2, column 0", cdtree_predict(tree, infinite, 4, 1, 0, labels));
    const double gap[] = {1, NAN, 1, 1}, negative[] = {1, 1, 1, -1}, zero[] = {0, 0, 0, 0};
    cdtree_dataset data = valued(doubles(WIDE, 4, 1), gap);
    FAILS(DATA, "y is NaN at row 1", cdtree_fit(tree, &data, NULL));
    data.labels = Y;
    FAILS(PARAMETER, "both labels and values", cdtree_fit(tree, &data, NULL));
    data.values = NULL;
    data.weight_count = 4;
    FAILS(POINTER, "weights is NULL", cdtree_fit(tree, &data, NULL));
    data.weights = gap;
    FAILS(DATA, "weight is NaN at row 1", cdtree_fit(tree, &data, NULL));
    data.weights = negative;
    FAILS(DATA, "weight is -1 at row 3", cdtree_fit(tree, &data, NULL));
    data.weights = zero;
    FAILS(DATA, "every weight is zero", cdtree_fit(tree, &data, NULL));
    data.x.data = (const char *)WIDE + 1;
    FAILS(POINTER, "x is not aligned", cdtree_fit(tree, &data, NULL));
}

static void bad_arguments(void) {
    cdtree_tree *other = tree;
    FAILS(PARAMETER, "max_bin is -3", cdtree_new(4, -3, 0, &other));
    CHECK(other == NULL);
    FAILS(PARAMETER, "min_info_gain is NaN", cdtree_new(4, 3, NAN, &other));
    FAILS(PARAMETER, "unknown algorithm \"C5.0\"", cdtree_build_tree(tree, X, Y, 4, 1, 0, "C5.0"));
    FAILS(PARAMETER, "algorithm is not UTF-8", cdtree_build_tree(tree, X, Y, 4, 1, 0, "\xff"));
    FAILS(PARAMETER, "layout is 7", cdtree_build_tree(tree, X, Y, 4, 1, 7, "CART"));
    FAILS(PARAMETER, "layout is -1", cdtree_predict(tree, X, 4, 1, -1, labels));
    FAILS(PARAMETER, "unknown setting \"depth\"", cdtree_set_int(tree, "depth", 1));
    FAILS(PARAMETER, "min_samples_leaf is 0", cdtree_set_int(tree, "min_samples_leaf", 0));
    FAILS(PARAMETER, "expected an integer", cdtree_set_double(tree, "max_depth", 2.5));
    FAILS(PARAMETER, "expected 0 or 1", cdtree_set_int(tree, "fold_leaves", 2));
    cdtree_matrix x = doubles(WIDE, 4, 1);
    double values[4];
    FAILS(PARAMETER, "is a classifier", cdtree_predict_values(tree, &x, values, 4));
    x.cell_type = 9;
    FAILS(PARAMETER, "cell_type 9", cdtree_predict_labels(tree, &x, labels, 4));
    char *text;
    FAILS(PARAMETER, "unknown export format \"pdf\"", cdtree_export(tree, "pdf", NULL, &text, NULL));
}

static void bad_files(void) {
    cdtree_tree *loaded;
    FAILS(IO, "absent.cdtree", cdtree_load("absent.cdtree", &loaded));
    CHECK(cdtree_last_errno() == ENOENT);
    FAILS(IO, "absent/tree", cdtree_save(tree, "absent/tree"));
    uint8_t *bytes;
    size_t size;
    OK(cdtree_to_bytes(tree, &bytes, &size));
    for (size_t cut = 0; cut < size; ++cut)
        CHECK(cdtree_from_bytes(bytes, cut, &loaded) == CDTREE_ERROR_MODEL);
    cdtree_free_buffer(bytes);

    cdtree_csv_reader *reader;
    cdtree_table *table;
    const uint8_t ragged[] = "a,b,y\n1,2,0\n3,4,1\n5,1\n";
    OK(cdtree_csv_reader_new(NULL, &reader));
    FAILS(IO, "absent.csv", cdtree_csv_read(reader, "absent.csv", NULL, &table));
    FAILS(CSV, "line 4", cdtree_csv_read_bytes(reader, ragged, sizeof ragged - 1, NULL, &table));
    FAILS(PARAMETER, "header is 3",
          cdtree_csv_read(reader, "absent.csv", &(cdtree_csv_options){.header = 3}, &table));
    cdtree_csv_reader_free(reader);
}

static void the_first_tree_outlives_them_all(void) {
    cdtree_text algorithm;
    OK(cdtree_get_string(tree, "algorithm", &algorithm));
    CHECK(algorithm.size == 4 && memcmp(algorithm.data, "CART", 4) == 0);
    OK(cdtree_predict(tree, X, 4, 1, CDTREE_COL_MAJOR, labels));
    CHECK(memcmp(labels, Y, sizeof Y) == 0);
}

int main(void) {
    CHECK(strcmp(cdtree_last_error(), "") == 0 && strcmp(cdtree_version(), CDTREE_VERSION) == 0);
    tree = new_tree();
    RUN(before_any_build);
    OK(cdtree_build_tree(tree, X, Y, 4, 1, CDTREE_ROW_MAJOR, "cart"));
    RUN(null_pointers);
    RUN(bad_shapes);
    RUN(sizes_past_the_address_space);
    RUN(past_the_limits);
    RUN(bad_values);
    RUN(bad_arguments);
    RUN(bad_files);
    RUN(the_first_tree_outlives_them_all);
    cdtree_free(tree);
    return 0;
}
