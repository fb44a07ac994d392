// A new project for a task: generated kernels where its golden function gives a graph, and otherwise a skeleton.
#pragma once

#include "npu/chips/chip.h"
#include "src/source/edits.h"
#include "src/workflows/cann_bench/task.h"

namespace asctune {

struct Starter {
    Sources files;
    Strings kernels;
    Strings open_points;  ///< What is left to write. Empty if every case has a kernel.
};

Starter start_project(const Task& task, std::span<const Case> cases, const npu::Chip& chip);

}  // namespace asctune
