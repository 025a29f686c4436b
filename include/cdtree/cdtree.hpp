// cdtree for C++11 and later: Classifier, Regressor, Frame and CsvReader, on Eigen matrices.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef CDTREE_CDTREE_HPP
#define CDTREE_CDTREE_HPP

#include <map>

#include "learner.hpp"

namespace cdtree {

/// The rows of each true label that got each predicted one.
struct ConfusionMatrix {
    /// The tree's classes and any others that the rows have, in rising order.
    Eigen::VectorXi labels;
    /// (true, predicted), in the order of `labels`. Weighted rows count by their weight.
    RowMajorMatrix counts;
};

/// What Classifier and CDTree share.
template <class Self> class BasicClassifier : public Learner<Self, int32_t> {
public:
    Self &set_min_info_gain(double bits) { return this->set_double("min_info_gain", bits); }
    Self &set_max_bin(int64_t intervals) { return this->set_int("max_bin", intervals); }
    Self &set_discretiser(const std::string &name) { return this->set_word("discretiser", name); }
    Self &set_confidence(double level) { return this->set_double("confidence", level); }
    Self &set_subtree_raising(bool on) { return this->set_int("subtree_raising", on); }
    Self &set_fold_leaves(bool on) { return this->set_int("fold_leaves", on); }
    /// "uniform" or "balanced".
    Self &set_class_weight(const std::string &rule) { return this->set_word("class_weight", rule); }

    /// (true, predicted), in the order of classes(). An empty matrix turns it off.
    Self &set_cost_matrix(const RowMajorMatrix &costs) {
        const auto count = static_cast<size_t>(costs.size());
        return costs.rows() == costs.cols() ? this->set_list("cost_matrix", costs.data(), count)
                                            : throw Error(CDTREE_ERROR_SHAPE, "cost_matrix must be square");
    }

    /// A factor on the weights for each label that is listed.
    Self &set_class_weights(const std::map<int32_t, double> &by_label) {
        std::vector<int32_t> labels;
        std::vector<double> factors;
        for (const auto &entry : by_label) {
            labels.push_back(entry.first);
            factors.push_back(entry.second);
        }
        return this->set(cdtree_set_class_weights, labels.data(), factors.data(), labels.size());
    }

    Eigen::VectorXi predict(const Matrix &x) const {
        this->require_one_output("predict");
        return this->template fill<Eigen::VectorXi>(x.view().rows, cdtree_predict_labels, &x.view());
    }
    Eigen::VectorXi predict(const Table &table) const { return predict(this->features_of(table)); }

    /// Rows by classes, in the order of classes().
    RowMajorMatrix predict_proba(const Matrix &x) const {
        RowMajorMatrix out(x.rows(), static_cast<Eigen::Index>(class_count()));
        detail::check(cdtree_predict_probabilities(this->handle(), &x.view(), out.data(),
                                                   static_cast<size_t>(out.size())));
        return out;
    }
    RowMajorMatrix predict_proba(const Table &table) const { return predict_proba(this->features_of(table)); }

    template <class Rows = Dataset<int32_t>> ConfusionMatrix confusion_matrix(const Rows &rows) const {
        const Dataset<int32_t> &data = this->later_rows(rows);
        const cdtree_dataset view = data.view();
        int32_t *labels = nullptr;
        double *counts = nullptr;
        const auto size = static_cast<Eigen::Index>(
            detail::get<size_t>(cdtree_confusion_matrix, this->handle(), &view, &labels, &counts));
        const detail::Owned<void> first(labels), second(counts);
        return {Eigen::Map<Eigen::VectorXi>(labels, size), Eigen::Map<RowMajorMatrix>(counts, size, size)};
    }
    ConfusionMatrix confusion_matrix(const Matrix &x, Vector<int32_t> y) const {
        return confusion_matrix({x, std::move(y)});
    }

    /// For each row, columns by classes. With expected_value(), they add up to its probabilities.
    std::vector<RowMajorMatrix> shap_values(const Matrix &x) const {
        const RowMajorMatrix flat = this->flat_shap_values(x, class_count());
        const auto classes = static_cast<Eigen::Index>(class_count());
        std::vector<RowMajorMatrix> by_row;
        for (Eigen::Index row = 0; row < flat.rows(); ++row)
            by_row.emplace_back(RowMajorMatrix::Map(flat.row(row).data(), flat.cols() / classes, classes));
        return by_row;
    }
    std::vector<RowMajorMatrix> shap_values(const Table &table) const {
        return shap_values(this->features_of(table));
    }
    /// What SHAP values start from, for each class.
    Eigen::VectorXd expected_value() const {
        return this->template fill<Eigen::VectorXd>(class_count(), cdtree_get_expected_value);
    }

    size_t class_count() const { return this->shape().classes; }
    /// The training labels in rising order, for each output in turn.
    Eigen::VectorXi classes() const {
        return this->template fill<Eigen::VectorXi>(class_count(), cdtree_get_classes);
    }
    Eigen::VectorXd node_probabilities(size_t node) const {
        return by_class(cdtree_get_node_probabilities, node);
    }
    /// The training weight of each class in a node.
    Eigen::VectorXd node_class_weights(size_t node) const {
        return by_class(cdtree_get_node_class_weights, node);
    }

    /// The training rows of each class in a node.
    Eigen::VectorXd node_class_rows(size_t node) const { return by_class(cdtree_get_node_class_rows, node); }

    /// The rising cuts that ID3 makes in each column with these settings. It builds nothing.
    template <class Rows = Dataset<int32_t>>
    std::vector<std::vector<double>> find_cuts(const Rows &training) const {
        std::vector<size_t> offsets;
        double *cuts = nullptr;
        this->train(this->training_rows(training), [&](cdtree_tree *tree, const cdtree_dataset *data) {
            offsets.resize(data->x.cols + 1);
            return cdtree_find_cuts(tree, data, offsets.data(), offsets.size(), &cuts);
        });
        return Tree::split(detail::Owned<double>(cuts).get(), offsets);
    }

private:
    template <class Call> Eigen::VectorXd by_class(Call call, size_t node) const {
        return this->template fill<Eigen::VectorXd>(class_count(), call, node, size_t(1));
    }
};

/// A tree that predicts labels.
class Classifier : public BasicClassifier<Classifier> {
public:
    Classifier() = default;
    /// "CART" (the default), "ID3", "C4.5" or "auto".
    explicit Classifier(const std::string &algorithm) { set_algorithm(algorithm); }
};

/// A tree that predicts numbers.
class Regressor : public Learner<Regressor, double> {
public:
    Regressor() = default;
    /// "CART" (the default) or "auto".
    explicit Regressor(const std::string &algorithm) { set_algorithm(algorithm); }

    using Self = Regressor;
    Self &set_quantile(double level) { return set_double("quantile", level); }

    Eigen::VectorXd predict(const Matrix &x) const {
        require_one_output("predict");
        return fill<Eigen::VectorXd>(x.view().rows, cdtree_predict_values, &x.view());
    }
    Eigen::VectorXd predict(const Table &table) const { return predict(features_of(table)); }

    /// Rows by columns. With expected_value(), a row's add up to its prediction.
    RowMajorMatrix shap_values(const Matrix &x) const {
        require_one_output("shap_values");
        return flat_shap_values(x, 1);
    }
    RowMajorMatrix shap_values(const Table &table) const { return shap_values(features_of(table)); }
    /// What SHAP values start from.
    double expected_value() const {
        require_one_output("expected_value");
        return fill<Eigen::VectorXd>(1, cdtree_get_expected_value)[0];
    }
};

}  // namespace cdtree

#endif
