// A clang plugin that writes the user's part of the AST as JSON, in the form that src/source/node.h describes.
// The workbench so needs none of clang's headers or libraries.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <clang/Lex/Lexer.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/JSON.h>

namespace asctune::syntax {
namespace {

using namespace clang;
using llvm::json::Array;
using llvm::json::Object;

/// Members of a template's instances stand for the member as it is written.
int64_t identity_of(const Decl* declaration) {
    if (const auto* used = dyn_cast<UsingShadowDecl>(declaration)) declaration = used->getTargetDecl();
    if (const auto* pattern = dyn_cast<FunctionTemplateDecl>(declaration)) declaration = pattern->getTemplatedDecl();
    if (const auto* function = dyn_cast<FunctionDecl>(declaration)) {
        if (const FunctionDecl* pattern = function->getTemplateInstantiationPattern()) function = pattern;
        declaration = function->getDefinition() != nullptr ? function->getDefinition() : function;
    }
    return static_cast<int64_t>(declaration->getLocation().getRawEncoding());
}

/// Leaves out what the compiler adds and the user did not write.
const Stmt* as_written(const Stmt* statement) {
    const auto* expression = dyn_cast<Expr>(statement);
    if (expression == nullptr) return statement;
    if (const auto* list = dyn_cast<InitListExpr>(expression); list != nullptr && list->getSyntacticForm() != nullptr)
        return list->getSyntacticForm();
    const Expr* inner = expression->IgnoreImplicit();
    const auto* built = dyn_cast<CXXConstructExpr>(inner);
    if (built != nullptr && built->getNumArgs() > 0 && built->getSourceRange() == built->getArg(0)->getSourceRange())
        inner = built->getArg(0);
    return inner == expression ? expression : as_written(inner);
}

class Exporter {
public:
    explicit Exporter(const ASTContext& context) : context_(context), sources_(context.getSourceManager()) {}

    Object run() {
        Array nodes;
        for (const Decl* declaration : context_.getTranslationUnitDecl()->noload_decls()) add(nodes, declaration);
        return Object{{"files", Array(files_)}, {"nodes", std::move(nodes)}};
    }

private:
    Object node(StringRef kind, SourceRange range, const std::string& name = "", QualType type = {}) {
        Object node{{"kind", kind}, {"name", name}};
        if (!type.isNull()) {
            const QualType shown = type->isDependentType() ? type : type.getCanonicalType();
            node["type"] = shown.getNonReferenceType().getUnqualifiedType().getAsString(context_.getPrintingPolicy());
            node["constant"] = type.getNonReferenceType().isConstQualified();
            node["reference"] = type->isReferenceType();
        }
        const auto in_file =
            Lexer::makeFileCharRange(CharSourceRange::getTokenRange(range), sources_, context_.getLangOpts());
        const auto place = in_file.isValid() ? in_file
                                             : Lexer::getAsCharRange(sources_.getExpansionRange(range), sources_,
                                                                     context_.getLangOpts());
        if (place.isInvalid()) return node;
        llvm::SmallString<256> file = sources_.getFilename(place.getBegin());
        if (llvm::sys::fs::make_absolute(file)) return node;
        const auto known = llvm::find(files_, file.str());
        node["place"] = Array{known - files_.begin(), sources_.getFileOffset(place.getBegin()),
                              sources_.getFileOffset(place.getEnd()), sources_.getSpellingLineNumber(place.getBegin())};
        node["in_macro"] = in_file.isInvalid();
        if (known == files_.end()) files_.emplace_back(file);
        return node;
    }

    void add(Array& nodes, const Decl* declaration) {
        const SourceLocation place = sources_.getExpansionLoc(declaration->getLocation());
        if (declaration->isImplicit() || place.isInvalid() || sources_.isInSystemHeader(place)) return;
        if (isa<LinkageSpecDecl>(declaration)) {
            for (const Decl* inner : cast<DeclContext>(declaration)->noload_decls()) add(nodes, inner);
            return;
        }
        const auto* pattern = dyn_cast<TemplateDecl>(declaration);
        const bool has_pattern = pattern != nullptr && pattern->getTemplatedDecl() != nullptr;
        const auto* named = dyn_cast<NamedDecl>(has_pattern ? pattern->getTemplatedDecl() : declaration);
        if (named == nullptr) return;
        Array children;
        if (has_pattern) {
            for (const NamedDecl* parameter : *pattern->getTemplateParameters()) add(children, parameter);
        }
        Object result = node(kind_of(named), declaration->getSourceRange(), named->getNameAsString(), type_of(named));
        result["id"] = identity_of(named);
        add_parts(children, named);
        result["children"] = std::move(children);
        nodes.push_back(std::move(result));
    }

    static StringRef kind_of(const NamedDecl* declaration) {
        for (const auto* annotation : declaration->specific_attrs<AnnotateAttr>()) {
            if (annotation->getAnnotation() == "asctune.kernel") return "kernel";
            if (annotation->getAnnotation() == "asctune.vector") return "vector_function";
        }
        if (isa<FunctionDecl>(declaration)) return "function";
        if (isa<ParmVarDecl>(declaration)) return "parameter";
        if (isa<VarDecl, EnumConstantDecl>(declaration)) return "variable";
        if (isa<FieldDecl>(declaration)) return "field";
        if (isa<TemplateTypeParmDecl>(declaration)) return "type_parameter";
        if (isa<NonTypeTemplateParmDecl>(declaration)) return "value_parameter";
        if (isa<TypedefNameDecl>(declaration)) return "alias";
        if (isa<NamespaceDecl>(declaration)) return "space";
        return isa<CXXRecordDecl>(declaration) ? "record" : "other";
    }

    [[nodiscard]] QualType type_of(const NamedDecl* declaration) const {
        if (const auto* function = dyn_cast<FunctionDecl>(declaration)) return function->getReturnType();
        if (const auto* value = dyn_cast<ValueDecl>(declaration)) return value->getType();
        const auto* type = dyn_cast<TypeDecl>(declaration);
        return type != nullptr ? context_.getTypeDeclType(type) : QualType();
    }

    void add_parts(Array& children, const NamedDecl* declaration) {
        if (const auto* function = dyn_cast<FunctionDecl>(declaration)) {
            for (const ParmVarDecl* parameter : function->parameters()) add(children, parameter);
            if (const auto* constructor = dyn_cast<CXXConstructorDecl>(function))
                add_initializers(children, constructor);
            if (function->doesThisDeclarationHaveABody()) add(children, function->getBody());
        } else if (const auto* variable = dyn_cast<VarDecl>(declaration)) {
            const auto* built = dyn_cast_or_null<CXXConstructExpr>(variable->getInit());
            const bool is_bare = built != nullptr && built->getNumArgs() == 0;
            if (variable->hasInit() && !is_bare) add(children, variable->getInit());
        } else if (const auto* field = dyn_cast<FieldDecl>(declaration)) {
            if (field->getInClassInitializer() != nullptr) add(children, field->getInClassInitializer());
        } else if (const auto* scope = dyn_cast<DeclContext>(declaration)) {
            for (const Decl* inner : scope->noload_decls()) add(children, inner);
        }
    }

    void add_initializers(Array& children, const CXXConstructorDecl* constructor) {
        for (const CXXCtorInitializer* initializer : constructor->inits()) {
            if (!initializer->isWritten() || !initializer->isMemberInitializer()) continue;
            Object result =
                node("initializer", initializer->getSourceRange(), initializer->getMember()->getNameAsString());
            result["refers"] = identity_of(initializer->getMember());
            result["children"] = list_of({initializer->getInit()});
            children.push_back(std::move(result));
        }
    }

    Array list_of(ArrayRef<const Stmt*> statements) {
        Array nodes;
        for (const Stmt* statement : statements) add(nodes, statement);
        return nodes;
    }

    void add(Array& nodes, const Stmt* statement) {
        if (statement == nullptr) {
            nodes.push_back(Object{{"kind", "empty"}, {"name", ""}});
        } else if (const auto* attributed = dyn_cast<AttributedStmt>(statement)) {
            add(nodes, attributed->getSubStmt());
        } else if (!isa<CXXDefaultArgExpr, ImplicitValueInitExpr>(as_written(statement))) {
            nodes.push_back(describe(as_written(statement)));
        }
    }

    Object with(StringRef kind, const Stmt* statement, const std::string& name, Array children) {
        const auto* expression = dyn_cast<Expr>(statement);
        Object result = node(kind, statement->getSourceRange(), name, expression ? expression->getType() : QualType());
        Expr::EvalResult known;
        if (expression != nullptr && !expression->getType().isNull() && !expression->isInstantiationDependent() &&
            !expression->containsErrors() && expression->getType()->isIntegralOrEnumerationType() &&
            expression->EvaluateAsInt(known, context_))
            result["value"] = known.Val.getInt().extOrTrunc(64).getSExtValue();
        result["children"] = std::move(children);
        return result;
    }

    Object plain(StringRef kind, const Stmt* statement, const std::string& name = "") {
        return with(kind, statement, name, list_of(SmallVector<const Stmt*>(statement->children())));
    }

    /// A member of `this` is a name like any other.
    Object reference(const Stmt* statement, const Expr* base, DeclarationName name, const Decl* declaration) {
        const bool is_name = base == nullptr || isa<CXXThisExpr>(base->IgnoreImplicit());
        Object result =
            with(is_name ? "name" : "member", statement, name.getAsString(), is_name ? Array() : list_of({base}));
        if (declaration != nullptr) result["refers"] = identity_of(declaration);
        return result;
    }

    std::optional<Object> describe_reference(const Stmt* s) {
        if (const auto* e = dyn_cast<DeclRefExpr>(s))
            return reference(s, nullptr, e->getNameInfo().getName(), e->getDecl());
        if (const auto* e = dyn_cast<MemberExpr>(s))
            return reference(s, e->getBase(), e->getMemberNameInfo().getName(), e->getMemberDecl());
        if (const auto* e = dyn_cast<CXXDependentScopeMemberExpr>(s))
            return reference(s, e->isImplicitAccess() ? nullptr : e->getBase(), e->getMember(), nullptr);
        if (const auto* e = dyn_cast<DependentScopeDeclRefExpr>(s))
            return reference(s, nullptr, e->getDeclName(), nullptr);
        const auto* overloads = dyn_cast<OverloadExpr>(s);
        if (overloads == nullptr) return std::nullopt;
        const auto* member = dyn_cast<UnresolvedMemberExpr>(s);
        return reference(s, member == nullptr || member->isImplicitAccess() ? nullptr : member->getBase(),
                         overloads->getName(), overloads->getNumDecls() == 1 ? *overloads->decls_begin() : nullptr);
    }

    std::optional<Object> describe_statement(const Stmt* s) {
        if (const auto* loop = dyn_cast<ForStmt>(s))
            return with("for_loop", s, "",
                        list_of({loop->getInit(), loop->getCond(), loop->getInc(), loop->getBody()}));
        if (const auto* loop = dyn_cast<WhileStmt>(s))
            return with("loop", s, "while", list_of({loop->getCond(), loop->getBody()}));
        if (const auto* loop = dyn_cast<DoStmt>(s))
            return with("loop", s, "do", list_of({loop->getCond(), loop->getBody()}));
        if (const auto* loop = dyn_cast<CXXForRangeStmt>(s))
            return with("loop", s, "for", list_of({loop->getRangeInit(), loop->getBody()}));
        if (const auto* branch = dyn_cast<IfStmt>(s)) {
            return with("branch", s, branch->isConstexpr() ? "if constexpr" : "if",
                        list_of({branch->getCond(), branch->getThen(), branch->getElse(), branch->getInit()}));
        }
        if (const auto* declarations = dyn_cast<DeclStmt>(s)) {
            Array children;
            for (const Decl* declaration : declarations->decls()) add(children, declaration);
            return with("declarations", s, "", std::move(children));
        }
        if (isa<CompoundStmt>(s)) return plain("block", s);
        if (isa<ReturnStmt>(s)) return plain("jump", s, "return");
        if (isa<BreakStmt>(s)) return plain("jump", s, "break");
        if (isa<ContinueStmt>(s)) return plain("jump", s, "continue");
        return isa<GotoStmt>(s) ? std::optional(plain("jump", s, "goto")) : std::nullopt;
    }

    Object describe(const Stmt* s) {
        if (auto result = describe_reference(s)) return std::move(*result);
        if (auto result = describe_statement(s)) return std::move(*result);
        if (const auto* e = dyn_cast<CXXOperatorCallExpr>(s)) {
            // The object is the callee, as it is in a template.
            if (e->getOperator() == OO_Call)
                return with("call", s, "", list_of(SmallVector<const Stmt*>(e->arguments())));
            const bool is_unary =
                e->getNumArgs() == 1 || e->getOperator() == OO_PlusPlus || e->getOperator() == OO_MinusMinus;
            const StringRef kind = is_unary ? "unary" : e->getOperator() == OO_Subscript ? "subscript" : "binary";
            return with(kind, s, getOperatorSpelling(e->getOperator()),
                        is_unary ? list_of({e->getArg(0)}) : list_of({e->getArg(0), e->getArg(1)}));
        }
        if (const auto* e = dyn_cast<BinaryOperator>(s)) return plain("binary", s, e->getOpcodeStr().str());
        if (const auto* e = dyn_cast<UnaryOperator>(s))
            return plain("unary", s, UnaryOperator::getOpcodeStr(e->getOpcode()).str());
        if (const auto* e = dyn_cast<LambdaExpr>(s)) {
            Array children;
            add_parts(children, e->getCallOperator());
            return with("function", s, "", std::move(children));
        }
        if (isa<CallExpr>(s)) return plain("call", s);
        if (isa<ArraySubscriptExpr>(s)) return plain("subscript", s, "[]");
        if (isa<ConditionalOperator>(s)) return plain("choice", s);
        if (isa<ParenExpr>(s)) return plain("parentheses", s);
        if (isa<ExplicitCastExpr>(s)) return plain("cast", s);
        if (isa<IntegerLiteral, FloatingLiteral, CXXBoolLiteralExpr, CXXNullPtrLiteralExpr, StringLiteral>(s))
            return plain("literal", s);
        if (isa<CXXConstructExpr, CXXUnresolvedConstructExpr, InitListExpr, ParenListExpr>(s)) return plain("list", s);
        return plain("other", s, s->getStmtClassName());
    }

    const ASTContext& context_;
    const SourceManager& sources_;
    std::vector<std::string> files_;
};

class Writer : public ASTConsumer {
public:
    explicit Writer(std::string path) : path_(std::move(path)) {}

    void HandleTranslationUnit(ASTContext& context) override {
        std::error_code error;
        llvm::raw_fd_ostream(path_, error) << llvm::json::Value(Exporter(context).run());
    }

private:
    std::string path_;
};

class Action : public PluginASTAction {
public:
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& /*compiler*/, StringRef /*file*/) override {
        return std::make_unique<Writer>(path_);
    }
    bool ParseArgs(const CompilerInstance& /*compiler*/, const std::vector<std::string>& arguments) override {
        path_ = arguments.front();
        return true;
    }
    ActionType getActionType() override { return AddAfterMainAction; }

private:
    std::string path_;
};

const FrontendPluginRegistry::Add<Action> kRegistration("asctune_syntax", "Writes the user's AST as JSON");

}  // namespace
}  // namespace asctune::syntax
