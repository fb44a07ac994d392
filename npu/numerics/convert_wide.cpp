#include "npu/numerics/convert_wide.h"

#include <algorithm>
#include <array>

namespace asctune::npu {
namespace {

using Doubles = Vector<double, kFloatLanes>;
using Longs = Vector<int64_t, kFloatLanes>;
constexpr size_t kChunkVectors = 8;

/// `To` only gives the width; the limits are those of `to`.
template <class To, class From>
void between_integers(std::byte* dst, DType to, const std::byte* src, size_t vectors, bool saturate) {
    using Wide = Vector<From, kFloatLanes>;
    using Limits = std::numeric_limits<From>;
    const uint64_t largest = low_bits(8 * sizeof(To) - (is_signed_integer(to) ? 1 : 0));
    const bool narrows = saturate && largest < static_cast<uint64_t>(Limits::max());
    const Wide most = narrows ? static_cast<From>(largest) : Limits::max();
    const Wide least = !saturate || !Limits::is_signed ? Wide(Limits::min()) : is_signed_integer(to) ? ~most : Wide(0);
    for (size_t i = 0; i < vectors; ++i) {
        const Wide x = __builtin_elementwise_max(load_as<Wide>(src + i * sizeof(Wide)), least);
        store_as(dst + i * kFloatLanes * sizeof(To),
                 lanes_as<Vector<To, kFloatLanes>>(__builtin_elementwise_min(x, most)));
    }
}

void between_integers(std::byte* dst, DType to, const std::byte* src, DType from, size_t vectors, bool saturate) {
    with_unsigned(size_of(to), [&]<class To>(To) {
        with_unsigned(size_of(from), [&]<class From>(From) {
            (is_signed_integer(from) ? between_integers<To, std::make_signed_t<From>>
                                     : between_integers<To, From>)(dst, to, src, vectors, saturate);
        });
    });
}

/// Below this limit, a double holds every integer, and neither a float nor a 64-bit integer overflows.
template <class From>
size_t widen_ordinary(Doubles* into, const std::byte* src, size_t vectors) {
    constexpr double kLimit = 0x1p53;
    for (size_t i = 0; i < vectors; ++i) {
        into[i] = lanes_as<Doubles>(load_as<Vector<From, kFloatLanes>>(src + i * kFloatLanes * sizeof(From)));
        if (__builtin_reduce_and(__builtin_elementwise_abs(into[i]) < kLimit) == 0) return i;
    }
    return vectors;
}

size_t widen_ordinary(Doubles* into, const std::byte* src, DType from, size_t vectors) {
    switch (from) {
        case DType::f64: return widen_ordinary<double>(into, src, vectors);
        case DType::f32: return widen_ordinary<float>(into, src, vectors);
        case DType::i32: return widen_ordinary<int32_t>(into, src, vectors);
        case DType::i64: return widen_ordinary<int64_t>(into, src, vectors);
        case DType::f16:
        case DType::bf16: break;
        default: return 0;
    }
    std::array<Floats, kChunkVectors> floats;  // NOLINT(*-member-init)
    auto* const bytes = reinterpret_cast<std::byte*>(floats.data());
    convert(bytes, DType::f32, src, from, vectors * kFloatLanes);
    return widen_ordinary<float>(into, bytes, vectors);
}

Floats narrow(Doubles exact, Rounding rounding) {
    const Floats nearest = lanes_as<Floats>(exact);
    if (is_nearest_even(rounding)) return nearest;
    const auto size_at = [](FloatBits bits) { return __builtin_elementwise_abs(lanes_as<Doubles>(floats_of(bits))); };
    const Doubles size = __builtin_elementwise_abs(exact);
    const Doubles rounded = size_at(bits_of(nearest));
    const FloatBits inner = bits_of(nearest) + lanes_as<FloatBits>(rounded > size);
    const FloatBits inexact = lanes_as<FloatBits>(rounded != size) & 1;
    switch (rounding) {
        case Rounding::towards_zero: return floats_of(inner);
        case Rounding::odd: return floats_of(inner | inexact);
        case Rounding::down: return floats_of(inner + (inexact & inner >> 31));
        case Rounding::up: return floats_of(inner + (inexact & ~inner >> 31));
        default: return floats_of(inner - lanes_as<FloatBits>(2 * size >= size_at(inner) + size_at(inner + 1)));
    }
}

void store_doubles(std::byte* dst, DType to, std::span<const Doubles> values, ConversionMode mode) {
    std::array<std::byte, kChunkVectors * sizeof(Longs)> staged;  // NOLINT(*-member-init)
    if (to == DType::f64) {
        std::memcpy(dst, values.data(), values.size_bytes());
    } else if (is_integer(to)) {
        for (size_t i = 0; i < values.size(); ++i)
            store_as(&staged[i * sizeof(Longs)], lanes_as<Longs>(to_whole(values[i], mode.rounding)));
        between_integers(dst, to, staged.data(), DType::i64, values.size(), mode.saturate);
    } else {
        // Rounding to odd keeps all that a second rounding, to fewer bits, depends on.
        const bool last = to == DType::f32;
        for (size_t i = 0; i < values.size(); ++i)
            store_as((last ? dst : staged.data()) + i * sizeof(Floats),
                     narrow(values[i], last ? mode.rounding : Rounding::odd));
        if (!last) convert(dst, to, staged.data(), DType::f32, values.size() * kFloatLanes, mode);
    }
}

}  // namespace

size_t convert_wide(std::byte* dst, DType to, const std::byte* src, DType from, size_t count, ConversionMode mode) {
    const size_t vectors = count / kFloatLanes;
    if (vectors == 0 || is_four_bit(from) || is_four_bit(to)) return 0;
    if (is_integer(from) && is_integer(to)) {
        between_integers(dst, to, src, from, vectors, mode.saturate);
        return vectors * kFloatLanes;
    }
    const bool is_real = to == DType::f64 || to == DType::f32 || to == DType::f16 || to == DType::bf16;
    if (!is_real && (!is_integer(to) || mode.rounding >= Rounding::odd)) return 0;
    std::array<Doubles, kChunkVectors> values;  // NOLINT(*-member-init)
    size_t done = 0;
    for (size_t part = kChunkVectors; part == kChunkVectors && done < vectors; done += part) {
        part = widen_ordinary(values.data(), src + done * kFloatLanes * size_of(from), from,
                              std::min(kChunkVectors, vectors - done));
        store_doubles(dst + done * kFloatLanes * size_of(to), to, std::span(values).first(part), mode);
    }
    return done * kFloatLanes;
}

}  // namespace asctune::npu
