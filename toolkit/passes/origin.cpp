#include "toolkit/passes/origin.h"

namespace asctune::passes {
namespace {

Author author_of(llvm::StringRef file, const Job& job) {
    if (file.starts_with(job.headers + "/")) return Author::toolkit;
    const bool is_system = file.starts_with("/usr/include/") || file.contains("/include/c++/") ||
                           file.contains("/lib/clang/") || file.empty();
    return is_system ? Author::system : Author::user;
}

}  // namespace

Author author_of(const llvm::Function& function, const Job& job) {
    const llvm::DISubprogram* source = function.getSubprogram();
    return source == nullptr ? Author::system : author_of(source->getFilename(), job);
}

const llvm::DILocation* user_location(const llvm::Instruction& instruction, const Job& job) {
    for (const llvm::DILocation* at = instruction.getDebugLoc(); at != nullptr; at = at->getInlinedAt()) {
        const Author author = author_of(at->getFilename(), job);
        if (author != Author::system) return author == Author::user ? at : nullptr;
    }
    return nullptr;
}

}  // namespace asctune::passes
