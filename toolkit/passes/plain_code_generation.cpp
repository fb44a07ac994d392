// With typed pointers, clang reads the source in SYCL's device mode, only to have its address spaces. Code generated
// in that mode could not throw, so the mode is off from just before clang's code generator until just after it.
#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

namespace asctune::passes {
namespace {

using namespace clang;

/// The code generator may load declarations from a precompiled header, which come through here again.
int depth = 0;

class Switch : public ASTConsumer {
public:
    Switch(LangOptions& language, bool is_after) : language_(language), step_(is_after ? -1 : 1) {}

    bool HandleTopLevelDecl(DeclGroupRef /*group*/) override {
        turn();
        return true;
    }
    void HandleCXXStaticMemberVarInstantiation(VarDecl* /*variable*/) override { turn(); }
    void HandleVTable(CXXRecordDecl* /*record*/) override { turn(); }
    void HandleTranslationUnit(ASTContext& /*context*/) override { turn(); }

private:
    void turn() {
        depth += step_;
        language_.SYCLIsDevice = was_on_ && depth == 0;
    }

    LangOptions& language_;
    int step_;
    bool was_on_ = language_.SYCLIsDevice;
};

template <bool kIsAfter>
class Action : public PluginASTAction {
public:
    std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler, StringRef /*file*/) override {
        return std::make_unique<Switch>(compiler.getLangOpts(), kIsAfter);
    }
    bool ParseArgs(const CompilerInstance& /*compiler*/, const std::vector<std::string>& /*arguments*/) override {
        return true;
    }
    ActionType getActionType() override { return kIsAfter ? AddAfterMainAction : AddBeforeMainAction; }
};

const FrontendPluginRegistry::Add<Action<false>> kOff("asctune_sycl_off", "Leaves SYCL's device mode");
const FrontendPluginRegistry::Add<Action<true>> kOn("asctune_sycl_on", "Returns to it");

}  // namespace
}  // namespace asctune::passes
