// Runs one call of an operator on the virtual NPU.
#pragma once

#include "toolkit/operator/host.h"

namespace asctune::runner {

struct Files {
    fs::path inputs;    ///< Holds in0.bin, in1.bin, ...: one for each tensor, and a number for each absent input too.
    fs::path outputs;   ///< Takes out0.bin, ...
    fs::path branches;  ///< If not empty, a line with the kernel's branches is added to it.
};

/// Returns whether the kernel ran to its end. Throws std::runtime_error if the operator refuses the call.
bool run_call(Host& host, const Call& call, const Files& files);

}  // namespace asctune::runner
