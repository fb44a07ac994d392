// A pointer into one memory where one into another is wanted. Clang keeps each qualifier as the spelling of a type.
#include "toolkit/passes/front_end.h"

namespace asctune::passes {
namespace {

using namespace clang;

StringRef memory_behind(QualType type, const ASTContext& context) {
    if (const ArrayType* array = context.getAsArrayType(type)) return memory_of(array->getElementType());
    return type->isPointerType() ? memory_of(type->getPointeeType()) : "";
}

void check_flow(QualType wanted, const Expr* value, const ASTContext& context) {
    if (value == nullptr || !wanted.getNonReferenceType()->isPointerType()) return;
    const StringRef to = memory_behind(wanted.getNonReferenceType(), context);
    const StringRef from = memory_behind(value->IgnoreParenImpCasts()->getType(), context);
    if (to.empty() || from.empty() || to == from) return;
    refuse(context, value->getExprLoc(),
           "a " + from + " pointer is given where a " + to + " pointer is needed; copy the data with DataCopy");
}

}  // namespace

StringRef memory_of(QualType type) {
    // In the order of dialect/keywords.h.
    constexpr std::array<StringRef, 8> kMemories{"",       "__gm__", "__ubuf__", "__cbuf__",
                                                 "__ca__", "__cb__", "__cc__",   "__fbuf__"};
    size_t copies = 0;
    for (const auto* marked = type->getAs<AttributedType>(); marked != nullptr;) {
        copies += marked->getAttrKind() == attr::NoDeref ? 1 : 0;
        QualType inner = marked->getModifiedType();
        while (const auto* macro = dyn_cast<MacroQualifiedType>(inner)) inner = macro->getUnderlyingType();
        marked = dyn_cast<AttributedType>(inner);
    }
    return copies < kMemories.size() ? kMemories.at(copies) : "";
}

void check_address_spaces(Stmt& statement, const ASTContext& context) {
    const Call call(statement);
    for (const auto& [index, argument] : llvm::enumerate(call.arguments))
        check_flow(call.callee->getParamDecl(index)->getType(), argument, context);
    if (const auto* assignment = dyn_cast<BinaryOperator>(&statement)) {
        if (assignment->getOpcode() == BO_Assign)
            check_flow(assignment->getLHS()->getType(), assignment->getRHS(), context);
    } else if (const auto* declarations = dyn_cast<DeclStmt>(&statement)) {
        for (const Decl* declaration : declarations->decls()) {
            if (const auto* variable = dyn_cast<VarDecl>(declaration))
                check_flow(variable->getType(), variable->getInit(), context);
        }
    }
}

}  // namespace asctune::passes
