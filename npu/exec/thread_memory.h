// The loads, stores and atomics of a block's threads. Compiled code tests their bounds and leaves a trace; all other
// checks take a whole step's trace at once.
#pragma once

#include <deque>
#include <map>

#include "npu/checks/thread_stores.h"
#include "npu/memory/global_memory.h"
#include "npu/record/record.h"
#include "npu/timing/thread_timing.h"

namespace asctune::npu {

class Core;

/// One load, store or atomic in a thread's function.
struct ThreadAccess {
    Window& window;
    uint64_t bytes;
    AccessTraits traits;
    const Site* site;
    uintptr_t origin;
};

class ThreadMemory {
public:
    ThreadMemory(Core& core, ThreadContext& context, ThreadTiming& timing)
        : core_(core), context_(context), timing_(timing) {}
    /// Forgets the launch before.
    void reset();
    /// `frames` is the threads' private memory. A pure SIMT kernel has only the dynamic UB that its launch names.
    void begin(std::span<std::byte> frames, bool is_pure);

    void* reach(const ThreadAccess& access, uintptr_t address);
    void move(const ThreadAccess& access, WarpOperands& operands, uint32_t lanes, bool is_run);
    /// For an access that has no window, at the present site.
    void* reach_once(uintptr_t address, uint64_t bytes, AccessTraits traits);

    void fence(uint32_t warp, bool is_for_card);
    void end_step();
    /// Reports the races between threads since the last barrier.
    void pass_barrier();
    void finish();

    uint64_t stores = 0;  ///< Grows with each step that has one.
    bool polls = false;   ///< Set by an atomic or volatile access to global memory.

private:
    /// Bytes that one line has touched.
    struct Touch {
        Footprint bytes;
        const Site* site = nullptr;
        ThreadUse use = ThreadUse::load;
        SharedScatter scatter;
        uint32_t step = 0;   ///< The first,
        uint64_t warps = 0;  ///< and who took part in that one.

        void join(const Touch& other);
    };
    /// UB, or one allocation.
    struct Region {
        Allocation* allocation = nullptr;
        ThreadRaces races;
        std::vector<Touch> touches;
        size_t merged_touches = 0;
        std::optional<bool> is_all_written;
    };
    /// Where a window may lie. Private memory has no region.
    struct Place {
        Region* region = nullptr;
        uintptr_t base = 0;
        int64_t bytes = 0;
        int64_t offset = 0;
        std::byte* host = nullptr;
    };
    /// The part of a trace for which its window stood still.
    struct Segment {
        Window* window = nullptr;
        size_t order = 0;
        Region* region = nullptr;
        int64_t offset = 0;
        const uint64_t* begin = nullptr;
        const uint64_t* end = nullptr;  ///< Null while it grows.
        uint32_t bytes = 0;
        AccessTraits traits{};
        const Site* site = nullptr;
    };

    std::optional<Place> locate(uintptr_t address, int64_t bytes, ThreadUse use, uintptr_t origin);
    std::optional<Place> locate_in_ub(uintptr_t address, int64_t bytes, ThreadUse use, uintptr_t origin);
    void* scratch(uint64_t bytes);
    template <typename T>
    void move_lanes(const ThreadAccess& access, WarpOperands& operands, uint32_t lanes, bool is_run);

    void examine(const Segment& segment);
    void check_alignment(const Segment& segment, const ThreadTrace& trace);
    void add_run(Region& region, const ThreadRun& run, bool is_cached);
    bool add_gather(Region& region, const ThreadRun& first, const ThreadTrace& trace);
    void add_touch(Region& region, Touch touch);
    void synchronise(Region& region, const ThreadTrace& trace);
    /// Checks all accesses so far against the core's other pipes, and logs them for the other cores. If a flag may
    /// follow, stores wait for it.
    void publish(bool holds_stores);
    bool is_defined(Region& region, int64_t begin, int64_t bytes);
    void check_defined(Region& region, int64_t offset, const ThreadRun& run);
    void place(Finding& finding, const Region& region, ByteRange bytes) const;
    static void merge(std::vector<Touch>& touches);

    Core& core_;
    ThreadContext& context_;
    ThreadTiming& timing_;
    std::span<std::byte> frames_;
    bool is_pure_ = false;

    std::map<uint32_t, Region> regions_;  ///< By the allocation's index, and UB last.
    std::vector<Segment> segments_;
    std::vector<size_t> latest_segments_;  ///< By window.
    std::vector<std::vector<uint64_t>> traces_;
    size_t traces_in_use_ = 0;
    std::deque<uint64_t> single_entries_;
    std::vector<std::byte> scratch_;

    uint32_t step_ = 0;
    size_t runs_since_barrier_ = 0;
    FenceSteps fences_;
    uint64_t fenced_warps_ = 0;      ///< Their next atomic tells other cores of all before it,
    uint64_t signalling_warps_ = 0;  ///< as that of these has done in this step.
    ThreadStores held_stores_;
};

}  // namespace asctune::npu
