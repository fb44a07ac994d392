// Copies elements along several axes, with vectors wherever the steps allow. It knows nothing of checks.
#pragma once

#include <span>

#include "npu/abi/vector.h"

namespace asctune::npu {

inline constexpr size_t kMostAxes = 9;

/// Axes are innermost first, and the two sides do not overlap. Elements have 1, 2, 4 or 8 bytes.
void copy_strided(std::byte* to, const std::byte* from, uint32_t size, std::span<const MoveAxis> axes);

/// Calls `visit(to, from)` for each position along the axes, in elements.
template <class Visit>
void for_each_position(std::span<const MoveAxis> axes, const Visit& visit, int64_t to = 0, int64_t from = 0) {
    if (axes.empty()) return visit(to, from);
    const MoveAxis outer = axes.back();
    for (uint64_t i = 0; i < outer.size; ++i, to += outer.dst_step, from += outer.src_step) {
        if (axes.size() == 1) {
            visit(to, from);
        } else {
            for_each_position(axes.first(axes.size() - 1), visit, to, from);
        }
    }
}

}  // namespace asctune::npu
