// Sparse Eigen objects give the trees and the answers of their dense forms.
#include <cdtree/cdtree.hpp>

#include "../c/check.h"

template <class X> static void check_like_dense(const X &x) {
    const Eigen::Matrix<typename X::Scalar, Eigen::Dynamic, Eigen::Dynamic> dense = x.toDense();
    const Eigen::VectorXd y = dense.template cast<double>().rowwise().sum();
    cdtree::Regressor tree, expected;
    tree.fit(x, y);
    expected.fit(dense, y);
    CHECK(tree.to_bytes() == expected.to_bytes());
    CHECK(tree.predict(x) == y);
    CHECK(tree.explain(x) == expected.explain(dense));
}

int main() {
    Eigen::SparseMatrix<double> x(30, 8);
    for (int cell = 0; cell < 240; cell += 7) x.insert(cell / 8, cell % 8) = cell % 11 - 4;
    CHECK(!x.isCompressed());
    check_like_dense(x);
    x.makeCompressed();
    check_like_dense(x);
    check_like_dense(x.middleCols(2, 5));
    check_like_dense(x.middleRows(3, 20));
    check_like_dense(x.transpose());
    check_like_dense(x.cast<int>());
    check_like_dense(Eigen::SparseMatrix<float, Eigen::RowMajor, int64_t>(x.cast<float>()));
    check_like_dense(Eigen::SparseVector<double>(x.col(1)));
    printf("ok %s\n", __FILE__);
}
