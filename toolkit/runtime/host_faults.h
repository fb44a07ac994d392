// Host code is not instrumented. Memory that it must not touch is protected, and a fault there becomes a finding.
#pragma once

namespace asctune::runtime {

/// Returns false if the address is none of ours. Otherwise it is accessible now, and the program can go on.
bool excuse_host_fault(const void* address);

}  // namespace asctune::runtime
