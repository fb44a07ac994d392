// How far the virtual NPU's times may be from a card's. docs/timing.md says how each figure was measured.
#pragma once

#include "src/evaluate/targets/launch.h"

namespace asctune {

/// Of the ratio between two close versions of one kernel, in which most of their errors cancel.
inline constexpr double kComparisonError = 0.03;

/// As a share of the time, for this kind of launch.
double model_error(const Launch& launch);

}  // namespace asctune
