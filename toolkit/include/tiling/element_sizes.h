// Temporary sizes of the mathematical functions and activations.
#pragma once

#include "tiling/size_ranges.h"

namespace asctune::tiling {

inline Range usual_range(const char* call, const Shape& shape, uint32_t size, bool reuses) {
    return one_copy(shape, size) * scratch_rule(call).copies.of(size, reuses);
}

/// The exact reduction of an angle keeps two integers for each element.
inline Range radian_range(const Shape& shape) { return {8 * whole(elements(shape), 32) + 32}; }

inline uint32_t power_copies(bool has_scalar, bool is_integer, uint32_t size) {
    return size == 2 && !is_integer ? 14 : (is_integer ? 6 : 4) + (has_scalar ? 1 : 0);
}

inline Range power_range(uint32_t base, uint32_t exponent, bool is_integer, uint32_t size) {
    const uint32_t count = max(base, exponent);
    if (is_3510()) return {is_integer ? 0 : 12 * count};
    const uint32_t copies = power_copies(base == 1 || exponent == 1, is_integer, size);
    if (size == 2 && !is_integer) return Range{128, max(2 * count, 128U)} * copies + Range{kRepeat};
    return Range{kRepeat, size * max(count, 64U)} * copies + Range{is_integer ? 0 : kRepeat};
}

}  // namespace asctune::tiling

namespace AscendC {

#define ASCTUNE_REUSING (ASCTUNE_INPUT, [[maybe_unused]] bool reuses, ASCTUNE_OUT)
#define ASCTUNE_COPIES(Name) \
    ASCTUNE_FACTOR(Name, (uint32_t size, ASCTUNE_FACTORS), scratch_rule(#Name).copies.of(size), 0)
#define ASCTUNE_USUAL(Name) \
    ASCTUNE_RANGE(Name, ASCTUNE_REUSING, usual_range(#Name, shape, size, reuses)) ASCTUNE_COPIES(Name)
#define ASCTUNE_UNUSUAL(Name, ...) ASCTUNE_RANGE(Name, ASCTUNE_REUSING, __VA_ARGS__) ASCTUNE_COPIES(Name)
#define ASCTUNE_NEWER(Name, range, copies, extra)                                                                     \
    ASCTUNE_RANGE(Name,                                                                                               \
                  (ASCTUNE_PLATFORM, [[maybe_unused]] const TensorShape& shape, [[maybe_unused]] uint32_t size, bool, \
                   ASCTUNE_OUT),                                                                                      \
                  range)                                                                                              \
    ASCTUNE_FACTOR(Name, (ASCTUNE_PLATFORM, [[maybe_unused]] uint32_t size, ASCTUNE_FACTORS), copies, extra)
#define ASCTUNE_NONE(Name) ASCTUNE_NEWER(Name, {}, 0, 0)
#define ASCTUNE_ANGLE(Name)                                                                                \
    ASCTUNE_RANGE(Name, (const Name##Config& config, ASCTUNE_INPUT, bool, ASCTUNE_OUT),                    \
                  config.algo == Name##Algo::RADIAN_REDUCTION && size > 0 ? radian_range(shape) : Range{}) \
    ASCTUNE_FACTOR(Name, (const Name##Config& config, uint32_t size, ASCTUNE_FACTORS),                     \
                   config.algo == Name##Algo::RADIAN_REDUCTION ? pieces(8, size) : 0,                      \
                   config.algo == Name##Algo::RADIAN_REDUCTION && size == 4 ? 32 : 0)

// clang-format off
ASCTUNE_USUAL(Acos) ASCTUNE_USUAL(Asin) ASCTUNE_USUAL(Asinh) ASCTUNE_USUAL(Atan) ASCTUNE_USUAL(Atanh)
ASCTUNE_USUAL(Ceil) ASCTUNE_USUAL(Cos) ASCTUNE_USUAL(Cosh) ASCTUNE_USUAL(Erf) ASCTUNE_USUAL(Erfc) ASCTUNE_USUAL(Floor)
ASCTUNE_USUAL(Fmod) ASCTUNE_USUAL(Frac) ASCTUNE_USUAL(GeGLU) ASCTUNE_USUAL(Hypot) ASCTUNE_USUAL(Log)
ASCTUNE_USUAL(Log10) ASCTUNE_USUAL(Sign) ASCTUNE_USUAL(Sin) ASCTUNE_USUAL(Sinh) ASCTUNE_USUAL(Tan) ASCTUNE_USUAL(Tanh)
ASCTUNE_USUAL(Trunc) ASCTUNE_USUAL(Xor)

ASCTUNE_NONE(BitwiseAnd) ASCTUNE_NONE(BitwiseNot) ASCTUNE_NONE(BitwiseOr) ASCTUNE_NONE(BitwiseXor) ASCTUNE_NONE(Fma)
ASCTUNE_NONE(IsInf) ASCTUNE_NONE(IsNan) ASCTUNE_NONE(LogicalAnd) ASCTUNE_NONE(LogicalAnds) ASCTUNE_NONE(LogicalNot)
ASCTUNE_NONE(LogicalOr) ASCTUNE_NONE(LogicalOrs) ASCTUNE_NONE(LogicalXor) ASCTUNE_NONE(Rint) ASCTUNE_NONE(Where)

ASCTUNE_ANGLE(Cos) ASCTUNE_ANGLE(Sin)
ASCTUNE_NEWER(SinCos, radian_range(shape), pieces(8, size), size == 4 ? 32 : 0)
ASCTUNE_NEWER(Round, is_3510() ? Range{} : usual_range("Round", shape, size, false), !is_3510() && size == 2 ? 1 : 0, 0)

ASCTUNE_UNUSUAL(Acosh, {usual_range("Acosh", shape, size, false).least,
                        max(scratch_rule("Acosh").copies.of(size) * elements(shape), kRepeat) * size})
ASCTUNE_UNUSUAL(Axpy, size == 4 ? Range{} : usual_range("Axpy", shape, size, false))
ASCTUNE_UNUSUAL(Clamp, {pieces(kRepeat, size), max(elements(shape), pieces(kRepeat, size))})
ASCTUNE_UNUSUAL(Exp, one_copy(shape, 4) * ByType{4, 3, 2}.of(size, reuses))
ASCTUNE_UNUSUAL(Log2, size == 2 ? one_copy(shape, 4) : Range{})

ASCTUNE_RANGE(Digamma, ASCTUNE_REUSING,
              is_3510() ? Range{size == 2 ? 4 * one_copy(shape, size).most : 0} : usual_range("Digamma", shape, size, reuses))
ASCTUNE_FACTOR(Digamma, (uint32_t size, ASCTUNE_FACTORS), (is_3510() ? ByType{4, 0} : scratch_rule("Digamma").copies).of(size), 0)
ASCTUNE_RANGE(Lgamma, ASCTUNE_REUSING, is_3510() ? Range{4 * elements(shape)} : usual_range("Lgamma", shape, size, reuses))
ASCTUNE_FACTOR(Lgamma, (uint32_t size, ASCTUNE_FACTORS), size == 2 ? 13 : 8, 0)
ASCTUNE_RANGE(Power, (const TensorShape& base, const TensorShape& exponent, bool isInteger, uint32_t size, bool, ASCTUNE_OUT),
              power_range(elements(base), elements(exponent), isInteger, size))
ASCTUNE_FACTOR(Power, (bool baseIsTensor, bool exponentIsTensor, bool isInteger, uint32_t size, ASCTUNE_FACTORS),
               !is_3510() ? power_copies(!baseIsTensor || !exponentIsTensor, isInteger, size) : isInteger ? 0 : pieces(12, size),
               is_3510() || isInteger ? 0 : kRepeat)

ASCTUNE_RANGE(Sigmoid, ASCTUNE_REUSING, one_copy(shape, size))
ASCTUNE_RANGE(ReGlu, ASCTUNE_REUSING, size == 2 ? one_copy(shape, size) * 6 : Range{kRepeat})
ASCTUNE_RANGE(SwiGLU, (ASCTUNE_INPUT, ASCTUNE_OUT, bool), usual_range("SwiGLU", shape, size, false))
ASCTUNE_COPIES(SwiGLU)
ASCTUNE_RANGE(Gelu, (const TensorShape& shape, uint32_t, ASCTUNE_OUT), one_copy(shape, 4) * 3)
ASCTUNE_ENDS(Gelu, (const TensorShape& shape, uint32_t), one_copy(shape, 4) * 3)
ASCTUNE_SIZES(GetSiluTmpSize, (const TensorShape&, uint32_t, bool, ASCTUNE_OUT), {})
ASCTUNE_SIZES(GetSwishTmpSize, (const TensorShape&, uint32_t, bool, ASCTUNE_OUT), {})
ASCTUNE_RANGE(DropOut, (const TensorShape& shape, uint32_t, bool, ASCTUNE_OUT), one_copy(shape, 4) * 2)
ASCTUNE_ENDS(DropOut, (const TensorShape& shape, uint32_t, bool), one_copy(shape, 4) * 2)
// clang-format on

#undef ASCTUNE_ANGLE
#undef ASCTUNE_COPIES
#undef ASCTUNE_NEWER
#undef ASCTUNE_NONE
#undef ASCTUNE_REUSING
#undef ASCTUNE_UNUSUAL
#undef ASCTUNE_USUAL

}  // namespace AscendC
