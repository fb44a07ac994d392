// A second form of a short step, for a warp whose lanes all stand at one stop. Each value that differs between lanes
// becomes a vector, and each branch a mask. A step with anything that has no such form keeps only its loop over lanes.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/TargetParser/Triple.h>

#include "toolkit/passes/checks.h"
#include "toolkit/passes/emit.h"
#include "toolkit/passes/threads.h"

namespace asctune::passes {
namespace {

using namespace llvm;
using npu::kWarpLanes;

/// Each instruction becomes up to eight, and both sides of every branch run. So longer code would cost more to compile,
/// and gain less.
constexpr size_t kMostInstructions = 400;

bool fits_lane(const Type* type) {
    const unsigned bits = type->isIntegerTy() ? type->getIntegerBitWidth() : 0;
    return type->isPointerTy() || type->isFloatTy() || type->isHalfTy() || is_contained({1U, 8U, 16U, 32U, 64U}, bits);
}

VectorType* vector_of(Type* type) { return FixedVectorType::get(type, kWarpLanes); }

/// What all steps of one function share.
struct Shared {
    const LaneLoop& loop;
    const LaneValues& lane;
    Value* operands;  ///< An npu::WarpOperands.
    TargetLibraryInfoImpl library;
    DenseMap<const Value*, const ThreadAccess*> accesses = decltype(accesses)();  ///< By hook.
};

class WarpStep {
public:
    WarpStep(const Shared& shared, BasicBlock& target) : shared_(shared), builder_(&target) {}

    /// `blocks` begin with the loop's head and end with its latch, and each follows its predecessors.
    bool emit(ArrayRef<BasicBlock*> blocks) {
        values_[shared_.lane.lane] = builder_.CreateStepVector(vector_of(builder_.getInt64Ty()));
        Value* everyone = Constant::getAllOnesValue(vector_of(builder_.getInt1Ty()));
        edges_[{blocks[0], blocks[1]}] = everyone;
        for (BasicBlock* block : blocks) {
            mask_ = block == blocks.front() || block == blocks.back() ? everyone : arrivals(*block);
            if (!all_of(*block, [&](Instruction& instruction) { return add(instruction); })) return false;
        }
        builder_.CreateRetVoid();
        return true;
    }

private:
    /// A scalar if all lanes agree on it.
    Value* mapped(Value* value) const {
        Value* copy = values_.lookup(value);
        return copy != nullptr ? copy : value;
    }
    bool varies(Value* value) const { return mapped(value)->getType()->isVectorTy(); }
    Value* lanes_of(Value* value) {
        return varies(value) ? mapped(value) : builder_.CreateVectorSplat(kWarpLanes, mapped(value));
    }
    Value* mask_bits() { return builder_.CreateBitCast(mask_, builder_.getInt32Ty()); }
    Value* operand_values() {
        return builder_.CreateConstGEP1_64(builder_.getInt8Ty(), shared_.operands, offsetof(npu::WarpOperands, values));
    }

    /// A vector of bits would be packed in memory, where each `bool` has a byte.
    Type* type_in_memory(Type* type) { return vector_of(type->isIntegerTy(1) ? builder_.getInt8Ty() : type); }
    Value* load_lanes(Type* type, Value* address) {
        Value* loaded = builder_.CreateAlignedLoad(type_in_memory(type), address, Align());
        return type->isIntegerTy(1) ? builder_.CreateTrunc(loaded, vector_of(type)) : loaded;
    }
    void store_lanes(Value* lanes, Value* address) {
        Type* type = lanes->getType()->getScalarType();
        builder_.CreateAlignedStore(type->isIntegerTy(1) ? builder_.CreateZExt(lanes, type_in_memory(type)) : lanes,
                                    address, Align());
    }

    Value* arrivals(BasicBlock& block) {
        Value* mask = Constant::getNullValue(mask_->getType());
        for (BasicBlock* from : predecessors(&block)) {
            if (Value* edge = edges_.lookup({from, &block})) mask = builder_.CreateOr(mask, edge);
        }
        return mask;
    }

    void branch(BranchInst& branch) {
        const auto edge = [&](unsigned side) -> Value*& {
            return edges_[{branch.getParent(), branch.getSuccessor(side)}];
        };
        edge(0) = mask_;
        if (branch.isUnconditional() || branch.getSuccessor(0) == branch.getSuccessor(1)) return;
        Value* holds = lanes_of(branch.getCondition());
        edge(0) = builder_.CreateLogicalAnd(mask_, holds);
        edge(1) = builder_.CreateLogicalAnd(mask_, builder_.CreateNot(holds));
    }

    Value* merge(PHINode& merge) {
        Value* result = nullptr;
        for (const auto& [from, value] : zip(merge.blocks(), merge.incoming_values())) {
            if (Value* edge = edges_.lookup({from, merge.getParent()}))
                result = result == nullptr ? lanes_of(value) : builder_.CreateSelect(edge, lanes_of(value), result);
        }
        return result;
    }

    Value* move_checked(const ThreadAccess& access, Instruction& user, Type* type) {
        auto* bytes = dyn_cast<ConstantInt>(access.hook->getArgOperand(1));
        if (access.traits.varies != 0 || !bytes->equalsInt(user.getDataLayout().getTypeStoreSize(type))) return nullptr;
        VectorType* numbers = vector_of(builder_.getInt64Ty());
        Value* addresses = builder_.CreatePtrToInt(lanes_of(access.hook->getArgOperand(0)), numbers);
        store_lanes(addresses, shared_.operands);
        if (isa<StoreInst>(user)) store_lanes(lanes_of(user.getOperand(0)), operand_values());
        Value* first = builder_.CreateVectorSplat(kWarpLanes, builder_.CreateExtractElement(addresses, uint64_t{0}));
        Value* run = builder_.CreateAdd(first, builder_.CreateMul(lanes_of(shared_.lane.lane), lanes_of(bytes)));
        // A lane that does not take part may have no defined address.
        Value* strays = builder_.CreateFreeze(builder_.CreateOrReduce(builder_.CreateXor(addresses, run)));
        Value* call = emit_call(builder_, "asctune_simt_move", builder_.getVoidTy(),
                                {access.window, bytes, emit_traits(builder_, access), access.site, access.origin,
                                 shared_.operands, mask_bits(), strays});
        return isa<StoreInst>(user) ? call : load_lanes(type, operand_values());
    }

    /// The start of the vector that `address` points into, if the lanes' elements lie side by side.
    Value* vector_at(Value* address, uint64_t bytes) {
        auto* element = dyn_cast<GetElementPtrInst>(address);
        const bool is_vector = element != nullptr && element->getNumIndices() == 1 &&
                               element->getOperand(1) == shared_.lane.lane &&
                               element->getSourceElementType() == ArrayType::get(builder_.getInt8Ty(), bytes);
        return is_vector ? mapped(element->getPointerOperand()) : nullptr;
    }

    /// For an address that is the same in all lanes. It may be invalid if no lane comes here.
    Value* if_any_lane(Value* address) {
        return builder_.CreateSelect(builder_.CreateIsNotNull(mask_bits()), mapped(address), shared_.operands);
    }

    /// An access without a hook: to the frames, the arguments, a table of constants or our own records.
    Value* move_plain(Instruction& user, Value* address, Type* type) {
        Value* stored = isa<StoreInst>(user) ? user.getOperand(0) : nullptr;
        if (address->getType() != shared_.operands->getType()) return nullptr;
        if (Value* start = vector_at(address, user.getDataLayout().getTypeStoreSize(type))) {
            Value* present = load_lanes(type, start);
            if (stored != nullptr) store_lanes(builder_.CreateSelect(mask_, lanes_of(stored), present), start);
            return present;
        }
        if (varies(address)) {
            if (type->isIntegerTy(1)) return nullptr;
            if (stored != nullptr)
                return builder_.CreateMaskedScatter(lanes_of(stored), mapped(address), Align(), mask_);
            return builder_.CreateMaskedGather(vector_of(type), mapped(address), Align(), mask_);
        }
        if (stored == nullptr) return builder_.CreateAlignedLoad(type, if_any_lane(address), Align());
        const Value* object = getUnderlyingObject(address);
        // The running thread is then the warp's first.
        if (object == shared_.lane.context)
            return builder_.CreateStore(builder_.CreateTrunc(shared_.lane.first_thread, type), mapped(address));
        if (object != shared_.lane.visitors && object->getName() != "asctune_running") return nullptr;
        // Only the mark of a loop varies, and that serves calls on tensors.
        return varies(stored) ? stored : builder_.CreateStore(mapped(stored), if_any_lane(address));
    }

    Value* move(Instruction& user) {
        Value* address = getLoadStorePointerOperand(&user);
        Type* type = getLoadStoreType(&user);
        if (user.isVolatile() || user.isAtomic()) return nullptr;
        const ThreadAccess* access = shared_.accesses.lookup(address);
        return access != nullptr ? move_checked(*access, user, type) : move_plain(user, address, type);
    }

    Value* call(CallInst& call) {
        const Intrinsic::ID intrinsic = call.getIntrinsicID();
        Type* number = builder_.getFloatTy();
        if (LibFunc known{}; call.getFunctionType() == FunctionType::get(number, {number}, false) &&
                             call.getCalledFunction() != nullptr &&
                             shared_.library.getLibFunc(*call.getCalledFunction(), known)) {
            store_lanes(lanes_of(call.getArgOperand(0)), operand_values());
            emit_call(builder_, "asctune_simt_map", builder_.getVoidTy(), {call.getCalledFunction(), operand_values()});
            return load_lanes(number, operand_values());
        }
        if (intrinsic == Intrinsic::threadlocal_address) return builder_.Insert(call.clone());
        if (!isTriviallyVectorizable(intrinsic)) return nullptr;
        SmallVector<Value*> arguments;
        for (const auto& [index, argument] : enumerate(call.args())) {
            const bool is_scalar = isVectorIntrinsicWithScalarOpAtArg(intrinsic, index);
            if (is_scalar && varies(argument)) return nullptr;
            arguments.push_back(is_scalar ? mapped(argument) : lanes_of(argument));
        }
        return builder_.CreateIntrinsic(vector_of(call.getType()), intrinsic, arguments);
    }

    Value* compute(Instruction& instruction) {
        const bool is_wide = any_of(instruction.operand_values(), [&](Value* value) { return varies(value); });
        const bool is_arithmetic =
            isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, FreezeInst, GetElementPtrInst>(
                instruction);
        if (!is_arithmetic) return nullptr;
        Instruction* copy = instruction.clone();
        // An address may mix scalars and vectors, and the index of a member must be a scalar.
        const bool mixes = !is_wide || isa<GetElementPtrInst>(instruction);
        for (Use& operand : copy->operands()) operand.set(mixes ? mapped(operand) : lanes_of(operand));
        if (is_wide) copy->mutateType(vector_of(instruction.getType()));
        if (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1))) {
            // Only lanes that come here may divide by zero.
            Value* takes_part = is_wide ? mask_ : builder_.CreateIsNotNull(mask_bits());
            copy->setOperand(
                1, builder_.CreateSelect(takes_part, copy->getOperand(1), ConstantInt::get(copy->getType(), 1)));
        }
        copy->dropPoisonGeneratingAnnotations();
        return builder_.Insert(copy);
    }

    /// The first lane that fails stands for all, as a line is reported once.
    void check(const Instruction& check) {
        Value* fails = builder_.CreateLogicalAnd(mask_, lanes_of(check.getOperand(0)));
        Value* bits = builder_.CreateBitCast(fails, builder_.getInt32Ty());
        Value* first = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, bits, builder_.getTrue());
        Instruction* copy = check.clone();
        copy->setOperand(0, builder_.CreateIsNotNull(bits));
        for (Use& operand : drop_begin(copy->operands()))
            operand.set(varies(operand) ? builder_.CreateExtractElement(mapped(operand), first) : mapped(operand));
        builder_.Insert(copy);
    }

    /// Whether the hook serves one plain load or store, which will do its work.
    static bool serves_one_move(CallBase& hook) {
        const auto* use = dyn_cast<ConstantInt>(hook.getArgOperand(2));
        return hook.hasOneUse() && getLoadStorePointerOperand(hook.user_back()) == &hook && use != nullptr &&
               (use->getZExtValue() & ~npu::kUncached) == (isa<StoreInst>(hook.user_back()) ? 1 : 0) &&
               cast<Instruction>(hook.user_back())->getParent() == hook.getParent();
    }

    bool add(Instruction& instruction) {
        const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction);
        const bool is_note = intrinsic != nullptr && intrinsic->isAssumeLikeIntrinsic() && intrinsic->use_empty();
        if (is_note || &instruction == shared_.loop.dispatch) return true;
        if (shared_.accesses.contains(&instruction)) return serves_one_move(cast<CallBase>(instruction));
        if (auto* way = dyn_cast<BranchInst>(&instruction)) {
            branch(*way);
            return true;
        }
        if (is_check(instruction)) {
            check(instruction);
            return true;
        }
        const auto fits = [](const Value* value) { return fits_lane(value->getType()); };
        if (!all_of(instruction.operand_values(), fits) || (!isa<StoreInst>(instruction) && !fits(&instruction)))
            return false;
        Value* result = isa<PHINode>(instruction)               ? merge(cast<PHINode>(instruction))
                        : isa<LoadInst, StoreInst>(instruction) ? move(instruction)
                        : isa<CallInst>(instruction)            ? call(cast<CallInst>(instruction))
                                                                : compute(instruction);
        values_[&instruction] = result;
        return result != nullptr;
    }

    const Shared& shared_;
    IRBuilder<> builder_;
    DenseMap<const Value*, Value*> values_;
    DenseMap<std::pair<const BasicBlock*, const BasicBlock*>, Value*> edges_;  ///< The lanes that take each.
    Value* mask_ = nullptr;                                                    ///< The lanes in the present block.
};

std::vector<BasicBlock*> blocks_of_step(const LaneLoop& loop, BasicBlock* first) {
    SmallPtrSet<BasicBlock*, 16> seen{loop.latch};
    std::vector<BasicBlock*> blocks{loop.latch};
    copy(post_order_ext(first, seen), std::back_inserter(blocks));
    blocks.push_back(loop.dispatch->getParent());
    std::reverse(blocks.begin(), blocks.end());
    return blocks;
}

}  // namespace

void add_warp_steps(const LaneLoop& loop, const LaneValues& lane, ArrayRef<ThreadAccess> accesses) {
    Function& thread = *lane.prologue->getParent();
    // A variable on the stack serves one lane after another.
    if (thread.hasOptNone() || any_of(instructions(thread), IsaPred<AllocaInst>)) return;
    Instruction* to_loop = lane.prologue->getTerminator();
    IRBuilder<> builder(to_loop);
    AllocaInst* operands = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), sizeof(npu::WarpOperands)));
    operands->setAlignment(Align(npu::kFrameAlignment));
    Shared shared{loop, lane, operands, TargetLibraryInfoImpl(Triple(thread.getParent()->getTargetTriple()))};
    for (const ThreadAccess& access : accesses) shared.accesses[access.hook] = &access;

    Value* is_whole = builder.CreateICmpEQ(thread.getArg(3), builder.getInt32(UINT32_MAX));
    SwitchInst* choice =
        builder.CreateSwitch(builder.CreateSelect(is_whole, thread.getArg(4), builder.getInt32(npu::kThreadEnded)),
                             to_loop->getSuccessor(0));
    to_loop->eraseFromParent();

    // Later states are further inside the loops, where the time goes.
    size_t left = kMostInstructions;
    for (uint32_t state = loop.dispatch->getNumSuccessors(); state-- > 0;) {
        const std::vector<BasicBlock*> blocks = blocks_of_step(loop, loop.dispatch->getSuccessor(state));
        size_t size = 0;
        for (const BasicBlock* block : blocks) size += block->size();
        if (size > left) continue;
        BasicBlock* target = BasicBlock::Create(thread.getContext(), "", &thread);
        if (WarpStep(shared, *target).emit(blocks)) {
            choice->addCase(builder.getInt32(state), target);
            left -= size;
        } else {
            target->dropAllReferences();
            target->eraseFromParent();
        }
    }
}

}  // namespace asctune::passes
