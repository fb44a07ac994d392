// For the test of the matmul: seeded data, and a comparison with a reference in double.
#pragma once

#include <cmath>
#include <random>

#include "shelf/common.h"
#include "tests/toolkit/programs/harness.h"

inline std::mt19937 generator(7);

/// From 1 to `most`, with small and large sizes equally likely.
inline uint64_t random_size(double most) { return std::pow(most + 1, std::uniform_real_distribution()(generator)); }

template <typename T>
std::vector<T> random_values(size_t count) {
    const double step = std::is_integral_v<T> ? 1 : 1.0 / 16;
    return tabulate<T>(count, [&](int) { return step * (static_cast<int>(generator() % 101) - 50); });
}

/// Few cores and a small UB reach every form with small tensors.
inline asctune_shelf::Settings random_settings() {
    const uint32_t ub_bytes = generator() % 4 == 0 ? 192 << 10 : 128 << 10;
    return {static_cast<uint32_t>(random_size(9)),      ub_bytes, 1 << 16, 2048U << generator() % 4,
            2 + static_cast<uint32_t>(generator() % 3), 1024};
}

template <typename T>
void expect_near(const std::string& what, const std::vector<T>& actual, const std::vector<double>& expected,
                 double scale = 1) {
    const double tolerance = std::is_same_v<T, float> ? 2e-5 : std::is_same_v<T, half> ? 1e-3 : 8e-3;
    for (size_t i = 0; i < expected.size(); ++i) {
        const auto value = static_cast<double>(actual[i]);
        if (std::abs(value - expected[i]) <= tolerance * (std::abs(expected[i]) + 0.1 * scale)) continue;
        std::printf("%s: element %zu is %g, not %g\n", what.c_str(), i, value, expected[i]);
        ++failures;
        return;
    }
}
