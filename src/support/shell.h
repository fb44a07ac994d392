// Text in the commands and scripts that we write for a shell.
#pragma once

#include "src/support/text.h"

namespace asctune {

/// One word, in which a POSIX shell expands nothing.
inline std::string quoted_for_shell(const std::string& text) { return "'" + replace_all(text, "'", R"('\'')") + "'"; }

}  // namespace asctune
