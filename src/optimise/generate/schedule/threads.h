// Which axes of a nest go over threads, and which each thread goes through by itself.
#pragma once

#include "src/optimise/generate/schedule/plan.h"

namespace asctune::generator {

/// How many items keep the whole chip busy.
int threads_on(const npu::Chip& chip);

/// Without the heaps of its sorts.
ThreadProgram thread_program(const Nest& nest, const npu::Chip& chip, const Assumptions& assumptions);

/// Whether threads on dav-3510 may meet in the same element.
[[nodiscard]] bool adds_atomically(const Store& store, npu::Arch arch);

}  // namespace asctune::generator
