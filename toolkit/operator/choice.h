// Which of the calls that a search has found become cases.
#pragma once

#include "toolkit/operator/explorer.h"

namespace asctune::runner {

/// {cases, refusals, branches, participating, ranks, calls}. A case is a plan with its `path`, a number, and its
/// `reason`: the plainest call on a path, one side of a boundary between two, or a division of the work that no other
/// case has.
Json white_box_cases(Host& host, uint64_t seed);

}  // namespace asctune::runner
