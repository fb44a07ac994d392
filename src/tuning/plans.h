// Choosing, from all that the search tried, the few settings worth handing over.
#pragma once

#include "src/tuning/study.h"

namespace asctune {

/// At most three, best first: the best geometric mean, the best for the large cases, and the smallest change that
/// comes close. None if nothing gains.
std::vector<Plan> choose_plans(const std::vector<Attempt>& attempts, const Space& space, const Project& project);

}  // namespace asctune
