// How calls describe their operands to the instruction core.
#pragma once

#include "npu/abi/types.h"

namespace asctune::npu {

/// An address, with what is known about the tensor that it came from.
struct Ref {
    uintptr_t address = 0;  ///< For on-chip memory, either a pointer that we handed out or an offset.
    uintptr_t begin = 0;
    uintptr_t end = 0;       ///< 0 if the tensor has no stated size.
    bool is_tensor = false;  ///< The vendor's compiler synchronises only tensor-based calls by itself.
    bool bypass_l2 = false;

    [[nodiscard]] constexpr Ref operator+(int64_t bytes) const {
        return {address + static_cast<uintptr_t>(bytes), begin, end, is_tensor, bypass_l2};
    }
};

inline Ref raw(const volatile void* pointer) { return {reinterpret_cast<uintptr_t>(pointer)}; }

/// Element functions, one for each row of api/functions.h. `a` and `b` are the sources.
enum class Op : uint8_t {
    // clang-format off
    copy, abs, neg, relu, bit_not, exp, ln, log2, log10, sqrt, rsqrt, reciprocal,
    rint, floor, ceil, round, trunc,
    add, sub, mul, div, max, min, bit_and, bit_or, bit_xor, shift_left, shift_right, shift_right_rounded,
    prelu, abs_sub, exp_sub, add_relu, sub_relu, mul_high,
    mul_add_dst,  // dst + a * b
    mul_dst_add,  // dst * a + b
    mul_dst_add_relu,
    // The vendor builds these from many instructions, so their times are estimates.
    sin, cos, tan, asin, acos, atan, sinh, cosh, tanh, asinh, acosh, atanh, erf, erfc, lgamma, digamma,
    sign, frac, pow, fmod, hypot,
    // clang-format on
};
inline constexpr size_t kOpCount = static_cast<size_t>(Op::hypot) + 1;

/// In the order of AscendC::RoundMode.
enum class Rounding : uint8_t { none, nearest_even, down, up, nearest_away, towards_zero, odd, hybrid };

/// The instruction that rounds to a whole number.
constexpr Op rounding_op(Rounding rounding) {
    switch (rounding) {
        case Rounding::down: return Op::floor;
        case Rounding::up: return Op::ceil;
        case Rounding::nearest_away: return Op::round;
        case Rounding::towards_zero: return Op::trunc;
        default: return Op::rint;
    }
}

/// In the order of AscendC::CMPMODE.
enum class Comparison : uint8_t { lt, gt, eq, le, ge, ne };

enum class Reduction : uint8_t { sum, max, min };

/// The elements that one result of a reduction covers.
enum class ReduceScope : uint8_t { pair, block, repeat, all };

}  // namespace asctune::npu
