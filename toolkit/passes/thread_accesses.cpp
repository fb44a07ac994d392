// A thread's loads and stores: each tests its npu::Window in line, and adds its address to the window's trace.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "toolkit/passes/authorship.h"
#include "toolkit/passes/checks.h"
#include "toolkit/passes/emit.h"
#include "toolkit/passes/threads.h"

namespace asctune::passes {
namespace {

using namespace llvm;
using npu::ThreadUse;

bool is_hook(const Instruction& instruction) {
    return calls(instruction, kRawAccessHook) || calls(instruction, kThreadAccess);
}

npu::DType type_of(const Type& type) {
    return type.isFloatTy()    ? npu::DType::f32
           : type.isHalfTy()   ? npu::DType::f16
           : type.isBFloatTy() ? npu::DType::bf16
                               : npu::DType::other;
}

/// Reads the traits from the instructions that use the hook's result. The device judges their alignment only later, so
/// they must not count on it.
npu::AccessTraits take_traits(CallBase& hook, bool& is_volatile) {
    npu::AccessTraits traits{};
    MaybeAlign alignment;
    const auto take = [&](auto& access) {
        alignment = access.getAlign();
        access.setAlignment(Align());
        is_volatile |= access.isVolatile();
        traits.type = type_of(*getLoadStoreType(&access));
    };
    for (const Use& use : hook.uses()) {
        if (auto* load = dyn_cast<LoadInst>(use.getUser())) {
            take(*load);
        } else if (auto* store = dyn_cast<StoreInst>(use.getUser())) {
            if (store->getPointerOperand() == &hook) take(*store);
        } else if (auto* copy = dyn_cast<MemIntrinsic>(use.getUser())) {
            alignment = copy->getParamAlign(use.getOperandNo());
            copy->removeParamAttr(use.getOperandNo(), Attribute::Alignment);
        }
    }
    const auto* bytes = dyn_cast<ConstantInt>(hook.getArgOperand(1));
    constexpr uint64_t kWidestAccess = 16;
    // An array's alignment shows in the accesses to its first element, which do not need it.
    if (bytes != nullptr)
        traits.alignment = MinAlign(MinAlign(alignment.valueOrOne().value(), bytes->getZExtValue()), kWidestAccess);
    traits.varies = bytes == nullptr || !isa<Constant>(hook.getArgOperand(2)) ? 1 : 0;
    return traits;
}

/// Threads may store one value to the same place, so the trace says whether a store has changed anything.
void note_unchanged(CallBase& hook, Value* cursor_field) {
    auto* store = hook.hasOneUser() ? dyn_cast<StoreInst>(hook.user_back()) : nullptr;
    if (store == nullptr || store->getPointerOperand() != &hook || store->getParent() != hook.getParent()) return;
    Value* value = store->getValueOperand();
    if (!value->getType()->isIntegerTy() && !value->getType()->isFloatingPointTy()) return;
    CheckBuilder builder(store);
    Type* bits = builder.getIntNTy(value->getType()->getPrimitiveSizeInBits());
    Value* is_same =
        builder.CreateICmpEQ(builder.CreateAlignedLoad(bits, &hook, Align()), builder.CreateBitCast(value, bits));
    Value* cursor = builder.CreateLoad(builder.getPtrTy(), cursor_field);
    constexpr int64_t kMarkInLastEntry = int64_t{npu::kUnchangedShift / 8} - int64_t{sizeof(uint64_t)};
    builder.CreateStore(builder.CreateZExt(is_same, builder.getInt8Ty()),
                        builder.CreateConstGEP1_64(builder.getInt8Ty(), cursor, kMarkInLastEntry));
}

/// The pointer from which all threads compute this address, if there is one.
Value* origin_of(Value* address, const LaneValues& lane) {
    auto* object = dyn_cast<Instruction>(getUnderlyingObject(address, /*MaxLookup=*/0));
    const bool is_shared =
        object != nullptr && object->getParent() == lane.prologue && object->getType() == address->getType();
    return is_shared ? static_cast<Value*>(object) : Constant::getNullValue(address->getType());
}

}  // namespace

DenseMap<const Value*, uint8_t> depths_of(ArrayRef<BasicBlock*> blocks) {
    constexpr uint8_t kDeepest = 63;
    DenseMap<const Value*, uint8_t> depths;
    for (BasicBlock* block : blocks) {
        for (const Instruction& instruction : *block) {
            uint8_t depth = 0;
            for (const Value* operand : instruction.operand_values()) depth = std::max(depth, depths.lookup(operand));
            const auto* load = dyn_cast<LoadInst>(&instruction);
            const auto* source = load != nullptr ? dyn_cast<Instruction>(load->getPointerOperand()) : nullptr;
            if (source != nullptr && is_hook(*source) && depth < kDeepest) ++depth;
            if (depth > 0) depths[&instruction] = depth;
        }
    }
    return depths;
}

std::vector<ThreadAccess> list_accesses(const ThreadFlow& flow, const LaneValues& lane, const Job& job) {
    const DenseMap<const Value*, uint8_t> depths = depths_of(flow.blocks);
    Value* windows = emit_context_field(lane, offsetof(npu::ThreadContext, windows));
    CheckBuilder builder(lane.prologue->getTerminator());
    std::vector<ThreadAccess> accesses;
    for (BasicBlock* block : flow.blocks) {
        for (Instruction& instruction : make_early_inc_range(*block)) {
            if (!is_hook(instruction)) continue;
            auto& hook = cast<CallBase>(instruction);
            Value* address = hook.getArgOperand(0);
            if (isa<AllocaInst>(getUnderlyingObject(address, /*MaxLookup=*/0))) {
                hook.replaceAllUsesWith(address);
                hook.eraseFromParent();
                continue;
            }
            bool is_volatile = false;
            npu::AccessTraits traits = take_traits(hook, is_volatile);
            traits.depth = depths.lookup(&hook);
            const bool is_raw = calls(hook, kRawAccessHook);
            if (is_volatile && is_raw) traits.use = ThreadUse::volatile_load;
            accesses.push_back(
                {&hook, builder.CreateConstGEP1_64(builder.getInt8Ty(), windows, accesses.size() * sizeof(npu::Window)),
                 traits, is_raw ? hook.getArgOperand(3) : emit_site(*hook.getModule(), calling_location(hook, job)),
                 origin_of(address, lane)});
        }
    }
    return accesses;
}

Value* emit_traits(IRBuilder<>& builder, const ThreadAccess& access) {
    // The use is the first byte, and each kind of store follows its kind of load.
    return builder.CreateAdd(builder.getInt32(bit_cast<uint32_t>(access.traits)),
                             builder.CreateZExt(access.hook->getArgOperand(2), builder.getInt32Ty()));
}

void open_window(const ThreadAccess& access, const LaneValues& lane) {
    CallBase& hook = *access.hook;
    Value* address = hook.getArgOperand(0);
    CheckBuilder builder(&hook);
    const auto field = [&](size_t offset) {
        return builder.CreateConstGEP1_64(builder.getInt8Ty(), access.window, offset);
    };
    const auto word = [&](size_t offset) { return builder.CreateLoad(builder.getInt64Ty(), field(offset)); };
    Value* offset =
        builder.CreateSub(builder.CreatePtrToInt(address, builder.getInt64Ty()), word(offsetof(npu::Window, base)));
    Instruction* inside = nullptr;
    Instruction* outside = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateICmpULT(offset, word(offsetof(npu::Window, span))), &hook, &inside,
                                  &outside, MDBuilder(hook.getContext()).createLikelyBranchWeights());

    builder.SetInsertPoint(inside);
    Value* direct = builder.CreateGEP(builder.getInt8Ty(), address, word(offsetof(npu::Window, shift)));
    direct = builder.CreatePointerBitCastOrAddrSpaceCast(direct, hook.getType());
    Value* cursor = builder.CreateLoad(builder.getPtrTy(), field(offsetof(npu::Window, cursor)));
    builder.CreateStore(builder.CreateOr(offset, lane.thread_in_trace), cursor);
    builder.CreateStore(builder.CreateConstGEP1_64(builder.getInt64Ty(), cursor, 1),
                        field(offsetof(npu::Window, cursor)));

    builder.SetInsertPoint(outside);
    CallInst* moved =
        emit_call(builder, "asctune_simt_reach", hook.getType(),
                  {field(0), address, hook.getArgOperand(1), emit_traits(builder, access), access.site, access.origin});
    moved->addFnAttr(Attribute::Cold);

    builder.SetInsertPoint(&hook);
    PHINode* result = builder.CreatePHI(hook.getType(), 2);
    result->addIncoming(direct, inside->getParent());
    result->addIncoming(moved, outside->getParent());
    note_unchanged(hook, field(offsetof(npu::Window, cursor)));
    hook.replaceAllUsesWith(result);
    hook.eraseFromParent();
}

}  // namespace asctune::passes
