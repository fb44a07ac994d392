#include "npu/numerics/convert.h"

#include "npu/numerics/lanes.h"

namespace asctune::npu {
namespace {

using Ints = Vector<int32_t, kFloatLanes>;

bool is_nearest_even(Rounding rounding) { return rounding == Rounding::none || rounding == Rounding::nearest_even; }

Floats to_whole(Floats x, Rounding rounding) {
    switch (rounding) {
        case Rounding::down: return __builtin_elementwise_floor(x);
        case Rounding::up: return __builtin_elementwise_ceil(x);
        case Rounding::nearest_away: return __builtin_elementwise_round(x);
        case Rounding::towards_zero: return __builtin_elementwise_trunc(x);
        default: return __builtin_elementwise_roundeven(x);
    }
}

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

/// Moves a tie one float step away from zero, so that rounding to even rounds it away.
Floats break_half_ties(Floats x) {
    const Floats unit =
        floats_of(bits_of(maximum(__builtin_elementwise_abs(x), Floats(HalfFormat::kLeastNormal))) & 0x7f800000) *
        0x1p-10F;
    const Floats scaled = x / unit;
    return __builtin_elementwise_abs(scaled - __builtin_elementwise_trunc(scaled)) == 0.5F ? floats_of(bits_of(x) + 1)
                                                                                           : x;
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
        const size_t dst_size = size_of(to);
        const size_t src_size = size_of(from);
        size_t done = 0;
        for (; done + kFloatLanes <= count; done += kFloatLanes)
            store(dst + done * dst_size, load(src + done * src_size));
        return done;
    }

    /// For sources that a float holds exactly.
    template <class Load>
    size_t through_float(Load load, ConversionMode mode) const {
        const Rounding rounding = mode.rounding;
        const auto whole = [&]<class T>(T) {
            return run(load, [=](std::byte* at, Floats x) { store_saturated<T>(at, to_whole(x, rounding)); });
        };
        if (is_integer(to) != mode.saturate) return 0;
        const bool even = is_nearest_even(rounding);
        const bool away = rounding == Rounding::nearest_away;
        switch (to) {
            case DType::i8: return whole(int8_t{});
            case DType::u8: return whole(uint8_t{});
            case DType::i16: return whole(int16_t{});
            case DType::i32: return whole(int32_t{});
            case DType::f32: return run(load, [](std::byte* at, Floats x) { store_as(at, x); });
            case DType::f16:
                if (even) return run(load, [](std::byte* at, Floats x) { HalfFormat::store(at, x); });
                return away ? run(load, [](std::byte* at, Floats x) { HalfFormat::store(at, break_half_ties(x)); }) : 0;
            case DType::bf16:
                if (even) return run(load, [](std::byte* at, Floats x) { Bf16Format::store(at, x); });
                return away ? run(load, [](std::byte* at, Floats x) { Bf16Format::store(at, x, 0x8000); }) : 0;
            default: return 0;
        }
    }

    [[nodiscard]] size_t vectorised(ConversionMode mode) const {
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
            default: return 0;
        }
    }
};

DType part_of(DType complex) { return complex == DType::c32 ? DType::f16 : DType::f32; }

}  // namespace

void convert(std::byte* dst, DType to, const std::byte* src, DType from, size_t count, ConversionMode mode) {
    if (from == DType::c32 || from == DType::c64) return convert(dst, part_of(to), src, part_of(from), 2 * count, mode);
    for (size_t i = Batch{dst, to, src, from, count}.vectorised(mode); i < count; ++i) {
        const uint64_t bits = is_four_bit(from) ? load_as<uint8_t>(src + i / 2) >> (i % 2 * 4)
                                                : load_bits(src + i * size_of(from), size_of(from));
        const uint64_t result = convert_element(bits, from, to, mode);
        if (is_four_bit(to)) {
            dst[i / 2] = i % 2 == 0 ? static_cast<std::byte>(result) : dst[i / 2] | static_cast<std::byte>(result << 4);
        } else {
            store_bits(dst + i * size_of(to), size_of(to), result);
        }
    }
}

}  // namespace asctune::npu
