// From asctune's shelf (Apache-2.0): kernels whose scalar unit computes each element, for dav-2201. They are slow, and
// serve where the vector unit has no operation.
#pragma once

#include "common.h"

#define ASCTUNE_SHELF_FUNCTION __aicore__ inline

namespace asctune_shelf {
namespace element {

constexpr uint32_t kGrain = 64;  // So no two cores write into one line of the data cache.

union Bits {
    float real;
    int32_t whole;
};

ASCTUNE_SHELF_FUNCTION float FromBfloat(bfloat16_t value) { return AscendC::ToFloat(value); }
ASCTUNE_SHELF_FUNCTION bfloat16_t ToBfloat(float value) { return AscendC::ToBfloat16(value); }
ASCTUNE_SHELF_FUNCTION float Abs(float x) { return x <= 0.0f ? 0.0f - x : x; }
ASCTUNE_SHELF_FUNCTION float Sqrt(float x) { return sqrt(x); }

// From here on, floats have no fraction.
constexpr float kWhole = 8388608.0f;

ASCTUNE_SHELF_FUNCTION float Rint(float x) {
    return !(Abs(x) < kWhole) || x == 0.0f ? x : x < 0.0f ? -(kWhole - x - kWhole) : x + kWhole - kWhole;
}

ASCTUNE_SHELF_FUNCTION float Floor(float x) { return Rint(x) > x ? Rint(x) - 1.0f : Rint(x); }

ASCTUNE_SHELF_FUNCTION float PowerOfTwo(int32_t exponent) {
    Bits bits;
    bits.whole = (exponent + 127) << 23;
    return bits.real;
}

// ln 2 in two parts, of which the first is exact in any product with an exponent.
constexpr float kLn2 = 0.693359375f;
constexpr float kLn2Rest = -2.12194440e-4f;

ASCTUNE_SHELF_FUNCTION float Exp(float x) {
    if (!(Abs(x) < 110.0f)) return x < 0.0f ? 0.0f : x * __builtin_inff();
    const float twos = Rint(x * 1.44269504f);
    const float rest = x - twos * kLn2 - twos * kLn2Rest;
    float series = 1.0f;
    for (int32_t term = 7; term > 0; --term) series = 1.0f + series * rest / static_cast<float>(term);
    const int32_t exponent = static_cast<int32_t>(twos);
    return series * PowerOfTwo(exponent / 2) * PowerOfTwo(exponent - exponent / 2);
}

ASCTUNE_SHELF_FUNCTION float Ln(float x) {
    if (!(x > 0.0f && x < __builtin_inff())) return x == 0.0f ? -__builtin_inff() : Sqrt(x);
    const bool isTiny = x < 1e-30f;
    Bits bits;
    bits.real = isTiny ? x * PowerOfTwo(32) : x;
    // Leaves it between the square roots of 1/2 and of 2.
    const int32_t exponent = (bits.whole - 0x3f3504f3) >> 23;
    bits.whole -= exponent * (1 << 23);
    const float ratio = (bits.real - 1.0f) / (bits.real + 1.0f);
    float series = 0.0f;
    for (int32_t term = 9; term > 0; term -= 2) series = 2.0f / static_cast<float>(term) + series * ratio * ratio;
    const float twos = static_cast<float>(exponent - (isTiny ? 32 : 0));
    return twos * kLn2 + (twos * kLn2Rest + series * ratio);
}

#include "elements.h"

}  // namespace element
}  // namespace asctune_shelf

#undef ASCTUNE_SHELF_FUNCTION
