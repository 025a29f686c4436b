// Trains each kind of tree on two thirds of the Iris flowers, and scores it on the rest.
#include <cdtree/cdtree.hpp>
#include <iomanip>
#include <iostream>

int main(int argc, char **argv) try {
    const cdtree::Table iris = cdtree::CsvReader().read(argc > 1 ? argv[1] : "cpp_examples/data/iris.csv");

    std::vector<Eigen::Index> train, test;
    for (Eigen::Index row = 0; row < iris.rows(); ++row) (row % 3 == 2 ? test : train).push_back(row);
    const cdtree::Table held_out = iris.subset(test);

    cdtree::Classifier tree;
    tree.set_max_depth(4);
    for (const char *algorithm : {"ID3", "CART", "C4.5"}) {
        tree.set_algorithm(algorithm).fit(iris.subset(train));
        const Eigen::VectorXi predicted = tree.predict(held_out);
        const double accuracy = predicted.cwiseEqual(held_out.labels()).cast<double>().mean();
        std::cout << std::left << std::setw(5) << algorithm << "accuracy " << 100 * accuracy << "% on "
                  << test.size() << " held-out flowers, with " << tree.leaf_count() << " leaves\n";
    }
    std::cout << "\nThe C4.5 tree:\n" << tree.export_as("text");
} catch (const cdtree::Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
