// The arithmetic of the matrix unit, on tiles of 16 by 16 floats.
#pragma once

#include <array>

#include "npu/abi/cube.h"
#include "npu/numerics/integers.h"

namespace asctune::npu {

/// Transposes 16 by 16 elements. Steps are the bytes between rows.
template <class T>
void transpose_tile(void* to, int64_t to_step, const void* from, int64_t from_step) {
    using Row = T __attribute__((ext_vector_type(16)));
    std::array<Row, 16> rows;  // NOLINT(*-member-init)
    for (int64_t i = 0; i < 16; ++i)
        std::memcpy(&rows[i], static_cast<const std::byte*>(from) + i * from_step, sizeof(Row));
#pragma unroll
    for (int round = 0; round < 4; ++round) {
        const auto old = rows;
        for (size_t i = 0; i < 8; ++i) {
            rows[2 * i] =
                __builtin_shufflevector(old[i], old[i + 8], 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
            rows[2 * i + 1] = __builtin_shufflevector(old[i], old[i + 8], 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29,
                                                      14, 30, 15, 31);
        }
    }
    for (int64_t i = 0; i < 16; ++i) std::memcpy(static_cast<std::byte*>(to) + i * to_step, &rows[i], sizeof(Row));
}

/// Every operand type fits a float exactly. `bytes` is a multiple of 32.
void widen(float* to, const std::byte* from, DType type, int64_t bytes);

/// Row-major, with sizes that are multiples of 16.
struct FloatMatrix {
    float* data = nullptr;
    int64_t rows = 0;
    int64_t columns = 0;

    [[nodiscard]] float* row(int64_t index) const { return data + index * columns; }
};

/// Adds `left` times the transpose of `right`, over their first `depth` columns, to floats or 32-bit integers that are
/// laid out as in L0C. Each sum runs in column order, so it does not depend on the host. It overwrites `right`.
void add_product(std::byte* result, bool integers, const FloatMatrix& left, const FloatMatrix& right, int64_t depth);

}  // namespace asctune::npu
