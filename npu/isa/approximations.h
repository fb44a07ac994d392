// Element functions as the chips and the vendor's library compute them, where that is less exact than rounding.
#pragma once

#include "npu/isa/instruction_table.h"

namespace asctune::npu {

/// The row of `op`, with those kernels in place of the exact ones.
const Row& approximate_row(Op op, Arch arch);

}  // namespace asctune::npu
