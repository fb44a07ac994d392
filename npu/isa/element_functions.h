// The element functions that take more than a line.
#pragma once

#include <sleef.h>

#include <boost/math/special_functions/digamma.hpp>

#include "npu/isa/lane_kernels.h"

namespace asctune::npu::element {

template <class V>
concept IntegerLanes = requires(V v) { v % v; };

/// Applies a SLEEF function. Its four-lane forms have the same names on every processor.
template <auto kFunction>
inline constexpr auto kSleef = []<class... V>(Floats x, V... more)
    requires std::is_invocable_v<decltype(kFunction), Vector<float, 4>, decltype(more.lo.lo)...>
{
    Floats result;
    result.lo.lo = kFunction(x.lo.lo, more.lo.lo...);
    result.lo.hi = kFunction(x.lo.hi, more.lo.hi...);
    result.hi.lo = kFunction(x.hi.lo, more.hi.lo...);
    result.hi.hi = kFunction(x.hi.hi, more.hi.hi...);
    return result;
};

template <class V>
V magnitude(V x) {
    if constexpr (IntegerLanes<V>) return x < V(0) ? -x : x;
    return __builtin_elementwise_abs(x);
}

/// Integer division by zero gives all ones, as nothing traps on the card.
template <class V>
V divide(V a, V b) {
    if constexpr (IntegerLanes<V>) {
        const V ones = ~V(0);
        const auto negates = std::is_signed_v<ElementOf<V>> ? b == ones : b < 0;
        const V quotient = a / (b == V(0) || negates ? V(1) : b);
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
