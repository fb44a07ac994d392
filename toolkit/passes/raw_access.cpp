// Loads and stores that the user writes through plain pointers, which may lead into device memory.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "npu/abi/hooks.h"
#include "toolkit/passes/emit.h"
#include "toolkit/passes/origin.h"

namespace asctune::passes {
namespace {

using namespace llvm;

constexpr StringLiteral kHook = "asctune_raw_access";

bool is_private(const Value* pointer) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
    return all_of(objects, [](const Value* object) {
        const auto* parameter = dyn_cast<Argument>(object);
        const auto* intrinsic = dyn_cast<IntrinsicInst>(object);
        return isa<AllocaInst, GlobalVariable>(object) ||
               (parameter != nullptr && (parameter->hasByValAttr() || parameter->hasStructRetAttr())) ||
               (intrinsic != nullptr && intrinsic->getIntrinsicID() == Intrinsic::threadlocal_address);
    });
}

void hook(Use& pointer, Value* bytes, bool is_store, const DILocation& at) {
    if (is_private(pointer)) return;
    IRBuilder<> builder(cast<Instruction>(pointer.getUser()));
    Constant* site = emit_site(*builder.GetInsertBlock()->getModule(), at.getFilename(), at.getLine());
    pointer.set(emit_call(builder, kHook, builder.getPtrTy(),
                          {pointer, builder.CreateZExt(bytes, builder.getInt64Ty()), builder.getInt1(is_store), site}));
}

void hook_operands(Instruction& instruction, const DILocation& at) {
    const auto size_of = [&](Type* type) {
        return ConstantInt::get(Type::getInt64Ty(type->getContext()),
                                instruction.getDataLayout().getTypeStoreSize(type));
    };
    if (isa<LoadInst>(instruction)) {
        hook(instruction.getOperandUse(0), size_of(instruction.getType()), false, at);
    } else if (isa<StoreInst>(instruction)) {
        hook(instruction.getOperandUse(1), size_of(instruction.getOperand(0)->getType()), true, at);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
        hook(instruction.getOperandUse(0), size_of(instruction.getOperand(1)->getType()), true, at);
    } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
        if (auto* copy = dyn_cast<MemTransferInst>(block)) hook(copy->getRawSourceUse(), copy->getLength(), false, at);
        hook(block->getRawDestUse(), block->getLength(), true, at);
    } else if (auto* call = dyn_cast<CallBase>(&instruction)) {
        for (Use& argument : call->args()) {
            Type* copied = call->getParamByValType(call->getArgOperandNo(&argument));
            if (copied != nullptr) hook(argument, size_of(copied), false, at);
        }
    }
}

void skip_on_stack(CallBase& call) {
    IRBuilder<> builder(&call);
    Value* pointer = call.getArgOperand(0);
    Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
    const auto running = [&](size_t field) {
        return builder.CreateLoad(builder.getInt64Ty(), emit_running_field(builder, field));
    };
    Value* depth = builder.CreateSub(address, running(offsetof(npu::Running, stack_base)));
    Value* off_stack = builder.CreateICmpUGE(depth, running(offsetof(npu::Running, stack_bytes)));

    BasicBlock* test = call.getParent();
    Instruction* hooked = SplitBlockAndInsertIfThen(off_stack, &call, false);
    PHINode* result = IRBuilder<>(&call).CreatePHI(pointer->getType(), 2);
    call.replaceAllUsesWith(result);
    call.moveBefore(hooked);
    result->addIncoming(pointer, test);
    result->addIncoming(&call, hooked->getParent());
}

}  // namespace

void hook_raw_accesses(Module& module, const Job& job) {
    for (Function& function : module) {
        for (Instruction* instruction : instructions_of(function)) {
            if (!instruction->mayReadOrWriteMemory()) continue;
            if (const DILocation* at = user_location(*instruction, job)) hook_operands(*instruction, *at);
        }
    }
}

void add_stack_tests(Module& module, const Job& /*job*/) {
    for (CallBase* call : calls_of(module, kHook)) skip_on_stack(*call);
}

}  // namespace asctune::passes
