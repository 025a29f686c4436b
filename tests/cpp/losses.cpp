// The setters of losses, constraints, costs and outputs reach the tree.
#include <cdtree/cdtree.hpp>

#include "../c/check.h"

int main() {
    const Eigen::MatrixXd x = Eigen::VectorXd::LinSpaced(4, 0, 3), flat = Eigen::MatrixXd::Zero(4, 1);
    const Eigen::Vector4d y(1, 2, 3, 10);
    CHECK(cdtree::Regressor().set_criterion("quantile").set_quantile(0.6).fit(flat, y).predict(flat)(0) == 3);
    CHECK(cdtree::Regressor().set_monotonic_cst({-1}).fit(x, y).predict(x)(0) == 4);
    CHECK(cdtree::Regressor().set_splitter("random").fit(x, y).predict(x)(3) == 10);

    Eigen::Matrix2d costs;
    costs << 0, 1, 5, 0;
    CHECK(cdtree::Classifier().set_cost_matrix(costs).fit(flat, {0, 0, 0, 1}).predict(flat)(0) == 1);

    Eigen::Matrix<int, 4, 2> labels;
    labels << 1, 7, 1, 8, 2, 8, 2, 9;
    cdtree::Classifier both;
    both.set_output_names({"size", "sold"}).fit(x, labels);
    CHECK(both.predict_outputs(x) == labels && both.output(1).predict(x) == labels.col(1));
    CHECK(both.score(x, labels) == 1 && both.predict_proba(x).cols() == 5);
    CHECK(both.node_predictions(both.predict_row(x.row(3)).node) == Eigen::Vector2d(2, 9));
    CHECK(cdtree::Classifier::from_bytes(both.to_bytes()).output(1).schema().target == "sold");
    CHECK(cdtree::Regressor().fit(flat, labels).predict_outputs(flat).row(0) == Eigen::RowVector2d(1.5, 8));
    CHECK(both.set_output_names({}).fit(x, labels.col(0)).predict(x) == labels.col(0));
    printf("ok %s\n", __FILE__);
}
