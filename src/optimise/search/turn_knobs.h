// The search over one version's constants.
#pragma once

#include "src/optimise/search/tuner.h"

namespace asctune {

/// The best setting of the space's knobs. `start` is the version that the space was made from.
Attempt turn_knobs(const Space& space, const Attempt& start, Tuner& tuner);

/// The same for the knobs that the project declares, and those that discovery finds.
Attempt find_and_turn_knobs(const Attempt& start, Tuner& tuner);

}  // namespace asctune
