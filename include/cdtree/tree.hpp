// What classifiers and regressors can both tell of their tree.
#ifndef CDTREE_TREE_HPP
#define CDTREE_TREE_HPP

#include "columns.hpp"
#include "csv.hpp"
#include "export.hpp"
#include "frame.hpp"

namespace cdtree {

/// Any number of threads may call const members at once. A copy costs the same whatever the tree's size.
class Tree {
public:
    /// The node where each row ends: a leaf, or a multiway split that never saw the row's value.
    std::vector<uint32_t> apply(const Matrix &x) const {
        return fill<std::vector<uint32_t>>(x.view().rows, cdtree_apply, &x.view());
    }
    std::vector<uint32_t> apply(const Table &table) const { return apply(features_of(table)); }

    /// The nodes that each row visits, from the root on.
    std::vector<std::vector<uint32_t>> decision_paths(const Matrix &x) const {
        std::vector<size_t> offsets(x.view().rows + 1);
        const auto nodes = detail::make<uint32_t>(cdtree_decision_paths, handle(), &x.view(), offsets.data(),
                                                  offsets.size());
        return split(nodes.get(), offsets);
    }
    std::vector<std::vector<uint32_t>> decision_paths(const Table &table) const {
        return decision_paths(features_of(table));
    }

    /// A text for each row: the outcome, and each column's value with the merged condition that it met.
    std::vector<std::string> explain(const Matrix &x) const { return explain(x, nullptr); }
    std::vector<std::string> explain(const Table &table) const {
        return explain(table.x(), table.c_schema());
    }

    /// One row's answer and its node. It takes no lock and allocates nothing.
    cdtree_prediction predict_row(const float *row, size_t cols) const {
        return detail::get<cdtree_prediction>(cdtree_predict_row_float, handle(), row, cols);
    }
    cdtree_prediction predict_row(const double *row, size_t cols) const {
        return detail::get<cdtree_prediction>(cdtree_predict_row_double, handle(), row, cols);
    }
    /// The same for an Eigen vector, or for a row of a matrix in either storage order.
    cdtree_prediction predict_row(const Matrix &row) const {
        return detail::get<cdtree_prediction>(cdtree_predict_row, handle(), &row.view());
    }

    /// For each column that the tree tests, how many rows hold a category or a level that it never saw.
    std::vector<size_t> count_unseen(const Matrix &x) const {
        return fill<std::vector<size_t>>(column_count(), cdtree_count_unseen, &x.view(), size_t(1));
    }
    std::vector<size_t> count_unseen(const Table &table) const { return count_unseen(features_of(table)); }

    size_t column_count() const { return shape().cols; }
    size_t output_count() const { return detail::get<size_t>(cdtree_get_output_count, handle()); }
    size_t node_count() const { return shape().nodes; }
    size_t leaf_count() const { return detail::get<size_t>(cdtree_get_leaf_count, handle()); }
    size_t depth() const { return detail::get<size_t>(cdtree_get_depth, handle()); }
    /// The root is node 0. A node's operands are valid until the tree is rebuilt or destroyed.
    cdtree_node node(size_t index) const {
        return detail::get<cdtree_node>(cdtree_get_nodes, handle(), index, size_t(1));
    }
    /// The label or the number of each output at a node.
    Eigen::VectorXd node_predictions(size_t node) const {
        return fill<Eigen::VectorXd>(output_count(), cdtree_get_node_predictions, node, size_t(1));
    }
    Eigen::VectorXd feature_importances() const {
        return fill<Eigen::VectorXd>(column_count(), cdtree_get_importances);
    }
    /// How many splits test each column.
    std::vector<size_t> split_counts() const {
        return fill<std::vector<size_t>>(column_count(), cdtree_get_split_counts);
    }
    Schema schema() const { return detail::from_c(fitted_schema().get()); }
    /// How "auto" scored the settings that it chose.
    cdtree_tuning tuning() const { return detail::get<cdtree_tuning>(cdtree_get_tuning, handle()); }

    /// The tree as "text", "rules", "dot", "json", "c" or "sql".
    std::string export_as(const std::string &format, const ExportOptions &options = ExportOptions()) const {
        return detail::export_tree(handle(), format, options);
    }

    /// The bytes of an ONNX file. Only the options' names apply.
    std::string to_onnx(const ExportOptions &options = ExportOptions()) const {
        return detail::to_onnx(handle(), options);
    }

    /// Writes the model file. An old file is replaced at once or not at all.
    void save(const std::string &path) const { detail::check(cdtree_save(handle(), detail::c_str(path))); }
    std::string to_bytes() const {
        uint8_t *bytes = nullptr;
        const size_t size = detail::get<size_t>(cdtree_to_bytes, handle(), &bytes);
        const detail::Owned<uint8_t> owner(bytes);
        return std::string(reinterpret_cast<const char *>(bytes), size);
    }

    /// Settings, by the names that cdtree.h lists.
    int64_t get_int(const char *name) const { return detail::get<int64_t>(cdtree_get_int, handle(), name); }
    double get_double(const char *name) const {
        return detail::get<double>(cdtree_get_double, handle(), name);
    }
    std::string get_word(const char *name) const {
        return detail::to_string(detail::get<cdtree_text>(cdtree_get_string, handle(), name));
    }

    /// For the calls of cdtree.h.
    const cdtree_tree *handle() const { return tree_.get(); }

protected:
    using Handle = detail::Owned<cdtree_tree>;

    Tree() : tree_(detail::make<cdtree_tree>(cdtree_new, -1, 0, 0.0f)) {}
    Tree(const Tree &other) : tree_(other.clone()) {}
    Tree(Tree &&) = default;
    Tree &operator=(const Tree &other) {
        tree_ = other.clone();
        return *this;
    }
    Tree &operator=(Tree &&) = default;
    ~Tree() = default;

    Handle clone() const { return detail::make<cdtree_tree>(cdtree_clone, handle()); }
    cdtree_shape shape() const { return detail::get<cdtree_shape>(cdtree_get_shape, handle()); }
    detail::Owned<cdtree_schema> fitted_schema() const {
        return detail::make<cdtree_schema>(cdtree_get_schema, handle());
    }

    /// A table's features, if it codes them as the tree does.
    Matrix features_of(const Table &table) const {
        detail::check(cdtree_schema_check_match(fitted_schema().get(), table.c_schema()));
        return table.x();
    }

    std::vector<std::string> explain(const Matrix &x, const cdtree_schema *schema) const {
        return Columns(detail::make<cdtree_columns>(cdtree_explain, handle(), &x.view(), schema))
            .texts("explanation");
    }

    /// For a call whose result has room for one output.
    void require_one_output(const std::string &call) const {
        if (output_count() > 1)
            throw Error(CDTREE_ERROR_PARAMETER,
                        call + " needs a tree of one output; use predict_outputs, or output(index)");
    }

    /// Each row's SHAP values in one row: `outputs` for each column.
    RowMajorMatrix flat_shap_values(const Matrix &x, size_t outputs) const {
        RowMajorMatrix out(x.rows(), static_cast<Eigen::Index>(column_count() * outputs));
        detail::check(cdtree_shap_values(handle(), &x.view(), out.data(), static_cast<size_t>(out.size())));
        return out;
    }

    /// The result of a C call that ends in an array and its length.
    template <class Array, class Call, class... Args> Array fill(size_t size, Call call, Args... args) const {
        Array out(static_cast<decltype(Array().size())>(size));
        detail::check(call(handle(), args..., out.data(), size));
        return out;
    }

    template <class T>
    static std::vector<std::vector<T>> split(const T *items, const std::vector<size_t> &offsets) {
        std::vector<std::vector<T>> parts;
        for (size_t part = 1; part < offsets.size(); ++part)
            parts.emplace_back(items + offsets[part - 1], items + offsets[part]);
        return parts;
    }

    Handle tree_;
};

}  // namespace cdtree

#endif
