// Elements as vectors of the host. The 16-bit floats compute as float, and round once when they are stored.
#pragma once

#include <bit>
#include <cstddef>
#include <initializer_list>
#include <limits>

#include "npu/abi/types.h"
#include "npu/numerics/integers.h"

namespace asctune::npu {

template <class T, size_t N>
using Vector = T __attribute__((ext_vector_type(N)));

inline constexpr size_t kFloatLanes = 16;
using Floats = Vector<float, kFloatLanes>;
using FloatBits = Vector<uint32_t, kFloatLanes>;
using Ints = Vector<int32_t, kFloatLanes>;

template <class V>
using ElementOf = std::remove_cvref_t<decltype(std::declval<V>()[0])>;

template <class To, class From>
To lanes_as(From from) {
    return __builtin_convertvector(from, To);
}

template <class V>
auto is_nan(V values) {
    return values != values;  // NOLINT(misc-redundant-expression): vectors have no isnan.
}

template <class V>
V clamped(V x, V least, V most) {
    return x < least ? least : (x > most ? most : x);
}

/// Calls `visit` with an unsigned integer of `size` bytes.
template <class Visit>
auto with_unsigned(uint32_t size, Visit visit) {
    switch (size) {
        case 1: return visit(uint8_t{});
        case 2: return visit(uint16_t{});
        case 4: return visit(uint32_t{});
        default: return visit(uint64_t{});
    }
}

inline FloatBits bits_of(Floats x) { return __builtin_bit_cast(FloatBits, x); }
inline Floats floats_of(FloatBits x) { return __builtin_bit_cast(Floats, x); }
inline Floats fused(Floats a, Floats b, Floats c) { return __builtin_elementwise_fma(a, b, c); }

/// A format says how one type's bytes become vectors to compute with, and back.
template <class T>
struct PlainFormat {
    static constexpr size_t kLanes = 64 / sizeof(T);
    static constexpr size_t kBytes = 64;
    static constexpr T kLeastNormal = std::numeric_limits<T>::min();
    using Values = Vector<T, kLanes>;

    static Values load(const std::byte* at) { return load_as<Values>(at); }
    static void store(std::byte* at, Values values) { store_as(at, values); }
};

struct HalfFormat {
    static constexpr size_t kLanes = kFloatLanes;
    static constexpr size_t kBytes = 2 * kLanes;
    static constexpr float kLeastNormal = 0x1p-14F;
    using Values = Floats;
    using Stored = Vector<_Float16, kLanes>;

    static Values load(const std::byte* at) {
        auto values = lanes_as<Floats>(load_as<Stored>(at));
#ifdef __AVX__
        // Clang would otherwise compare and round them as halves, for which this processor has no vector instructions.
        Vector<float, kLanes / 2> low = values.lo;
        Vector<float, kLanes / 2> high = values.hi;
        asm("" : "+x"(low), "+x"(high));
        values.lo = low;
        values.hi = high;
#endif
        return values;
    }
    static void store(std::byte* at, Values values) { store_as(at, lanes_as<Stored>(values)); }
};

struct Bf16Format {
    static constexpr size_t kLanes = kFloatLanes;
    static constexpr size_t kBytes = 2 * kLanes;
    static constexpr float kLeastNormal = 0x1p-126F;
    using Values = Floats;
    using Stored = Vector<uint16_t, kLanes>;

    static Values load(const std::byte* at) { return floats_of(lanes_as<FloatBits>(load_as<Stored>(at)) << 16); }
    /// Adds `bias` to the dropped bits, which decides the rounding.
    static void store(std::byte* at, Values values, FloatBits bias) {
        const FloatBits bits = bits_of(values);
        store_as(at, lanes_as<Stored>((is_nan(values) ? bits | 0x400000 : bits + bias) >> 16));
    }
    static void store(std::byte* at, Values values) { store(at, values, 0x7fff + ((bits_of(values) >> 16) & 1)); }
};

template <DType kType>
constexpr auto format_of() {
    // clang-format off
    if constexpr (kType == DType::f32) return PlainFormat<float>{};
    else if constexpr (kType == DType::f16) return HalfFormat{};
    else if constexpr (kType == DType::bf16) return Bf16Format{};
    else if constexpr (kType == DType::f64) return PlainFormat<double>{};
    else if constexpr (kType == DType::i8) return PlainFormat<int8_t>{};
    else if constexpr (kType == DType::i16) return PlainFormat<int16_t>{};
    else if constexpr (kType == DType::i32) return PlainFormat<int32_t>{};
    else if constexpr (kType == DType::i64) return PlainFormat<int64_t>{};
    else if constexpr (size_of(kType) == 1) return PlainFormat<uint8_t>{};
    else if constexpr (size_of(kType) == 2) return PlainFormat<uint16_t>{};
    else if constexpr (size_of(kType) == 4) return PlainFormat<uint32_t>{};
    else return PlainFormat<uint64_t>{};
    // clang-format on
}

template <DType kType>
using FormatOf = decltype(format_of<kType>());

/// Calls `visit` with the format of a type. Types without arithmetic count as unsigned integers.
template <class Visit>
auto with_format(DType type, Visit visit) {
    switch (type) {
        case DType::f32: return visit(FormatOf<DType::f32>{});
        case DType::f16: return visit(HalfFormat{});
        case DType::bf16: return visit(Bf16Format{});
        case DType::f64: return visit(FormatOf<DType::f64>{});
        case DType::i8: return visit(FormatOf<DType::i8>{});
        case DType::i16: return visit(FormatOf<DType::i16>{});
        case DType::i32: return visit(FormatOf<DType::i32>{});
        case DType::i64: return visit(FormatOf<DType::i64>{});
        default: break;
    }
    return with_unsigned(size_of(type), [&]<class T>(T) { return visit(PlainFormat<T>{}); });
}

/// NaN wins, and +0 is greater than -0.
template <class V>
V maximum(V a, V b) {
    if constexpr (std::is_same_v<V, Floats>) {
        return a == b ? floats_of(bits_of(a) & bits_of(b)) : (a > b || is_nan(a) ? a : b);
    } else {
        return a > b ? a : b;
    }
}

template <class V>
V minimum(V a, V b) {
    if constexpr (std::is_same_v<V, Floats>) {
        return a == b ? floats_of(bits_of(a) | bits_of(b)) : (a < b || is_nan(a) ? a : b);
    } else {
        return a < b ? a : b;
    }
}

inline Floats flush_below(Floats x, float least) {
    return __builtin_elementwise_abs(x) < least ? floats_of(bits_of(x) & 0x80000000) : x;
}

/// Within 1 ulp. It is inlined because the library's call costs as much again, and softmax is mostly this.
/// Results below `kLeast` become 0.
template <float kLeast>
[[gnu::always_inline]] inline Floats exponential(Floats x) {
    constexpr float kRoundingShift = 0x1.8p23F;
    const bool ordinary = __builtin_reduce_and(__builtin_elementwise_abs(x) < 87.0F) != 0;
    if (!ordinary) x = x < -105.0F ? Floats(-105.0F) : (x > 89.0F ? Floats(89.0F) : x);
    const Floats shifted = fused(x, 0x1.715476p0F, kRoundingShift);
    const Floats twos = shifted - kRoundingShift;
    const Floats r = fused(twos, -0x1.7f7d1cp-20F, fused(twos, -0x1.62e4p-1F, x));
    // A minimax fit of (exp(r) - 1 - r) / r^2.
    Floats series = 0x1.6a2458p-10F;
    for (const float coefficient : {0x1.1239d8p-7F, 0x1.5558f2p-5F, 0x1.555492p-3F, 0x1.fffffcp-2F})
        series = fused(series, r, coefficient);
    const Floats fraction = 1.0F + fused(series, r * r, r);
    if (ordinary) [[likely]] {
        const Floats normal = floats_of(bits_of(fraction) + (bits_of(shifted) << 23));
        return kLeast > std::numeric_limits<float>::min() ? flush_below(normal, kLeast) : normal;
    }
    // In two steps, so that subnormal results and the largest ones are right.
    const auto exponent = __builtin_bit_cast(Ints, bits_of(shifted) - std::bit_cast<uint32_t>(kRoundingShift));
    const auto power = [](Ints n) { return floats_of(__builtin_bit_cast(FloatBits, n + 127) << 23); };
    return flush_below(fraction * power(exponent >> 1) * power(exponent - (exponent >> 1)), kLeast);
}

}  // namespace asctune::npu
