// From a CSV file of numbers, words and blanks to a pruned tree, its rules and a picture.
//
//     loans FOLDER && dot -Tpng FOLDER/loans.dot -o tree.png
#include <cdtree/cdtree.hpp>
#include <fstream>
#include <iostream>
#include <random>

// Makes up loan decisions. One in twenty is flipped, as noise for the pruning to remove.
static void write_loans(const std::string &path, int rows, unsigned seed) {
    const char *const jobs[] = {"salaried", "self-employed", "retired", "student"};
    const char *const homes[] = {"owns", "rents", "with family"};
    std::mt19937 random(seed);
    std::ofstream file(path);
    file << "income,debt ratio,job,home,age,decision\n";
    for (int row = 0; row < rows; ++row) {
        const auto income = 15 + random() % 80, debt = random() % 70, job = random() % 4, home = random() % 3;
        const bool sound = income > 45 ? debt <= 50 || home == 0 : (job == 0 || job == 2) && debt <= 30;
        file << income * 1000 << ',' << static_cast<double>(debt) / 100 << ',' << jobs[job] << ','
             << homes[home] << ',';
        if (random() % 10 != 0) file << 20 + random() % 50;
        file << ',' << (sound != (random() % 20 == 0) ? "approve" : "decline") << '\n';
    }
}

int main(int argc, char **argv) try {
    const std::string folder = std::string(argc > 1 ? argv[1] : ".") + "/";
    write_loans(folder + "loans.csv", 3000, 1);
    write_loans(folder + "new_loans.csv", 1000, 2);

    cdtree::Classifier tree("CART");
    tree.set_ccp_alpha(0.005).fit(cdtree::CsvReader().read(folder + "loans.csv"));
    std::cout << tree.export_as("rules");
    std::ofstream(folder + "loans.dot") << tree.export_as("dot");
    tree.save(folder + "loans.cdtree");

    // Later, perhaps in another program: the saved tree knows its columns and categories by name.
    const cdtree::Classifier saved = cdtree::Classifier::load(folder + "loans.cdtree");
    const cdtree::Table fresh = cdtree::CsvReader(saved.schema()).read(folder + "new_loans.csv");
    const double accuracy = saved.predict(fresh).cwiseEqual(fresh.labels()).cast<double>().mean();
    std::cout << "\naccuracy " << 100 * accuracy << "% on new loans, with " << saved.leaf_count()
              << " leaves\n";
} catch (const cdtree::Error &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
