/* Explanations, rules, SHAP values and scores in C. */
#include "check.h"

static const double CELLS[] = {1, 0, 2, 0, 3, 0, 4, 0};
static const int32_t LABELS[] = {7, 7, 7, 9}, LATER[] = {7, 8, 9, 9};

static cdtree_dataset rows_with(const int32_t *labels) {
    const cdtree_dataset data = {{CELLS, CDTREE_DOUBLE, 4, 2, 2, 1}, labels, NULL, labels ? 4 : 0, NULL, 0};
    return data;
}

static cdtree_tree *built(void) {
    const cdtree_dataset data = rows_with(LABELS);
    cdtree_tree *tree;
    OK(cdtree_new(-1, 0, 0, &tree));
    OK(cdtree_fit(tree, &data, NULL));
    return tree;
}

static int is(cdtree_text text, const char *expected) {
    return text.size == strlen(expected) && !memcmp(text.data, expected, text.size);
}

static void columns_are_read_by_name(void) {
    cdtree_tree *tree = built();
    const cdtree_dataset later = rows_with(LATER), unanswered = rows_with(NULL);
    cdtree_columns *columns;
    cdtree_text texts[4], name, kind;
    double numbers[2];
    size_t rows, cols;

    OK(cdtree_rules(tree, &later, &columns));
    OK(cdtree_columns_get_shape(columns, &rows, &cols));
    OK(cdtree_columns_get_name(columns, 2, &name, &kind));
    CHECK(rows == 2 && cols == 10 && is(name, "prediction") && is(kind, "label"));
    OK(cdtree_columns_get_numbers(columns, "score", numbers, 2));
    CHECK(numbers[0] == 1.0 / 3 && numbers[1] == 1);
    OK(cdtree_columns_get_texts(columns, "rule", texts, 2));
    CHECK(is(texts[1], "x[0] > 3.5"));
    FAILS(PARAMETER, "expected one of node, rule", cdtree_columns_get_numbers(columns, "gain", numbers, 2));
    FAILS(PARAMETER, "holds numbers", cdtree_columns_get_texts(columns, "rows", texts, 2));
    FAILS(SHAPE, "needs 2", cdtree_columns_get_numbers(columns, "rows", numbers, 1));
    FAILS(SHAPE, "out of range", cdtree_columns_get_name(columns, cols, &name, &kind));
    cdtree_columns_free(columns);

    OK(cdtree_rules(tree, &unanswered, &columns));
    OK(cdtree_columns_get_numbers(columns, "rows", numbers, 2));
    CHECK(numbers[0] == 3 && numbers[1] == 1);
    cdtree_columns_free(columns);

    OK(cdtree_explain(tree, &later.x, NULL, &columns));
    OK(cdtree_columns_get_texts(columns, "explanation", texts, 4));
    CHECK(is(texts[3], "class = 9 (1 row, 100% correct) at node 2, because\n  x[0] is 4, so x[0] > 3.5"));
    cdtree_columns_free(columns);
    cdtree_columns_free(NULL);
    cdtree_free(tree);
}

static void shap_values_and_scores_are_written(void) {
    cdtree_tree *tree = built();
    const cdtree_dataset later = rows_with(LATER);
    const double expected_counts[] = {1, 0, 0, 1, 0, 0, 1, 0, 1};
    double values[4][2][2], expected[2], score, *counts;
    int32_t *labels;
    size_t size;

    OK(cdtree_get_expected_value(tree, expected, 2));
    OK(cdtree_shap_values(tree, &later.x, &values[0][0][0], 16));
    CHECK(expected[1] == 0.25 && fabs(values[3][0][1] - 0.75) < 1e-15 && values[3][1][1] == 0);
    FAILS(SHAPE, "8 places", cdtree_shap_values(tree, &later.x, &values[0][0][0], 8));
    OK(cdtree_score(tree, &later, &score));
    OK(cdtree_confusion_matrix(tree, &later, &labels, &counts, &size));
    CHECK(score == 0.5 && size == 3 && labels[1] == 8 &&
          !memcmp(counts, expected_counts, sizeof expected_counts));
    cdtree_free_buffer(labels);
    cdtree_free_buffer(counts);
    cdtree_free(tree);
}

static void tables_are_learnt_without_a_tree(void) {
    const cdtree_dataset data = rows_with(LABELS);
    const int64_t groups[] = {1, 1, 2, 2};
    cdtree_tree *tree;
    cdtree_columns *columns;
    double numbers[2];
    OK(cdtree_new(-1, 0, 0, &tree));
    OK(cdtree_cross_validate(tree, &data, 5, groups, 4, &columns));
    OK(cdtree_columns_get_numbers(columns, "score", numbers, 2));
    CHECK(numbers[0] + numbers[1] == 1.5);
    cdtree_columns_free(columns);
    OK(cdtree_pruning_table(tree, &data, 2, NULL, 0, &columns));
    OK(cdtree_columns_get_numbers(columns, "alpha", numbers, 2));
    CHECK(numbers[0] == 0 && numbers[1] == 0.375);
    cdtree_columns_free(columns);
    OK(cdtree_split_candidates(tree, &data, NULL, 0, &columns));
    OK(cdtree_columns_get_numbers(columns, "threshold", numbers, 2));
    CHECK(numbers[0] == 3.5 && isnan(numbers[1]));
    cdtree_columns_free(columns);
    FAILS(SHAPE, "groups has 3", cdtree_pruning_table(tree, &data, 2, groups, 3, &columns));
    cdtree_free(tree);
}

static void a_tree_must_be_built(void) {
    const cdtree_dataset data = rows_with(LABELS);
    cdtree_tree *tree;
    cdtree_columns *columns;
    double score;
    OK(cdtree_new(-1, 0, 0, &tree));
    CHECK(cdtree_rules(tree, NULL, &columns) == CDTREE_ERROR_NOT_BUILT && !columns);
    CHECK(cdtree_explain(tree, &data.x, NULL, &columns) == CDTREE_ERROR_NOT_BUILT && !columns);
    CHECK(cdtree_score(tree, &data, &score) == CDTREE_ERROR_NOT_BUILT);
    cdtree_free(tree);
}

static void several_outputs_lie_side_by_side(void) {
    static const int32_t PAIRS[] = {7, 0, 7, 1, 7, 2, 9, 2};
    cdtree_dataset data = rows_with(PAIRS);
    cdtree_tree *tree, *second;
    int32_t labels[8];
    size_t counts[2];
    OK(cdtree_new(-1, 0, 0, &tree));
    data.y_count = 8;
    CHECK(cdtree_fit(tree, &data, NULL) == CDTREE_ERROR_SHAPE);
    OK(cdtree_set_output_count(tree, 3));
    CHECK(cdtree_fit(tree, &data, NULL) == CDTREE_ERROR_SHAPE);
    OK(cdtree_set_output_count(tree, 2));
    OK(cdtree_fit(tree, &data, NULL));
    CHECK(cdtree_predict_labels(tree, &data.x, labels, 4) == CDTREE_ERROR_SHAPE);
    OK(cdtree_predict_labels(tree, &data.x, labels, 8));
    CHECK(!memcmp(labels, PAIRS, sizeof PAIRS));
    OK(cdtree_get_class_counts(tree, counts, 2));
    CHECK(counts[0] == 2 && counts[1] == 3);
    CHECK(cdtree_get_output(tree, 2, &second) == CDTREE_ERROR_PARAMETER && !second);
    OK(cdtree_get_output(tree, 1, &second));
    cdtree_free(tree);
    OK(cdtree_predict_labels(second, &data.x, labels, 4));
    CHECK(labels[0] == 0 && labels[1] == 1 && labels[3] == 2);
    cdtree_free(second);
}

static void onnx_and_bars_are_written(void) {
    cdtree_tree *tree = built();
    uint8_t *bytes, colours[6];
    double shares[2];
    size_t size;
    OK(cdtree_to_onnx(tree, NULL, &bytes, &size));
    CHECK(size > 10 && !memcmp(bytes + 4, "cdtree", 6));
    cdtree_free_buffer(bytes);
    OK(cdtree_draw_bar(tree, 0, shares, colours, 2, &size));
    CHECK(size == 2 && shares[0] == 0.75 && shares[1] == 0.25);
    cdtree_free(tree);
}

int main(void) {
    RUN(columns_are_read_by_name);
    RUN(shap_values_and_scores_are_written);
    RUN(tables_are_learnt_without_a_tree);
    RUN(a_tree_must_be_built);
    RUN(several_outputs_lie_side_by_side);
    RUN(onnx_and_bars_are_written);
    return 0;
}
