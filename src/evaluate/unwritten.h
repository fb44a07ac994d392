// Whether a program uses device memory that nobody wrote. To copy such bytes back is harmless, as with padding.
#pragma once

#include "src/evaluate/work_unit.h"

namespace asctune {

/// Whether an element of an output has the value of fresh device memory.
bool holds_fresh_bytes(const Outcome& outcome);

/// Fails a run that has copied such memory back, if its results change with what the memory holds. They are its
/// output files, or without any what it prints. `run_again` takes RunRequest::fresh_is_zero.
void check_unwritten(Outcome& outcome, const std::function<Outcome(bool)>& run_again);

}  // namespace asctune
