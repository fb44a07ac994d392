// Step 1: environment.json.
#pragma once

#include "src/evaluate/targets/target.h"
#include "src/workflows/mc2/project.h"

namespace asctune::mc2 {

inline constexpr auto kEnvironmentFile = "environment.json";

/// Asks the target's toolkit and cards, writes the file, and returns what is wrong.
Strings check_environment(const Operator& project, const npu::Chip& chip, Target& target);

/// The copies that exist, beside the sources or among the documents.
std::vector<fs::path> environment_files(const fs::path& root);
/// What keeps the recorded check from passing.
std::vector<Phrase> environment_faults(const fs::path& root);

}  // namespace asctune::mc2
