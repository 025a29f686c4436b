// Times cdtree's C++ interface beside OpenCV's DTrees and mlpack's DecisionTree.
#include <cdtree/cdtree.hpp>
#include <cstdio>
#include <mlpack/core.hpp>
#include <mlpack/methods/decision_tree.hpp>
#include <opencv2/ml.hpp>

#include "clusters.hpp"

// `predict` writes the labels of the test rows.
template <typename Fit, typename Predict>
void report(const char *name, const Clusters &test, int depth, Fit fit, Predict predict) {
    Eigen::VectorXi labels(test.y.size());
    const double fit_time = fastest(fit), predict_time = fastest([&] { predict(labels); });
    const double rows = static_cast<double>(labels.size());
    std::printf("| %.0f | %d | %s | %.2f | %.1f | %.3f |\n", rows, depth, name, fit_time * 1e3,
                predict_time * 1e9 / rows, labels.cwiseEqual(test.y).cast<double>().mean());
}

void race(int rows, int depth) {
    Clusters train(rows, 1), test(rows, 2);

    cdtree::Classifier ours;
    ours.set_max_depth(depth);
    report("cdtree", test, depth, [&] { ours.fit(train.x, train.y); },
           [&](Eigen::VectorXi &labels) { labels = ours.predict(test.x); });

    const cv::Ptr<cv::ml::DTrees> opencv = cv::ml::DTrees::create();
    opencv->setMaxDepth(depth);
    opencv->setMinSampleCount(1);
    opencv->setCVFolds(0);
    const cv::Mat cv_x(rows, Clusters::columns, CV_32F, train.x.data()), cv_y(rows, 1, CV_32S, train.y.data());
    report("OpenCV", test, depth, [&] { opencv->train(cv_x, cv::ml::ROW_SAMPLE, cv_y); },
           [&](Eigen::VectorXi &labels) {
               cv::Mat found;
               opencv->predict(cv::Mat(rows, Clusters::columns, CV_32F, test.x.data()), found);
               labels = Eigen::Map<Eigen::VectorXf>(found.ptr<float>(), rows).cast<int>();
           });

    // mlpack has a column for each row of ours, and counts the root as depth 1.
    const arma::uword count = static_cast<arma::uword>(rows);
    const arma::fmat arma_x(train.x.data(), Clusters::columns, count), arma_test(test.x.data(), Clusters::columns, count);
    const arma::Row<size_t> arma_y = arma::conv_to<arma::Row<size_t>>::from(arma::Row<int>(train.y.data(), count));
    mlpack::DecisionTree<> tree;
    report("mlpack", test, depth, [&] { tree.Train(arma_x, arma_y, 2, 1, 1e-7, static_cast<size_t>(depth) + 1); },
           [&](Eigen::VectorXi &labels) {
               arma::Row<size_t> found;
               tree.Classify(arma_test, found);
               std::transform(found.begin(), found.end(), labels.data(), [](size_t label) { return static_cast<int>(label); });
           });
}

int main() {
    std::puts("| Rows | Depth | Library | Fit, ms | Predict, ns a row | Accuracy |\n|--:|--:|---|--:|--:|--:|");
    // OpenCV stops at depth 25.
    for (int rows : {10000, 200000})
        for (int depth : {8, 25}) race(rows, depth);
}
