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

/// The top CMakeLists.txt without its comments, or nothing.
std::string cmake_text(const Sources& sources);
/// The first that the text names, by itself or by a chip: "dav-2201", "dav-3510" or nothing.
std::string first_arch_in(const std::string& text);

}  // namespace asctune
