// The threads of one SIMT function or block. The warps take one step each in turn. In a warp, the lanes that are
// furthest behind go first, so that lanes which have parted meet again.
#pragma once

#include "npu/exec/thread_memory.h"
#include "npu/exec/thread_stack.h"

namespace asctune::npu {

class ThreadBlock {
public:
    explicit ThreadBlock(Core& core) : memory(core, context, timing_), stack(core), core_(core) {}

    void run(const ThreadProgram& program, const void* arguments, Dimensions threads, uint32_t launch_bound,
             bool is_pure);

    ThreadContext context;
    ThreadMemory memory;
    ThreadStack stack;

private:
    struct Warp {
        uint32_t waiting = 0;   ///< The lanes at a barrier,
        uint32_t released = 0;  ///< and those that may leave it.
        bool is_idle = false;
    };

    void check_launch(Dimensions threads, uint32_t launch_bound) const;
    /// Returns the bytes of UB that the data cache gets.
    uint32_t take_cache();
    void prepare(Dimensions threads, bool is_pure);
    /// Returns whether any lane could run.
    bool take_step(uint32_t index);
    void end_step();
    /// Returns false if no thread waits, as all have ended.
    bool release_barrier();
    void emit_time();
    void watch_progress();

    Core& core_;
    ThreadTiming timing_;
    const ThreadProgram* program_ = nullptr;
    const void* arguments_ = nullptr;
    const Site* site_ = nullptr;
    uint32_t thread_count_ = 0;
    uint64_t steps_ = 0;
    std::vector<Warp> warps_;

    std::vector<Dimensions> indices_;
    std::vector<uint32_t> states_;
    std::vector<std::byte> storage_;
    std::span<std::byte> frames_;
    std::vector<Exchange> exchanges_;
    std::vector<Window> windows_;
    std::vector<uint64_t> visitors_;

    std::vector<uint64_t> snapshots_;  ///< Digests of all that the threads hold, from the latest looks at it.
    bool leaders_first_ = false;       ///< While the lanes that are behind only spin.
};

}  // namespace asctune::npu
