// Turns a crash of a kernel's own scalar code into a finding, where it would otherwise end the host program.
#pragma once

namespace asctune::npu {

/// Lasts for the life of the process. Signals outside kernels go to whoever handled them before.
void catch_kernel_crashes();

}  // namespace asctune::npu
