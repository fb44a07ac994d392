// One row for each element function: its inputs, the types that each chip's instruction allows, and its cost.
// Register calls take all these types. The calls on tensors in npu/abi/calls.def take some of them.
#pragma once

#include <array>

#include "npu/abi/operands.h"
#include "npu/abi/type_sets.h"
#include "npu/chips/cost_class.h"

namespace asctune::npu {

struct ElementFunction {
    enum class Inputs : uint8_t { one = 1, two, two_and_dst };

    Op op = Op::copy;
    const char* name = "";  ///< In Ascend C.
    Inputs inputs = Inputs::one;
    LegalTypes legal;
    CostClass cost = CostClass::move;
    uint8_t steps = 1;  ///< Machine instructions, for a function that the vendor builds from many.

    [[nodiscard]] constexpr size_t input_count() const { return static_cast<size_t>(inputs); }
    [[nodiscard]] constexpr CostClass cost_for(DType type) const {
        const bool slower = cost == CostClass::add || cost == CostClass::mul || cost == CostClass::fma ||
                            op == Op::abs || op == Op::neg;
        return slower && has(kIntegers, type) ? CostClass::integer : cost;
    }
    /// 64-bit and complex elements are built from 32-bit instructions.
    [[nodiscard]] constexpr uint8_t steps_for(DType type) const {
        return has(kLongs | kComplex, type) && op != Op::copy ? 3 : steps;
    }
};

inline constexpr std::array<ElementFunction, kOpCount> kElementFunctions = [] {
    using enum CostClass;
    using enum DType;
    using enum ElementFunction::Inputs;
    constexpr TypeSet kHF = kHalfAndFloat;
    constexpr TypeSet kSigned = types(i8, i16, i32, i64);
    constexpr TypeSet kBasic = kHF | types(i16, i32);
    constexpr TypeSet kReal = kIntegers | kFloats;
    constexpr TypeSet kBitwise = kIntegers | types(boolean);
    // clang-format off
    return std::to_array<ElementFunction>({
        {Op::copy, "Copy, Duplicate", one, {kShorts | kWords | kFloats, kEveryType}, move},
        {Op::abs, "Abs", one, {kHF, kHF | kSigned}, move},
        {Op::neg, "Neg", one, {0, kHF | kSigned}, move},
        {Op::relu, "Relu", one, {kHF | types(i32), kHF | types(i32, i64)}, move},
        {Op::bit_not, "Not", one, {kShorts, kBitwise | kHF}, move},
        {Op::exp, "Exp", one, {kHF, kHF}, CostClass::exp},
        {Op::ln, "Ln", one, {kHF, kHF}, ln},
        {Op::log2, "Log2", one, {kHF, kHF}, ln},
        {Op::log10, "Log10", one, {kHF, kHF}, ln},
        {Op::sqrt, "Sqrt", one, {kHF, kHF}, CostClass::sqrt},
        {Op::rsqrt, "Rsqrt", one, {kHF, kHF}, estimate},
        {Op::reciprocal, "Reciprocal", one, {kHF, kHF | kLongs}, estimate},
        {Op::rint, "Rint", one, {kHF, kFloats}, cast},
        {Op::floor, "Floor", one, {kHF, kFloats}, cast},
        {Op::ceil, "Ceil", one, {kHF, kFloats}, cast},
        {Op::round, "Round", one, {kHF, kFloats}, cast},
        {Op::trunc, "Trunc", one, {kHF, kFloats}, cast},

        {Op::add, "Add, Adds", two, {kBasic, kReal | kComplex}, add},
        {Op::sub, "Sub, Subs", two, {kBasic, kReal | kComplex}, add},
        {Op::mul, "Mul, Muls", two, {kBasic, (kReal & ~kBytes) | kComplex}, mul},
        {Op::div, "Div, Divs", two, {kHF, kHF | (kIntegers & ~kBytes) | kComplex}, CostClass::div},
        {Op::max, "Max, Maxs", two, {kBasic, kReal}, compare},
        {Op::min, "Min, Mins", two, {kBasic, kReal}, compare},
        {Op::bit_and, "And, Ands", two, {kShorts | kWords, kBitwise | kFloats}, move},
        {Op::bit_or, "Or, Ors", two, {kShorts | kWords, kBitwise | kFloats}, move},
        {Op::bit_xor, "Xor", two, {kShorts, kBitwise | kFloats}, move},
        {Op::shift_left, "ShiftLeft", two, {kShorts | kWords, kIntegers}, compare},
        {Op::shift_right, "ShiftRight", two, {kShorts | kWords, kIntegers}, compare},
        {Op::shift_right_rounded, "ShiftRight with rounding", two, {types(i16, i32), 0}, compare},
        {Op::prelu, "Prelu, LeakyRelu", two, {kHF, kHF}, mul},
        {Op::abs_sub, "AbsSub", two, {0, kHF | types(i64)}, add},
        {Op::exp_sub, "ExpSub", two, {0, kHF}, CostClass::exp},
        {Op::add_relu, "AddRelu, AddReluCast, AddDeqRelu", two, {kBasic, kBasic | kLongs}, add},
        {Op::sub_relu, "SubRelu, SubReluCast", two, {kHF | types(i16), kHF | types(i16) | kLongs}, add},
        {Op::mul_high, "Mull", two, {0, kWords}, mul},
        {Op::mul_add_dst, "MulAddDst, Axpy", two_and_dst, {kHF, kReal & ~kBytes}, CostClass::fma},
        {Op::mul_dst_add, "FusedMulAdd, MulDstAdd", two_and_dst, {kHF, kFloats | kLongs}, CostClass::fma},
        {Op::mul_dst_add_relu, "MulAddRelu", two_and_dst, {kHF, kHF | kLongs}, CostClass::fma},

        {Op::sin, "Sin", one, {kHF, kHF}, mul, 28},
        {Op::cos, "Cos", one, {kHF, kHF}, mul, 28},
        {Op::tan, "Tan", one, {kHF, kHF}, mul, 32},
        {Op::asin, "Asin", one, {kHF, kHF}, mul, 40},
        {Op::acos, "Acos", one, {kHF, kHF}, mul, 42},
        {Op::atan, "Atan", one, {kHF, kHF}, mul, 48},
        {Op::sinh, "Sinh", one, {kHF, kHF}, mul, 14},
        {Op::cosh, "Cosh", one, {kHF, kHF}, mul, 14},
        {Op::tanh, "Tanh", one, {kHF, kHF}, mul, 14},
        {Op::asinh, "Asinh", one, {kHF, kHF}, mul, 20},
        {Op::acosh, "Acosh", one, {kHF, kHF}, mul, 14},
        {Op::atanh, "Atanh", one, {kHF, kHF}, mul, 12},
        {Op::erf, "Erf", one, {kHF, kHF}, mul, 26},
        {Op::erfc, "Erfc", one, {kHF, kHF}, mul, 40},
        {Op::lgamma, "Lgamma", one, {kHF, kHF}, mul, 90},
        {Op::digamma, "Digamma", one, {kHF, kHF}, mul, 90},
        {Op::sign, "Sign", one, {kHF, kHF}, mul, 5},
        {Op::frac, "Frac", one, {kHF, kHF}, mul, 2},
        {Op::pow, "Power", two, {kHF, kHF}, mul, 36},
        {Op::fmod, "Fmod", two, {kHF, kHF}, mul, 14},
        {Op::hypot, "Hypot", two, {kHF, kHF}, mul, 18},
    });
    // clang-format on
}();

constexpr const ElementFunction& element_function(Op op) { return kElementFunctions[static_cast<size_t>(op)]; }

}  // namespace asctune::npu
