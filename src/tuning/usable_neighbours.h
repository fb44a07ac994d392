// Shapes that the cases do not list, but that the program takes.
#pragma once

#include "src/evaluation/evaluator.h"

namespace asctune {

/// Shapes on which the baseline is right. Without a golden function, it must at least write all of its output.
std::vector<Case> usable_neighbours(Evaluator& evaluator);

/// Where the baseline's buffers grow with its rows: for each dtype, the longest rows that it takes. A version that
/// needs more of UB for them would fail where the baseline works.
std::vector<Case> longest_rows(Evaluator& evaluator);

}  // namespace asctune
