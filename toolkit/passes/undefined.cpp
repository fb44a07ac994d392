// Follows the bytes of unassigned variables through one optimised function, and reports them where they take effect:
// in a branch, an address, an argument or a store to other memory. Copies that go nowhere are no fault.
// A remainder by zero counts as such a value, as the card does not stop at one. So does what a shuffle takes from a
// lane that is not there.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/Support/KnownBits.h>

#include "npu/abi/hooks.h"
#include "toolkit/passes/authorship.h"
#include "toolkit/passes/checks.h"
#include "toolkit/passes/emit.h"
#include "toolkit/passes/shadows.h"
#include "toolkit/passes/threads.h"
#include "toolkit/passes/variables.h"

namespace asctune::passes {
namespace {

using namespace llvm;

bool may_be_remainder_by_zero(const Instruction& instruction) {
    return (instruction.getOpcode() == Instruction::URem || instruction.getOpcode() == Instruction::SRem) &&
           instruction.getType()->isIntegerTy() && !isa<ConstantInt>(instruction.getOperand(1));
}

bool is_shuffle(const Instruction& instruction) {
    if (!calls(instruction, kExchange)) return false;
    const KnownBits op = computeKnownBits(instruction.getOperand(1), instruction.getDataLayout()).trunc(8);
    return op.isConstant() && npu::is_shuffle(static_cast<npu::WarpOp>(op.getConstant().getZExtValue()));
}

bool is_event(const Function* callee, size_t argument) {
    return callee != nullptr && argument == 2 &&
           (callee->getName().starts_with("_ZN7asctune3npu8set_flag") ||
            callee->getName().starts_with("_ZN7asctune3npu9wait_flag"));
}

class Tracker {
public:
    Tracker(Function& function, const Job& job)
        : function_(function), module_(*function.getParent()), layout_(function.getDataLayout()), job_(job) {
        for (BasicBlock* block : ReversePostOrderTraversal(&function)) append_range(code_, make_pointer_range(*block));
    }

    void run() {
        for (size_t known = SIZE_MAX; known != tainted_.size();) {
            known = tainted_.size();
            for (Instruction* instruction : code_) spread(*instruction);
        }
        for (Instruction* instruction : code_) follow(*instruction);
        for (Instruction* instruction : code_) {
            if (auto* merge = dyn_cast<PHINode>(instruction); merge != nullptr && tainted_.contains(merge))
                complete(*merge);
        }
    }

private:
    /// The toolkit hands the addresses of its own objects around. They are no way into the rest of a variable.
    bool is_toolkits(const Value* pointer, const AllocaInst& variable, const Instruction& user) const {
        const auto offset = constant_offset(pointer, &variable, layout_);
        const auto* call = dyn_cast<CallBase>(&user);
        const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
        return offset && !is_filled(variable, *offset) &&
               (user_location(user, job_) == nullptr ||
                (callee != nullptr && author_of(*callee, job_) == Author::toolkit));
    }

    /// Whether every write to the variable can be seen.
    bool can_follow(const AllocaInst& variable) const {
        SmallSetVector<const Value*, 16> pointers;
        pointers.insert(&variable);
        for (size_t at = 0; at < pointers.size(); ++at) {
            for (const Use& use : pointers[at]->uses()) {
                const auto* user = cast<Instruction>(use.getUser());
                if (isa<GetElementPtrInst, PHINode, SelectInst>(user) && object_behind(user) == &variable) {
                    pointers.insert(user);
                } else if (!isa<LoadInst, CallBase, ICmpInst>(user) &&
                           !(isa<StoreInst>(user) && use.getOperandNo() == 1) && !is_toolkits(use, variable, *user)) {
                    return false;
                }
            }
        }
        return true;
    }

    /// The filler or the followed variable that `pointer` leads into, or null.
    Value* source_behind(const Value* pointer) const {
        Value* object = object_behind(pointer);
        return object != nullptr && (is_filler(*object) || memories_.contains(object)) ? object : nullptr;
    }

    void taint_memory(const Value* pointer) {
        auto* variable = dyn_cast_or_null<AllocaInst>(object_behind(pointer));
        if (variable == nullptr || !is_variable(*variable) || !considered_.insert(variable).second ||
            !can_follow(*variable))
            return;
        memories_[variable] = nullptr;
        tainted_.insert(variable);
    }

    [[nodiscard]] bool is_tainted(const Value* value) const {
        return tainted_.contains(value) && !isa<AllocaInst>(value);
    }

    void spread(Instruction& instruction) {
        if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
            if (shadow_type(load->getType(), layout_) != nullptr && source_behind(load->getPointerOperand()) != nullptr)
                tainted_.insert(load);
        } else if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
            if (is_tainted(store->getValueOperand())) taint_memory(store->getPointerOperand());
        } else if (const auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
            if (source_behind(copy->getRawSource()) != nullptr) taint_memory(copy->getRawDest());
        } else if (may_be_remainder_by_zero(instruction) || is_shuffle(instruction)) {
            tainted_.insert(&instruction);
        } else if (any_of(instruction.operand_values(), [&](const Value* operand) { return is_tainted(operand); }) &&
                   passes_shadow(instruction)) {
            tainted_.insert(&instruction);
        }
    }

    Shadow shadow_of(Value* value) const {
        if (const auto known = shadows_.find(value); known != shadows_.end()) return known->second;
        Type* type = shadow_type(value->getType(), layout_);
        return {Constant::getNullValue(type != nullptr ? type : Type::getInt1Ty(value->getContext())),
                emit_site(module_, nullptr)};
    }

    Value* origin_of(Value* object) {
        Value*& origin = origins_[object];
        if (origin == nullptr) origin = declaration_of(*object, module_);
        return origin;
    }

    Value* emit_shadow_address(IRBuilder<>& builder, Value* pointer, Value* object) {
        AllocaInst*& memory = memories_[object];
        if (memory == nullptr) {
            const auto& variable = cast<AllocaInst>(*object);
            CheckBuilder entry(&function_.getEntryBlock().front());
            memory = entry.CreateAlloca(ArrayType::get(entry.getInt8Ty(), *variable.getAllocationSize(layout_)));
            entry.CreateMemSet(memory, entry.getInt8(0), *variable.getAllocationSize(layout_), {});
        }
        return builder.CreatePtrAdd(memory, emit_offset(builder, pointer, object));
    }

    Shadow emit_load(IRBuilder<>& builder, Value* pointer, Type* type) {
        Value* object = source_behind(pointer);
        if (is_filler(*object)) return {Constant::getAllOnesValue(type), origin_of(object)};
        return {builder.CreateAlignedLoad(type, emit_shadow_address(builder, pointer, object), Align()),
                origin_of(object)};
    }

    /// The followed variable that `pointer` leads into, or null.
    Value* variable_behind(const Value* pointer) const { return dyn_cast_or_null<AllocaInst>(source_behind(pointer)); }

    void emit_set(IRBuilder<>& builder, Value* pointer, Value* bytes, bool is_undefined) {
        if (Value* variable = variable_behind(pointer))
            builder.CreateMemSet(emit_shadow_address(builder, pointer, variable),
                                 builder.getInt8(is_undefined ? 0xFF : 0), bytes, {});
    }

    /// With `wholly`, a word is let through that may be a small structure with one member unassigned.
    void check(Instruction& use, const Shadow& shadow, bool wholly = false) {
        CheckBuilder builder(&use);
        Value* fails =
            wholly ? builder.CreateIsNull(builder.CreateNot(shadow.bits)) : builder.CreateIsNotNull(shadow.bits);
        emit_check(builder, fails, "asctune_scalar_is_undefined",
                   {shadow.origin, emit_site(module_, calling_location(use, job_))});
    }

    void check(Instruction& use, Value* value, bool wholly = false) {
        if (is_tainted(value)) check(use, shadow_of(value), wholly);
    }

    void follow_store(StoreInst& store) {
        Value* pointer = store.getPointerOperand();
        Value* value = store.getValueOperand();
        check(store, pointer);
        const auto* target = dyn_cast_or_null<AllocaInst>(object_behind(pointer));
        const auto offset = target != nullptr ? constant_offset(pointer, target, layout_) : std::nullopt;
        const bool is_temporary = target != nullptr && !is_variable(*target) && user_location(store, job_) != nullptr;
        const bool is_copy = fills_variable(store) || !store.getDebugLoc() || is_temporary ||
                             (target != nullptr && is_variable(*target) &&
                              (offset ? !is_in_toolkit_object(*target, *offset) : has_filled_bytes(*target)));
        if (is_tainted(value) && !is_copy) check(store, value, user_location(store, job_) != nullptr);
        CheckBuilder builder(store.getNextNode());
        if (Value* variable = variable_behind(pointer); variable != nullptr && is_tainted(value)) {
            builder.CreateAlignedStore(shadow_of(value).bits, emit_shadow_address(builder, pointer, variable), Align());
        } else {
            emit_set(builder, pointer, builder.getInt64(layout_.getTypeStoreSize(value->getType())), false);
        }
    }

    void follow_block(MemIntrinsic& block) {
        for (Value* operand : block.args()) check(block, operand);
        CheckBuilder builder(block.getNextNode());
        const auto* copy = dyn_cast<MemTransferInst>(&block);
        Value* source = copy != nullptr ? source_behind(copy->getRawSource()) : nullptr;
        Value* target = variable_behind(block.getRawDest());
        if (target == nullptr || source == nullptr || is_filler(*source))
            return emit_set(builder, block.getRawDest(), block.getLength(), source != nullptr);
        builder.CreateMemMove(emit_shadow_address(builder, block.getRawDest(), target), {},
                              emit_shadow_address(builder, copy->getRawSource(), source), {}, block.getLength());
    }

    Shadow guard_remainder(IRBuilder<>& after, Instruction& remainder, const Shadow& of_operands) {
        CheckBuilder before(&remainder);
        Value* divisor = before.CreateFreeze(remainder.getOperand(1));
        Value* is_zero = before.CreateIsNull(divisor);
        remainder.setOperand(1, before.CreateSelect(is_zero, ConstantInt::get(divisor->getType(), 1), divisor));
        Value* origin = before.CreateConstGEP1_64(
            before.getInt8Ty(), emit_site(module_, calling_location(remainder, job_)), npu::kRemainderMark);
        return {after.CreateOr(of_operands.bits, after.CreateSExt(is_zero, divisor->getType())),
                after.CreateSelect(is_zero, origin, of_operands.origin)};
    }

    /// A lane hands on an undefined value as the one that stands for none.
    void follow_shuffle(CallBase& shuffle) {
        check(shuffle, shuffle.getArgOperand(1));
        CheckBuilder before(&shuffle);
        Value* none = before.getInt64(npu::kNoLaneValue);
        if (Use& value = shuffle.getArgOperandUse(0); is_tainted(value))
            value.set(before.CreateSelect(before.CreateIsNotNull(shadow_of(value).bits), none, value));
        CheckBuilder after(shuffle.getNextNode());
        shadows_[&shuffle] = {
            after.CreateSExt(after.CreateICmpEQ(&shuffle, none), shuffle.getType()),
            after.CreateConstGEP1_64(after.getInt8Ty(), emit_site(module_, calling_location(shuffle, job_)),
                                     npu::kShuffleMark)};
    }

    /// A set and its wait agree on any number that they both read, so the kernel goes on with event 0.
    void settle_event(CallBase& call, Use& event) {
        const Shadow shadow = shadow_of(event);
        CheckBuilder builder(&call);
        Value* is_undefined = builder.CreateIsNotNull(shadow.bits);
        emit_check(builder, is_undefined, "asctune_event_is_undefined",
                   {shadow.origin, emit_site(module_, calling_location(call, job_))});
        event.set(builder.CreateSelect(is_undefined, Constant::getNullValue(event->getType()), event));
    }

    void follow_call(CallBase& call) {
        const Function* callee = call.getCalledFunction();
        const bool is_users =
            callee == nullptr || (!calls(call, kKeepAlive) && author_of(*callee, job_) == Author::user);
        for (const auto& [index, argument] : enumerate(call.args())) {
            if (is_event(callee, index) && is_tainted(argument)) {
                settle_event(call, argument);
                continue;
            }
            check(call, argument, is_users);
            Value* object = argument->getType()->isPointerTy() ? source_behind(argument) : nullptr;
            if (object == nullptr || call.isByValArgument(index)) continue;
            const uint64_t bytes = call.getParamDereferenceableBytes(index);
            if (call.onlyReadsMemory(index) || call.onlyReadsMemory()) {
                if (is_users || bytes == 0 || bytes > sizeof(uint64_t) || call.doesNotAccessMemory(index)) continue;
                CheckBuilder builder(&call);
                check(call, emit_load(builder, argument, builder.getIntNTy(8 * bytes)), /*wholly=*/true);
            } else if (auto* variable = dyn_cast<AllocaInst>(object);
                       variable != nullptr && !is_toolkits(argument, *variable, call)) {
                CheckBuilder builder(call.getNextNode());
                const bool is_bounded = bytes > 0 && !is_users;
                emit_set(builder, is_bounded ? argument.get() : variable,
                         builder.getInt64(is_bounded ? bytes : *variable->getAllocationSize(layout_)), false);
            }
        }
    }

    void follow(Instruction& instruction) {
        if (auto* load = dyn_cast<LoadInst>(&instruction)) {
            check(*load, load->getPointerOperand());
            CheckBuilder builder(load->getNextNode());
            if (is_tainted(load))
                shadows_[load] = emit_load(builder, load->getPointerOperand(), shadow_type(load->getType(), layout_));
        } else if (auto* merge = dyn_cast<PHINode>(&instruction); merge != nullptr && is_tainted(merge)) {
            CheckBuilder builder(merge);
            shadows_[merge] = {builder.CreatePHI(shadow_type(merge->getType(), layout_), 2),
                               builder.CreatePHI(builder.getPtrTy(), 2)};
        } else if (is_shuffle(instruction)) {
            follow_shuffle(cast<CallBase>(instruction));
        } else if (is_tainted(&instruction)) {
            CheckBuilder builder(instruction.getNextNode());
            const Shadow shadow = emit_shadow(builder, instruction, [&](Value* operand) { return shadow_of(operand); });
            shadows_[&instruction] =
                may_be_remainder_by_zero(instruction) ? guard_remainder(builder, instruction, shadow) : shadow;
        } else if (auto* store = dyn_cast<StoreInst>(&instruction)) {
            follow_store(*store);
        } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
            follow_block(*block);
        } else if (auto* call = dyn_cast<CallBase>(&instruction)) {
            if (!isa<IntrinsicInst>(call)) follow_call(*call);
        } else if (isa<BranchInst, SwitchInst, ReturnInst>(instruction) && instruction.getNumOperands() > 0) {
            check(instruction, instruction.getOperand(0), isa<ReturnInst>(instruction));
        }
    }

    void complete(PHINode& merge) {
        const Shadow merged = shadow_of(&merge);
        for (const Use& incoming : merge.incoming_values()) {
            const Shadow shadow = shadow_of(incoming);
            cast<PHINode>(merged.bits)->addIncoming(shadow.bits, merge.getIncomingBlock(incoming));
            cast<PHINode>(merged.origin)->addIncoming(shadow.origin, merge.getIncomingBlock(incoming));
        }
    }

    Function& function_;
    Module& module_;
    const DataLayout& layout_;
    const Job& job_;
    std::vector<Instruction*> code_;  ///< Definitions before uses.
    DenseSet<const Value*> tainted_;  ///< The values that may have a shadow, and the variables that may hold one.
    DenseSet<const Value*> considered_;
    DenseMap<const Value*, AllocaInst*> memories_;  ///< The shadow of each followed variable, made on first use.
    DenseMap<const Value*, Shadow> shadows_;
    DenseMap<const Value*, Value*> origins_;
};

}  // namespace

void check_undefined(Module& module, const Job& job) {
    for (Function& function : module) {
        // All of a thread's code is inlined into a function of the toolkit.
        const bool is_users = author_of(function, job) == Author::user || function.hasFnAttribute(kThreadAttribute);
        if (!function.isDeclaration() && is_users) Tracker(function, job).run();
    }
    for (CallBase* keeper : calls_of(module, kKeepAlive)) keeper->eraseFromParent();
    define_fillers(module);
}

}  // namespace asctune::passes
