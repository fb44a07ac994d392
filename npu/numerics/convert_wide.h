// Conversions whose values a float does not hold: between integers, and through doubles.
#pragma once

#include "npu/numerics/convert.h"
#include "npu/numerics/lanes.h"

namespace asctune::npu {

constexpr bool is_nearest_even(Rounding rounding) {
    return rounding == Rounding::none || rounding == Rounding::nearest_even;
}

template <class V>
V to_whole(V x, Rounding rounding) {
    switch (rounding) {
        case Rounding::down: return __builtin_elementwise_floor(x);
        case Rounding::up: return __builtin_elementwise_ceil(x);
        case Rounding::nearest_away: return __builtin_elementwise_round(x);
        case Rounding::towards_zero: return __builtin_elementwise_trunc(x);
        default: return __builtin_elementwise_roundeven(x);
    }
}

/// As `convert`, in whole vectors. It stops before values that are huge or not finite, and returns how many it did.
size_t convert_wide(std::byte* dst, DType to, const std::byte* src, DType from, size_t count, ConversionMode mode);

}  // namespace asctune::npu
