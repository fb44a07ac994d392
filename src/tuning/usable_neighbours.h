// Shapes that the cases do not list, but that the program takes.
#pragma once

#include "src/evaluation/evaluator.h"

namespace asctune {

/// Shapes on which the baseline is right. Without a golden function, it must at least write all of its output.
std::vector<Case> usable_neighbours(Evaluator& evaluator);

}  // namespace asctune
