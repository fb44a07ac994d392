#include "toolkit/passes/shadows.h"

namespace asctune::passes {
namespace {

using namespace llvm;

using ShadowOf = function_ref<Shadow(Value*)>;

/// The optimiser packs small structures into words, so whatever takes a word apart must be exact. Null for the rest.
Value* emit_exact_bits(IRBuilder<>& builder, Instruction& instruction, ShadowOf of, Type* type) {
    Value* a = instruction.getOperand(0);
    if (isa<TruncInst, ZExtInst, SExtInst, BitCastInst, PtrToIntInst, IntToPtrInst>(instruction))
        return builder.CreateIntCast(of(a).bits, type, isa<SExtInst>(instruction));
    if (!isa<BinaryOperator, ICmpInst>(instruction) || !a->getType()->isIntegerTy()) return nullptr;
    Value* b = instruction.getOperand(1);
    Value* in_a = of(a).bits;
    Value* in_b = of(b).bits;
    Value* either = builder.CreateOr(in_a, in_b);
    a = builder.CreateFreeze(a);
    b = builder.CreateFreeze(b);
    if (const auto* comparison = dyn_cast<ICmpInst>(&instruction)) {
        if (comparison->isEquality()) {
            Value* differences = builder.CreateAnd(builder.CreateXor(a, b), builder.CreateNot(either));
            return builder.CreateAnd(builder.CreateIsNotNull(either), builder.CreateIsNull(differences));
        }
        // It is settled if the extremes agree.
        const unsigned width = a->getType()->getIntegerBitWidth();
        const APInt sign = comparison->isSigned() ? APInt::getSignMask(width) : APInt::getZero(width);
        const auto least = [&](Value* x, Value* in) {
            return builder.CreateAnd(builder.CreateXor(x, sign), builder.CreateNot(in));
        };
        const auto most = [&](Value* x, Value* in) { return builder.CreateOr(builder.CreateXor(x, sign), in); };
        const CmpInst::Predicate order = comparison->getUnsignedPredicate();
        Value* varies = builder.CreateXor(builder.CreateICmp(order, least(a, in_a), most(b, in_b)),
                                          builder.CreateICmp(order, most(a, in_a), least(b, in_b)));
        return builder.CreateAnd(varies, builder.CreateIsNotNull(either));
    }
    switch (instruction.getOpcode()) {
        case Instruction::Or: a = builder.CreateNot(a), b = builder.CreateNot(b); [[fallthrough]];
        case Instruction::And:
            return builder.CreateAnd(either, builder.CreateAnd(builder.CreateOr(a, in_a), builder.CreateOr(b, in_b)));
        case Instruction::Xor: return either;
        case Instruction::Add:
        case Instruction::Sub:
        case Instruction::Mul: return builder.CreateOr(either, builder.CreateNeg(either));
        default: break;
    }
    if (!instruction.isShift()) return nullptr;
    Value* amount = builder.CreateURem(b, ConstantInt::get(type, type->getIntegerBitWidth()));
    return builder.CreateOr(builder.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(), in_a, amount),
                            builder.CreateSExt(builder.CreateIsNotNull(in_b), type));
}

}  // namespace

IntegerType* shadow_type(Type* type, const DataLayout& layout) {
    if (!type->isIntOrPtrTy() && !type->isFloatingPointTy()) return nullptr;
    return IntegerType::get(type->getContext(), layout.getTypeSizeInBits(type));
}

bool passes_shadow(const Instruction& instruction) {
    // A `freeze` is the optimiser's sign that it uses a value which the source may never look at.
    return shadow_type(instruction.getType(), instruction.getDataLayout()) != nullptr &&
           (isa<PHINode, SelectInst, CastInst, BinaryOperator, UnaryOperator, CmpInst, GetElementPtrInst>(
                instruction) ||
            (isa<IntrinsicInst>(instruction) && !instruction.mayReadOrWriteMemory()));
}

Shadow emit_shadow(IRBuilder<>& builder, Instruction& instruction, ShadowOf of) {
    Type* type = shadow_type(instruction.getType(), instruction.getDataLayout());
    if (auto* choice = dyn_cast<SelectInst>(&instruction)) {
        Value* condition = builder.CreateFreeze(choice->getCondition());
        const Shadow of_condition = of(choice->getCondition());
        const Shadow first = of(choice->getTrueValue());
        const Shadow second = of(choice->getFalseValue());
        return {builder.CreateOr(builder.CreateSelect(condition, first.bits, second.bits),
                                 builder.CreateSExt(of_condition.bits, type)),
                builder.CreateSelect(of_condition.bits, of_condition.origin,
                                     builder.CreateSelect(condition, first.origin, second.origin))};
    }
    Value* any = builder.getFalse();
    Value* origin = ConstantPointerNull::get(builder.getPtrTy());
    for (Value* operand : instruction.operand_values()) {
        const Shadow shadow = of(operand);
        if (isa<ConstantPointerNull>(shadow.origin)) continue;
        Value* is_set = builder.CreateIsNotNull(shadow.bits);
        any = builder.CreateOr(is_set, any);
        origin = isa<ConstantPointerNull>(origin) ? shadow.origin : builder.CreateSelect(is_set, shadow.origin, origin);
    }
    Value* exact = emit_exact_bits(builder, instruction, of, type);
    return {exact != nullptr ? exact : builder.CreateSExt(any, type), origin};
}

}  // namespace asctune::passes
