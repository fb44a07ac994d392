#include "src/project/cases/inputs.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "src/project/cases/elements.h"
#include "src/project/cases/seeded.h"
#include "src/project/cases/unusual_values.h"
#include "src/support/interrupt.h"

namespace asctune {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

bool asks_for_nan(ValueRange range) { return std::isnan(range.low) || std::isnan(range.high); }
bool asks_for_infinity(ValueRange range) { return std::isinf(range.low) || std::isinf(range.high); }

ValueRange drawn_range(const TensorSpec& spec) {
    if (asks_for_nan(spec.range) || (is_float(spec.dtype) && asks_for_infinity(spec.range))) return {-1, 1};
    const auto clip = [&](double end) {
        return std::clamp(end, lowest_finite(spec.dtype), largest_finite(spec.dtype));
    };
    const ValueRange range{clip(spec.range.low), clip(spec.range.high)};
    return is_float(spec.dtype) ? range : ValueRange{std::ceil(range.low), std::floor(range.high) + 1};
}

/// About half NaN for a NaN range. For an infinite end, the first twentieth is -inf and the last is +inf.
void add_special_values(const TensorSpec& spec, uint64_t seed, int64_t first, std::span<double> values) {
    if (asks_for_nan(spec.range)) {
        for (size_t i = 0; i < values.size(); ++i) {
            values[i] = unit_at(~seed, first + i) < 0.5 ? std::numeric_limits<double>::quiet_NaN() : values[i];
        }
    } else if (asks_for_infinity(spec.range)) {
        const int64_t total = spec.elements();
        const int64_t edge = std::max<int64_t>(total / 20, 1);
        for (int64_t i = 0; i < std::ssize(values); ++i) {
            if (first + i < edge) values[i] = -kInfinity;
            if (first + i >= total - edge) values[i] = kInfinity;
        }
    }
}

}  // namespace

void write_input(const TensorSpec& spec, uint64_t seed, const fs::path& path) {
#pragma clang fp contract(off)  // A fused multiply-add would give other values on other processors.
    if (part_of(spec.dtype) != spec.dtype)
        return write_input(
            {.shape = {spec.elements(), 2}, .dtype = part_of(spec.dtype), .range = spec.range, .kind = spec.kind}, seed,
            path);
    const auto [low, high] = drawn_range(spec);
    const double half_width = high / 2 - low / 2;  // The whole width can overflow.
    const int64_t total = spec.elements();
    TensorWriter writer(path, spec.dtype);
    std::vector<double> values(kBlockElements);
    for (int64_t first = 0; first < total; first += kBlockElements) {
        throw_if_interrupted();
        const auto block = std::span(values).first(std::min<int64_t>(kBlockElements, total - first));
        for (size_t i = 0; i < block.size(); ++i) {
            const double half_step = unit_at(seed, first + i) * half_width;
            block[i] = low + half_step + half_step;
        }
        if (is_float(spec.dtype)) {
            add_special_values(spec, seed, first, block);
        } else {
            for (double& value : block) value = std::min(std::floor(value), high - 1);
        }
        if (spec.kind != Values::ordinary) make_unusual(spec, seed, first, block);
        if (std::ssize(spec.values) == total) std::copy_n(spec.values.begin() + first, block.size(), block.begin());
        writer.append(block);
    }
    writer.close();
}

}  // namespace asctune
