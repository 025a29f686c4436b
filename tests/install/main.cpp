// A program in the blog's style, built outside the checkout.
#include "CDTree.hpp"
#include "RFCSV.hpp"

int main() {
    const auto iris = RFCSV<MatrixXf, MatrixXi>("../data/iris.csv").getData();
    CDTree tree(-1, 0, 0);
    tree.buildTree(iris.first, iris.second, "CART");
    cout << (tree.predict(iris.first) - iris.second).count() << " wrong with cdtree " << cdtree_version()
         << endl;
}
