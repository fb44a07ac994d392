// A project as a direct-launch submission: a wheel's sources, with a PyTorch plugin around the kernel.
#pragma once

#include "src/project/project.h"
#include "src/workflows/cann_bench/task.h"

namespace asctune {

/// The source that defines plan_operator, apart from main(). Empty if the project has none.
std::string operator_source(const Project& project);

/// Throws InputError, with the function to add, if the project has no such source.
Sources submission_files(const Project& project, const Task& task);

}  // namespace asctune
