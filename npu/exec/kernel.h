// A compiled kernel, as the host runtime hands it to the device.
#pragma once

#include <string>

#include "npu/abi/simt.h"

namespace asctune::npu {

/// Runs one block. `arguments` is the launch's packed argument list, which the entry only reads.
using KernelEntry = void (*)(const void* arguments);

struct Kernel {
    std::string name;  ///< Demangled, without the parameter list.
    const Site* site = nullptr;
    Arch arch = Arch::dav3510;
    KernelEntry vector_entry = nullptr;
    KernelEntry cube_entry = nullptr;
    uint32_t vector_cores_per_block = 1;  ///< 1 and 0 for `__vector__`, 0 and 1 for `__cube__`, else as in `__mix__`.
    uint32_t cube_cores_per_block = 0;
    bool auto_sync = true;        ///< --cce-auto-sync
    bool vf_fusion = true;        ///< --cce-simd-vf-fusion
    bool drops_cache = false;     ///< --cce-no-dcache-flush
    bool starts_at_once = false;  ///< `__schedmode__(1)`: it takes no core until there is one for every block.
};

struct Launch {
    const Kernel* kernel = nullptr;
    const void* arguments = nullptr;
    uint32_t blocks = 1;
    uint32_t dynamic_ub_bytes = 0;
    const Site* site = nullptr;  ///< The `<<<>>>` expression.
    Dimensions grid;             ///< These two only for a pure SIMT kernel.
    Dimensions threads;
    ThreadStacks stacks;
};

}  // namespace asctune::npu
