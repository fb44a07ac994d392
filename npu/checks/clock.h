// Vector clocks. A pipe's tick advances each time it signals; an access is ordered before whoever knows its tick.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "npu/abi/types.h"

namespace asctune::npu {

constexpr size_t index_of(Pipe pipe) { return static_cast<size_t>(pipe); }

/// The last tick of each pipe of one core that is known to be over.
using Clock = std::array<uint32_t, kPipeCount + 1>;

inline void join(Clock& clock, const Clock& other) {
    for (size_t i = 0; i < clock.size(); ++i) clock[i] = std::max(clock[i], other[i]);
}

/// What a core knows of every core. It changes only at a wait for other cores, so accesses share it. Null is nothing.
using Knowledge = std::shared_ptr<const std::vector<Clock>>;

inline bool knows(const Knowledge& knowledge, uint32_t core, Pipe pipe, uint32_t tick) {
    return knowledge != nullptr && (*knowledge)[core][index_of(pipe)] >= tick;
}

}  // namespace asctune::npu
