// Rounded divisions, for host and device code alike. A divisor of 0 gives the dividend back.
#pragma once

#include <type_traits>

namespace Ops::Base {

template <typename T, typename U>
constexpr T FloorDiv(T value, U divisor) {
    return divisor == 0 ? value : value / static_cast<T>(divisor);
}

template <typename T, typename U>
constexpr T CeilDiv(T value, U divisor) {
    if (divisor == 0) return value;
    const bool rounds_up = value % static_cast<T>(divisor) != 0 && (value > 0) == (divisor > 0);
    return FloorDiv(value, divisor) + (rounds_up ? 1 : 0);
}

template <typename T, typename U>
constexpr T FloorAlign(T value, U step) {
    return FloorDiv(value, step) * static_cast<T>(step);
}

template <typename T, typename U>
constexpr T CeilAlign(T value, U step) {
    return CeilDiv(value, step) * static_cast<T>(step);
}

}  // namespace Ops::Base
