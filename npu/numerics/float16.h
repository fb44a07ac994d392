// The two 16-bit float formats, as bit patterns. Narrowing rounds to nearest, ties to even, in one step.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

namespace asctune::npu {

inline float half_to_float(uint16_t bits) { return static_cast<float>(std::bit_cast<_Float16>(bits)); }
inline uint16_t float_to_half(float value) { return std::bit_cast<uint16_t>(static_cast<_Float16>(value)); }

inline float bf16_to_float(uint16_t bits) { return std::bit_cast<float>(static_cast<uint32_t>(bits) << 16); }
inline uint16_t float_to_bf16(float value) {
    const auto bits = std::bit_cast<uint32_t>(value);
    const uint32_t rounded = bits + 0x7fff + ((bits >> 16) & 1);
    return (std::isnan(value) ? bits | 0x400000 : rounded) >> 16;
}

/// Rounds towards the odd neighbour when inexact, so that a second rounding to a narrower type is still correct.
inline float double_to_float_odd(double value) {
    const auto nearest = static_cast<float>(value);
    const auto bits = std::bit_cast<uint32_t>(nearest);
    const bool inexact = nearest < value || nearest > value;
    const uint32_t towards_zero = bits - (std::abs(static_cast<double>(nearest)) > std::abs(value) ? 1 : 0);
    return std::bit_cast<float>(inexact ? towards_zero | 1 : bits);
}

inline uint16_t double_to_half(double value) { return float_to_half(double_to_float_odd(value)); }
inline uint16_t double_to_bf16(double value) { return float_to_bf16(double_to_float_odd(value)); }

}  // namespace asctune::npu
