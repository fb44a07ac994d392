// Turns the function of one thread into an npu::ThreadStep: a loop over lanes around a machine with a state for each
// stop.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/ReplaceConstant.h>

#include "npu/abi/hooks.h"
#include "toolkit/passes/authorship.h"
#include "toolkit/passes/checks.h"
#include "toolkit/passes/emit.h"
#include "toolkit/passes/threads.h"

namespace asctune::passes {
namespace {

using namespace llvm;
using npu::ThreadContext;

/// The card's instruction set is not published, so these are assumed.
uint32_t instructions_for(const Instruction& instruction) {
    constexpr uint32_t kDivision = 8;
    constexpr uint32_t kLibraryCall = 16;
    if (const auto* address = dyn_cast<GetElementPtrInst>(&instruction))
        return address->hasAllConstantIndices() ? 0 : 1;
    if (const auto* branch = dyn_cast<BranchInst>(&instruction)) return branch->isConditional() ? 1 : 0;
    if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction))
        return intrinsic->isAssumeLikeIntrinsic() ? 0 : 1;
    if (const auto* call = dyn_cast<CallBase>(&instruction)) {
        const StringRef name = call->getCalledOperand()->getName();
        if (name == kBarrier || name == kExchange || name.starts_with("_ZN7asctune")) return 1;
        return name.starts_with("asctune_") ? 0 : kLibraryCall;
    }
    if (instruction.isIntDivRem()) {
        if (isa<Constant>(instruction.getOperand(1))) return 2;
        return instruction.getType()->isIntegerTy(64) ? 4 * kDivision : 2 * kDivision;
    }
    if (instruction.getOpcode() == Instruction::FDiv) return kDivision / 2;
    return isa<PHINode, AllocaInst, FreezeInst, ExtractValueInst, InsertValueInst, ReturnInst, UnreachableInst,
               BitCastInst, PtrToIntInst, IntToPtrInst, TruncInst, ZExtInst, SExtInst>(instruction)
               ? 0
               : 1;
}

/// A call that stays gets the user's line as its site. A thread's casts saturate, as a card's do.
void simplify(Function& thread, const Job& job) {
    for (Instruction* instruction : instructions_of(thread)) {
        const auto* call = dyn_cast<CallBase>(instruction);
        const StringRef callee = call != nullptr ? call->getCalledOperand()->getName() : "";
        if (instruction->isLifetimeStartOrEnd()) {
            instruction->eraseFromParent();
        } else if (callee.starts_with("_Z")) {
            CheckBuilder builder(instruction);
            builder.CreateStore(emit_site(*thread.getParent(), calling_location(*instruction, job)),
                                emit_running_field(builder, offsetof(npu::Running, site)));
        } else if (isa<FPToSIInst, FPToUIInst>(instruction) && !instruction->getType()->isVectorTy()) {
            IRBuilder<> builder(instruction);
            Value* source = instruction->getOperand(0);
            if (source->getType()->is16bitFPTy()) source = builder.CreateFPExt(source, builder.getFloatTy());
            Type* wide =
                instruction->getType()->getIntegerBitWidth() < 32 ? builder.getInt32Ty() : instruction->getType();
            const auto saturate = isa<FPToSIInst>(instruction) ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat;
            instruction->replaceAllUsesWith(
                builder.CreateTrunc(builder.CreateIntrinsic(wide, saturate, {source}), instruction->getType()));
            instruction->eraseFromParent();
        }
    }
}

class Lowering {
public:
    Lowering(Function& thread, const Job& job) : thread_(thread), job_(job), builder_(thread.getContext()) {}

    Constant* run() {
        const VariableBytes variables = variable_bytes_of(thread_);
        simplify(thread_, job_);
        flow_ = find_stops(thread_, job_);
        const uint32_t value_bytes = std::max(variables.others, value_bytes_of(thread_, flow_));
        const std::vector<uint32_t> costs = count_instructions();
        add_lane_loop();
        replace_variables();
        hoist_shared_values();
        const std::vector<ThreadAccess> accesses = list_accesses(flow_, lane_, job_);
        Constant* stops = cut_at_stops();
        // Without stops, a thread ends before the next begins, so all can use the stack.
        if (!flow_.stops.empty()) move_to_frames();
        add_warp_steps({dispatch_, latch_}, lane_, accesses);
        for (const ThreadAccess& access : accesses) open_window(access, lane_);
        // What the optimiser has learnt of the function no longer holds.
        thread_.setAttributes(AttributeList::get(thread_.getContext(), thread_.getAttributes().getFnAttrs(), {}, {}));
        thread_.removeFnAttr(Attribute::Memory);
        thread_.removeFnAttr(Attribute::NoReturn);
        Constant* table = emit_constant(module(), ConstantDataArray::get(thread_.getContext(), costs));
        return ConstantStruct::getAnon({&thread_, stops, table, builder_.getInt32(costs.size()),
                                        builder_.getInt32(accesses.size()), builder_.getInt32(frame_bytes_),
                                        builder_.getInt32(variables.in_memory), builder_.getInt32(value_bytes)});
    }

private:
    Module& module() { return *thread_.getParent(); }
    BasicBlock* new_block() { return BasicBlock::Create(thread_.getContext(), "", &thread_, flow_.blocks.front()); }
    void insert_before(Instruction* place) {
        builder_.SetInsertPoint(place);
        builder_.SetCurrentDebugLocation({});
    }
    Value* byte_at(Value* base, uint64_t offset) {
        return builder_.CreateConstGEP1_64(builder_.getInt8Ty(), base, offset);
    }
    Value* lane_element(Value* of_warp, uint64_t bytes) {
        return builder_.CreateGEP(ArrayType::get(builder_.getInt8Ty(), bytes), of_warp, lane_.lane);
    }
    Value* own_element(size_t field, uint64_t bytes) {
        Value* all = emit_context_field(lane_, field);
        CheckBuilder shared(lane_.prologue->getTerminator());
        return lane_element(shared.CreateGEP(ArrayType::get(shared.getInt8Ty(), bytes), all, lane_.first_thread),
                            bytes);
    }

    std::vector<uint32_t> count_instructions() {
        const DenseSet<const Value*> ours = kept_for_checks(thread_);
        std::vector<uint32_t> costs;
        for (BasicBlock* block : flow_.blocks) {
            uint32_t cost = 0;
            for (const Instruction& instruction : *block) {
                if (!ours.contains(&instruction) && calling_location(instruction, job_) != nullptr)
                    cost += instructions_for(instruction);
            }
            if (cost == 0) continue;
            costs.push_back(cost);
            counted_.push_back(block);
        }
        return costs;
    }

    void add_lane_loop() {
        lane_ = {.prologue = new_block(), .context = thread_.getArg(1)};
        BasicBlock* next = new_block();
        head_ = new_block();
        latch_ = new_block();
        BasicBlock* done = new_block();
        builder_.SetInsertPoint(lane_.prologue);
        Value* warp = builder_.CreateZExt(thread_.getArg(2), builder_.getInt64Ty());
        lane_.first_thread = builder_.CreateMul(warp, builder_.getInt64(npu::kWarpLanes));
        Value* warp_bit = builder_.CreateShl(builder_.getInt64(1), warp);
        builder_.CreateBr(next);

        builder_.SetInsertPoint(next);
        PHINode* lanes = builder_.CreatePHI(builder_.getInt32Ty(), 2);
        Value* lane = builder_.CreateBinaryIntrinsic(Intrinsic::cttz, lanes, builder_.getTrue());
        lane_.lane = builder_.CreateZExt(lane, builder_.getInt64Ty());
        lanes->addIncoming(thread_.getArg(3), lane_.prologue);
        lanes->addIncoming(builder_.CreateAnd(lanes, builder_.CreateSub(lanes, builder_.getInt32(1))), latch_);
        builder_.CreateCondBr(builder_.CreateIsNull(lanes), done, head_);
        builder_.SetInsertPoint(done);
        builder_.CreateRetVoid();

        builder_.SetInsertPoint(head_);
        Value* thread = builder_.CreateAdd(lane_.first_thread, lane_.lane);
        lane_.thread_in_trace = builder_.CreateShl(thread, npu::kThreadShift);
        number_ = builder_.CreateTrunc(thread, builder_.getInt32Ty());
        builder_.CreateStore(number_, byte_at(lane_.context, offsetof(ThreadContext, thread)));
        dispatch_ = builder_.CreateSwitch(thread_.getArg(4), flow_.blocks.front());

        builder_.SetInsertPoint(latch_);
        state_ = builder_.CreatePHI(builder_.getInt32Ty(), 2);
        builder_.CreateStore(state_, own_element(offsetof(ThreadContext, states), sizeof(uint32_t)));
        builder_.CreateBr(next);

        lane_.visitors = emit_context_field(lane_, offsetof(ThreadContext, visitors));
        for (const auto& [index, block] : enumerate(counted_)) {
            insert_before(block->getFirstNonPHI());
            Value* word = byte_at(lane_.visitors, index * sizeof(uint64_t));
            builder_.CreateStore(builder_.CreateOr(builder_.CreateLoad(builder_.getInt64Ty(), word), warp_bit), word);
        }
    }

    void replace_variables() {
        insert_before(dispatch_);
        std::array<Value*, kThreadVariables.size()> places{
            own_element(offsetof(ThreadContext, indices), sizeof(npu::Dimensions))};
        insert_before(lane_.prologue->getTerminator());
        places[1] = byte_at(lane_.context, offsetof(ThreadContext, block_dim));
        places[2] = byte_at(lane_.context, offsetof(ThreadContext, block_index));
        places[3] = byte_at(lane_.context, offsetof(ThreadContext, grid_dim));
        for (const auto& [name, place] : zip(kThreadVariables, places)) {
            if (GlobalVariable* variable = module().getNamedGlobal(name)) {
                variable->replaceUsesWithIf(place, [&](const Use& use) {
                    return isa<Instruction>(use.getUser()) &&
                           cast<Instruction>(use.getUser())->getFunction() == &thread_;
                });
            }
        }
        for (CallBase* call : calls_of(module(), "asctune_simt_thread")) {
            if (call->getFunction() != &thread_) continue;
            call->replaceAllUsesWith(number_);
            call->eraseFromParent();
        }
    }

    /// Whether all threads would get the same value. The user's own loads pass through hooks, so the loads that are
    /// left read the arguments and the built-in variables.
    [[nodiscard]] bool is_shared(const Instruction& instruction) const {
        const auto is_ready = [&](const Value* operand) {
            return !isa<Instruction>(operand) || cast<Instruction>(operand)->getParent() == lane_.prologue;
        };
        if (isa<PHINode>(instruction) || instruction.isTerminator() || !all_of(instruction.operand_values(), is_ready))
            return false;
        if (isa<AllocaInst, GetElementPtrInst, CastInst>(instruction) || calls(instruction, "asctune_local_array"))
            return true;
        const bool is_first = instruction.getParent() == flow_.blocks.front();
        if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
            const Value* object = getUnderlyingObject(load->getPointerOperand());
            return object == lane_.context || (is_first && is_argument(object));
        }
        return is_first && !instruction.mayReadOrWriteMemory() && isSafeToSpeculativelyExecute(&instruction);
    }

    /// The arguments are a structure of values or of references to them.
    [[nodiscard]] bool is_argument(const Value* object) const {
        const auto* reference = dyn_cast<LoadInst>(object);
        return object == thread_.getArg(0) ||
               (reference != nullptr && !job_.simt &&
                getUnderlyingObject(reference->getPointerOperand()) == thread_.getArg(0));
    }

    void hoist_shared_values() {
        for (BasicBlock* block : flow_.blocks) {
            for (Instruction& instruction : make_early_inc_range(*block)) {
                // An address within a local variable will differ from thread to thread.
                const auto is_variable = [](const Value* operand) { return isa<AllocaInst>(operand); };
                if (is_shared(instruction) && none_of(instruction.operand_values(), is_variable))
                    instruction.moveBefore(lane_.prologue->getTerminator());
            }
        }
    }

    void leave(BasicBlock& block, uint32_t state) {
        block.getTerminator()->eraseFromParent();
        BranchInst::Create(latch_, &block);
        state_->addIncoming(builder_.getInt32(state), &block);
    }

    Constant* cut_at_stops() {
        const auto describe = [&](const DILocation* at, npu::Stop::Kind kind) {
            return ConstantStruct::getAnon({emit_site(module(), at), builder_.getInt32(static_cast<uint32_t>(kind))});
        };
        std::vector<Constant*> table{describe(nullptr, npu::Stop::Kind::plain)};
        for (const auto& [after, call, at] : flow_.stops) {
            BasicBlock* before = after->getSinglePredecessor();
            auto kind = call == nullptr ? npu::Stop::Kind::plain : npu::Stop::Kind::barrier;
            if (call != nullptr && calls(*call, kExchange)) {
                kind = npu::Stop::Kind::warp_operation;
                insert_before(before->getTerminator());
                Value* exchange = own_element(offsetof(ThreadContext, exchanges), sizeof(npu::Exchange));
                builder_.CreateStore(call->getArgOperand(0), exchange);
                builder_.CreateStore(call->getArgOperand(1), byte_at(exchange, offsetof(npu::Exchange, request)));
                insert_before(call);
                call->replaceAllUsesWith(builder_.CreateLoad(
                    call->getType(), own_element(offsetof(ThreadContext, exchanges), sizeof(npu::Exchange))));
            }
            if (call != nullptr) call->eraseFromParent();
            leave(*before, table.size());
            dispatch_->addCase(builder_.getInt32(table.size()), after);
            table.push_back(describe(at, kind));
        }
        for (BasicBlock& block : thread_) {
            if (isa<ReturnInst>(block.getTerminator()) && &block != latch_->getNextNode())
                leave(block, npu::kThreadEnded);
        }
        return emit_constant(module(),
                             ConstantArray::get(ArrayType::get(table.front()->getType(), table.size()), table));
    }

    /// A place in the frames. A warp's lanes have theirs side by side, so that they make a vector.
    struct Slot {
        uint64_t offset;
        uint64_t bytes;
    };

    Value* address_of(Slot slot) { return lane_element(byte_at(frames_, slot.offset * npu::kWarpLanes), slot.bytes); }

    Slot reserve(uint64_t bytes, Align alignment) {
        alignment = std::min(alignment, Align(npu::kFrameAlignment));
        frame_alignment_ = std::max(frame_alignment_, alignment);
        const Slot slot{alignTo(frame_bytes_, alignment), alignTo(bytes, alignment)};
        frame_bytes_ = slot.offset + slot.bytes;
        return slot;
    }

    /// A value that a thread still needs after a stop is stored where it is made, and loaded where it is needed.
    void keep_in_frame(Instruction& value, ArrayRef<Use*> uses) {
        const DataLayout& layout = module().getDataLayout();
        const Slot slot = reserve(layout.getTypeAllocSize(value.getType()), layout.getABITypeAlign(value.getType()));
        DenseMap<const Instruction*, Value*> loaded;
        for (Use* use : uses) {
            auto* place = cast<Instruction>(use->getUser());
            if (auto* merge = dyn_cast<PHINode>(place)) place = merge->getIncomingBlock(*use)->getTerminator();
            insert_before(place);
            Value*& copy = loaded[place];
            if (copy == nullptr) copy = builder_.CreateLoad(value.getType(), address_of(slot));
            use->set(copy);
        }
        insert_before(isa<PHINode>(value) ? value.getParent()->getFirstNonPHI() : value.getNextNode());
        builder_.CreateStore(&value, address_of(slot));
    }

    void move_to_frames() {
        insert_before(lane_.prologue->getTerminator());
        auto* start = cast<Instruction>(builder_.CreateMul(lane_.first_thread, builder_.getInt64(2)));
        frames_ =
            builder_.CreateGEP(builder_.getInt8Ty(), emit_context_field(lane_, offsetof(ThreadContext, frames)), start);
        const DominatorTree tree(thread_);
        for (Instruction* instruction : instructions_of(thread_)) {
            if (auto* variable = dyn_cast<AllocaInst>(instruction)) {
                const auto bytes = variable->getAllocationSize(module().getDataLayout());
                if (!bytes) thread_.getContext().emitError("SIMT code cannot have an array whose length is a variable");
                insert_before(dispatch_);
                variable->replaceAllUsesWith(
                    address_of(reserve(bytes.value_or(TypeSize::getZero()), variable->getAlign())));
                variable->eraseFromParent();
                continue;
            }
            SmallVector<Use*> later;
            for (Use& use : instruction->uses()) {
                if (!tree.dominates(instruction, use)) later.push_back(&use);
            }
            if (!later.empty()) keep_in_frame(*instruction, later);
        }
        frame_bytes_ = alignTo(frame_bytes_, frame_alignment_);
        start->setOperand(1, builder_.getInt64(frame_bytes_));
    }

    Function& thread_;
    const Job& job_;
    IRBuilder<> builder_;
    ThreadFlow flow_;
    std::vector<BasicBlock*> counted_;
    LaneValues lane_{};
    Value* number_ = nullptr;
    BasicBlock* head_ = nullptr;
    BasicBlock* latch_ = nullptr;
    SwitchInst* dispatch_ = nullptr;
    PHINode* state_ = nullptr;
    Value* frames_ = nullptr;  ///< Those of the warp.
    uint64_t frame_bytes_ = 0;
    Align frame_alignment_;
};

/// Code outside a thread's function asks the device for the variable at each use.
void ask_for_variable(GlobalVariable& variable, uint8_t which) {
    for (Use& use : make_early_inc_range(variable.uses())) {
        auto* place = dyn_cast<Instruction>(use.getUser());
        if (place == nullptr || isa<PHINode>(place)) continue;
        CheckBuilder builder(place);
        use.set(emit_call(builder, "asctune_simt_variable", builder.getPtrTy(), {builder.getInt8(which)}));
    }
}

}  // namespace

Value* emit_context_field(const LaneValues& lane, size_t offset) {
    CheckBuilder builder(lane.prologue->getTerminator());
    return builder.CreateLoad(builder.getPtrTy(),
                              builder.CreateConstGEP1_64(builder.getInt8Ty(), lane.context, offset));
}

void lower_threads(Module& module, const Job& job) {
    follow_calls_of_threads(module, job);
    for (const StringRef name : kThreadVariables) {
        if (GlobalVariable* variable = module.getNamedGlobal(name)) convertUsersOfConstantsToInstructions({variable});
    }
    for (Function& function : module) {
        if (!function.hasFnAttribute(kThreadAttribute)) continue;
        GlobalVariable* declared = module.getNamedGlobal(function.getFnAttribute(kThreadAttribute).getValueAsString());
        declared->replaceAllUsesWith(emit_constant(module, Lowering(function, job).run()));
    }
    for (const auto& [which, name] : enumerate(kThreadVariables)) {
        if (GlobalVariable* variable = module.getNamedGlobal(name)) ask_for_variable(*variable, which);
    }
}

}  // namespace asctune::passes
