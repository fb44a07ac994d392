#include <algorithm>
#include <bit>
#include <cmath>

#include "npu/numerics/convert.h"
#include "npu/numerics/float_layout.h"

namespace asctune::npu {
namespace {

/// An exact value: significand * 2^exponent.
struct Number {
    enum class Class : uint8_t { finite, infinite, nan };

    bool negative = false;
    uint64_t significand = 0;
    int exponent = 0;
    Class of = Class::finite;
};

constexpr uint64_t kHif8Nan = 0x80;
constexpr uint64_t kHif8Infinity = 0x6f;

/// HiFloat8 starts with a prefix that gives the width of its exponent, and spends the other bits on the fraction.
Number decode_hif8(uint64_t bits) {
    const uint64_t code = bits & 0x7f;
    Number number{.negative = bits >= 0x80};
    if (bits == kHif8Nan || code == kHif8Infinity)
        number.of = bits == kHif8Nan ? Number::Class::nan : Number::Class::infinite;
    if (code == 0) return number;
    if (code < 8) return {number.negative, 1, static_cast<int>(code) - 23};
    const int width = code >= 0x60 ? 4 : code >= 0x40 ? 3 : code >= 0x20 ? 2 : code >= 0x10 ? 1 : 0;
    const int fraction_bits = std::min(3, 5 - width);
    int exponent = 0;
    if (width > 0) {
        const uint64_t field = (code >> fraction_bits) & low_bits(width);
        exponent = static_cast<int>(field | (uint64_t{1} << (width - 1))) * ((field >> (width - 1)) != 0 ? -1 : 1);
    }
    number.significand = (code & low_bits(fraction_bits)) | (uint64_t{1} << fraction_bits);
    number.exponent = exponent - fraction_bits;
    return number;
}

Number decode(uint64_t bits, DType type) {
    const uint32_t width = bits_per_element(type);
    bits &= low_bits(width);
    const bool sign = (bits >> (width - 1)) != 0;
    if (is_integer(type))
        return sign && is_signed_integer(type) ? Number{true, -bits & low_bits(width)} : Number{false, bits};
    if (type == DType::hif8) return decode_hif8(bits);
    if (type == DType::f8e8m0)
        return {false, 1, static_cast<int>(bits) - 127, bits == 0xff ? Number::Class::nan : Number::Class::finite};

    const FloatLayout layout = layout_of(type);
    const uint64_t magnitude = bits & low_bits(width - 1);
    if (magnitude > layout.largest()) {
        const bool infinite = layout.has_infinity && magnitude == layout.largest() + 1;
        return {.negative = sign, .of = infinite ? Number::Class::infinite : Number::Class::nan};
    }
    const auto field = static_cast<int>(magnitude >> layout.fraction_bits);
    const uint64_t hidden = field > 0 ? uint64_t{1} << layout.fraction_bits : 0;
    return {sign, (magnitude & low_bits(layout.fraction_bits)) | hidden,
            std::max(field, 1) - layout.bias - layout.fraction_bits};
}

/// The magnitude in units of 2^`unit`, rounded. Bits above the 64th are lost.
uint64_t in_units(const Number& number, int unit, Rounding rounding) {
    const int shift = unit - number.exponent;
    if (shift <= 0) return shift <= -64 ? 0 : number.significand << -shift;
    const uint64_t kept = shift >= 64 ? 0 : number.significand >> shift;
    const uint64_t rest = number.significand & low_bits(shift);
    if (rest == 0) return kept;
    const auto versus_half = shift > 64 ? std::strong_ordering::less : rest <=> (uint64_t{1} << (shift - 1));
    switch (rounding) {
        case Rounding::towards_zero: return kept;
        case Rounding::down: return kept + (number.negative ? 1 : 0);
        case Rounding::up: return kept + (number.negative ? 0 : 1);
        case Rounding::odd: return kept | 1;
        case Rounding::nearest_away:
        case Rounding::hybrid: return kept + (versus_half >= 0 ? 1 : 0);
        default: return kept + (versus_half > 0 || (versus_half == 0 && kept % 2 == 1) ? 1 : 0);
    }
}

int top_bit(const Number& number) { return std::bit_width(number.significand) - 1 + number.exponent; }

uint64_t encode_integer(const Number& number, DType type, ConversionMode mode) {
    if (number.of == Number::Class::nan) return 0;
    const uint32_t width = bits_per_element(type);
    const uint64_t most = low_bits(width - (is_signed_integer(type) ? 1 : 0));
    const uint64_t limit = !number.negative ? most : is_signed_integer(type) ? most + 1 : 0;
    uint64_t magnitude = in_units(number, 0, mode.rounding);
    const bool huge = number.significand != 0 && top_bit(number) >= 64;
    if (number.of == Number::Class::infinite || (mode.saturate && (huge || magnitude > limit))) magnitude = limit;
    return (number.negative ? -magnitude : magnitude) & low_bits(width);
}

uint64_t encode_float(const Number& number, const FloatLayout& layout, ConversionMode mode) {
    const uint64_t sign = number.negative ? uint64_t{1} << layout.magnitude_bits() : 0;
    const uint64_t nan = low_bits(layout.magnitude_bits());
    if (number.of == Number::Class::nan) return !layout.has_nan || (mode.saturate && !mode.keep_nan) ? 0 : nan;
    const uint64_t overflow = mode.saturate || !layout.has_nan ? layout.largest() : layout.largest() + 1;
    if (number.of == Number::Class::infinite) return sign | overflow;
    if (number.significand == 0) return sign;

    const int field = std::max(top_bit(number) + layout.bias, 1);
    const uint64_t units = in_units(number, field - layout.bias - layout.fraction_bits, mode.rounding);
    // The hidden bit carries into the exponent field.
    const uint64_t magnitude = (static_cast<uint64_t>(field - 1) << layout.fraction_bits) + units;
    if (magnitude <= layout.largest()) return sign | magnitude;
    const bool stays_finite = mode.rounding == Rounding::towards_zero || mode.rounding == Rounding::odd ||
                              mode.rounding == (number.negative ? Rounding::up : Rounding::down);
    return sign | (stays_finite ? layout.largest() : overflow);
}

double magnitude_of(const Number& number) {
    return std::ldexp(static_cast<double>(number.significand), number.exponent);
}

/// Rounds to nearest, ties away from zero.
uint64_t encode_hif8(const Number& number, ConversionMode mode) {
    static const auto kLadder = [] {
        std::array<std::pair<double, uint64_t>, 128> ladder;
        for (uint64_t code = 0; code < ladder.size(); ++code) ladder[code] = {magnitude_of(decode_hif8(code)), code};
        std::ranges::sort(ladder);
        return ladder;
    }();
    if (number.of == Number::Class::nan) return mode.saturate ? 0 : kHif8Nan;
    const double value = number.of == Number::Class::infinite ? kLadder.back().first : magnitude_of(number);
    const auto* above = std::lower_bound(kLadder.begin() + 1, kLadder.end() - 1, std::pair{value, uint64_t{0}});
    uint64_t code = (value - above[-1].first < above->first - value ? above - 1 : above)->second;
    if (code == kHif8Infinity && mode.saturate) --code;
    return code == 0 ? 0 : code | (number.negative ? 0x80 : 0);
}

}  // namespace

uint64_t convert_element(uint64_t bits, DType from, DType to, ConversionMode mode) {
    const Number number = decode(bits, from);
    if (is_integer(to)) return encode_integer(number, to, mode);
    if (to == DType::hif8) return encode_hif8(number, mode);
    if (to != DType::f8e8m0) return encode_float(number, layout_of(to), mode);
    if (number.of != Number::Class::finite) return number.of == Number::Class::nan ? 0xff : 0xfe;
    return number.significand == 0 ? 0 : std::clamp(top_bit(number) + 127, 0, 0xfe);
}

double to_double(uint64_t bits, DType type) { return std::bit_cast<double>(convert_element(bits, type, DType::f64)); }

uint64_t from_double(double value, DType type, ConversionMode mode) {
    return convert_element(std::bit_cast<uint64_t>(value), DType::f64, type, mode);
}

}  // namespace asctune::npu
