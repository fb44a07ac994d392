// The two stacks that a card keeps for SIMT code: one for each thread's variables, and one for the branches of each
// warp. Only what a card cannot do without is counted, never the host's frames.
#pragma once

#include "npu/abi/simt.h"

namespace asctune::npu {

class Core;

/// An overflow stops the core.
class ThreadStack {
public:
    explicit ThreadStack(Core& core) : core_(core) {}

    void begin(const ThreadProgram& program, uint32_t launch_bound);
    /// A call that is not inlined. It has no stop, so it returns before another thread runs.
    void enter(uint32_t variable_bytes, const Site* site);
    void leave(uint32_t variable_bytes);

private:
    void check(const Site* site) const;

    Core& core_;
    uint64_t bytes_ = 0;
    uint64_t depth_ = 0;
};

}  // namespace asctune::npu
