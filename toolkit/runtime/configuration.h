// The file that a program names in aclInit.
#pragma once

#include "npu/abi/simt.h"

namespace asctune::runtime {

/// Null or an empty path restores the defaults. Throws a Failure if a size in the file is no number.
void configure(const char* path);
npu::ThreadStacks thread_stacks();

}  // namespace asctune::runtime
