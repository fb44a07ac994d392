#pragma once

#include <cmath>
#include <ctime>
#include <functional>

/// The least of several runs, over all threads.
inline double CpuSeconds(const std::function<void()>& run, int runs = 5) {
    double least = INFINITY;
    for (int i = 0; i < runs; ++i) {
        const std::clock_t start = std::clock();
        run();
        least = std::fmin(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
    }
    return least;
}
