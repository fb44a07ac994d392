#pragma once

#include <array>
#include <utility>

#include "npu/numerics/lanes.h"

namespace asctune::npu {

/// The lanes of the low or high halves of `a` and `b`, in turn.
template <bool kHigh, class V>
V zip(V a, V b) {
    constexpr size_t kLanes = sizeof(V) / sizeof(ElementOf<V>);
    return [&]<size_t... kLane>(std::index_sequence<kLane...>) -> V {
        return __builtin_shufflevector(a, b, (kLane % 2 * kLanes + kLane / 2 + (kHigh ? kLanes / 2 : 0))...);
    }(std::make_index_sequence<kLanes>{});
}

/// Transposes a square of elements. Steps are the bytes between rows.
template <class T, int64_t kSide = 16>
void transpose_tile(void* to, int64_t to_step, const void* from, int64_t from_step) {
    using Row = Vector<T, kSide>;
    std::array<Row, kSide> rows;  // NOLINT(*-member-init)
    for (int64_t i = 0; i < kSide; ++i) rows[i] = load_as<Row>(static_cast<const std::byte*>(from) + i * from_step);
#pragma unroll
    for (int64_t zipped = 1; zipped < kSide; zipped *= 2) {
        const auto old = rows;
        for (size_t i = 0; i < kSide / 2; ++i) {
            rows[2 * i] = zip<false>(old[i], old[i + kSide / 2]);
            rows[2 * i + 1] = zip<true>(old[i], old[i + kSide / 2]);
        }
    }
    for (int64_t i = 0; i < kSide; ++i) store_as(static_cast<std::byte*>(to) + i * to_step, rows[i]);
}

}  // namespace asctune::npu
