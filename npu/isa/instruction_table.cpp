#include "npu/isa/instruction_table.h"

#include <algorithm>

#include "npu/isa/element_functions.h"

namespace asctune::npu {
namespace {

constexpr Trait kFlushes = Trait::flushes_subnormals;

}  // namespace

// clang-format off
constexpr std::array<Row, kOpCount> kInstructionTable{
    make_row<Op::copy, Trait::bitwise>([](auto a) { return a; }),
    make_row<Op::abs, Trait::on_sign>([](auto a) { return element::magnitude(a); }),
    make_row<Op::neg, Trait::on_sign>([](auto a) { return -a; }),
    make_row<Op::relu>([](auto a) { return maximum(a, decltype(a)(0)); }),
    make_row<Op::bit_not, Trait::bitwise>([](auto a) { return ~a; }),
    make_row<Op::exp, Trait::flushes_result>([]<float kLeast = 0.0F>(Floats a) { return exponential<kLeast>(a); }),
    make_row<Op::ln, kFlushes>(ASCTUNE_SLEEF(logf, _u10)),
    make_row<Op::log2, kFlushes>(ASCTUNE_SLEEF(log2f, _u10)),
    make_row<Op::log10, kFlushes>(ASCTUNE_SLEEF(log10f, _u10)),
    make_row<Op::sqrt, kFlushes>([](Floats a) { return __builtin_elementwise_sqrt(a); }),
    make_row<Op::rsqrt, kFlushes>([](Floats a) { return 1.0F / __builtin_elementwise_sqrt(a); }),
    make_row<Op::reciprocal, kFlushes>([](auto a) { return element::divide(decltype(a)(1), a); }),
    make_row<Op::rint>([](Floats a) { return __builtin_elementwise_roundeven(a); }),
    make_row<Op::floor>([](Floats a) { return __builtin_elementwise_floor(a); }),
    make_row<Op::ceil>([](Floats a) { return __builtin_elementwise_ceil(a); }),
    make_row<Op::round>([](Floats a) { return __builtin_elementwise_round(a); }),
    make_row<Op::trunc>([](Floats a) { return __builtin_elementwise_trunc(a); }),

    make_row<Op::add, Trait::on_parts>([](auto a, auto b) { return element::with_one_nan(a + b); }),
    make_row<Op::sub, Trait::on_parts>([](auto a, auto b) { return element::with_one_nan(a - b); }),
    make_row<Op::mul>([](auto a, auto b) { return element::with_one_nan(a * b); }),
    make_row<Op::div, kFlushes>([](auto a, auto b) { return element::divide(a, b); }),
    make_row<Op::max>([](auto a, auto b) { return maximum(a, b); }),
    make_row<Op::min>([](auto a, auto b) { return minimum(a, b); }),
    make_row<Op::bit_and, Trait::bitwise>([](auto a, auto b) { return a & b; }),
    make_row<Op::bit_or, Trait::bitwise>([](auto a, auto b) { return a | b; }),
    make_row<Op::bit_xor, Trait::bitwise>([](auto a, auto b) { return a ^ b; }),
    make_row<Op::shift_left>([](auto a, auto b) { return element::shift<true>(a, b); }),
    make_row<Op::shift_right>([](auto a, auto b) { return element::shift<false>(a, b); }),
    make_row<Op::shift_right_rounded>([](auto a, auto b) { return element::shift_right_rounded(a, b); }),
    make_row<Op::prelu>([](Floats a, Floats b) { return a > 0.0F ? a : a * b; }),
    make_row<Op::abs_sub>([](auto a, auto b) { return element::magnitude(a - b); }),
    make_row<Op::exp_sub, Trait::flushes_result>([]<float kLeast = 0.0F>(Floats a, Floats b) { return exponential<kLeast>(a - b); }),
    make_row<Op::add_relu>([](auto a, auto b) { return maximum(a + b, decltype(a)(0)); }),
    make_row<Op::sub_relu>([](auto a, auto b) { return maximum(a - b, decltype(a)(0)); }),
    make_row<Op::mul_high>([](auto a, auto b) { return element::multiply_high(a, b); }),
    make_row<Op::mul_add_dst>([](auto a, auto b, auto d) { return element::multiply_add(a, b, d); }),
    make_row<Op::mul_dst_add>([](auto a, auto b, auto d) { return element::multiply_add(d, a, b); }),
    make_row<Op::mul_dst_add_relu>([](auto a, auto b, auto d) { return maximum(element::multiply_add(d, a, b), decltype(a)(0)); }),

    make_row<Op::sin>(element::periodic<Sleef_sinf4_u10>(ASCTUNE_SLEEF(sinf, _u10))),
    make_row<Op::cos>(element::periodic<Sleef_cosf4_u10>(ASCTUNE_SLEEF(cosf, _u10))),
    make_row<Op::tan>(element::periodic<Sleef_tanf4_u10>(ASCTUNE_SLEEF(tanf, _u10))),
    make_row<Op::asin>(ASCTUNE_SLEEF(asinf, _u10)),
    make_row<Op::acos>(ASCTUNE_SLEEF(acosf, _u10)),
    make_row<Op::atan>(ASCTUNE_SLEEF(atanf, _u10)),
    make_row<Op::sinh>(ASCTUNE_SLEEF(sinhf, _u10)),
    make_row<Op::cosh>(ASCTUNE_SLEEF(coshf, _u10)),
    make_row<Op::tanh>(ASCTUNE_SLEEF(tanhf, _u10)),
    make_row<Op::asinh>(ASCTUNE_SLEEF(asinhf, _u10)),
    make_row<Op::acosh>(ASCTUNE_SLEEF(acoshf, _u10)),
    make_row<Op::atanh>(ASCTUNE_SLEEF(atanhf, _u10)),
    make_row<Op::erf>(ASCTUNE_SLEEF(erff, _u10)),
    make_row<Op::erfc>(ASCTUNE_SLEEF(erfcf, _u15)),
    make_row<Op::lgamma>(ASCTUNE_SLEEF(lgammaf, _u10)),
    make_row<Op::digamma>([](Floats a) { return element::digamma(a); }),
    make_row<Op::sign>([](Floats a) { return a > 0.0F ? Floats(1) : (a < 0.0F ? Floats(-1) : Floats(0)); }),
    make_row<Op::frac>([](Floats a) { return a - __builtin_elementwise_trunc(a); }),
    make_row<Op::pow>(ASCTUNE_SLEEF(powf, _u10)),
    make_row<Op::fmod>(ASCTUNE_SLEEF(fmodf, )),
    make_row<Op::hypot>(ASCTUNE_SLEEF(hypotf, _u05)),
};
// clang-format on

static_assert(std::ranges::is_sorted(kInstructionTable, {}, &Row::op), "rows are indexed by Op");

}  // namespace asctune::npu
