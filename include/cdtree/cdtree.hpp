// cdtree for C++11 and later: Classifier, Regressor, Frame and CsvReader, on Eigen matrices.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef CDTREE_CDTREE_HPP
#define CDTREE_CDTREE_HPP

#include <map>

#include "learner.hpp"

namespace cdtree {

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

    size_t class_count() const { return this->shape().classes; }
    /// The training labels in rising order.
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
    std::vector<std::vector<double>> find_cuts(const Dataset<int32_t> &training) const {
        std::vector<size_t> offsets(training.view().x.cols + 1);
        double *cuts = nullptr;
        this->train(training, nullptr, [&](cdtree_tree *tree, const cdtree_dataset *data) {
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

    Eigen::VectorXd predict(const Matrix &x) const {
        return fill<Eigen::VectorXd>(x.view().rows, cdtree_predict_values, &x.view());
    }
    Eigen::VectorXd predict(const Table &table) const { return predict(features_of(table)); }
};

}  // namespace cdtree

#endif
