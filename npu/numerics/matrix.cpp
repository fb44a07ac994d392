#include "npu/numerics/matrix.h"

#include <algorithm>

#include "npu/numerics/convert.h"
#include "npu/numerics/transpose.h"

namespace asctune::npu {
namespace {

using Row = float __attribute__((ext_vector_type(16)));
using IntegerRow = int32_t __attribute__((ext_vector_type(16)));

// As many sums as the host has registers for.
#ifdef __AVX512F__
constexpr int64_t kRows = 8;
constexpr int64_t kPanels = 2;
#else
constexpr int64_t kRows = 4;
constexpr int64_t kPanels = 1;
#endif

/// After its tiles are transposed in place, 16 columns of the right operand at one depth lie together.
template <int64_t panels>
void add_block(std::byte* result, bool integers, const FloatMatrix& left, const FloatMatrix& right, int64_t row,
               int64_t column, int64_t first, int64_t end) {
    std::array<std::array<Row, panels>, kRows> sums{};
    const int64_t step = left.columns;
    for (int64_t tile = first; tile < end; tile += kFractalRows) {
        const float* a = left.row(row) + tile;
        const float* b = right.row(column) + tile;
        for (int64_t k = std::min(kFractalRows, end - tile); k > 0; --k, ++a, b += step) {
#pragma unroll
            for (int64_t i = 0; i < kRows; ++i) {
#pragma unroll
                for (int64_t j = 0; j < panels; ++j)
                    sums[i][j] = __builtin_elementwise_fma(Row(a[i * step]), load_as<Row>(b + j * kFractalRows * step),
                                                           sums[i][j]);
            }
        }
    }
#pragma unroll
    for (int64_t j = 0; j < panels; ++j) {
#pragma unroll
        for (int64_t i = 0; i < kRows; ++i) {
            std::byte* const at = result + ((column / kFractalRows + j) * left.rows + row + i) * kResultRowBytes;
            if (integers) {
                store_as(at, __builtin_elementwise_add_sat(load_as<IntegerRow>(at),
                                                           __builtin_convertvector(sums[i][j], IntegerRow)));
            } else {
                store_as(at, load_as<Row>(at) + sums[i][j]);
            }
        }
    }
}

}  // namespace

void widen(float* to, const std::byte* from, DType type, int64_t bytes) {
    convert(reinterpret_cast<std::byte*>(to), DType::f32, from, type, 8 * bytes / bits_per_element(type));
}

void add_product(std::byte* result, bool integers, const FloatMatrix& left, const FloatMatrix& right, int64_t depth) {
    const auto step = static_cast<int64_t>(right.columns * sizeof(float));
    for (int64_t row = 0; row < right.rows; row += kFractalRows) {
        for (int64_t k = 0; k < depth; k += kFractalRows)
            transpose_tile<float>(right.row(row) + k, step, right.row(row) + k, step);
    }
    // A float holds the sum of this many products of bytes exactly.
    constexpr int64_t kExactDepth = 1024;
    for (int64_t first = 0; first < depth; first += kExactDepth) {
        const int64_t end = std::min(depth, first + kExactDepth);
        for (int64_t column = 0; column < right.rows; column += kPanels * kFractalRows) {
            auto* add = add_block<kPanels>;
            if (column + kPanels * kFractalRows > right.rows) add = add_block<1>;
            for (int64_t row = 0; row < left.rows; row += kRows)
                add(result, integers, left, right, row, column, first, end);
        }
    }
}

}  // namespace asctune::npu
