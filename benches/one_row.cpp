// Times one-row prediction through the C API beside the same tree exported as C and compiled with -O2.
// It writes its files in the current folder.
#include <dlfcn.h>

#include <cdtree/cdtree.hpp>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "clusters.hpp"

int main() {
    const Clusters train(50000, 1), test(100000, 2);
    const Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> rows = test.x.cast<double>();
    const double per_row = 1e9 / static_cast<double>(rows.rows());
    std::puts("| Depth | Leaves | C API, ns | Exported C, ns | Ratio |\n|--:|--:|--:|--:|--:|");
    for (int depth : {4, 8, 64}) {
        cdtree::Classifier tree;
        tree.set_max_depth(depth).fit(train.x, train.y);
        const std::string name = "./tree" + std::to_string(depth);
        std::ofstream(name + ".c") << tree.export_as("c");
        if (std::system(("cc -O2 -shared -fPIC " + name + ".c -o " + name + ".so").c_str()) != 0) return 1;
        const auto exported = reinterpret_cast<int32_t (*)(const double *)>(dlsym(dlopen((name + ".so").c_str(), RTLD_NOW), "predict"));

        Eigen::VectorXi ours(rows.rows()), theirs(rows.rows());
        const double library = fastest([&] {
            for (Eigen::Index row = 0; row < rows.rows(); ++row)
                ours(row) = tree.predict_row(&rows(row, 0), Clusters::columns).label;
        });
        const double compiled = fastest([&] {
            for (Eigen::Index row = 0; row < rows.rows(); ++row) theirs(row) = exported(&rows(row, 0));
        });
        if (ours != theirs) return 1;
        std::printf("| %d | %zu | %.1f | %.1f | %.2f |\n", depth, tree.leaf_count(), library * per_row, compiled * per_row, library / compiled);
    }
}
