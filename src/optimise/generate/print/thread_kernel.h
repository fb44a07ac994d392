// A kernel that computes each element by itself.
#pragma once

#include "src/optimise/generate/print/names.h"
#include "src/optimise/generate/schedule/plan.h"

namespace asctune::generator {

KernelCode thread_kernel(const ThreadProgram& program, const Graph& graph, npu::Arch arch);

}  // namespace asctune::generator
