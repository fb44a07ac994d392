// Shapes beside the listed ones, on which a tuned kernel must still be right.
#pragma once

#include "src/cases/case.h"

namespace asctune {

/// Up to `limit` cases with tails, tiny sizes and few rows, for each dtype. A size that inputs share stays shared.
std::vector<Case> neighbouring_cases(const std::vector<Case>& cases, size_t limit);

/// A few rows of this length. The first input must have an axis.
Case with_long_rows(Case origin, int64_t length);

}  // namespace asctune
