// What helps with typing a command line: examples and completion.
#pragma once

#include <string>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace asctune {

void add_examples(CLI::App& app);
/// For bash, and for zsh through its bashcompinit.
std::string completion_script(const CLI::App& app);

}  // namespace asctune
