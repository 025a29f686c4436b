// The setters of losses, constraints and costs reach the tree.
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
    printf("ok %s\n", __FILE__);
}
