// SIMT code as toolkit/passes hands it to the device. The layouts are a contract between the two.
//
// A thread's function is cut at *stops*: barriers, warp operations, and the ends of loops and of their iterations. A
// *step* runs some lanes of a warp from one stop to their next: in a plain loop, or a whole warp as vectors.
#pragma once

#include "npu/abi/types.h"

namespace asctune::npu {

inline constexpr uint32_t kWarpLanes = 32;
inline constexpr uint32_t kMostThreads = 2048;
inline constexpr uint32_t kDefaultLaunchBound = 1024;

struct Dimensions {
    uint32_t x = 1;
    uint32_t y = 1;
    uint32_t z = 1;
};

/// The memory that one load or store may reach without a call, and the trace that it leaves during a step.
struct Window {
    uintptr_t base = 0;
    uint64_t span = 0;    ///< An access passes if `address - base < span`.
    uintptr_t shift = 0;  ///< From such an address to the host's, as an on-chip offset may stand for a pointer.
    uint64_t* cursor = nullptr;
};

/// An entry of a trace holds the offset in its window, and above that these two.
inline constexpr uint32_t kUnchangedShift = 40;  ///< A byte that is 1 if a store wrote the value that was there.
inline constexpr uint32_t kThreadShift = 52;

enum class ThreadUse : uint8_t { load, store, volatile_load, volatile_store, atomic, exchange, compare_exchange };

/// What is known of an access as it is compiled. It travels as one word.
struct AccessTraits {
    ThreadUse use = ThreadUse::load;
    DType type = DType::other;
    uint8_t alignment = 1;
    uint8_t depth : 6;     ///< The loads of its step that its address waits for, one after another.
    uint8_t uncached : 1;  ///< It passes the data cache by.
    uint8_t varies : 1;    ///< Its length or use may differ from thread to thread.
};

/// That bit in the word. It may be added to a ThreadUse.
inline constexpr uint32_t kUncached = uint32_t{1} << 30;

/// A load or store of 1, 2, 4 or 8 bytes that a warp's lanes make together.
struct WarpOperands {
    uint64_t addresses[kWarpLanes];
    std::byte values[kWarpLanes * sizeof(uint64_t)];  ///< With no gaps between the lanes.
};

enum class WarpOp : uint8_t {
    ballot,
    shuffle,
    shuffle_up,
    shuffle_down,
    shuffle_xor,
    add,
    max,
    min,
    fence,
    block_fence
};

constexpr bool is_shuffle(WarpOp op) { return op >= WarpOp::shuffle && op <= WarpOp::shuffle_xor; }
/// What a shuffle takes from a lane that is not there. It is a NaN in each format, and an unlikely integer of 64 bits.
inline constexpr uint64_t kNoLaneValue = 0xFFFA'5C3D'FFFF'FFFF;
/// Added to the address of the site that an undefined value comes from, if that is a shuffle.
inline constexpr uintptr_t kShuffleMark = 2;

/// One lane's part in a warp operation. The result takes the place of `value`.
struct Exchange {
    struct Request {
        WarpOp op;
        DType type;
        uint16_t width;
        uint32_t lane;
    };

    uint64_t value;
    Request request;
};

struct Stop {
    enum class Kind : uint32_t { plain, warp_operation, barrier };

    const Site* site;
    Kind kind;
};

/// A thread's state is the number of the stop at which it stands. They count in program order from 0, the start.
inline constexpr uint32_t kThreadEnded = UINT32_MAX;

struct ThreadContext {
    Dimensions block_dim;
    Dimensions block_index;
    Dimensions grid_dim;
    uint32_t thread = 0;  ///< The one that runs now.
    const Dimensions* indices = nullptr;
    uint32_t* states = nullptr;
    std::byte* frames = nullptr;  ///< What the threads keep from step to step, warp by warp.
    Exchange* exchanges = nullptr;
    Window* windows = nullptr;
    uint64_t* visitors = nullptr;  ///< For each basic block, a bit for each warp that has been in it.
};

using ThreadStep = void (*)(const void* arguments, ThreadContext* context, uint32_t warp, uint32_t lanes,
                            uint32_t state);

struct ThreadProgram {
    ThreadStep step;
    const Stop* stops;
    const uint32_t* instructions;  ///< Of each basic block.
    uint32_t basic_blocks;
    uint32_t windows;
    uint32_t frame_bytes;
    uint32_t variable_bytes;  ///< The most that a thread keeps in arrays whose index is not known beforehand.
    uint32_t value_bytes;     ///< The same for all else, which a card keeps in registers while it fits.
};
inline constexpr uint32_t kFrameAlignment = 64;

/// In bytes. The configuration of `aclInit` may change them.
struct ThreadStacks {
    uint32_t own = 1152;         ///< Of each thread.
    uint32_t divergence = 1024;  ///< Of each warp.
};

enum class ThreadVariable : uint8_t { thread_index, block_dim, block_index, grid_dim };

/// Runs a SIMT function on the core that calls it.
void run_threads(const ThreadProgram* program, const void* arguments, Dimensions threads, uint32_t launch_bound);

}  // namespace asctune::npu

extern "C" {
/// Runs one block of a pure SIMT kernel.
void asctune_simt_block(const asctune::npu::ThreadProgram* program, const void* arguments, uint32_t launch_bound);
/// For an access that misses its window: checks it, moves the window, and returns the address to use. `origin` is the
/// pointer from which `address` was computed, or null.
void* asctune_simt_reach(asctune::npu::Window* window, void* address, uint64_t bytes, uint32_t traits,
                         const asctune::npu::Site* site, const void* origin);
/// Carries out a plain load or store for `lanes` of the running warp, as if each in turn had tested the window.
/// `strays` is 0 if each lane's element follows that of the lane before.
void asctune_simt_move(asctune::npu::Window* window, uint64_t bytes, uint32_t traits, const asctune::npu::Site* site,
                       const void* origin, asctune::npu::WarpOperands* operands, uint32_t lanes, uint64_t strays);
/// Replaces each of a warp's values by `function` of it.
void asctune_simt_map(float (*function)(float), float* values);
/// Around the body of a function that threads call and that is not inlined.
void asctune_simt_enter(uint32_t variable_bytes, const asctune::npu::Site* site);
void asctune_simt_leave(uint32_t variable_bytes);

// The passes replace these calls. The device defines them for code that they cannot see into a thread's function.
const asctune::npu::ThreadProgram* asctune_simt_program(asctune::npu::ThreadStep function) noexcept;
bool asctune_is_in_thread() noexcept;
uint32_t asctune_simt_launch_bound(void (*function)()) noexcept;
const asctune::npu::Dimensions* asctune_simt_variable(asctune::npu::ThreadVariable which) noexcept;
__attribute__((const)) uint32_t asctune_simt_thread() noexcept;
/// As `asctune_raw_access`, for the loads and stores that the API makes. `use` is a ThreadUse, perhaps with kUncached.
void* asctune_simt_access(void* address, uint64_t bytes, uint32_t use) noexcept;
uint64_t asctune_simt_exchange(uint64_t value, uint64_t request) noexcept;
void asctune_simt_barrier() noexcept;
/// Stands for the C library's clock.
long asctune_simt_clock() noexcept;  // NOLINT(google-runtime-int)
}
