// Conversions between all of the chip's number formats, in every rounding mode.
#pragma once

#include <span>

#include "npu/abi/operands.h"

namespace asctune::npu {

struct ConversionMode {
    Rounding rounding = Rounding::none;
    bool saturate = false;  ///< Overflow gives the largest value and NaN gives 0. Otherwise integers wrap.
    bool keep_nan = false;  ///< Even when saturating.
};

constexpr bool is_four_bit(DType type) {
    return type == DType::i4x2 || type == DType::f4e2m1x2 || type == DType::f4e1m2x2;
}
constexpr uint32_t bits_per_element(DType type) { return is_four_bit(type) ? 4 : 8 * size_of(type); }
constexpr bool is_integer(DType type) { return type <= DType::u64 || type == DType::i4x2 || type == DType::boolean; }
constexpr bool is_signed_integer(DType type) {
    return type == DType::i8 || type == DType::i16 || type == DType::i32 || type == DType::i64 || type == DType::i4x2;
}

/// One element, as bit patterns. This is the definition; `convert` only adds faster paths.
uint64_t convert_element(uint64_t bits, DType from, DType to, ConversionMode mode = {});

/// `count` elements. Four-bit ones lie two to a byte, the first in the low half.
void convert(std::byte* dst, DType to, const std::byte* src, DType from, size_t count, ConversionMode mode = {});

/// To the nearest, ties to even.
inline void round_doubles(std::byte* dst, DType to, std::span<const double> values, bool saturate = false) {
    convert(dst, to, std::as_bytes(values).data(), DType::f64, values.size(), {.saturate = saturate});
}

double to_double(uint64_t bits, DType type);
uint64_t from_double(double value, DType type, ConversionMode mode = {});

}  // namespace asctune::npu
