// The host side of the programs here: y[rows, cols] from x[rows, cols] and w[cols].
// With `ROWS COLS X W Y` it runs that shape. Without arguments it runs one typical shape and then seeded random ones,
// on random data, and writes all their outputs to y.bin.
#pragma once

#include <random>
#include <string>
#include <vector>

#include "host.h"

struct Problem {
    uint32_t rows;
    uint32_t cols;
    uint8_t* x = nullptr;
    uint8_t* w = nullptr;
    uint8_t* y = nullptr;
    aclrtStream stream = nullptr;
};

/// Random shapes are no larger than `typical`, and their `cols` are multiples of `grain`.
template <typename T, typename Launch>
int run_shapes(int argc, char** argv, Problem typical, uint32_t grain, Launch launch) {
    constexpr int kRandomShapes = 24;
    const Device device;
    std::mt19937 random(1);
    std::vector<Problem> problems = {typical, {1, grain}};
    for (int i = 0; i < kRandomShapes; ++i) {
        const uint32_t rows = 1 + random() % (i % 2 == 0 ? typical.rows / 2 : 9);
        problems.push_back({rows, static_cast<uint32_t>(1 + random() % (typical.cols / grain)) * grain});
    }
    if (argc == 6)
        problems = {{static_cast<uint32_t>(std::stoul(argv[1])), static_cast<uint32_t>(std::stoul(argv[2]))}};
    std::ofstream out(argc == 6 ? argv[5] : "y.bin", std::ios::binary);
    for (const Problem& problem : problems) {
        std::vector<T> values(size_t{problem.rows} * problem.cols);
        const size_t bytes = values.size() * sizeof(T);
        const Buffer x(bytes), w(problem.cols * sizeof(T)), y(bytes);
        const auto fill = [&](const Buffer& buffer, size_t count, int argument) {
            if (argc == 6) return buffer.load(argv[argument]);
            for (size_t i = 0; i < count; ++i) values[i] = static_cast<T>(0.5F + random() % 1024 / 1024.0F);
            aclrtMemcpy(buffer.data(), count * sizeof(T), values.data(), count * sizeof(T), ACL_MEMCPY_HOST_TO_DEVICE);
        };
        fill(x, values.size(), 3);
        fill(w, problem.cols, 4);
        launch(Problem{problem.rows, problem.cols, x.data(), w.data(), y.data(), device.stream});
        device.wait();
        aclrtMemcpy(values.data(), bytes, y.data(), bytes, ACL_MEMCPY_DEVICE_TO_HOST);
        out.write(reinterpret_cast<const char*>(values.data()), bytes);
    }
    return 0;
}
