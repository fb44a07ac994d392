// The values worth trying for a discovered knob, from its effect and the chip's limits.
#pragma once

#include "src/optimise/search/effect.h"

namespace asctune {

Knob make_knob(const Space& space, std::vector<Member> members, const Effect& effect, const CaseResults& baseline,
               const npu::Chip& chip);

/// Cores that the launches leave unused, even on the case that uses most.
[[nodiscard]] bool leaves_cores_idle(const CaseResults& results, const npu::Chip& chip);

}  // namespace asctune
