// Finding a condition that keeps a plan from the launches on which it is wrong.
#pragma once

#include "src/optimise/equivalence/clause.h"

namespace asctune {

struct Outcomes {
    Launches listed;  ///< The condition must hold for all of these,
    Launches right;   ///< should hold for most of these,
    Launches wrong;   ///< and must hold for none of these.
};

struct Separation {
    Condition condition;
    std::set<int64_t> sizes;  ///< That would put its clauses to the test.
    Launches left;            ///< The wrong launches that the host cannot tell from a listed one.
};

/// Bounds, divisors, relations between two integers, and as a last resort the listed values. A bound is a value on
/// which the plan was right, never one in between.
Separation separate(const LaunchScope& site, const Outcomes& outcomes);

}  // namespace asctune
