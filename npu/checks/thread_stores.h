// Decides from when other cores may count on the threads' stores. A flag tells of a store only if a fence for the whole
// card lies between them, and, if another warp sets the flag, a barrier too.
#pragma once

#include "npu/checks/core_races.h"
#include "npu/checks/thread_races.h"

namespace asctune::npu {

class ThreadStores {
public:
    /// Sets of warps have a bit for each.
    void add(GlobalLog::Entry entry, uint32_t step, uint64_t warps, GlobalLog& log);
    void fence(uint32_t warp, uint32_t step) { fenced_[warp] = step; }
    void pass_barrier(uint32_t step) { barrier_ = step; }
    /// These warps set a flag, which tells of all up to `tick`. Logs the stores that it covers.
    void signal(uint64_t warps, uint32_t tick, GlobalLog& log);
    /// The threads have ended at `tick`, and all their stores with them.
    void finish(uint32_t tick, GlobalLog& log);

private:
    struct Store {
        GlobalLog::Entry entry;
        uint32_t step = 0;
        uint64_t silent_warps = 0;  ///< Have stored, and not yet told of it.
        bool is_told = false;       ///< By some. A reader may need just their part, so the first tick counts.
    };

    [[nodiscard]] uint64_t fenced_after(uint32_t step, uint64_t warps) const;

    std::vector<Store> stores_;
    std::array<uint32_t, kMostThreads / kWarpLanes> fenced_{};
    uint32_t barrier_ = 0;
};

}  // namespace asctune::npu
