// The blog's CDTree class. It puts names in the global namespace; new code can use cdtree/cdtree.hpp instead.
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef CDTREE_BLOG_CDTREE_HPP
#define CDTREE_BLOG_CDTREE_HPP

#include <Eigen/Dense>

#include "cdtree/blog_names.hpp"
#include "cdtree/cdtree.hpp"

/// It has every member of cdtree::Classifier too. Errors are thrown as cdtree::Error.
class CDTree : public cdtree::BasicClassifier<CDTree> {
public:
    /// The greatest depth of a leaf; negative for no limit. Each build reads these three fields.
    int deepestTree;
    /// ID3: the most intervals of a numeric column; 0 stops by the MDL rule.
    int max_bin;
    /// The least information gain of a split, in bits.
    float thresholdInfoGain;
    /// The number of columns of the last build.
    int trainX_Dimension = 0;

    CDTree() : CDTree(4, 3, 0.03f) {}
    CDTree(int deepest, int bins, float least_gain)
        : deepestTree(deepest), max_bin(bins), thresholdInfoGain(least_gain) {}

    /// `algorithm` is "ID3", "C4.5", "CART" or "auto". Returns 0.
    int buildTree(const cdtree::Matrix &trainX, cdtree::Vector<int32_t> trainY, const string &algorithm) {
        set_algorithm(algorithm).fit(trainX, std::move(trainY));
        return 0;
    }

    /// The same, and then prunes whatever does not lower the error on the validation rows.
    int buildTree(const cdtree::Matrix &trainX, cdtree::Vector<int32_t> trainY,
                  const cdtree::Matrix &validateX, cdtree::Vector<int32_t> validateY,
                  const string &algorithm) {
        set_algorithm(algorithm).fit_with_validation({trainX, std::move(trainY)},
                                                     {validateX, std::move(validateY)});
        return 0;
    }

    /// The labels, as n rows by 1 column.
    MatrixXi predict(const cdtree::Matrix &testX) const { return BasicClassifier::predict(testX); }
    MatrixXi predict(const cdtree::Table &table) const { return BasicClassifier::predict(table); }

    CDTree &set_max_depth(int depth) { return deepestTree = depth, *this; }
    CDTree &set_max_bin(int intervals) { return max_bin = intervals, *this; }
    CDTree &set_min_info_gain(double bits) { return thresholdInfoGain = static_cast<float>(bits), *this; }

private:
    friend class cdtree::Learner<CDTree, int32_t>;

    void write_settings(cdtree_tree *tree) const {
        cdtree::detail::check(cdtree_set_int(tree, "max_depth", deepestTree));
        cdtree::detail::check(cdtree_set_int(tree, "max_bin", max_bin));
        cdtree::detail::check(cdtree_set_double(tree, "min_info_gain", thresholdInfoGain));
    }

    void read_settings() {
        deepestTree = static_cast<int>(get_int("max_depth"));
        max_bin = static_cast<int>(get_int("max_bin"));
        thresholdInfoGain = static_cast<float>(get_double("min_info_gain"));
        cdtree_shape built;
        trainX_Dimension = cdtree_get_shape(handle(), &built) == CDTREE_OK ? static_cast<int>(built.cols) : 0;
    }
};

#endif
