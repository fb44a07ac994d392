// A pointer into one memory where one into another is wanted. Clang keeps each qualifier as the spelling of a type.
#include "toolkit/passes/front_end.h"

namespace asctune::passes {
namespace {

using namespace clang;

StringRef memory_behind(QualType type, const ASTContext& context) {
    if (const ArrayType* array = context.getAsArrayType(type)) return memory_of(array->getElementType());
    return type->isPointerType() ? memory_of(type->getPointeeType()) : "";
}

/// Without typed pointers, clang chooses among such overloads by something else.
bool is_overloaded_for_qualifiers(const FunctionDecl& callee, const ASTContext& context) {
    if (author_of(callee) != Author::user) return false;
    const FunctionDecl* pattern = callee.getTemplateInstantiationPattern(/*ForDefinition=*/false);
    const FunctionDecl& written = pattern != nullptr ? *pattern : callee;
    const auto differs = [&](const auto& pair) {
        const QualType first = std::get<0>(pair)->getType().getNonReferenceType();
        const QualType second = std::get<1>(pair)->getType().getNonReferenceType();
        const auto takes_pointer = [](QualType type) {
            return type->isPointerType() || type->isTemplateTypeParmType();
        };
        return takes_pointer(first) && takes_pointer(second) &&
               memory_behind(first, context) != memory_behind(second, context);
    };
    return llvm::any_of(written.getDeclContext()->getRedeclContext()->lookup(written.getDeclName()),
                        [&](const NamedDecl* found) {
                            const FunctionDecl* other = found->getUnderlyingDecl()->getAsFunction();
                            return other != nullptr && other->getCanonicalDecl() != written.getCanonicalDecl() &&
                                   other->param_size() == written.param_size() &&
                                   llvm::any_of(llvm::zip(written.parameters(), other->parameters()), differs);
                        });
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
    // The driver knows these words, and compiles again with typed pointers.
    if (call.callee != nullptr && !current_job().typed_pointers && is_overloaded_for_qualifiers(*call.callee, context))
        refuse(context, call.callee->getLocation(), "this function is overloaded for qualifiers");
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
