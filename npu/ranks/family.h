// The processes that one program has forked. Its ranks meet among themselves, whatever else uses the same address.
#pragma once

#include <cstdint>

namespace asctune::npu {

/// Starts counting forks. Call it before the program's own code runs.
void watch_forks();

/// A number that the whole family agrees on, or 0 if the ranks were started separately.
int64_t family_of_ranks(int32_t ranks);

/// Makes a forked process end when its parent does.
void end_with_parent();

/// Whether too few of the family's children are left to make up the ranks.
bool family_is_short_of(int32_t ranks);

}  // namespace asctune::npu
