// A task's operator as C++: the kernels for its graphs, and the host code that chooses among them.
#pragma once

#include "src/optimise/generate/trace/trace.h"
#include "src/workflows/cann_bench/starter.h"

namespace asctune {

inline constexpr auto kOperatorFile = "op_kernel/operator.h";

/// The first traces are those of the cases.
Starter write_operator(const Task& task, std::span<const Case> cases, const std::vector<generator::Trace>& traces,
                       const npu::Chip& chip);

}  // namespace asctune
