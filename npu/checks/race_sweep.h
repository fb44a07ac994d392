// Compares what the cores did to one allocation, in the order of addresses.
#pragma once

#include "npu/checks/core_races.h"

namespace asctune::npu {

/// Adds a finding for each line that races, and a warning where the cores write equal values. `polled` are the bytes
/// that serve as flags. Returns whether two writes were judged by what the allocation holds.
bool sweep_for_races(const std::vector<const GlobalLog::Entry*>& entries, const ByteSet& polled,
                     std::vector<Finding>& findings);

}  // namespace asctune::npu
