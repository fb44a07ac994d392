// Turns a crash of a kernel's own scalar code into a finding, where it would otherwise end the host program.
#pragma once

namespace asctune::npu {

/// Lasts for the life of the process. Signals outside kernels go to whoever handled them before.
void catch_kernel_crashes();

/// `excuse` is asked about each bad address that code outside a kernel uses, and returns whether it has mended that.
void on_host_fault(bool (*excuse)(const void* address));

}  // namespace asctune::npu
