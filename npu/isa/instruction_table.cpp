#include "npu/isa/instruction_table.h"

#include <algorithm>

#include "npu/isa/element_functions.h"

namespace asctune::npu {
namespace {

using enum CostClass;
using enum DType;

constexpr TypeSet kHF = kHalfAndFloat;
constexpr TypeSet kSigned = types(i8, i16, i32, i64);
constexpr TypeSet kBasic = kHF | types(i16, i32);
constexpr TypeSet kReal = kIntegers | kFloats;
constexpr TypeSet kBitwise = kIntegers | types(boolean);
constexpr Trait kFlushes = Trait::flushes_subnormals;

template <class Function>
constexpr Row library_row(Op op, const char* name, uint8_t steps, Function function) {
    return make_row<kHF, kHF>(op, name, mul, function, steps);
}

template <class Function>
constexpr Row rounding_row(Op op, const char* name, Function function) {
    return make_row<kHF, kFloats>(op, name, cast, function);
}

constexpr std::string_view kAll = "RFCAZ";
constexpr std::string_view kAllOrNone = "NRFCAZ";

// clang-format off
constexpr std::array kCasts{
    CastRow{f32, types(f16), "NRFCAZO", "NRFCAZO"},
    CastRow{f32, types(bf16, f32, i16, i32, i64), kAll, kAll},
    CastRow{f32, types(f8e4m3, f8e5m2), "", "R"},
    CastRow{f32, types(hif8), "", "AH"},
    CastRow{f16, types(f32), "N", "N"},
    CastRow{f16, types(i4x2, i8, u8), kAllOrNone, kAllOrNone},
    CastRow{f16, types(i16, i32), kAll, kAll},
    CastRow{f16, types(bf16), "", kAll},
    CastRow{f16, types(hif8), "", "AH"},
    CastRow{bf16, types(f32), "N", "N"},
    CastRow{bf16, types(i32), kAll, kAll},
    CastRow{bf16, types(f16, f4e2m1x2, f4e1m2x2), "", kAll},
    CastRow{bf16, types(f8e8m0), "", "N"},
    CastRow{i4x2, types(f16), "N", "N"},
    CastRow{i4x2, types(bf16, i16), "", "N"},
    CastRow{i8, types(f16), "N", "N"},
    CastRow{i8, types(i16, i32), "", "N"},
    CastRow{u8, types(f16), "N", "N"},
    CastRow{u8, types(u16, u32), "", "N"},
    CastRow{i16, types(f16), kAllOrNone, kAllOrNone},
    CastRow{i16, types(f32), "N", "N"},
    CastRow{i16, types(i4x2, u8, i32, u32), "", "N"},
    CastRow{u16, types(u8, u32), "", "N"},
    CastRow{i32, types(f32, f16), kAllOrNone, kAllOrNone},
    CastRow{i32, types(i16, i64), "N", "N"},
    CastRow{i32, types(u8, u16), "", "N"},
    CastRow{u32, types(u8, i16, u16), "", "N"},
    CastRow{i64, types(i32), "N", "N"},
    CastRow{i64, types(f32), kAll, kAll},
    CastRow{i64, types(f64), "", kAll},
    CastRow{f64, types(bf16, f32), "", kAll},
    CastRow{f64, types(i32, i64), "", "Z"},
    CastRow{hif8, kHF, "", "N"},
    CastRow{f8e4m3, types(f32), "", "N"},
    CastRow{f8e5m2, types(f32), "", "N"},
    CastRow{f8e8m0, types(bf16), "", "N"},
    CastRow{f4e2m1x2, types(bf16), "", "N"},
    CastRow{f4e1m2x2, types(bf16), "", "N"},
    CastRow{c32, types(c64), "", "N"},
    CastRow{c64, kComplex, "", "NRFCAZO"},
};

}  // namespace

constexpr std::array<Row, kOpCount> kInstructionTable{
    make_row<kShorts | kWords | kFloats, kEveryType, Trait::bitwise>(Op::copy, "Copy, Duplicate", move, [](auto a) { return a; }),
    make_row<kHF, kHF | kSigned, Trait::on_sign>(Op::abs, "Abs", move, [](auto a) { return element::magnitude(a); }),
    make_row<0, kHF | kSigned, Trait::on_sign>(Op::neg, "Neg", move, [](auto a) { return -a; }),
    make_row<kHF | types(i32), kHF | types(i32, i64)>(Op::relu, "Relu", move, [](auto a) { return maximum(a, decltype(a)(0)); }),
    make_row<kShorts, kBitwise | kHF, Trait::bitwise>(Op::bit_not, "Not", move, [](auto a) { return ~a; }),
    make_row<kHF, kHF, Trait::flushes_result>(Op::exp, "Exp", CostClass::exp, []<float kLeast = 0.0F>(Floats a) { return exponential<kLeast>(a); }),
    make_row<kHF, kHF, kFlushes>(Op::ln, "Ln", ln, ASCTUNE_SLEEF(logf, _u10)),
    make_row<kHF, kHF, kFlushes>(Op::log2, "Log2", ln, ASCTUNE_SLEEF(log2f, _u10)),
    make_row<kHF, kHF, kFlushes>(Op::log10, "Log10", ln, ASCTUNE_SLEEF(log10f, _u10)),
    make_row<kHF, kHF, kFlushes>(Op::sqrt, "Sqrt", CostClass::sqrt, [](Floats a) { return __builtin_elementwise_sqrt(a); }),
    make_row<kHF, kHF, kFlushes>(Op::rsqrt, "Rsqrt", estimate, [](Floats a) { return 1.0F / __builtin_elementwise_sqrt(a); }),
    make_row<kHF, kHF | kLongs, kFlushes>(Op::reciprocal, "Reciprocal", estimate, [](auto a) { return element::divide(decltype(a)(1), a); }),
    rounding_row(Op::rint, "Rint", [](Floats a) { return __builtin_elementwise_roundeven(a); }),
    rounding_row(Op::floor, "Floor", [](Floats a) { return __builtin_elementwise_floor(a); }),
    rounding_row(Op::ceil, "Ceil", [](Floats a) { return __builtin_elementwise_ceil(a); }),
    rounding_row(Op::round, "Round", [](Floats a) { return __builtin_elementwise_round(a); }),
    rounding_row(Op::trunc, "Trunc", [](Floats a) { return __builtin_elementwise_trunc(a); }),

    make_row<kBasic, kReal | kComplex, Trait::on_parts>(Op::add, "Add, Adds", add, [](auto a, auto b) { return element::with_one_nan(a + b); }),
    make_row<kBasic, kReal | kComplex, Trait::on_parts>(Op::sub, "Sub, Subs", add, [](auto a, auto b) { return element::with_one_nan(a - b); }),
    make_row<kBasic, (kReal & ~kBytes) | kComplex>(Op::mul, "Mul, Muls", mul, [](auto a, auto b) { return element::with_one_nan(a * b); }),
    make_row<kHF, kHF | (kIntegers & ~kBytes) | kComplex, kFlushes>(Op::div, "Div, Divs", CostClass::div, [](auto a, auto b) { return element::divide(a, b); }),
    make_row<kBasic, kReal>(Op::max, "Max, Maxs", compare, [](auto a, auto b) { return maximum(a, b); }),
    make_row<kBasic, kReal>(Op::min, "Min, Mins", compare, [](auto a, auto b) { return minimum(a, b); }),
    make_row<kShorts | kWords, kBitwise | kFloats, Trait::bitwise>(Op::bit_and, "And, Ands", move, [](auto a, auto b) { return a & b; }),
    make_row<kShorts | kWords, kBitwise | kFloats, Trait::bitwise>(Op::bit_or, "Or, Ors", move, [](auto a, auto b) { return a | b; }),
    make_row<kShorts, kBitwise | kFloats, Trait::bitwise>(Op::bit_xor, "Xor", move, [](auto a, auto b) { return a ^ b; }),
    make_row<kShorts | kWords, kIntegers>(Op::shift_left, "ShiftLeft", compare, [](auto a, auto b) { return element::shift<true>(a, b); }),
    make_row<kShorts | kWords, kIntegers>(Op::shift_right, "ShiftRight", compare, [](auto a, auto b) { return element::shift<false>(a, b); }),
    make_row<types(i16, i32), 0>(Op::shift_right_rounded, "ShiftRight with rounding", compare, [](auto a, auto b) { return element::shift_right_rounded(a, b); }),
    make_row<kHF, kHF>(Op::prelu, "Prelu, LeakyRelu", mul, [](Floats a, Floats b) { return a > 0.0F ? a : a * b; }),
    make_row<0, kHF | types(i64)>(Op::abs_sub, "AbsSub", add, [](auto a, auto b) { return element::magnitude(a - b); }),
    make_row<0, kHF, Trait::flushes_result>(Op::exp_sub, "ExpSub", CostClass::exp, []<float kLeast = 0.0F>(Floats a, Floats b) { return exponential<kLeast>(a - b); }),
    make_row<kBasic, kBasic | kLongs>(Op::add_relu, "AddRelu, AddReluCast, AddDeqRelu", add, [](auto a, auto b) { return maximum(a + b, decltype(a)(0)); }),
    make_row<kHF | types(i16), kHF | types(i16) | kLongs>(Op::sub_relu, "SubRelu, SubReluCast", add, [](auto a, auto b) { return maximum(a - b, decltype(a)(0)); }),
    make_row<0, kWords>(Op::mul_high, "Mull", mul, [](auto a, auto b) { return element::multiply_high(a, b); }),
    make_row<kHF, kReal & ~kBytes>(Op::mul_add_dst, "MulAddDst, Axpy", CostClass::fma, [](auto a, auto b, auto d) { return element::multiply_add(a, b, d); }),
    make_row<kHF, kFloats | kLongs>(Op::mul_dst_add, "FusedMulAdd, MulDstAdd", CostClass::fma, [](auto a, auto b, auto d) { return element::multiply_add(d, a, b); }),
    make_row<kHF, kHF | kLongs>(Op::mul_dst_add_relu, "MulAddRelu", CostClass::fma, [](auto a, auto b, auto d) { return maximum(element::multiply_add(d, a, b), decltype(a)(0)); }),

    library_row(Op::sin, "Sin", 28, element::periodic<Sleef_sinf4_u10>(ASCTUNE_SLEEF(sinf, _u10))),
    library_row(Op::cos, "Cos", 28, element::periodic<Sleef_cosf4_u10>(ASCTUNE_SLEEF(cosf, _u10))),
    library_row(Op::tan, "Tan", 32, element::periodic<Sleef_tanf4_u10>(ASCTUNE_SLEEF(tanf, _u10))),
    library_row(Op::asin, "Asin", 40, ASCTUNE_SLEEF(asinf, _u10)),
    library_row(Op::acos, "Acos", 42, ASCTUNE_SLEEF(acosf, _u10)),
    library_row(Op::atan, "Atan", 48, ASCTUNE_SLEEF(atanf, _u10)),
    library_row(Op::sinh, "Sinh", 14, ASCTUNE_SLEEF(sinhf, _u10)),
    library_row(Op::cosh, "Cosh", 14, ASCTUNE_SLEEF(coshf, _u10)),
    library_row(Op::tanh, "Tanh", 14, ASCTUNE_SLEEF(tanhf, _u10)),
    library_row(Op::asinh, "Asinh", 20, ASCTUNE_SLEEF(asinhf, _u10)),
    library_row(Op::acosh, "Acosh", 14, ASCTUNE_SLEEF(acoshf, _u10)),
    library_row(Op::atanh, "Atanh", 12, ASCTUNE_SLEEF(atanhf, _u10)),
    library_row(Op::erf, "Erf", 26, ASCTUNE_SLEEF(erff, _u10)),
    library_row(Op::erfc, "Erfc", 40, ASCTUNE_SLEEF(erfcf, _u15)),
    library_row(Op::lgamma, "Lgamma", 90, ASCTUNE_SLEEF(lgammaf, _u10)),
    library_row(Op::digamma, "Digamma", 90, [](Floats a) { return element::digamma(a); }),
    library_row(Op::sign, "Sign", 5, [](Floats a) { return a > 0.0F ? Floats(1) : (a < 0.0F ? Floats(-1) : Floats(0)); }),
    library_row(Op::frac, "Frac", 2, [](Floats a) { return a - __builtin_elementwise_trunc(a); }),
    library_row(Op::pow, "Power", 36, ASCTUNE_SLEEF(powf, _u10)),
    library_row(Op::fmod, "Fmod", 14, ASCTUNE_SLEEF(fmodf, )),
    library_row(Op::hypot, "Hypot", 18, ASCTUNE_SLEEF(hypotf, _u05)),
};
// clang-format on

static_assert(std::ranges::is_sorted(kInstructionTable, {}, &Row::op), "rows are indexed by Op");

std::span<const CastRow> cast_table() { return kCasts; }

std::string_view cast_modes(Arch arch, DType from, DType to) {
    const auto* const row =
        std::ranges::find_if(kCasts, [&](const CastRow& row) { return row.from == from && has(row.to, to); });
    if (row == kCasts.end()) return {};
    return arch == Arch::dav2201 ? row->on_2201 : row->on_3510;
}

}  // namespace asctune::npu
