// Why a launch takes as long as it does.
#pragma once

#include <optional>

#include "src/evaluate/targets/launch.h"
#include "src/support/text.h"

namespace asctune {

enum class Bound : uint8_t { none, vec, mem, scalar, cube };
/// "VEC", "MEM", "SCALAR", "CUBE" or "NONE"
std::string_view name_of(Bound bound);

inline constexpr auto kBoundRuleName = "busiest-pipe";
Phrase bound_rule();

/// A figure is missing where the profile does not hold what it takes.
struct Diagnosis {
    Bound bound = Bound::none;
    Phrase evidence;
    std::optional<double> floor_us;   ///< The larger of the times that the bytes and the products need.
    std::optional<double> distance;   ///< Task duration over the floor.
    std::optional<double> overlap;    ///< The share of the other pipes' time that hides behind the busiest one.
    std::optional<double> imbalance;  ///< (slowest core - fastest core) / slowest core.
    bool is_mostly_launch = false;    ///< The cores run for less than half of the task.
    std::vector<Phrase> advice;       ///< Most promising first.
};

/// `cores` is the number of vector cores of the chip, or 0 if it is not known.
Diagnosis diagnose(const Launch& launch, uint32_t cores);

/// Why the critical path spends time at a step.
Phrase stall_reason(const npu::PathStep& step);

}  // namespace asctune
