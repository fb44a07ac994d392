// Holding a plan to the original, whoever proposed it: by its obligations, and by a search for inputs on which they
// differ.
#pragma once

#include "src/optimise/search/comparison.h"

namespace asctune {

/// Why a version cannot go out as it is, and how the search can avoid the same fault.
struct Rejection {
    Phrase reason;
    std::optional<Case> counterexample;  ///< All later versions must take it.
    std::set<std::string> culprits;      ///< Or else they must do without these measures.
};

struct Holding {
    /// The version, behind a condition if it needs one. Nothing if no condition can make it right.
    std::optional<Candidate> candidate;
    Comparison comparison;
    std::optional<Rejection> rejection;  ///< What the condition answers, or why there is no candidate.
};

Holding hold_to_original(const Version& version, Exploration& exploration, Evaluator& evaluator);

}  // namespace asctune
