/* The calls carry data across faithfully. */
#include "fixtures.h"

enum { ROWS = 600 };
static Rows rows;

static int is(cdtree_text text, const char *expected) {
    return text.size == strlen(expected) && memcmp(text.data, expected, text.size) == 0;
}

static void every_layout_gives_one_tree(void) {
    static double cells[2 * ROWS * COLS];
    const ptrdiff_t strides[][2] = {{1, ROWS},   {-COLS, 1},    {COLS, -1},
                                    {-1, -ROWS}, {2 * COLS, 2}, {-2, 2 * ROWS}};
    cdtree_tree *expected = fitted(rows.classes);
    for (size_t i = 0; i < COUNT(strides); ++i) {
        const ptrdiff_t down = strides[i][0], across = strides[i][1];
        double *first = cells - (down < 0 ? down * (ROWS - 1) : 0) - (across < 0 ? across * (COLS - 1) : 0);
        for (ptrdiff_t at = 0; at < ROWS * COLS; ++at)
            first[at / COLS * down + at % COLS * across] = rows.x[at];
        const cdtree_dataset data =
            labelled((cdtree_matrix){first, CDTREE_DOUBLE, ROWS, COLS, down, across}, rows.labels);
        cdtree_tree *tree = fitted(data);
        CHECK(same_tree(tree, expected) && predicts(tree, &data));
        cdtree_free(tree);
    }
    cdtree_free(expected);
}

static void the_mirror_calls_take_both_layouts(void) {
    static float by_row[ROWS * COLS], by_col[ROWS * COLS];
    for (size_t at = 0; at < ROWS * COLS; ++at)
        by_row[at] = by_col[at % COLS * ROWS + at / COLS] = (float)rows.x[at];
    const char *algorithms[] = {"id3", "c4.5", "Cart", "AUTO"};
    for (size_t i = 0; i < COUNT(algorithms); ++i) {
        cdtree_tree *left = new_tree(), *right = new_tree();
        int32_t labels[2][ROWS];
        OK(cdtree_build_tree(left, by_row, rows.labels, ROWS, COLS, CDTREE_ROW_MAJOR, algorithms[i]));
        OK(cdtree_build_tree(right, by_col, rows.labels, ROWS, COLS, CDTREE_COL_MAJOR, algorithms[i]));
        OK(cdtree_predict(left, by_row, ROWS, COLS, CDTREE_ROW_MAJOR, labels[0]));
        OK(cdtree_predict(left, by_col, ROWS, COLS, CDTREE_COL_MAJOR, labels[1]));
        CHECK(same_tree(left, right) && memcmp(labels[0], labels[1], sizeof *labels) == 0);
        cdtree_tuning tuning;
        OK(cdtree_get_tuning(left, &tuning));
        CHECK(tuning.tuned == (i == 3) && (tuning.score > 0.3) == (i == 3));
        cdtree_free(left);
        cdtree_free(right);
    }
}

static void validation_prunes(void) {
    const float x[] = {1, 2, 3, 4}, held_out[] = {4};
    const int32_t y[] = {0, 0, 0, 1};
    cdtree_tree *tree = new_tree();
    for (int32_t label = 0; label < 2; ++label) {
        OK(cdtree_build_tree_with_validation(tree, x, y, 4, held_out, &label, 1, 1, CDTREE_COL_MAJOR,
                                             "CART"));
        CHECK(predict_one(tree, 4).label == label);
    }
    cdtree_free(tree);
}

static int is_among(double x, const double *codes, size_t count) {
    while (count > 0 && codes[count - 1] != x) --count;
    return count > 0;
}

/* The branch that the header's comments give; `children` if the row ends here. */
static uint32_t branch_of(cdtree_node node, double x) {
    if (isnan(x)) return node.missing_branch;
    if (node.test == CDTREE_PRESENT) return 0;
    if (node.test == CDTREE_THRESHOLD) return x > node.threshold;
    if (node.test == CDTREE_SUBSETS) {
        if (is_among(x, node.operands, node.operand_count)) return 0;
        return is_among(x, node.right_operands, node.right_operand_count) ? 1 : node.unseen_branch;
    }
    uint32_t branch = 0;
    for (const double *at = node.operands; branch < node.children; ++branch)
        if (node.test == CDTREE_CATEGORIES ? x == at[branch] : at[2 * branch] < x && x <= at[2 * branch + 1])
            break;
    return branch;
}

static void walking_the_nodes_agrees_with_predict(void) {
    Rows fresh = make_rows(ROWS, 2);
    for (size_t row = 0; row < ROWS; row += 9) fresh.x[row * COLS] = 99;
    const char *algorithms[] = {"ID3", "C4.5", "CART"};
    for (size_t i = 0; i < COUNT(algorithms); ++i) {
        cdtree_tree *tree = new_tree();
        set_categorical(tree, COLS, 0);
        OK(cdtree_set_string(tree, "algorithm", algorithms[i]));
        OK(cdtree_fit(tree, &rows.classes, NULL));
        uint32_t ends[ROWS], *paths;
        size_t offsets[ROWS + 1];
        double shares[ROWS][4], weights[4];
        OK(cdtree_apply(tree, &fresh.classes.x, ends, ROWS));
        OK(cdtree_decision_paths(tree, &fresh.classes.x, offsets, ROWS + 1, &paths));
        OK(cdtree_predict_probabilities(tree, &fresh.classes.x, (double *)shares, ROWS * 4));
        for (size_t row = 0; row < ROWS; ++row) {
            const double *cells = fresh.x + row * COLS;
            size_t step = offsets[row];
            uint32_t at = 0;
            for (;;) {
                CHECK(paths[step++] == at);
                const cdtree_node node = node_of(tree, at);
                if (node.test == CDTREE_LEAF || branch_of(node, cells[node.column]) == node.children) break;
                at = node.first_child + branch_of(node, cells[node.column]);
            }
            cdtree_prediction one;
            OK(cdtree_predict_row_double(tree, cells, COLS, &one));
            CHECK(step == offsets[row + 1] && ends[row] == at && one.node == at &&
                  one.label == node_of(tree, at).prediction);
            OK(cdtree_get_node_class_weights(tree, at, 1, weights, 4));
            for (size_t k = 0; k < 4; ++k)
                CHECK(fabs(shares[row][k] - weights[k] / node_of(tree, at).weight) < 1e-12);
        }
        cdtree_free_buffer(paths);
        cdtree_free(tree);
    }
    free_rows(fresh);
}

static void settings_read_back_and_survive_a_save(void) {
    const char *ints[] = {"max_depth",        "max_leaf_nodes", "min_samples_split",
                          "min_samples_leaf", "seed",           "max_bin"};
    const char *reals[] = {"min_weight_fraction_leaf",
                           "min_impurity_decrease",
                           "min_info_gain",
                           "max_features",
                           "ccp_alpha",
                           "confidence",
                           "shrinkage"};
    cdtree_tree *tree = new_tree(), *loaded;
    for (size_t i = 0; i < COUNT(ints); ++i) OK(cdtree_set_int(tree, ints[i], 2 + (int64_t)i));
    for (size_t i = 0; i < COUNT(reals); ++i) OK(cdtree_set_double(tree, reals[i], 1 / (9.0 + (double)i)));
    OK(cdtree_set_string(tree, "criterion", "Entropy"));
    OK(cdtree_set_class_weights(tree, (int32_t[]){3}, (double[]){2.5}, 1));
    OK(cdtree_fit(tree, &rows.classes, NULL));
    OK(cdtree_save(tree, "settings.cdtree"));
    OK(cdtree_load("settings.cdtree", &loaded));
    int64_t whole;
    double real;
    int32_t label;
    size_t count;
    cdtree_text word;
    for (size_t i = 0; i < COUNT(ints); ++i)
        CHECK(!cdtree_get_int(loaded, ints[i], &whole) && whole == 2 + (int64_t)i);
    for (size_t i = 0; i < COUNT(reals); ++i)
        CHECK(!cdtree_get_double(loaded, reals[i], &real) && real == 1 / (9.0 + (double)i));
    CHECK(!cdtree_get_string(loaded, "criterion", &word) && is(word, "entropy"));
    CHECK(!cdtree_get_class_weights(loaded, &label, &real, 1, &count) && count == 1 && label == 3 &&
          real == 2.5);
    cdtree_free(tree);
    cdtree_free(loaded);
}

static void names_reach_exports_and_drawings(void) {
    cdtree_schema *schema;
    OK(cdtree_schema_new(1, &schema));
    OK(cdtree_schema_set_column(schema, 0, "纹理", 1, (const char *[]){"clear", "blurred"}, 2));
    OK(cdtree_schema_set_target(schema, "melon", (const char *[]){"ripe", "green"}, 2));
    cdtree_tree *tree = new_tree();
    OK(cdtree_set_schema(tree, schema));
    cdtree_schema_free(schema);
    const cdtree_dataset data = labelled(doubles((double[]){0, 1}, 2, 1), (int32_t[]){0, 1});
    OK(cdtree_fit(tree, &data, NULL));

    char *text;
    size_t size, strings = 0;
    uint8_t fill[3];
    OK(cdtree_export(tree, "rules", NULL, &text, &size));
    CHECK(size == strlen(text) && strstr(text, "纹理") && strstr(text, "blurred") && strstr(text, "ripe"));
    cdtree_free_buffer(text);
    const cdtree_export_options options = {.feature_names = (const char *[]){"texture"},
                                           .feature_name_count = 1};
    OK(cdtree_draw_node(tree, 0, &options, &text, &size, fill));
    for (size_t at = 0; at < size; at += strlen(text + at) + 1) ++strings;
    CHECK(strings == 3 && strstr(text, "texture"));
    cdtree_free_buffer(text);
    cdtree_free(tree);
}

typedef struct {
    int calls, cancel_at;
    double share;
} Watch;

static int32_t watch(double share, void *user_data) {
    Watch *state = user_data;
    CHECK(state->calls == 0 ? share == 0 : share >= state->share && share <= 1);
    state->share = share;
    return ++state->calls == state->cancel_at;
}

static void a_cancelled_build_keeps_the_old_tree(void) {
    cdtree_tree *tree = fitted(rows.classes);
    Watch state;
    OK(cdtree_set_progress(tree, watch, &state));
    for (int cancel_at = 1; cancel_at <= 2; ++cancel_at) {
        state = (Watch){.cancel_at = cancel_at};
        FAILS(CANCELLED, "cancelled", cdtree_fit(tree, &rows.numbers, NULL));
        CHECK(state.calls == cancel_at && predicts(tree, &rows.classes));
    }
    state = (Watch){0};
    OK(cdtree_fit(tree, &rows.numbers, NULL));
    CHECK(state.share == 1);
    cdtree_free(tree);
}

int main(void) {
    rows = make_rows(ROWS, 1);
    RUN(every_layout_gives_one_tree);
    RUN(the_mirror_calls_take_both_layouts);
    RUN(validation_prunes);
    RUN(walking_the_nodes_agrees_with_predict);
    RUN(settings_read_back_and_survive_a_save);
    RUN(names_reach_exports_and_drawings);
    RUN(a_cancelled_build_keeps_the_old_tree);
    free_rows(rows);
    return 0;
}
