/* Inputs that a careless conversion at the boundary would spoil. */
#include "fixtures.h"

static const int32_t HALVES[] = {0, 0, 1, 1};

static void doubles_are_not_narrowed(void) {
    const double neighbours[] = {1.0000000000000002, 1.0000000000000004};
    cdtree_tree *tree = fitted(labelled(doubles(neighbours, 2, 1), HALVES + 1));
    CHECK(predict_one(tree, neighbours[0]).label == 0 && predict_one(tree, neighbours[1]).label == 1);
    cdtree_free(tree);
    tree =
        fitted(labelled(doubles((double[]){1700000001, 1700000002, 1700000003, 1700000004}, 4, 1), HALVES));
    CHECK(node_of(tree, 0).threshold == 1700000002.5);
    cdtree_free(tree);
    tree = fitted(valued(doubles((double[]){1, 2, 3, 4}, 4, 1), (double[]){1e10, 1e10, 1e10 + 1, 1e10 + 1}));
    CHECK(predict_one(tree, 2.5).value == 1e10 && predict_one(tree, 2.6).value == 1e10 + 1);
    cdtree_free(tree);
}

static void a_row_of_weight_zero_is_absent(void) {
    cdtree_dataset data = labelled(doubles((double[]){1, 2, 3, 10}, 4, 1), HALVES);
    data.weights = (double[]){1, 1, 0, 1};
    data.weight_count = 4;
    cdtree_tree *tree = fitted(data);
    CHECK(node_of(tree, 0).threshold == 6);
    cdtree_free(tree);
}

static void any_label_comes_back(void) {
    const int32_t labels[] = {INT32_MIN, -7, 12, 2000000000, INT32_MAX};
    const cdtree_dataset data = labelled(doubles((double[]){0, 1, 2, 3, 4}, 5, 1), labels);
    cdtree_tree *tree = fitted(data);
    int32_t classes[5];
    OK(cdtree_get_classes(tree, classes, 5));
    CHECK(memcmp(classes, labels, sizeof labels) == 0 && predicts(tree, &data));
    for (int row = 0; row < 5; ++row) CHECK(predict_one(tree, row).label == labels[row]);
    cdtree_free(tree);
}

static void an_unseen_category_takes_the_larger_side(void) {
    const cdtree_dataset data =
        labelled(doubles((double[]){0, 0, 0, 1, 2}, 5, 1), (int32_t[]){5, 5, 5, 8, 8});
    cdtree_tree *tree = new_tree();
    set_categorical(tree, 1, 0);
    OK(cdtree_fit(tree, &data, NULL));
    CHECK(predict_one(tree, 3).label == 5 && predict_one(tree, NAN).label == 5);
    cdtree_free(tree);
}

static void one_row_is_one_leaf(void) {
    cdtree_tree *tree = fitted(labelled(doubles((double[]){3}, 1, 1), (int32_t[]){4}));
    double importance;
    size_t depth, leaves;
    OK(cdtree_get_importances(tree, &importance, 1));
    OK(cdtree_get_depth(tree, &depth));
    OK(cdtree_get_leaf_count(tree, &leaves));
    CHECK(importance == 0 && depth == 0 && leaves == 1 && predict_one(tree, 9).label == 4);
    cdtree_free(tree);
}

int main(void) {
    RUN(doubles_are_not_narrowed);
    RUN(a_row_of_weight_zero_is_absent);
    RUN(any_label_comes_back);
    RUN(an_unseen_category_takes_the_larger_side);
    RUN(one_row_is_one_leaf);
    return 0;
}
