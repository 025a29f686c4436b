// What the C++ benchmarks share: a generated table, and a timer.
#pragma once

#include <Eigen/Dense>
#include <algorithm>
#include <chrono>
#include <random>

// Eight Gaussian clusters of two classes in half of 20 columns, with one label in 20 drawn at random.
struct Clusters {
    static const int columns = 20;
    Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> x;
    Eigen::VectorXi y;

    Clusters(int rows, unsigned seed) : x(rows, +columns), y(rows) {
        std::mt19937 random(seed);
        std::normal_distribution<float> noise;
        for (int row = 0; row < rows; ++row) {
            const unsigned cluster = random() % 8, corner = (cluster + 1) * 2654435761u;
            for (int column = 0; column < columns; ++column)
                x(row, column) = noise(random) + (column % 2 == 0 && (corner >> (column + 8) & 1) ? 2.0f : 0.0f);
            y(row) = static_cast<int>((random() % 20 == 0 ? random() : cluster) % 2);
        }
    }
};

// The least seconds of as many calls as fit in about a second.
template <typename Call> double fastest(Call call) {
    using Clock = std::chrono::steady_clock;
    double least = 1e9;
    for (double spent = 0; spent < 1;) {
        const Clock::time_point start = Clock::now();
        call();
        const double seconds = std::chrono::duration<double>(Clock::now() - start).count();
        least = std::min(least, seconds);
        spent += seconds;
    }
    return least;
}
