// The float formats that have a sign, an exponent and a fraction of fixed widths.
#pragma once

#include "npu/abi/types.h"
#include "npu/numerics/integers.h"

namespace asctune::npu {

struct FloatLayout {
    int exponent_bits = 0;
    int fraction_bits = 0;
    int bias = 0;
    bool has_infinity = true;
    bool has_nan = true;

    [[nodiscard]] int magnitude_bits() const { return exponent_bits + fraction_bits; }
    [[nodiscard]] uint64_t largest() const {
        if (has_infinity) return (low_bits(exponent_bits) << fraction_bits) - 1;
        return low_bits(magnitude_bits()) - (has_nan ? 1 : 0);
    }
};

inline FloatLayout layout_of(DType type) {
    switch (type) {
        case DType::f16: return {5, 10, 15};
        case DType::bf16: return {8, 7, 127};
        case DType::f32: return {8, 23, 127};
        case DType::f8e5m2: return {5, 2, 15};
        case DType::f8e4m3: return {4, 3, 7, false};
        case DType::f4e2m1x2: return {2, 1, 1, false, false};
        case DType::f4e1m2x2: return {1, 2, 1, false, false};
        default: return {11, 52, 1023};
    }
}

}  // namespace asctune::npu
