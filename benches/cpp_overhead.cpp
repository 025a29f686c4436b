// Times one fit through C and through each C++ class: make bench-cpp
#include <CDTree.hpp>
#include <algorithm>
#include <chrono>

int main() {
    const MatrixXf x = MatrixXf::Random(10000, 20);
    const MatrixXi y = (x.leftCols(5).rowwise().sum() + VectorXf::Random(x.rows())).cwiseSign().cast<int>();
    const char *const names[] = {"cdtree_build_tree", "Classifier::fit", "CDTree::buildTree"};
    const std::function<void()> fits[] = {
        [&] {
            cdtree_tree *tree;
            cdtree::detail::check(cdtree_new(8, 0, 0, &tree));
            cdtree::detail::check(cdtree_build_tree(tree, x.data(), y.data(), size_t(x.rows()),
                                                    size_t(x.cols()), CDTREE_COL_MAJOR, "CART"));
            cdtree_free(tree);
        },
        [&] { cdtree::Classifier().set_max_depth(8).fit(x, y); },
        [&] { CDTree(8, 0, 0).buildTree(x, y, "CART"); },
    };
    // They take turns, so that a busy spell slows them alike.
    vector<double> times[3];
    for (int round = 0; round < 301; ++round) {
        for (int way = 0; way < 3; ++way) {
            const auto start = std::chrono::steady_clock::now();
            fits[way]();
            times[way].push_back(
                std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
        }
    }
    for (int way = 0; way < 3; ++way) {
        std::sort(times[way].begin(), times[way].end());
        cout << names[way] << ": median " << times[way][150] << " ms, " << times[way][150] / times[0][150]
             << " of C\n";
    }
}
