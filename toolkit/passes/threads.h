// What the steps that lower a thread's function share. npu/abi/simt.h describes their result.
#pragma once

#include "npu/abi/simt.h"
#include "toolkit/passes/steps.h"

namespace asctune::passes {

inline constexpr llvm::StringLiteral kExchange = "asctune_simt_exchange";
inline constexpr llvm::StringLiteral kBarrier = "asctune_simt_barrier";
inline constexpr llvm::StringLiteral kThreadAccess = "asctune_simt_access";
/// The built-in variables, in the order of npu::ThreadVariable.
inline constexpr std::array<llvm::StringLiteral, 4> kThreadVariables{
    "asctune_simt_thread_index", "asctune_simt_block_dim", "asctune_simt_block_index", "asctune_simt_grid_dim"};

/// A place where a thread gives way. It is the one edge that leads to `after`.
struct ThreadStop {
    llvm::BasicBlock* after;
    llvm::CallBase* call;  ///< The barrier or warp operation with which `after` begins. Null for any other stop.
    const llvm::DILocation* at;
};

struct ThreadFlow {
    std::vector<llvm::BasicBlock*> blocks;  ///< In program order: each loop is whole, and before all that follows it.
    std::vector<ThreadStop> stops;          ///< In that order too.
};

/// Splits the function's blocks so that each stop is an edge, and every cycle has one.
ThreadFlow find_stops(llvm::Function& thread, const Job& job);

/// For each value that waits for loads of the user's, how many come one after another.
llvm::DenseMap<const llvm::Value*, uint8_t> depths_of(llvm::ArrayRef<llvm::BasicBlock*> blocks);

/// The most that a function's arrays and structures take at one time.
struct VariableBytes {
    uint32_t in_memory = 0;
    uint32_t others = 0;  ///< A compiler that unrolls loops may keep these in registers.
};
/// It needs the marks of lifetimes.
VariableBytes variable_bytes_of(llvm::Function& function);
/// The most that a thread keeps in other values from one step to the next.
uint32_t value_bytes_of(llvm::Function& thread, const ThreadFlow& flow);
/// Tells the device when a function that threads call, and that was not inlined, begins and ends.
void follow_calls_of_threads(llvm::Module& module, const Job& job);

/// What the loop over lanes gives to the thread's own code.
struct LaneValues {
    llvm::BasicBlock* prologue;  ///< Runs once for all lanes.
    llvm::Value* context;
    llvm::Value* visitors;
    llvm::Value* first_thread;  ///< Of the warp. These three have 64 bits.
    llvm::Value* lane;
    llvm::Value* thread_in_trace;
};

/// The hook of one of the user's accesses, and what `asctune_simt_reach` needs to know of it.
struct ThreadAccess {
    llvm::CallBase* hook;
    llvm::Value* window;
    npu::AccessTraits traits;  ///< The hook's third argument is still to be added to its use.
    llvm::Value* site;
    llvm::Value* origin;
};

/// Gives each access a window, in program order. Those to a thread's own variables lose their hooks.
std::vector<ThreadAccess> list_accesses(const ThreadFlow& flow, const LaneValues& lane, const Job& job);

/// The traits of `access` as they travel.
llvm::Value* emit_traits(llvm::IRBuilder<>& builder, const ThreadAccess& access);

/// Replaces the hook with the test of its window.
void open_window(const ThreadAccess& access, const LaneValues& lane);

/// The loop over lanes, once the stops have been cut. Between `head` and `latch` it has no cycle.
struct LaneLoop {
    llvm::SwitchInst* dispatch;  ///< Ends the head, and leads to where each state goes on.
    llvm::BasicBlock* latch;
};

/// Adds to short steps a form that runs all lanes of a warp at once, as vectors.
void add_warp_steps(const LaneLoop& loop, const LaneValues& lane, llvm::ArrayRef<ThreadAccess> accesses);

/// Loads a pointer of the npu::ThreadContext in the prologue.
llvm::Value* emit_context_field(const LaneValues& lane, size_t offset);

}  // namespace asctune::passes
