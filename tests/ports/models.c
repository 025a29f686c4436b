/* Saves a tree of each kind into the working folder. Every platform must write the same bytes. */
#include "../c/fixtures.h"

static void save(const cdtree_dataset *data, const char *setting, const char *word) {
    char path[64];
    cdtree_tree *tree = new_tree();
    set_categorical(tree, COLS, 0);
    OK(cdtree_set_string(tree, setting, word));
    OK(cdtree_fit(tree, data, NULL));
    snprintf(path, sizeof path, "%s-%s%s.cdtree", data->labels ? "classes" : "numbers", word,
             data->weights ? "-weighted" : "");
    OK(cdtree_save(tree, path));
    cdtree_free(tree);
}

int main(void) {
    Rows rows = make_rows(3000, 1);
    for (int weighted = 0; weighted < 2; ++weighted) {
        save(&rows.classes, "algorithm", "ID3");
        save(&rows.classes, "algorithm", "C4.5");
        save(&rows.classes, "algorithm", "CART");
        save(&rows.classes, "algorithm", "auto");
        save(&rows.classes, "criterion", "entropy");
        save(&rows.classes, "splitter", "random");
        save(&rows.numbers, "algorithm", "CART");
        save(&rows.numbers, "algorithm", "auto");
        save(&rows.numbers, "criterion", "poisson");
        save(&rows.numbers, "criterion", "absolute_error");
        rows.classes.weights = rows.numbers.weights = rows.values;
        rows.classes.weight_count = rows.numbers.weight_count = rows.classes.y_count;
    }
    free_rows(rows);
    return 0;
}
