// Working out a project's asctune.toml from its files.
#pragma once

#include "src/project/snapshot.h"
#include "src/support/text.h"

namespace asctune {

struct InferredConfig {
    std::string text;
    Strings open_points;  ///< What could not be worked out, or was only guessed.
};

/// `cases_file` may be empty, for the project's own if it has one.
InferredConfig infer_config(const Snapshot& snapshot, const fs::path& cases_file);

/// The first architecture that the top CMakeLists.txt names, or nothing.
std::string arch_in_cmake(const Sources& sources);

}  // namespace asctune
