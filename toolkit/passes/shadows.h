// The shadow of a value has a bit set for each of its bits that comes from a variable which nobody has assigned.
#pragma once

#include "toolkit/passes/llvm.h"

namespace asctune::passes {

struct Shadow {
    llvm::Value* bits;
    llvm::Value* origin;  ///< The site that declares the variable.
};

/// An integer as wide as `type`, or null for the types whose values are not followed.
llvm::IntegerType* shadow_type(llvm::Type* type, const llvm::DataLayout& layout);

/// Whether the result has a shadow if an operand has one.
bool passes_shadow(const llvm::Instruction& instruction);

/// The shadow of the result of such an instruction, but not of a phi. `of` gives those of the operands.
Shadow emit_shadow(llvm::IRBuilder<>& builder, llvm::Instruction& instruction,
                   llvm::function_ref<Shadow(llvm::Value*)> of);

}  // namespace asctune::passes
