// Choosing, from all that the search tried, the few versions worth handing over.
#pragma once

#include "src/optimise/search/study.h"

namespace asctune {

/// At most three, best first. The first is the smallest change that the model cannot tell from the fastest; then come
/// the best rival, with or without a template, and the best for the large cases. None if nothing gains.
std::vector<Plan> choose_plans(const std::vector<Attempt>& attempts, const Project& project);

Plan plan_of(const Attempt& attempt, size_t index, const Phrase& goal, const Project& project);

/// The lines that a diff adds and removes.
size_t size_of_change(const std::string& diff);

}  // namespace asctune
