// A source file cut into its functions, constants and macros. It works on tokens, so it also serves code that our
// compiler cannot build.
#pragma once

#include "src/support/text.h"

namespace asctune {

struct Declaration {
    std::string name;
    std::string scope;  ///< "AscendC::Reg::"
    uint32_t line = 0;
    /// A function's text up to its body. Empty for anything else.
    std::string signature;
    /// The tokens of each statement, without comments or layout.
    std::vector<Strings> statements;
};

/// Members of namespaces and classes count one by one. A file that is not C++ is cut at its `def` lines.
std::vector<Declaration> declarations_in(const std::string& text, bool is_cpp = true);

}  // namespace asctune
