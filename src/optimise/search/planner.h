// From a version to plans: rewrite the user's kernel and turn its knobs, try the shelf, and choose among the results.
#pragma once

#include "src/optimise/search/tuner.h"

namespace asctune {

/// Adds to the study's attempts, and sets its plans from all of them. `start` is the baseline or an earlier winner.
void make_plans(const Attempt& start, Tuner& tuner);

}  // namespace asctune
