// Where a thread stops, and the order of those places, by which the lanes of a warp find each other again.
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "toolkit/passes/authorship.h"
#include "toolkit/passes/checks.h"
#include "toolkit/passes/emit.h"
#include "toolkit/passes/threads.h"

namespace asctune::passes {
namespace {

using namespace llvm;

/// Appends the blocks of `loop`, or of the function, in the order of `forward`, but each inner loop as a whole.
void append_blocks(const Loop* loop, const LoopInfo& loops, ArrayRef<BasicBlock*> forward,
                   std::vector<BasicBlock*>& ordered) {
    for (BasicBlock* block : forward) {
        const Loop* inner = loops.getLoopFor(block);
        if (inner == loop) {
            ordered.push_back(block);
        } else if (inner != nullptr && inner->getHeader() == block && inner->getParentLoop() == loop) {
            append_blocks(inner, loops, forward, ordered);
        }
    }
}

std::vector<BasicBlock*> in_program_order(Function& function, const LoopInfo& loops) {
    const ReversePostOrderTraversal<Function*> traversal(&function);
    std::vector<BasicBlock*> ordered;
    append_blocks(nullptr, loops, std::vector<BasicBlock*>(traversal.begin(), traversal.end()), ordered);
    return ordered;
}

bool only_returns(const BasicBlock& block) {
    const Instruction* first = block.getFirstNonPHIOrDbgOrLifetime();
    const auto* branch = dyn_cast<BranchInst>(first);
    const bool goes_on = branch != nullptr && branch->isUnconditional();
    return isa<ReturnInst, UnreachableInst>(goes_on ? branch->getSuccessor(0)->getFirstNonPHIOrDbgOrLifetime() : first);
}

bool cleans_cache(const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    return call != nullptr && call->getCalledOperand()->getName().starts_with("_ZN7asctune3npu16clean_data_cacheE");
}

const DILocation* location_in(const BasicBlock& block, const Job& job) {
    for (const Instruction& instruction : reverse(block)) {
        if (const DILocation* at = calling_location(instruction, job)) return at;
    }
    return nullptr;
}

/// Gives all edges that lead back to one block a block of their own, and lists those, and the blocks behind loops.
void split_loops(Function& thread, const Job& job, MapVector<BasicBlock*, const DILocation*>& waits) {
    const LoopInfo loops{DominatorTree(thread)};
    DenseSet<const BasicBlock*> seen;
    MapVector<BasicBlock*, SmallSetVector<BasicBlock*, 2>> back_edges;
    for (BasicBlock* block : in_program_order(thread, loops)) {
        seen.insert(block);
        const Loop* loop = loops.getLoopFor(block);
        for (BasicBlock* next : successors(block)) {
            if (seen.contains(next)) {
                back_edges[next].insert(block);
            } else if (loop != nullptr && !loop->contains(next) && !only_returns(*next)) {
                waits.insert({next, location_in(*block, job)});
            }
        }
    }
    for (const auto& [header, latches] : back_edges) {
        const DILocation* at = location_in(*latches.back(), job);
        waits.insert({SplitBlockPredecessors(header, latches.getArrayRef(), ""), at});
    }
}

/// The loads whose address was loaded. The host would wait for each in turn, unless all threads first ask for theirs.
std::vector<Instruction*> prefetch_gathers(Function& thread) {
    // Each stop costs the host some time too.
    constexpr size_t kMostGathers = 2;
    const auto depths = depths_of(in_program_order(thread, LoopInfo(DominatorTree(thread))));
    std::vector<Instruction*> gathers;
    for (Instruction& hook : instructions(thread)) {
        if (calls(hook, kRawAccessHook) && depths.contains(&hook) && hook.hasOneUser() &&
            isa<LoadInst>(hook.user_back()))
            gathers.push_back(&hook);
    }
    if (gathers.size() > kMostGathers) return {};
    for (Instruction* hook : gathers) {
        CheckBuilder builder(hook);
        Value* address = builder.CreateAddrSpaceCast(hook->getOperand(0), builder.getPtrTy());
        builder.CreateIntrinsic(Intrinsic::prefetch, {builder.getPtrTy()},
                                {address, builder.getInt32(0), builder.getInt32(2), builder.getInt32(1)});
    }
    return gathers;
}

}  // namespace

ThreadFlow find_stops(Function& thread, const Job& job) {
    removeUnreachableBlocks(thread);
    MapVector<BasicBlock*, const DILocation*> waits;
    split_loops(thread, job, waits);
    DenseMap<const BasicBlock*, ThreadStop> stops;
    const auto stop_before = [&](Instruction& instruction, CallBase* call, const DILocation* at) {
        BasicBlock* after = instruction.getParent()->splitBasicBlock(&instruction);
        stops[after] = {after, call, at};
    };
    for (const auto& [block, at] : waits) {
        // A barrier or a warp operation gathers the lanes anyway.
        Instruction& first = *block->getFirstNonPHI();
        if (!calls(first, kBarrier) && !calls(first, kExchange)) stop_before(first, nullptr, at);
    }
    for (Instruction* gather : prefetch_gathers(thread)) stop_before(*gather, nullptr, calling_location(*gather, job));
    for (Instruction* instruction : instructions_of(thread)) {
        if (calls(*instruction, kBarrier) || calls(*instruction, kExchange))
            stop_before(*instruction, cast<CallBase>(instruction), calling_location(*instruction, job));
        // A step's accesses are checked when it ends, so lines must be dropped at the start of one.
        if (cleans_cache(*instruction)) stop_before(*instruction, nullptr, calling_location(*instruction, job));
    }
    ThreadFlow flow{.blocks = in_program_order(thread, LoopInfo(DominatorTree(thread)))};
    for (const BasicBlock* block : flow.blocks) {
        if (const auto stop = stops.find(block); stop != stops.end()) flow.stops.push_back(stop->second);
    }
    return flow;
}

}  // namespace asctune::passes
