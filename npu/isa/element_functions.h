// The element functions that take more than a line.
#pragma once

#include <sleef.h>

#include <boost/math/special_functions/digamma.hpp>

#include "npu/isa/lane_kernels.h"

namespace asctune::npu::element {

template <class V>
concept IntegerLanes = requires(V v) { v % v; };

// SLEEF names each function by its lanes. The four-lane forms exist on every processor.
#ifdef __AVX2__
#define ASCTUNE_SLEEF(name, accuracy) element::kInPieces<8, Sleef_##name##8##accuracy>
#else
#define ASCTUNE_SLEEF(name, accuracy) element::kInPieces<4, Sleef_##name##4##accuracy>
#endif

template <size_t kLanes, auto kFunction>
inline constexpr auto kInPieces = []<class... V>(Floats x, V... more)
    requires std::is_invocable_v<decltype(kFunction), Vector<float, kLanes>, Vector<ElementOf<V>, kLanes>...>
{
    using Pieces = std::array<Vector<float, kLanes>, kFloatLanes / kLanes>;
    auto pieces = __builtin_bit_cast(Pieces, x);
#pragma unroll
    for (size_t i = 0; i < pieces.size(); ++i) pieces[i] = kFunction(pieces[i], __builtin_bit_cast(Pieces, more)[i]...);
    return __builtin_bit_cast(Floats, pieces);
};

/// One large lane changes how SLEEF reduces the range of its neighbours, so large ones go four at a time on every host.
template <auto kFour, class Wide>
constexpr auto periodic(Wide /*function*/) {
    return [](Floats x) {
        const bool small = __builtin_reduce_and(__builtin_elementwise_abs(x) < 125.0F) != 0;
        return small ? Wide{}(x) : kInPieces<4, kFour>(x);
    };
}

/// The chip has one NaN, so adding 0 or multiplying by 1 is no way to move the bits of another type.
template <class V>
V with_one_nan(V x) {
    if constexpr (std::is_same_v<V, Floats>) return is_nan(x) ? floats_of(FloatBits(0x7fffffff)) : x;
    return x;
}

template <class V>
V magnitude(V x) {
    if constexpr (IntegerLanes<V>) return x < V(0) ? -x : x;
    return __builtin_elementwise_abs(x);
}

/// No processor divides vectors of integers, but a float with more bits has the same whole part.
template <class V>
V quotient_of(V a, V b) {
    constexpr size_t kSize = sizeof(ElementOf<V>);
    if constexpr (kSize == 8) return a / b;
    using Reals = Vector<std::conditional_t<kSize == 4, double, float>, sizeof(V) / kSize>;
    return lanes_as<V>(lanes_as<Reals>(a) / lanes_as<Reals>(b));
}

/// Integer division by zero gives all ones, as nothing traps on the card.
template <class V>
V divide(V a, V b) {
    if constexpr (IntegerLanes<V>) {
        const V ones = ~V(0);
        const auto negates = std::is_signed_v<ElementOf<V>> ? b == ones : b < 0;
        const V quotient = quotient_of(a, b == V(0) || negates ? V(1) : b);
        return b == V(0) ? ones : (negates ? -a : quotient);
    } else {
        return a / b;
    }
}

template <class V>
V multiply_add(V a, V b, V c) {
    if constexpr (IntegerLanes<V>) {
        return a * b + c;
    } else {
        return fused(a, b, c);
    }
}

template <class V>
V multiply_high(V a, V b) {
    using Wide = Vector<std::conditional_t<std::is_signed_v<ElementOf<V>>, int64_t, uint64_t>, 16>;
    return lanes_as<V>((lanes_as<Wide>(a) * lanes_as<Wide>(b)) >> 32);
}

/// Shifting by the width or more leaves only the sign.
template <bool kLeft, class V>
V shift(V a, V count) {
    using T = ElementOf<V>;
    using Unsigned = Vector<std::make_unsigned_t<T>, sizeof(V) / sizeof(T)>;
    constexpr T kTop = 8 * sizeof(T) - 1;
    const auto beyond = count > V(kTop) || count < V(0);
    const V within = count & V(kTop);
    if constexpr (kLeft) return beyond ? V(0) : lanes_as<V>(lanes_as<Unsigned>(a) << lanes_as<Unsigned>(within));
    return beyond ? (std::is_signed_v<T> ? a >> V(kTop) : V(0)) : a >> within;
}

template <class V>
V shift_right_rounded(V a, V count) {
    return shift<false>(a, count) + (count == V(0) ? V(0) : shift<false>(a, count - V(1)) & V(1));
}

inline Floats digamma(Floats x) {
    using namespace boost::math::policies;  // NOLINT(google-build-using-namespace)
    using Quiet = policy<domain_error<ignore_error>, pole_error<ignore_error>, overflow_error<ignore_error>>;
    for (size_t i = 0; i < kFloatLanes; ++i) x[i] = static_cast<float>(boost::math::digamma(double{x[i]}, Quiet{}));
    return x;
}

}  // namespace asctune::npu::element
