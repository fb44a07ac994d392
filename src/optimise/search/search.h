// The search over knob settings. It only proposes: the tuner says what each setting is worth.
#pragma once

#include <functional>

#include "src/optimise/search/space.h"

namespace asctune {

struct Score {
    double speedup = 0;  ///< 0 if the setting failed or was not tried.
    double ub_bytes = 0;
};

struct SearchProblem {
    std::vector<Knob> knobs;
    double ub_bytes = 0;  ///< At the original setting.
    double ub_capacity = 0;
    double least_gain = 0;  ///< As a share. A smaller step is not taken.
    size_t budget = 0;
    /// Scores several settings at once, so that they can be built side by side.
    std::function<std::vector<Score>(const std::vector<Setting>&)> score;
};

/// Tries all of a small declared space. Otherwise it jumps each knob to where the chip's limits suggest, and then
/// climbs through neighbouring settings, leaving out those that would not fit UB. Returns the best setting.
Setting search(const SearchProblem& problem);

}  // namespace asctune
