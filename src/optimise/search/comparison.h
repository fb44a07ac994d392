// What a plan was held to, for reports.
#pragma once

#include "src/optimise/equivalence/exploration.h"
#include "src/optimise/search/study.h"

namespace asctune {

/// Without conditions and remarks.
Comparison comparison_on(const Visits& visits, const Exploration& exploration);

/// "op.asc:31", for the kernels and for the host code that can steer them.
Strings unreached_branches(const Survey& survey);

}  // namespace asctune
