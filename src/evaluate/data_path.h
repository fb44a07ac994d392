// Whether the device does the computing. A kernel that only copies moves as many bytes as one that computes, and the
// outputs are right if the host has done the work. But the device then no longer sees the input, or no longer holds
// the output.
#pragma once

#include "src/evaluate/work_unit.h"

namespace asctune {

/// Notes which inputs a kernel reads as they are, and which outputs are as a kernel left them.
void trace_data_path(const Bindings& bindings, Outcome& outcome);

/// Fails `result` if the host changes data that it passed on as it is for the baseline.
void check_data_path(CaseResult& result, const CaseResult& baseline);

}  // namespace asctune
