#include "npu/numerics/convert.h"

#include <algorithm>
#include <array>

#include "npu/numerics/convert_wide.h"
#include "npu/numerics/float_layout.h"
#include "npu/numerics/transpose.h"

namespace asctune::npu {
namespace {

template <class T>
Floats load_integers(const std::byte* at) {
    return lanes_as<Floats>(load_as<Vector<T, kFloatLanes>>(at));
}

template <class T>
void store_saturated(std::byte* at, Floats whole) {
    constexpr auto kLeast = static_cast<float>(std::numeric_limits<T>::min());
    constexpr auto kBeyond = static_cast<float>(static_cast<double>(std::numeric_limits<T>::max()) + 1);
    const Floats inside = whole < kLeast ? Floats(kLeast) : (whole < kBeyond ? whole : Floats(0));
    const Ints result = whole >= kBeyond ? Ints(std::numeric_limits<T>::max()) : lanes_as<Ints>(inside);
    store_as(at, lanes_as<Vector<T, kFloatLanes>>(result));
}

/// The codes of a narrower float format, as convert_element gives them.
FloatBits encode(Floats x, const FloatLayout& layout, ConversionMode mode) {
    const auto bits = __builtin_bit_cast(Ints, x);
    const Ints size = bits & 0x7fffffff;
    const Ints negative = bits < 0;
    const Ints significand = (size & 0x7fffff) | ((size > 0x7fffff) & 0x800000);
    const Ints exponent = __builtin_elementwise_max(size >> 23, Ints(1)) - 127 + layout.bias;
    const Ints field = __builtin_elementwise_max(exponent, Ints(1));
    const Ints shift = __builtin_elementwise_min(23 - layout.fraction_bits + field - exponent, Ints(30));
    const Ints all_dropped = (Ints(1) << shift) - 1;
    // What is added before the low bits are dropped decides the rounding.
    Ints added = 0;
    Ints stays_finite = -1;
    if (mode.rounding == Rounding::down || mode.rounding == Rounding::up) {
        stays_finite = mode.rounding == Rounding::up ? negative : ~negative;
        added = all_dropped & ~stays_finite;
    } else if (mode.rounding == Rounding::odd) {
        added = all_dropped & ((significand >> shift & 1) - 1);
    } else if (mode.rounding != Rounding::towards_zero) {
        stays_finite = 0;
        added = (all_dropped >> 1) + (is_nearest_even(mode.rounding) ? significand >> shift & 1 : Ints(1));
    }
    const auto largest = static_cast<int32_t>(layout.largest());
    const int32_t overflow = mode.saturate || !layout.has_nan ? largest : largest + 1;
    const int32_t sign = 1 << layout.magnitude_bits();
    const int32_t nan = !layout.has_nan || (mode.saturate && !mode.keep_nan) ? 0 : sign - 1;
    Ints code = ((field - 1) << layout.fraction_bits) + ((significand + added) >> shift);
    code = code > largest ? (stays_finite ? Ints(largest) : Ints(overflow)) : code;
    code = size == 0x7f800000 ? Ints(overflow) : code;
    return __builtin_bit_cast(FloatBits, size > 0x7f800000 ? Ints(nan) : code | (negative & sign));
}

/// HiFloat8 rounds ties away from zero and has at most three bits of fraction, so a float's first 13 bits decide.
FloatBits encode_hif8(Floats x, bool saturate) {
    constexpr uint32_t kDropped = 19;
    static const auto kCodes = [] {
        std::array<std::array<uint8_t, 1 << (32 - kDropped)>, 2> codes{};
        for (size_t saturates = 0; saturates < 2; ++saturates) {
            for (uint64_t top = 0; top < codes[saturates].size(); ++top)
                codes[saturates][top] =
                    convert_element(top << kDropped, DType::f32, DType::hif8, {.saturate = saturates != 0});
        }
        return codes;
    }();
    FloatBits codes = (is_nan(x) ? FloatBits(0x7fffffff) : bits_of(x)) >> kDropped;
    for (size_t i = 0; i < kFloatLanes; ++i) codes[i] = kCodes[saturate ? 1 : 0][codes[i]];
    return codes;
}

void store_codes(std::byte* at, FloatBits codes, uint32_t bits) {
    if (bits == 16) return store_as(at, lanes_as<Vector<uint16_t, kFloatLanes>>(codes));
    if (bits == 8) return store_as(at, lanes_as<Vector<uint8_t, kFloatLanes>>(codes));
    store_as(at, lanes_as<Vector<uint8_t, kFloatLanes / 2>>((codes.even & 15) | codes.odd << 4));
}

using ByteValues = std::array<float, 256>;
constexpr std::array kTabulated{DType::f8e4m3,   DType::f8e5m2,   DType::f8e8m0, DType::hif8,
                                DType::f4e2m1x2, DType::f4e1m2x2, DType::i4x2};

const ByteValues& values_of(DType type) {
    static const auto kTables = [] {
        std::array<ByteValues, kDTypeCount> tables{};
        for (const DType each : kTabulated) {
            for (uint64_t bits = 0; bits < 256; ++bits)
                tables[static_cast<size_t>(each)][bits] =
                    std::bit_cast<float>(static_cast<uint32_t>(convert_element(bits, each, DType::f32)));
        }
        return tables;
    }();
    return kTables[static_cast<size_t>(type)];
}

Floats look_up(const ByteValues& values, const std::byte* codes) {
    Floats x;
    for (size_t i = 0; i < kFloatLanes; ++i) x[i] = values[static_cast<size_t>(codes[i])];
    return x;
}

struct Batch {
    std::byte* dst;
    DType to;
    const std::byte* src;
    DType from;
    size_t count;

    /// Returns how many elements it converted.
    template <class Load, class Store>
    size_t run(Load load, Store store) const {
        const size_t dst_step = bits_per_element(to) * kFloatLanes / 8;
        const size_t src_step = bits_per_element(from) * kFloatLanes / 8;
        std::byte* const target = dst;
        const std::byte* const source = src;
        const size_t rounds = count / kFloatLanes;
        for (size_t i = 0; i < rounds; ++i) store(target + i * dst_step, load(source + i * src_step));
        return rounds * kFloatLanes;
    }

    /// The targets that the host has no instruction for.
    template <class Load>
    [[nodiscard]] size_t encoded(Load load, ConversionMode mode) const {
        const uint32_t bits = bits_per_element(to);
        if (to == DType::hif8)
            return run(load, [=](std::byte* at, Floats x) { store_codes(at, encode_hif8(x, mode.saturate), 8); });
        if (to == DType::i4x2) {
            return !mode.saturate ? 0 : run(load, [=](std::byte* at, Floats x) {
                const Floats whole = to_whole(is_nan(x) ? Floats(0) : x, mode.rounding);
                const Floats inside = clamped(whole, Floats(-8), Floats(7));
                store_codes(at, __builtin_bit_cast(FloatBits, lanes_as<Ints>(inside)), 4);
            });
        }
        if (to == DType::f8e8m0) {
            return run(load, [](std::byte* at, Floats x) {
                const FloatBits exponent = __builtin_elementwise_min(bits_of(x) >> 23 & 0xff, FloatBits(0xfe));
                store_codes(at, is_nan(x) ? FloatBits(0xff) : exponent, 8);
            });
        }
        if (bits > 16 || is_integer(to) || to == DType::other) return 0;
        return run(load, [=, layout = layout_of(to)](std::byte* at, Floats x) {
            store_codes(at, encode(x, layout, mode), bits);
        });
    }

    /// For sources that a float holds exactly.
    template <class Load>
    size_t through_float(Load load, ConversionMode mode) const {
        const Rounding rounding = mode.rounding;
        const auto whole = [&]<class T>(T) {
            return run(load, [=](std::byte* at, Floats x) { store_saturated<T>(at, to_whole(x, rounding)); });
        };
        if (is_integer(to) && rounding == Rounding::odd) return 0;
        if (is_integer(to) != mode.saturate) return encoded(load, mode);
        const bool even = is_nearest_even(rounding);
        switch (to) {
            case DType::i8: return whole(int8_t{});
            case DType::u8: return whole(uint8_t{});
            case DType::i16: return whole(int16_t{});
            case DType::i32: return whole(int32_t{});
            case DType::f32: return run(load, [](std::byte* at, Floats x) { store_as(at, x); });
            case DType::f16:
                return even ? run(load, [](std::byte* at, Floats x) { HalfFormat::store(at, x); })
                            : encoded(load, mode);
            case DType::bf16:
                if (even) return run(load, [](std::byte* at, Floats x) { Bf16Format::store(at, x); });
                if (rounding != Rounding::nearest_away) return encoded(load, mode);
                return run(load, [](std::byte* at, Floats x) { Bf16Format::store(at, x, 0x8000); });
            default: return encoded(load, mode);
        }
    }

    [[nodiscard]] size_t vectorised(ConversionMode mode) const {
        if (is_integer(from) && is_integer(to) && !is_four_bit(from) && !is_four_bit(to)) return 0;
        switch (from) {
            case DType::f32: return through_float([](const std::byte* at) { return load_as<Floats>(at); }, mode);
            case DType::f16: return through_float([](const std::byte* at) { return HalfFormat::load(at); }, mode);
            case DType::bf16: return through_float([](const std::byte* at) { return Bf16Format::load(at); }, mode);
            case DType::i8: return through_float([](const std::byte* at) { return load_integers<int8_t>(at); }, mode);
            case DType::u8: return through_float([](const std::byte* at) { return load_integers<uint8_t>(at); }, mode);
            case DType::i16: return through_float([](const std::byte* at) { return load_integers<int16_t>(at); }, mode);
            case DType::i32:
                if (to != DType::f32 || !is_nearest_even(mode.rounding)) return 0;
                return run(load_integers<int32_t>, store_as<Floats>);
            default: break;
        }
        if (std::ranges::count(kTabulated, from) == 0) return 0;
        const ByteValues& values = values_of(from);
        return through_float(
            [&, pairs = is_four_bit(from)](const std::byte* at) {
                using Codes = Vector<uint8_t, kFloatLanes>;
                Codes codes{};
                if (pairs) {
                    codes.lo = load_as<Vector<uint8_t, kFloatLanes / 2>>(at);
                    codes = zip<false, Codes>(codes & 15, codes >> 4);
                }
                return look_up(values, pairs ? reinterpret_cast<const std::byte*>(&codes) : at);
            },
            mode);
    }
};

void convert_one(std::byte* dst, DType to, const std::byte* src, DType from, size_t i, ConversionMode mode) {
    const uint64_t bits = is_four_bit(from) ? load_as<uint8_t>(src + i / 2) >> (i % 2 * 4)
                                            : load_bits(src + i * size_of(from), size_of(from));
    const uint64_t result = convert_element(bits, from, to, mode);
    if (is_four_bit(to)) {
        dst[i / 2] = i % 2 == 0 ? static_cast<std::byte>(result) : dst[i / 2] | static_cast<std::byte>(result << 4);
    } else {
        store_bits(dst + i * size_of(to), size_of(to), result);
    }
}

DType part_of(DType complex) { return complex == DType::c32 ? DType::f16 : DType::f32; }

}  // namespace

void convert(std::byte* dst, DType to, const std::byte* src, DType from, size_t count, ConversionMode mode) {
    if (from == DType::c32 || from == DType::c64) return convert(dst, part_of(to), src, part_of(from), 2 * count, mode);
    for (size_t done = Batch{dst, to, src, from, count}.vectorised(mode); done < count;) {
        done += convert_wide(dst + done * size_of(to), to, src + done * size_of(from), from, count - done, mode);
        for (const size_t end = std::min(count, done + kFloatLanes); done < end; ++done)
            convert_one(dst, to, src, from, done, mode);
    }
}

}  // namespace asctune::npu
