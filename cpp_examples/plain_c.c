/* A classifier through the short calls, and a regressor through the general ones. */
#include <cdtree.h>
#include <stdio.h>
#include <stdlib.h>

static void check(cdtree_status status) {
    if (status != CDTREE_OK) {
        fprintf(stderr, "%s\n", cdtree_last_error());
        exit(1);
    }
}

static void classify(void) {
    /* Hours of study and of sleep; 1 is a pass. */
    const float x[6][2] = {{1, 8}, {2, 7}, {6, 3}, {5, 7}, {7, 8}, {8, 6}};
    const int32_t passed[6] = {0, 0, 0, 1, 1, 1};
    const float student[2] = {6, 8};
    int32_t label;
    cdtree_tree *tree;

    check(cdtree_new(-1, 0, 0, &tree));
    check(cdtree_build_tree(tree, x[0], passed, 6, 2, CDTREE_ROW_MAJOR, "CART"));
    check(cdtree_predict(tree, student, 1, 2, CDTREE_ROW_MAJOR, &label));
    printf("6 hours of study and 8 of sleep: %s\n", label ? "pass" : "fail");
    cdtree_free(tree);
}

static void regress(void) {
    const double area[6] = {30, 40, 50, 90, 100, 110}, rent[6] = {500, 550, 600, 1100, 1200, 1300}, flat = 95;
    const cdtree_dataset flats = {
        .x = {.data = area,
              .cell_type = CDTREE_DOUBLE,
              .rows = 6,
              .cols = 1,
              .row_stride = 1,
              .col_stride = 1},
        .values = rent,
        .y_count = 6,
    };
    cdtree_prediction prediction;
    cdtree_tree *tree;
    char *text;

    check(cdtree_new(-1, 0, 0, &tree));
    check(cdtree_set_int(tree, "min_samples_leaf", 3));
    check(cdtree_fit(tree, &flats, NULL));
    check(cdtree_predict_row_double(tree, &flat, 1, &prediction));
    check(cdtree_export(tree, "text", NULL, &text, NULL));
    printf("rent for %g square metres: %g\n%s", flat, prediction.value, text);
    cdtree_free_buffer(text);
    cdtree_free(tree);
}

int main(void) {
    classify();
    regress();
    return 0;
}
