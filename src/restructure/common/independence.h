// Whether a loop's iterations may run in any order, on any core.
#pragma once

#include "src/restructure/common/loops.h"

namespace asctune {

/// Refuses if a variable, a buffer, a queue or GM takes a value from one iteration to another or out of the loop.
void need_independent(const Trace& trace, const Loop& loop);
/// Whether each store is known to be no longer than the distance to the next iteration's.
bool has_disjoint_stores(const Trace& trace, const Loop& loop);
bool writes_global(const Operation& operation);

}  // namespace asctune
