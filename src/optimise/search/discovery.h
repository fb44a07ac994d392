// Finding knobs by experiment: move a constant, run the program, and see what its launches do differently.
#pragma once

#include "src/evaluate/evaluator.h"
#include "src/optimise/search/budget.h"
#include "src/optimise/search/effect.h"

namespace asctune {

struct Probe {
    std::string name;  ///< Of the constant, or of those that moved together.
    Spelling place;
    int64_t value = 0;
    Effect effect;
};

/// Adds the knobs to `space`, using at most half of the budget. Candidates run in full on the `screen` cases;
/// one that shows nothing there is timed on all `cases`, on which the space's own version gave `results`.
std::vector<Probe> discover_knobs(Space& space, Evaluator& evaluator, std::span<const Case> screen,
                                  std::span<const Case> cases, const CaseResults& results, Budget& budget);

}  // namespace asctune
