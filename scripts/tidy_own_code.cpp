// A clang-tidy plugin that keeps every check out of system headers, where they spend most of their time for nothing.
#include <clang-tidy/ClangTidyCheck.h>
#include <clang-tidy/ClangTidyModule.h>
#include <clang-tidy/ClangTidyModuleRegistry.h>

namespace {

using namespace clang;

class OwnCodeOnly final : public tidy::ClangTidyCheck {
public:
    using ClangTidyCheck::ClangTidyCheck;

    // The translation unit is matched before anything in it, so the narrower scope holds for the whole walk.
    void registerMatchers(ast_matchers::MatchFinder* finder) override {
        finder->addMatcher(ast_matchers::translationUnitDecl(), this);
    }

    void check(const ast_matchers::MatchFinder::MatchResult& match) override {
        std::vector<Decl*> own;
        for (Decl* declaration : match.Context->getTranslationUnitDecl()->decls()) {
            const SourceLocation where = declaration->getLocation();
            if (where.isValid() && !match.SourceManager->isInSystemHeader(where)) own.push_back(declaration);
        }
        match.Context->setTraversalScope(own);
    }
};

class Checks final : public tidy::ClangTidyModule {
public:
    void addCheckFactories(tidy::ClangTidyCheckFactories& factories) override {
        factories.registerCheck<OwnCodeOnly>("asctune-own-code-only");
    }
};

const tidy::ClangTidyModuleRegistry::Add<Checks> kRegistration("asctune", "Skips system headers");

}  // namespace
