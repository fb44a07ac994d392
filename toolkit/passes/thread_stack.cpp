// What a thread would keep on a card's stack. The figures are lower bounds, as the vendor's compiler is not at hand.
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/StackLifetime.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

#include "toolkit/passes/authorship.h"
#include "toolkit/passes/checks.h"
#include "toolkit/passes/emit.h"
#include "toolkit/passes/threads.h"
#include "toolkit/passes/variables.h"

namespace asctune::passes {
namespace {

using namespace llvm;

uint32_t narrow(uint64_t bytes) { return std::min<uint64_t>(bytes, UINT32_MAX); }

/// Whether a compiler that lacks registers could compute it again in place of keeping it.
bool is_cheap(const Instruction& value, const DenseMap<const Value*, uint8_t>& depths) {
    const Type& type = *value.getType();
    if (!type.isIntOrIntVectorTy() && !type.isFPOrFPVectorTy()) return true;
    return type.isIntOrIntVectorTy(1) || isa<CastInst>(value) || !(isa<PHINode>(value) || depths.contains(&value));
}

/// The blocks at whose start a value that was made earlier is still needed.
SmallSetVector<const BasicBlock*, 8> blocks_needing(const Instruction& value, const DenseSet<const Value*>& of_checks) {
    SmallSetVector<const BasicBlock*, 8> blocks;
    const auto need = [&](const BasicBlock* block) {
        if (block != value.getParent()) blocks.insert(block);
    };
    for (const Use& use : value.uses()) {
        const auto* user = cast<Instruction>(use.getUser());
        const auto* merge = dyn_cast<PHINode>(user);
        if (!of_checks.contains(user)) need(merge != nullptr ? merge->getIncomingBlock(use) : user->getParent());
    }
    for (size_t done = 0; done < blocks.size();) for_each(predecessors(blocks[done++]), need);
    return blocks;
}

uint64_t bytes_of(const AllocaInst* variable) {
    return variable->getAllocationSize(variable->getDataLayout()).value_or(TypeSize::getZero()).getFixedValue();
}

/// The variables that stay in memory however loops are unrolled, as an index is known only when the code runs.
DenseSet<const Value*> indexed_variables(Function& function) {
    DominatorTree tree(function);
    LoopInfo loops(tree);
    AssumptionCache assumptions(function);
    const TargetLibraryInfoImpl target{Triple(function.getParent()->getTargetTriple())};
    TargetLibraryInfo library(target);
    ScalarEvolution evolution(function, library, assumptions, tree, loops);
    const auto varies = [&](const SCEV* part) {
        const auto* counter = dyn_cast<SCEVAddRecExpr>(part);
        return counter != nullptr ? evolution.getSmallConstantTripCount(counter->getLoop()) == 0
                                  : isa<SCEVUnknown>(part);
    };
    DenseSet<const Value*> indexed;
    for (Instruction& instruction : instructions(function)) {
        auto* element = dyn_cast<GetElementPtrInst>(&instruction);
        const Value* variable = element != nullptr ? getUnderlyingObject(element) : nullptr;
        if (isa_and_nonnull<AllocaInst>(variable) && any_of(element->indices(), [&](Value* index) {
                return SCEVExprContains(evolution.getSCEV(index), varies);
            }))
            indexed.insert(variable);
    }
    return indexed;
}

/// The most that these take at one time.
uint32_t peak_bytes(const Function& function, ArrayRef<const AllocaInst*> variables) {
    if (variables.empty()) return 0;
    StackLifetime lifetimes(function, variables, StackLifetime::LivenessType::Must);
    lifetimes.run();
    uint64_t most = 0;
    for (const AllocaInst* variable : variables) most = std::max(most, bytes_of(variable));
    for (const Instruction& at : instructions(function)) {
        const bool is_start = at.isLifetimeStartOrEnd() || &at == function.getEntryBlock().getTerminator();
        if (!is_start || !lifetimes.isReachable(&at)) continue;
        uint64_t bytes = 0;
        for (const AllocaInst* variable : variables)
            bytes += lifetimes.isAliveAfter(variable, &at) ? bytes_of(variable) : 0;
        most = std::max(most, bytes);
    }
    return narrow(most);
}

}  // namespace

VariableBytes variable_bytes_of(Function& function) {
    // Unoptimised code has many smaller ones.
    constexpr uint64_t kLargestIgnored = 16;
    std::vector<const AllocaInst*> variables;
    for (const Instruction& instruction : instructions(function)) {
        const auto* variable = dyn_cast<AllocaInst>(&instruction);
        // The others are the compiler's temporaries and the shadows of our checks.
        if (variable != nullptr && is_variable(*variable) && bytes_of(variable) > kLargestIgnored)
            variables.push_back(variable);
    }
    if (variables.empty()) return {};
    const uint32_t all = peak_bytes(function, variables);
    const DenseSet<const Value*> indexed = indexed_variables(function);
    std::erase_if(variables, [&](const AllocaInst* variable) { return !indexed.contains(variable); });
    const uint32_t in_memory = std::min(all, peak_bytes(function, variables));
    return {in_memory, all - in_memory};
}

uint32_t value_bytes_of(Function& thread, const ThreadFlow& flow) {
    const DenseSet<const Value*> of_checks = kept_for_checks(thread);
    const DenseMap<const Value*, uint8_t> depths = depths_of(flow.blocks);
    DenseMap<const BasicBlock*, uint64_t> kept;
    for (const Instruction& value : instructions(thread)) {
        if (of_checks.contains(&value) || is_cheap(value, depths)) continue;
        const uint64_t bytes = thread.getDataLayout().getTypeStoreSize(value.getType());
        for (const BasicBlock* block : blocks_needing(value, of_checks)) kept[block] += bytes;
    }
    // Between stops, a compiler may reorder the code to keep fewer.
    uint64_t most = 0;
    for (const ThreadStop& stop : flow.stops) most = std::max(most, kept.lookup(stop.after));
    return narrow(most);
}

void follow_calls_of_threads(Module& module, const Job& job) {
    SetVector<Function*> functions;
    for (Function& function : module) {
        // Threads of another file may call any function of this one.
        if (function.hasFnAttribute(kThreadAttribute) || (job.relocatable && job.simt && !function.isDeclaration()))
            functions.insert(&function);
    }
    for (size_t i = 0; i < functions.size(); ++i) {
        for (Instruction& instruction : instructions(*functions[i])) {
            auto* call = dyn_cast<CallBase>(&instruction);
            Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
            if (callee != nullptr && !callee->isDeclaration()) functions.insert(callee);
        }
    }
    for (Function* function : functions) {
        if (function->hasFnAttribute(kThreadAttribute) || author_of(*function, job) != Author::user) continue;
        CheckBuilder builder(&*function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
        Value* bytes = builder.getInt32(variable_bytes_of(*function).in_memory);
        const DISubprogram& source = *function->getSubprogram();
        const DILocation* at = DILocation::get(module.getContext(), source.getLine(), 0, function->getSubprogram());
        emit_call(builder, "asctune_simt_enter", builder.getVoidTy(), {bytes, emit_site(module, at)});
        for (BasicBlock& block : *function) {
            if (!isa<ReturnInst>(block.getTerminator())) continue;
            builder.SetInsertPoint(block.getTerminator());
            emit_call(builder, "asctune_simt_leave", builder.getVoidTy(), {bytes});
        }
        function->removeFnAttr(Attribute::Memory);
    }
}

}  // namespace asctune::passes
