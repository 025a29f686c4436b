/* Tables and trees for the C tests. */
#ifndef FIXTURES_H
#define FIXTURES_H

#include "check.h"

enum { COLS = 6 };

static inline cdtree_matrix doubles(const double *x, size_t rows, size_t cols) {
    return (cdtree_matrix){x, CDTREE_DOUBLE, rows, cols, (ptrdiff_t)cols, 1};
}

static inline cdtree_dataset labelled(cdtree_matrix x, const int32_t *y) {
    return (cdtree_dataset){.x = x, .labels = y, .y_count = x.rows};
}

static inline cdtree_dataset valued(cdtree_matrix x, const double *y) {
    return (cdtree_dataset){.x = x, .values = y, .y_count = x.rows};
}

static inline cdtree_tree *new_tree(void) {
    cdtree_tree *tree;
    OK(cdtree_new(-1, 0, 0, &tree));
    return tree;
}

static inline cdtree_tree *fitted(cdtree_dataset data) {
    cdtree_tree *tree = new_tree();
    OK(cdtree_fit(tree, &data, NULL));
    return tree;
}

static inline cdtree_node node_of(const cdtree_tree *tree, size_t index) {
    cdtree_node node;
    OK(cdtree_get_nodes(tree, index, 1, &node));
    return node;
}

static inline cdtree_prediction predict_one(const cdtree_tree *tree, double x) {
    cdtree_prediction prediction;
    OK(cdtree_predict_row_double(tree, &x, 1, &prediction));
    return prediction;
}

static inline void set_categorical(cdtree_tree *tree, size_t cols, size_t col) {
    cdtree_schema *schema;
    OK(cdtree_schema_new(cols, &schema));
    OK(cdtree_schema_set_column(schema, col, NULL, 1, NULL, 0));
    OK(cdtree_set_schema(tree, schema));
    cdtree_schema_free(schema);
}

static inline int same_tree(const cdtree_tree *left, const cdtree_tree *right) {
    uint8_t *bytes[2];
    size_t size[2];
    OK(cdtree_to_bytes(left, &bytes[0], &size[0]));
    OK(cdtree_to_bytes(right, &bytes[1], &size[1]));
    const int same = size[0] == size[1] && memcmp(bytes[0], bytes[1], size[0]) == 0;
    cdtree_free_buffer(bytes[0]);
    cdtree_free_buffer(bytes[1]);
    return same;
}

/* Noisy rows that all differ, so an unpruned tree is large and gets each one right. Column 0 holds codes, and
 * column 1 has gaps. */
typedef struct {
    double *x, *values;
    int32_t *labels;
    cdtree_dataset classes, numbers;
} Rows;

static inline double uniform(uint64_t *state) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (double)(*state >> 40) / (1 << 24);
}

static inline Rows make_rows(size_t count, uint64_t seed) {
    Rows rows = {.x = malloc(count * COLS * sizeof(double)),
                 .values = malloc(count * sizeof(double)),
                 .labels = malloc(count * sizeof(int32_t))};
    CHECK(rows.x && rows.values && rows.labels);
    for (size_t row = 0; row < count; ++row) {
        double *cells = rows.x + row * COLS;
        for (size_t col = 0; col < COLS; ++col) cells[col] = uniform(&seed);
        rows.values[row] = cells[0] + cells[1] + cells[2] + uniform(&seed);
        rows.labels[row] = (int32_t)rows.values[row];
        cells[0] = floor(cells[0] * 8);
        if (cells[3] < 0.1) cells[1] = NAN;
    }
    rows.classes = labelled(doubles(rows.x, count, COLS), rows.labels);
    rows.numbers = valued(rows.classes.x, rows.values);
    return rows;
}

static inline void free_rows(Rows rows) {
    free(rows.x);
    free(rows.values);
    free(rows.labels);
}

static inline int predicts(const cdtree_tree *tree, const cdtree_dataset *data) {
    int32_t *labels = malloc(data->y_count * sizeof *labels);
    OK(cdtree_predict_labels(tree, &data->x, labels, data->y_count));
    const int right = memcmp(labels, data->labels, data->y_count * sizeof *labels) == 0;
    free(labels);
    return right;
}

#endif
