// The settings and the training that classifiers and regressors share.
#ifndef CDTREE_LEARNER_HPP
#define CDTREE_LEARNER_HPP

#include <exception>
#include <functional>

#include "tree.hpp"

namespace cdtree {

/// The steps of cost-complexity pruning, from the whole tree down to its root.
struct PruningPath {
    /// The least ccp_alpha that takes each step.
    std::vector<double> alphas;
    /// The weighted impurity of the leaves after it.
    std::vector<double> impurities;
};

/// cdtree.h says what each setting means. Setters chain, and a failed call leaves the object as it was.
///
/// `Rows` are a Table, a Frame with a target, or `{x, y}` or `{x, y, weights}`.
template <class Self, class Y> class Learner : public Tree {
public:
    using Data = Dataset<Y>;

    Self &set_algorithm(const std::string &name) { return set_word("algorithm", name); }
    Self &set_criterion(const std::string &name) { return set_word("criterion", name); }
    Self &set_max_depth(int64_t depth) { return set_int("max_depth", depth); }
    Self &set_max_leaf_nodes(int64_t leaves) { return set_int("max_leaf_nodes", leaves); }
    Self &set_min_samples_split(int64_t rows) { return set_int("min_samples_split", rows); }
    Self &set_min_samples_leaf(int64_t rows) { return set_int("min_samples_leaf", rows); }
    Self &set_min_weight_fraction_leaf(double share) { return set_double("min_weight_fraction_leaf", share); }
    Self &set_min_impurity_decrease(double fall) { return set_double("min_impurity_decrease", fall); }
    Self &set_max_features(int count) { return set_int("max_features", count); }
    template <class T, class = detail::IfInteger<T>> Self &set_max_features(T count) {
        return set_int("max_features", static_cast<int64_t>(count));
    }
    Self &set_max_features(double share) { return set_double("max_features", share); }
    Self &set_max_features(const std::string &rule) { return set_word("max_features", rule); }
    Self &set_guide_rows(int64_t rows) { return set_int("guide_rows", rows); }
    Self &set_lookahead(int64_t splits) { return set_int("lookahead", splits); }
    Self &set_seed(uint64_t seed) { return set_int("seed", static_cast<int64_t>(seed)); }
    Self &set_ccp_alpha(double alpha) { return set_double("ccp_alpha", alpha); }
    Self &set_shrinkage(double strength) { return set_double("shrinkage", strength); }
    Self &set_splitter(const std::string &name) { return set_word("splitter", name); }
    /// 1, -1 or 0 for each column.
    Self &set_monotonic_cst(const Vector<double> &directions) {
        return set_list("monotonic_cst", directions.data(), directions.size());
    }
    Self &set_threads(int64_t threads) { return set_int("threads", threads); }

    /// Names and kinds for the columns of later matrices. A Table brings its own; for a Frame, they are
    /// declarations.
    Self &set_schema(const Schema &schema) {
        schema_ = detail::to_c(schema);
        return self();
    }

    /// Names the columns of a later y that has several, for the exports.
    Self &set_output_names(const std::vector<std::string> &names) {
        std::vector<const char *> texts;
        for (const std::string &name : names) texts.push_back(detail::c_str(name));
        return set(cdtree_set_output_names, texts.data(), texts.size());
    }

    /// Columns of later matrices, from 0, that hold category codes. It replaces any schema.
    Self &set_categorical(std::vector<size_t> columns) {
        categorical_ = std::move(columns);
        schema_.reset();
        return self();
    }
    template <class T, class = detail::IfInteger<T>> Self &set_categorical(const std::vector<T> &columns) {
        const Vector<size_t> list(columns, "the list of categorical columns");
        return set_categorical(std::vector<size_t>(list.data(), list.data() + list.size()));
    }

    /// `callback` is told the share of the work that is done, on the calling thread, and returns whether to
    /// go on. What it throws stops the work and reaches the caller.
    Self &set_progress(std::function<bool(double)> callback) {
        progress_ = std::move(callback);
        return self();
    }

    Self &fit(const Matrix &x, Vector<Y> y) { return fit(Data(x, std::move(y))); }
    Self &fit(const Matrix &x, Vector<Y> y, Vector<double> weights) {
        return fit(Data(x, std::move(y), std::move(weights)));
    }
    Self &fit(const Data &training) { return build(training, nullptr, nullptr); }
    Self &fit(const Table &training) { return build(training_rows(training)); }
    Self &fit(const Table &training, Vector<double> weights) {
        return build(rows_of(training, Y(), std::move(weights)), nullptr, training.c_schema());
    }
    /// The frame has a target (Frame::set_target), which may be text.
    Self &fit(const Frame &training) { return build(training_rows(training)); }

    /// Each row has a group, such as its patient. "auto" keeps the rows of one group in one fold.
    template <class Rows = Data> Self &fit_with_groups(const Rows &training, const Vector<int64_t> &groups) {
        return build(training_rows(training), &groups);
    }

    /// The validation rows prune the tree by reduced error, or guide "auto".
    Self &fit_with_validation(const Data &training, const Data &validation) {
        return build(training, &validation, nullptr);
    }

    /// Both tables come from one CsvReader.
    Self &fit_with_validation(const Table &training, const Table &validation) {
        detail::check(cdtree_schema_check_match(training.c_schema(), validation.c_schema()));
        const Data held_out = rows_of(validation, Y());
        return build(rows_of(training, Y()), &held_out, training.c_schema());
    }

    Self &fit_with_validation(const Frame &training, const Frame &validation) {
        const auto schema = fresh_schema(training);
        const Data data(training, target_of(training, schema.get(), Y()));
        const Data held_out(validation, target_of(validation, schema.get(), Y()));
        return build(data, &held_out, schema.get());
    }

    /// Rows by outputs.
    Eigen::Matrix<Y, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> predict_outputs(const Matrix &x) const {
        Eigen::Matrix<Y, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> out(
            x.rows(), static_cast<Eigen::Index>(output_count()));
        detail::check(predict_into(x, out.data(), static_cast<size_t>(out.size())));
        return out;
    }

    /// The tree of one output alone, with the same nodes and the same predictions.
    Self output(size_t index) const {
        return holding(detail::make<cdtree_tree>(cdtree_get_output, handle(), index));
    }

    /// The target of a later frame, coded as the tree's predictions are.
    std::vector<Y> target_of(const Frame &frame) const {
        return target_of(frame, fitted_schema().get(), Y());
    }

    /// A classifier's accuracy, or a regressor's R squared.
    template <class Rows = Data> double score(const Rows &rows) const {
        const Data &data = later_rows(rows);
        const cdtree_dataset view = data.view();
        return detail::get<double>(cdtree_score, handle(), &view);
    }
    double score(const Table &table, Vector<double> weights) const {
        features_of(table);
        return score(rows_of(table, Y(), std::move(weights)));
    }
    double score(const Matrix &x, Vector<Y> y) const { return score(Data(x, std::move(y))); }

    /// A rule for each leaf, counted on the training rows; cdtree_rules lists the columns.
    Columns rules() const { return rules_on(nullptr); }
    /// The same on other rows. With no target, they are only counted.
    Columns rules(const Data &data) const {
        const cdtree_dataset view = data.view();
        return rules_on(&view);
    }
    Columns rules(const Matrix &x, Vector<Y> y) const { return rules(Data(x, std::move(y))); }
    Columns rules(const Matrix &x) const { return rules(x, std::vector<Y>()); }
    Columns rules(const Table &table) const {
        return table.has_target() ? rules(later_rows(table)) : rules(features_of(table));
    }
    Columns rules(const Frame &frame) const {
        return frame.has_target() ? rules(later_rows(frame)) : rules(Matrix(frame));
    }

    /// A line for each changed setting that has no effect under the chosen algorithm.
    std::string unused_settings(bool has_validation = false) const {
        const Handle tree = clone();
        static_cast<const Self &>(*this).write_settings(tree.get());
        return detail::make<char>(cdtree_unused_settings, tree.get(), std::is_integral<Y>::value,
                                  has_validation)
            .get();
    }

    /// Whether a setting has an effect under the chosen algorithm.
    bool setting_applies(const char *name) const {
        return detail::get<int32_t>(cdtree_setting_applies, handle(), name, std::is_integral<Y>::value) != 0;
    }
    /// The criterion in force.
    std::string criterion() const {
        return detail::to_string(
            detail::get<cdtree_text>(cdtree_get_criterion, handle(), std::is_integral<Y>::value));
    }

    /// The path for the tree that these settings grow. It builds nothing.
    template <class Rows = Data> PruningPath cost_complexity_path(const Rows &training) const {
        double *alphas = nullptr, *impurities = nullptr;
        size_t steps = 0;
        train(training_rows(training), [&](cdtree_tree *tree, const cdtree_dataset *data) {
            return cdtree_cost_complexity_path(tree, data, &alphas, &impurities, &steps);
        });
        const detail::Owned<double> first(alphas), second(impurities);
        return {{alphas, alphas + steps}, {impurities, impurities + steps}};
    }

    /// The score() of each fold from a tree built on the others. The rows of one group share a fold.
    template <class Rows = Data>
    Eigen::VectorXd cross_validate(const Rows &rows, size_t folds = 5,
                                   const Vector<int64_t> &groups = {}) const {
        return learn_columns(rows, cdtree_cross_validate, folds, listed(groups), groups.size())
            .numbers("score");
    }
    Eigen::VectorXd cross_validate(const Matrix &x, Vector<Y> y, size_t folds = 5) const {
        return cross_validate(Data(x, std::move(y)), folds);
    }

    /// The leaves and the scores at each step of pruning; cdtree_pruning_table lists the columns.
    template <class Rows = Data>
    Columns pruning_table(const Rows &rows, size_t folds = 5, const Vector<int64_t> &groups = {}) const {
        return learn_columns(rows, cdtree_pruning_table, folds, listed(groups), groups.size());
    }
    Columns pruning_table(const Matrix &x, Vector<Y> y, size_t folds = 5) const {
        return pruning_table(Data(x, std::move(y)), folds);
    }

    /// Each column's best split of the rows that reach a node; cdtree_split_candidates lists the columns. The
    /// root needs no tree.
    template <class Rows = Data> Columns split_candidates(const Rows &rows, size_t node = 0) const {
        return learn_columns(rows, cdtree_split_candidates, handle(), node);
    }
    Columns split_candidates(const Matrix &x, Vector<Y> y, size_t node = 0) const {
        return split_candidates(Data(x, std::move(y)), node);
    }

    /// An object with no tree, and with the settings that this tree was grown with: after "auto", its choice.
    Self fitted_settings() const {
        return holding(detail::make<cdtree_tree>(cdtree_fitted_settings, handle()));
    }

    static Self load(const std::string &path) {
        return loaded(detail::make<cdtree_tree>(cdtree_load, detail::c_str(path)));
    }

    static Self from_bytes(const std::string &bytes) {
        return loaded(detail::make<cdtree_tree>(
            cdtree_from_bytes, reinterpret_cast<const uint8_t *>(bytes.data()), bytes.size()));
    }

protected:
    Self &self() { return static_cast<Self &>(*this); }

    template <class Call, class... Args> Self &set(Call call, Args... args) {
        detail::check(call(tree_.get(), args...));
        return self();
    }
    Self &set_int(const char *name, int64_t value) { return set(cdtree_set_int, name, value); }
    Self &set_double(const char *name, double value) { return set(cdtree_set_double, name, value); }
    Self &set_list(const char *name, const double *values, size_t count) {
        return set(cdtree_set_list, name, values, count);
    }
    Self &set_word(const char *name, const std::string &value) {
        return set(cdtree_set_string, name, detail::c_str(value));
    }

    /// Rows to learn from, with the schema that they bring, if any.
    struct Training {
        std::shared_ptr<const Data> data;
        std::shared_ptr<const cdtree_schema> schema;
    };

    /// The result borrows from the argument.
    Training training_rows(const Data &data) const { return {borrowed(&data), nullptr}; }
    Training training_rows(const Table &table) const {
        return {std::make_shared<Data>(rows_of(table, Y())), borrowed(table.c_schema())};
    }
    Training training_rows(const Frame &frame) const {
        auto schema = fresh_schema(frame);
        const auto data = std::make_shared<Data>(frame, target_of(frame, schema.get(), Y()));
        return {data, std::move(schema)};
    }

    /// Rows for the built tree, coded as it codes them.
    const Data &later_rows(const Data &data) const { return data; }
    Data later_rows(const Table &table) const {
        features_of(table);
        return rows_of(table, Y());
    }
    Data later_rows(const Frame &frame) const { return Data(frame, target_of(frame)); }

    template <class Call> Handle train(const Training &training, Call call) const {
        return train(*training.data, training.schema.get(), call);
    }

    /// Runs a C call that learns, on a copy of the handle that has the schema and the callback. Returns the
    /// copy.
    template <class Call> Handle train(const Data &training, const cdtree_schema *schema, Call call) const {
        const cdtree_dataset data = training.view();
        Handle tree = clone();
        static_cast<const Self &>(*this).write_settings(tree.get());
        detail::check(cdtree_set_schema(tree.get(), schema ? schema : schema_for(data.x.cols).get()));
        detail::check(cdtree_set_output_count(tree.get(), training.output_count()));
        Relay relay = {progress_, nullptr};
        if (progress_) detail::check(cdtree_set_progress(tree.get(), Relay::report, &relay));
        const cdtree_status status = call(tree.get(), &data);
        if (relay.thrown) std::rethrow_exception(relay.thrown);
        detail::check(status);
        detail::check(cdtree_set_progress(tree.get(), nullptr, nullptr));
        return tree;
    }

    /// Hooks for a class that keeps some settings outside the handle.
    void write_settings(cdtree_tree *) const {}
    void read_settings() {}

private:
    /// Carries an exception round the library, which it must not unwind through.
    struct Relay {
        const std::function<bool(double)> &callback;
        std::exception_ptr thrown;

        static int32_t report(double share, void *user_data) {
            Relay &relay = *static_cast<Relay *>(user_data);
            try {
                return !relay.callback(share);
            } catch (...) {
                relay.thrown = std::current_exception();
                return 1;
            }
        }
    };

    template <class T> static std::shared_ptr<const T> borrowed(const T *object) {
        return {std::shared_ptr<const T>(), object};
    }

    template <class Rows, class Call, class... Args>
    Columns learn_columns(const Rows &rows, Call call, Args... args) const {
        detail::Owned<cdtree_columns> columns;
        train(training_rows(rows), [&](cdtree_tree *tree, const cdtree_dataset *data) -> cdtree_status {
            cdtree_columns *made = nullptr;
            const cdtree_status status = call(tree, data, args..., &made);
            columns.reset(made);
            return status;
        });
        return Columns(std::move(columns));
    }

    cdtree_status predict_into(const Matrix &x, int32_t *labels, size_t places) const {
        return cdtree_predict_labels(handle(), &x.view(), labels, places);
    }
    cdtree_status predict_into(const Matrix &x, double *values, size_t places) const {
        return cdtree_predict_values(handle(), &x.view(), values, places);
    }

    static const int64_t *listed(const Vector<int64_t> &groups) {
        return groups.size() ? groups.data() : nullptr;
    }

    Columns rules_on(const cdtree_dataset *data) const {
        return Columns(detail::make<cdtree_columns>(cdtree_rules, handle(), data));
    }

    static Data rows_of(const Table &table, int32_t, Vector<double> weights = {}) {
        return Data(table.x(), table.labels(), std::move(weights));
    }
    static Data rows_of(const Table &table, double, Vector<double> weights = {}) {
        return Data(table.x(), table.values(), std::move(weights));
    }

    static std::vector<int32_t> target_of(const Frame &frame, cdtree_schema *schema, int32_t) {
        return read_target<int32_t>(cdtree_frame_get_labels, frame, schema);
    }
    static std::vector<double> target_of(const Frame &frame, cdtree_schema *schema, double) {
        return read_target<double>(cdtree_frame_get_values, frame, schema);
    }
    template <class T, class Call>
    static std::vector<T> read_target(Call call, const Frame &frame, cdtree_schema *schema) {
        std::vector<T> target(static_cast<size_t>(frame.rows()));
        detail::check(call(frame.handle(), schema, target.data(), target.size()));
        return target;
    }

    /// The declared columns, and nothing of an earlier target.
    detail::Owned<cdtree_schema> fresh_schema(const Frame &frame) const {
        const auto declared = schema_for(Matrix(frame).view().cols);
        return detail::to_c(declared ? Schema(detail::from_c(declared.get()).columns) : Schema());
    }

    std::shared_ptr<const cdtree_schema> schema_for(size_t cols) const {
        if (schema_ || categorical_.empty()) return schema_;
        auto schema = detail::make<cdtree_schema>(cdtree_schema_new, cols);
        for (size_t col : categorical_)
            detail::check(cdtree_schema_set_column(schema.get(), col, nullptr, 1, nullptr, 0));
        return {std::move(schema)};
    }

    Self &build(const Training &training, const Vector<int64_t> *groups = nullptr) {
        return build(*training.data, nullptr, training.schema.get(), groups);
    }

    Self &build(const Data &training, const Data *validation, const cdtree_schema *schema,
                const Vector<int64_t> *groups = nullptr) {
        const cdtree_dataset held_out = validation ? validation->view() : cdtree_dataset();
        tree_ = train(training, schema, [&](cdtree_tree *tree, const cdtree_dataset *data) {
            if (groups) return cdtree_fit_with_groups(tree, data, nullptr, groups->data(), groups->size());
            return cdtree_fit(tree, data, validation ? &held_out : nullptr);
        });
        self().read_settings();
        return self();
    }

    static Self holding(Handle tree) {
        Self result;
        result.tree_ = std::move(tree);
        result.read_settings();
        return result;
    }

    static Self loaded(Handle tree) {
        Self result = holding(std::move(tree));
        const bool classifies = result.shape().classes > 0;
        if (classifies != std::is_integral<Y>::value)
            throw Error(CDTREE_ERROR_MODEL, classifies ? "the saved tree is a classifier, not a regressor"
                                                       : "the saved tree is a regressor, not a classifier");
        result.schema_ = result.fitted_schema();
        return result;
    }

    std::shared_ptr<const cdtree_schema> schema_;
    std::vector<size_t> categorical_;
    std::function<bool(double)> progress_;
};

}  // namespace cdtree

#endif
