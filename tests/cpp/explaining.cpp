// Explaining and scoring in C++, and the lists and tables that the calls take.
#include <cdtree/cdtree.hpp>
#include <sstream>

#include "../c/check.h"

using cdtree::Classifier;
using cdtree::CsvReader;
using cdtree::Regressor;
using cdtree::Table;
using Eigen::MatrixXd;
using Eigen::VectorXd;
using Eigen::VectorXi;
using Strings = std::vector<std::string>;

template <class Action> static bool throws(const char *words, Action action) {
    try {
        action();
    } catch (const cdtree::Error &error) {
        return strstr(error.what(), words) != nullptr;
    }
    return false;
}
#define THROWS(words, ...) CHECK(throws(words, [&] { __VA_ARGS__; }))

static const char *const LOANS =
    "income,job,repaid\n10,cook,no\n20,nurse,yes\n30,cook,no\n40,nurse,yes\n70,cook,yes\n80,nurse,yes\n"
    "15,cook,no\n25,nurse,yes\n";
static const char *const LATER = "income,job,repaid\n12,cook,no\n12,cook,yes\n90,pilot,yes\n35,nurse,late\n";

static bool is_near(double a, double b) { return std::abs(a - b) < 1e-12; }

static void a_table_is_scored_and_explained() {
    CsvReader reader;
    const Table loans = reader.read_bytes(LOANS), later = reader.read_bytes(LATER);
    Classifier tree;
    tree.fit(loans);
    CHECK(tree.score(loans) == 1 && tree.score(later) == 0.5 && tree.score(later.x(), later.labels()) == 0.5);
    CHECK(tree.score({later.x(), later.labels(), {3, 1, 0, 0}}) == 0.75);

    const cdtree::ConfusionMatrix matrix = tree.confusion_matrix(later);
    const MatrixXd counts = (MatrixXd(3, 3) << 1, 0, 0, 1, 1, 0, 0, 1, 0).finished();
    CHECK(matrix.labels == VectorXi::LinSpaced(3, 0, 2) && matrix.counts == counts);
    CHECK(tree.confusion_matrix(later.x(), later.labels()).counts == counts);

    const Strings texts = tree.explain(later);
    CHECK(texts.size() == 4 && texts[0].find("repaid = no (3 rows, 100% correct)") == 0);
    CHECK(texts[0].find("\n  income is 12, so income <= 50") != std::string::npos);
    CHECK(texts[2].find("\n  job is pilot (unseen), so job") != std::string::npos);

    const cdtree::Columns rules = tree.rules(), scored = tree.rules(later);
    CHECK(rules.rows() == 3 && rules.names()[1] == "rule" && rules.numbers("rows").sum() == 8);
    CHECK(scored.texts("rule") == rules.texts("rule") && scored.numbers("score")[0] == 0.5);
    CHECK(tree.rules(later.x()).numbers("rows") == scored.numbers("rows"));
    CHECK(std::isnan(tree.rules(reader.read_bytes("income,job\n1,cook\n")).numbers("score")[0]));
    THROWS("holds texts", rules.numbers("rule"));
    std::ostringstream printed;
    printed << rules;
    CHECK(printed.str().find("node\trule\tprediction\trows\t") == 0);
    CHECK(printed.str().find("\t" + rules.texts("rule")[0] + "\t0\t3\t0.375\t1\t") != std::string::npos);

    const auto values = tree.shap_values(later);
    for (size_t row = 0; row < 4; ++row) {
        const VectorXd total = values[row].colwise().sum().transpose() + tree.expected_value();
        CHECK(total.transpose().isApprox(tree.predict_proba(later).row(Eigen::Index(row))));
    }
    CHECK(tree.apply(later) == tree.apply(later.x()));
    CHECK(tree.decision_paths(later) == tree.decision_paths(later.x()));
    CHECK(tree.find_cuts(loans)[1].empty() && tree.cost_complexity_path(loans).alphas.size() > 1);

    const Table stranger = CsvReader().read_bytes("income,job,repaid\n1,a,no\n2,b,yes\n");
    THROWS("differently", tree.score(stranger));
    THROWS("differently", tree.explain(stranger));
    THROWS("differently", tree.rules(stranger));
    THROWS("differently", tree.shap_values(stranger));
}

static void a_regressor_and_a_frame_are_too() {
    cdtree::Frame frame;
    frame.add("x", {1.0, 2.0, 3.0, 4.0}).add("y", {0.0, 2.0, 10.0, 12.0}).set_target("y");
    Regressor tree;
    tree.set_max_depth(1).fit(frame);
    CHECK(is_near(tree.score(frame), 1 - 4.0 / 104) && tree.expected_value() == 6);
    CHECK(tree.shap_values(frame).isApprox((MatrixXd(4, 1) << -5, -5, 5, 5).finished()));
    CHECK(is_near(tree.rules(frame).numbers("lift")[1], 11.0 / 6));
    CHECK(tree.explain(frame)[3] == "y = 11 (2 rows, sd 1) at node 2, because\n  x is 4, so x > 2.5");
}

static void a_weight_on_a_tables_row_repeats_it() {
    const Table loans = CsvReader().read_bytes(LOANS),
                repeated = loans.subset({0, 0, 0, 1, 2, 4, 5, 6, 7, 7});
    const std::vector<double> weights = {3, 1, 1, 0, 1, 1, 1, 2};
    Classifier weighted, plain;
    weighted.set_max_depth(1).fit(loans, weights);
    plain.set_max_depth(1).fit(repeated);
    CHECK(weighted.predict_proba(loans) == plain.predict_proba(loans));
    CHECK(weighted.score(loans, weights) == plain.score(repeated));
}

static void a_subset_keeps_its_schema() {
    const Table loans = CsvReader().read_bytes(LOANS), part = loans.subset({5, 0, 5});
    CHECK(part.rows() == 3 && part.x().row(1) == loans.x().row(0) && part.x().row(2) == loans.x().row(5));
    CHECK(part.labels() == (VectorXi(3) << 1, 0, 1).finished());
    CHECK(loans.subset({1}).schema().columns[1].categories == Strings({"cook", "nurse"}));
    CHECK(loans.subset(std::vector<int>{5, 0, 5}).x() == part.x());
    CHECK(loans.subset(VectorXi::LinSpaced(8, 0, 7)).x() == loans.x());
    CHECK(loans.subset(std::vector<size_t>()).rows() == 0);
    CHECK(Classifier().fit(loans.subset({0, 1})).score(loans.subset({6})) == 1);
    THROWS("row 8 is out of range", loans.subset({8}));
    THROWS("rows is -1", loans.subset({-1}));
}

static void settings_are_cross_validated_and_splits_listed() {
    const Table loans = CsvReader().read_bytes(LOANS);
    Classifier tree;
    // Each half is a fold, whichever comes first.
    const VectorXd scores = tree.cross_validate(loans, 2, {0, 0, 0, 0, 1, 1, 1, 1});
    const Table first = loans.subset({0, 1, 2, 3}), second = loans.subset({4, 5, 6, 7});
    const double one = Classifier().fit(first).score(second), other = Classifier().fit(second).score(first);
    CHECK(scores.size() == 2 && scores.sum() == one + other && scores.prod() == one * other);
    CHECK(tree.cross_validate(loans).size() == 5 &&
          tree.cross_validate(loans.x(), loans.labels(), 3).size() == 3);
    THROWS("folds is 1", tree.cross_validate(loans, 1));

    const cdtree::Columns steps = tree.pruning_table(loans);
    CHECK(steps.numbers("leaves") == VectorXd::LinSpaced(3, 3, 1) &&
          steps.numbers("train_score")[2] == 0.625);
    CHECK(tree.pruning_table(loans.x(), loans.labels()).numbers("alpha") == steps.numbers("alpha"));
    CHECK(tree.split_candidates(loans).texts("column") == Strings({"income", "job"}));
    CHECK(
        is_near(tree.split_candidates({loans.x(), loans.labels()}).numbers("gain")[1], 30.0 / 64 - 3.0 / 16));
    THROWS("no tree yet", tree.split_candidates(loans, 1));
    CHECK(tree.fit(loans).split_candidates(loans, 1).texts("split") == Strings({"income <= 50", ""}));
}

static void counts_and_lists_have_any_type() {
    const MatrixXd x = MatrixXd::Identity(4, 4);
    Classifier tree;
    CHECK(tree.set_max_features(x.cols() / 2).get_int("max_features") == 2);
    CHECK(tree.set_max_features(size_t(3)).get_int("max_features") == 3);
    CHECK(tree.set_max_features(0.5f).get_double("max_features") == 0.5);
    CHECK(tree.set_categorical(std::vector<int>{1}).fit(x, {0, 1, 0, 1}).schema().columns[1].categorical);
    CHECK(tree.set_categorical({0, 2}).fit(x, {0, 1, 0, 1}).schema().columns[2].categorical);

    const char *const file = "id,a,b,y\n1,5,7,p\n2,6,8,q\n";
    const auto is_as_listed = [&](CsvReader &reader) {
        const cdtree::Schema schema = reader.read_bytes(file).schema();
        return schema.columns.size() == 2 && schema.columns[0].categorical && !schema.columns[1].categorical;
    };
    CHECK(is_as_listed(CsvReader().set_ignored({0}).set_categorical({"a"}).set_numeric({})));
    CHECK(is_as_listed(CsvReader().set_ignored({"id", "id"}).set_categorical({x.cols() / 4, "a"})));
    CHECK(is_as_listed(CsvReader()
                           .set_ignored(Strings{"id"})
                           .set_categorical(std::vector<size_t>{1})
                           .set_numeric(std::vector<cdtree::CsvColumn>{"b"})
                           .set_target(x.cols() - 1)));
}

int main() {
    RUN(a_table_is_scored_and_explained);
    RUN(a_regressor_and_a_frame_are_too);
    RUN(a_weight_on_a_tables_row_repeats_it);
    RUN(a_subset_keeps_its_schema);
    RUN(settings_are_cross_validated_and_splits_listed);
    RUN(counts_and_lists_have_any_type);
}
