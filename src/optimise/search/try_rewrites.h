// Trying the rewrites on a version, one after another.
#pragma once

#include "src/optimise/rewrites/rewrite.h"
#include "src/optimise/search/tuner.h"

namespace asctune {

/// Keeps each rewrite that gains, of those whose turn has come, and tells the study why it left the others.
Attempt try_rewrites(Attempt start, Rewrite::Turn turn, Tuner& tuner);

Offer ask(const Rewrite& rewrite, const Candidate& candidate, const CaseResults& results, Evaluator& evaluator);
/// Whether the code shows the last step of `version`: its rewrite finds nothing left to do at that place.
bool is_carried_out(const Rewrite& rewrite, const Version& version, const CaseResults& results, Evaluator& evaluator);
Version rewritten(const Version& start, const Rewrite& rewrite, const Proposal& proposal, Evaluator& evaluator);

}  // namespace asctune
