// The C++ classes.
#ifdef _WIN32
#include <windows.h>
#endif

#include <CDTree.hpp>
#include <RFCSV.hpp>

#include "../c/check.h"

using cdtree::Classifier;
using cdtree::CsvReader;
using cdtree::Regressor;
using Eigen::MatrixXd;
using Eigen::VectorXd;

template <class Action> static bool throws(cdtree_status status, const char *words, Action action) {
    try {
        action();
    } catch (const cdtree::Error &error) {
        const bool expected = error.status() == status && strstr(error.what(), words);
        if (!expected) cerr << "threw: " << error.what() << endl;
        return expected;
    }
    return false;
}
#define THROWS(kind, words, ...) CHECK(throws(CDTREE_ERROR_##kind, words, [&] { __VA_ARGS__; }))
static_assert(std::is_base_of<std::runtime_error, cdtree::Error>::value, "errors are runtime errors");

static const VectorXd X = VectorXd::LinSpaced(4, 1, 4);
static const VectorXi Y = (VectorXi(4) << 0, 0, 1, 1).finished();

static string write_file(const string &path, const char *contents) {
    std::ofstream(path) << contents;
    return path;
}

template <class X> static double cell(const cdtree_matrix &view, Eigen::Index row, Eigen::Index col) {
    return static_cast<const X *>(view.data)[row * view.row_stride + col * view.col_stride];
}

template <class X> static bool has_cells_of(const X &x) {
    const cdtree::Matrix matrix(x);
    const cdtree_matrix &view = matrix.view();
    const MatrixXd expected = x.template cast<double>();
    MatrixXd seen(view.rows, view.cols);
    for (Eigen::Index row = 0; row < seen.rows(); ++row)
        for (Eigen::Index col = 0; col < seen.cols(); ++col)
            seen(row, col) =
                view.cell_type == CDTREE_FLOAT ? cell<float>(view, row, col) : cell<double>(view, row, col);
    return seen == expected;
}

template <class X> static bool in_place(const X &x) {
    return has_cells_of(x) && cdtree::Matrix(x).view().data == x.data();
}

static void eigen_objects_are_read_in_place() {
    const MatrixXf by_col = MatrixXf::Random(7, 5);
    const cdtree::RowMajorMatrix by_row = MatrixXd::Random(7, 5);
    using Strided = Eigen::Map<const MatrixXf, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;
    CHECK(in_place(by_col) && in_place(by_col.block(1, 2, 4, 2)) && in_place(by_col.transpose()));
    CHECK(in_place(by_row) && in_place(by_row.block(1, 2, 4, 2)) && in_place(by_row.array()));
    CHECK(in_place(by_col.row(3)) && in_place(by_col.col(3)) && in_place(by_row.row(3)) &&
          in_place(by_row.col(3)));
    CHECK(in_place(by_col.diagonal()) && in_place(by_col.row(2).transpose()));
    CHECK(in_place(Strided(by_col.data(), 3, 2, {14, 2})) &&
          in_place(Eigen::Ref<const MatrixXf>(by_col.topRows(3))));
    CHECK(has_cells_of(by_col * 2) && has_cells_of(by_row.reverse()) &&
          has_cells_of((by_col * 9).cast<int>()));
    CHECK(has_cells_of(by_row * by_row.transpose()));
#if EIGEN_VERSION_AT_LEAST(3, 4, 0)
    const auto every_other = Eigen::seqN(0, 2, 2);
    CHECK(has_cells_of(by_col(every_other, Eigen::seqN(0, 2))) &&
          has_cells_of(by_row(every_other, every_other)));
    CHECK(has_cells_of(by_row(every_other, every_other).array()) &&
          has_cells_of(by_row(vector<int>{4, 1}, every_other)));
    cdtree::Frame frame;
    frame.add("x", X(every_other));
    CHECK(Classifier().fit(frame, Y(every_other)).node(0).threshold == 2);
#endif
}

static void labels_come_in_any_vector() {
    Classifier tree;
    const MatrixXi side_by_side = Y.transpose().replicate(2, 1);
    CHECK(tree.fit(X, {0, 0, 1, 1}).predict(X) == Y);
    CHECK(tree.fit(X, vector<long>{0, 0, 1, 1}).predict(X) == Y);
    CHECK(tree.fit(X, side_by_side.row(1)).predict(X) == Y);
    CHECK(tree.fit(X, Y.cast<float>()).predict(X) == Y);
    CHECK(tree.fit(X, Y, {1, 1, 0, 1}).node(0).threshold == 3);
    THROWS(DATA, "0.5", tree.fit(X, X / 2));
    THROWS(DATA, "4294967296 at row 3", tree.fit(X, vector<long long>{0, 0, 1, 1LL << 32}));
    THROWS(SHAPE, "2 columns", tree.fit(X, Y, MatrixXd::Ones(4, 2)));
    THROWS(SHAPE, "4 rows, but y has 3", tree.fit(X, Y.head(3)));
    THROWS(SHAPE, "0 rows", tree.fit(MatrixXf(), VectorXi()));
}

static void a_classifier_shows_its_tree() {
    Classifier tree;
    tree.set_class_weights({{7, 3}}).set_max_depth(1).fit(X, {5, 5, 7, 5});
    CHECK(tree.classes() == Eigen::Vector2i(5, 7) &&
          tree.predict_proba(X).row(3) == Eigen::RowVector2d(0.25, 0.75));
    CHECK(tree.node_class_weights(2) == Eigen::Vector2d(1, 3) &&
          tree.node_probabilities(1) == Eigen::Vector2d(1, 0));
    CHECK(tree.apply(X) == vector<uint32_t>({1, 1, 2, 2}) &&
          tree.decision_paths(X)[2] == vector<uint32_t>({0, 2}));
    CHECK(tree.depth() == 1 && tree.leaf_count() == 2 && tree.node_count() == 3 &&
          tree.feature_importances()(0) == 1);
    CHECK(tree.predict_row(X.data() + 3, 1).label == 7 && !tree.tuning().tuned);
    CHECK(tree.fitted_settings().get_int("max_depth") == 1 && tree.get_word("class_weight") == "by_label");
    CHECK(Classifier("ID3").set_max_bin(2).find_cuts({X, Y}) == vector<vector<double>>(1, {2.5}));
    cdtree::ExportOptions options;
    options.feature_names = {"height"};
    CHECK(tree.export_as("text", options).find("height <= 2.5") != string::npos);
    CHECK(tree.set_categorical({0}).fit(X, {5, 7, 5, 7}).node(0).test == CDTREE_SUBSETS);
}

static void a_regressor_prunes_and_copies() {
    Regressor tree;
    const VectorXd y = Eigen::Vector4d(1, 1, 5, 5);
    const cdtree::PruningPath path = tree.cost_complexity_path({X, y});
    CHECK(path.alphas == vector<double>({0, 4}) && path.impurities == vector<double>({0, 4}));
    const Regressor copy = tree.fit(X, y);
    tree.fit_with_validation({X, y}, {X, {3, 3, 3, 3}});
    CHECK(tree.predict(X) == VectorXd::Constant(4, 3) && copy.predict(X) == y);
    copy.save("regressor.cdtree");
    CHECK(Regressor::load("regressor.cdtree").predict(X) == y &&
          Regressor::from_bytes(copy.to_bytes()).predict(X) == y);
    THROWS(MODEL, "is a regressor", Classifier::load("regressor.cdtree"));
    THROWS(PARAMETER, "NUL", copy.save(string("a\0b", 3)));
}

static void the_callback_may_cancel_or_throw() {
    Classifier tree;
    double last = 0;
    tree.set_progress([&](double share) { return last = share, true; }).fit(X, Y);
    CHECK(last == 1);
    THROWS(CANCELLED, "cancelled", tree.set_progress([](double) { return false; }).fit(X, {9, 9, 9, 9}));
    tree.set_progress([](double) -> bool { throw cdtree::Error(CDTREE_ERROR_IO, "the host's own"); });
    THROWS(IO, "the host's own", tree.fit(X, {9, 9, 9, 9}));
    CHECK(tree.predict(X) == Y);
}

static void tables_are_matched_by_name_or_refused() {
    const char *first = "size,colour,eat\n1,red,no\n2,green,yes\n3,red,no\n4,green,yes\n";
    const char *recoded = "size,colour,eat\n1,green,yes\n2,amber,no\n3,red,no\n";
    const char *reordered = "colour,size,eat\ngreen,1,yes\nred,2,no\n";
    Classifier tree;
    tree.fit(CsvReader().read_bytes(first));
    CHECK(tree.schema().columns[1].categorical && tree.schema().target == "eat");
    const cdtree::Table table = CsvReader(tree.schema()).read_bytes(reordered);
    CHECK(tree.predict(table) == table.labels() &&
          tree.schema().class_names.at(size_t(table.labels()(0))) == "yes");
    THROWS(SHAPE, "\"colour\", but \"size\"", tree.predict(CsvReader().read_bytes(reordered)));
    THROWS(DATA, "column 1 differently", tree.predict(CsvReader().read_bytes(recoded)));
    THROWS(DATA, "differently", tree.fit_with_validation(table, CsvReader().read_bytes(recoded)));
    THROWS(DATA, "text", Regressor().fit(table));
    const cdtree::Table sizes = CsvReader().set_target("size").set_header(true).read_bytes(first);
    CHECK(Regressor().fit(sizes).predict(sizes) == Eigen::Vector4d(2, 3, 2, 3));
    CHECK(CsvReader().set_categorical({0}).read_bytes(first).schema().columns[0].categorical);
}

static void the_blog_class_reads_its_fields() {
    CDTree tree;
    const MatrixXf x = X.cast<float>();
    const MatrixXi y = Y;
    CHECK(tree.deepestTree == 4 && tree.max_bin == 3 && tree.thresholdInfoGain == 0.03f);
    THROWS(NOT_BUILT, "not built", tree.predict(x));
    THROWS(PARAMETER, "\"ID4\"", tree.buildTree(x, y, "ID4"));
    CHECK(tree.buildTree(x, y, "ID3") == 0 && tree.trainX_Dimension == 1 && tree.predict(x) == y);
    THROWS(SHAPE, "4 columns", tree.predict(x.transpose()));
    tree.deepestTree = 0;
    CHECK(tree.buildTree(x, y, "CART") == 0 && tree.leaf_count() == 1);
    CHECK(tree.set_max_depth(2).buildTree(x, y, "CART") == 0 && tree.leaf_count() == 2);
    CHECK(CDTree::from_bytes(tree.to_bytes()).deepestTree == 2);
    CHECK(tree.buildTree(x, y, x, MatrixXi::Zero(4, 1), "CART") == 0 && tree.leaf_count() == 1);
    tree.thresholdInfoGain = 1.5f;
    CHECK(tree.buildTree(x, y, "CART") == 0 && tree.leaf_count() == 1);
    tree.buildTree(x, y, "auto");
    CHECK(tree.deepestTree == 2 && tree.thresholdInfoGain == 1.5f);
}

static void the_blog_reader_shares_its_codes() {
    RFCSV<MatrixXf, MatrixXi> reader(write_file("first.csv", "1.5,red,no\n2,green,yes\n3,red,no\n"));
    const auto first = reader.getData();
    const auto second = reader.getData(write_file("second.csv", "7,green,yes\n,blue,yes\n"));
    CHECK(first.first.rows() == 3 && first.first(0, 0) == 1.5f && std::isnan(second.first(1, 0)));
    CHECK(second.first(0, 1) == first.first(1, 1) && second.first(1, 1) == 2 &&
          second.second(0) == first.second(1));
    CHECK(reader.schema().columns[1].categories.at(2) == "blue");
    THROWS(IO, "absent.csv", reader.getData("absent.csv"));
    CHECK(reader.stringToNum<double>(" 2.5 ") == 2.5);
    THROWS(DATA, "2.5", reader.stringToNum<int>("2.5"));

    RFCSV<MatrixXd, VectorXd> numbers;
    CHECK(numbers.getData(write_file("whole.csv", "1,2\n3,4\n")).second(1) == 4);
    CHECK(numbers.getData(write_file("real.csv", "1,2.5\n3,4\n")).second(0) == 2.5);
    THROWS(DATA, "whole number", RFCSV<MatrixXi, MatrixXi>().getData("first.csv"));
}

static bool shows(const cdtree::Tree &tree, const char *words) {
    return tree.export_as("text").find(words) != string::npos;
}

static void a_row_of_any_matrix_is_predicted() {
    const MatrixXd x = (MatrixXd(4, 3) << 9, 1, 0, 8, 2, 0, 9, 3, 0, 8, 4, 0).finished();
    const Classifier tree = Classifier().fit(x, Y);
    const cdtree::RowMajorMatrix by_rows = x;
    for (int row = 0; row < 4; ++row) {
        CHECK(tree.predict_row(x.row(row)).label == Y(row));
        CHECK(tree.predict_row(by_rows.row(row)).label == Y(row));
        CHECK(tree.predict_row(VectorXd(x.row(row))).label == Y(row));
        CHECK(tree.predict_row(x.cast<float>().row(row)).label == Y(row));
    }
    THROWS(SHAPE, "4 rows and 3 columns", tree.predict_row(x));
    THROWS(SHAPE, "4 columns", tree.predict_row(x.col(0)));
}

static void frames_take_numbers_strings_and_levels() {
    const std::vector<string> sizes = {"XS", "XS", "S", "S", "M", "L"};
    const MatrixXd flat = MatrixXd::Ones(6, 6);
    cdtree::Frame frame;
    frame.add("size", sizes).add("row", MatrixXd(flat).row(1)).add("sum", flat.col(0) + flat.col(1));
    frame.add("own", VectorXi::Ones(6).eval())
        .add("flag", std::vector<bool>(6))
        .add("wide", std::vector<uint64_t>(6));
    frame.add("fits", {"yes", "yes", "yes", "yes", "no", "no"}).set_target("fits");
    frame.declare_levels("size", {"XS", "S", "M", "L", "XL"});
    Classifier tree = Classifier::from_bytes(Classifier().fit(frame).to_bytes());
    CHECK(shows(tree, "size <= S: yes") && tree.schema().columns[0].kind == "ordered");
    CHECK(tree.node_class_rows(0)(1) == 4 && tree.split_counts()[0] == 1);

    cdtree::Frame later;
    later.add("fits", {"No", "YES"}).set_target("fits").add("wide", {1, 2}).add("flag", {true, false});
    later.add("own", {1.5, 2.5}).add("sum", {1, 2}).add("row", {1, 2}).add("size", {"XL", "huge"});
    CHECK(tree.predict(later) == Eigen::Vector2i(0, 1) &&
          tree.target_of(later) == std::vector<int32_t>({0, 1}));
    CHECK(tree.count_unseen(later)[0] == 1);
    CHECK(Classifier().fit_with_validation(frame, later).leaf_count() == 2);
    THROWS(SHAPE, "no column \"colour\"", later.declare("colour", "categorical"));
    THROWS(SHAPE, "is a matrix", later.add("all", flat));

    const cdtree::Table table =
        CsvReader(tree.schema()).read_bytes("size,row,sum,own,flag,wide\nXL,1,1,1,true,1\n");
    CHECK(tree.predict(table)(0) == 0);
    cdtree::Frame days;
    days.add("day", {"2024-03-04", "2024-03-05", "2024-03-06", "2024-03-07"});
    CHECK(shows(Regressor().fit(days, {1, 1, 5, 5}), "day <= 2024-03-05"));
    CHECK(Classifier("auto").fit_with_groups({days, Y}, {1, 2, 1, 2}).tuning().folds == 2);
    CHECK(Classifier("auto").set_max_bin(3).unused_settings().find("max_bin") != string::npos);
    CHECK(Classifier("ID3").setting_applies("max_bin") && Regressor().criterion() == "squared_error");
}

static void a_reader_leaves_columns_out() {
    CsvReader reader;
    const cdtree::Table table = reader.set_ignored({"row", 2}).read_bytes("row,a,b,y\n1,5,7,no\n2,6,8,yes\n");
    CHECK(table.x() == Eigen::Vector2d(5, 6) && table.schema().columns[0].name == "a");
}

int main() {
    RUN(eigen_objects_are_read_in_place);
    RUN(labels_come_in_any_vector);
    RUN(a_classifier_shows_its_tree);
    RUN(a_regressor_prunes_and_copies);
    RUN(the_callback_may_cancel_or_throw);
    RUN(tables_are_matched_by_name_or_refused);
    RUN(a_row_of_any_matrix_is_predicted);
    RUN(frames_take_numbers_strings_and_levels);
    RUN(a_reader_leaves_columns_out);
    RUN(the_blog_class_reads_its_fields);
    RUN(the_blog_reader_shares_its_codes);
}
