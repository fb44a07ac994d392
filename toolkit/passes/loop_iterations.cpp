// An address register of the card follows the hardware loops around it. Here the loops count for it.
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "toolkit/passes/emit.h"
#include "toolkit/passes/steps.h"

namespace asctune::passes {
namespace {

using namespace llvm;

constexpr unsigned kCounterBits = 16;
constexpr unsigned kHardwareLoops = 4;

Value* emit_counter(const Loop& loop) {
    IRBuilder<> builder(loop.getHeader(), loop.getHeader()->begin());
    PHINode* counter = builder.CreatePHI(builder.getIntNTy(kCounterBits), 2);
    builder.SetInsertPoint(loop.getHeader()->getFirstInsertionPt());
    Value* next = builder.CreateAdd(counter, builder.getIntN(kCounterBits, 1));
    for (BasicBlock* from : predecessors(loop.getHeader())) {
        counter->addIncoming(loop.contains(from) ? next : builder.getIntN(kCounterBits, 0), from);
    }
    return counter;
}

}  // namespace

void count_loop_iterations(Module& module, const Job& /*job*/) {
    for (CallBase* query : calls_of(module, "asctune_loop_iterations")) {
        const LoopInfo loops{DominatorTree(*query->getFunction())};
        IRBuilder<> builder(query);
        Value* iterations = builder.getInt64(0);
        const Loop* loop = loops.getLoopFor(query->getParent());
        for (uint64_t level = 0; loop != nullptr && level < kHardwareLoops; ++level, loop = loop->getParentLoop()) {
            Value* counter = builder.CreateZExt(emit_counter(*loop), builder.getInt64Ty());
            iterations = builder.CreateOr(iterations, builder.CreateShl(counter, level * kCounterBits));
        }
        query->replaceAllUsesWith(iterations);
        query->eraseFromParent();
    }
}

}  // namespace asctune::passes
