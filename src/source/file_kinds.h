// What a file of a user's project is, by its name.
#pragma once

#include "src/source/source_kinds.h"

namespace asctune {

inline constexpr auto kCasesFile = "cases.csv";
/// Marks an output folder, and lists what asctune wrote there.
inline constexpr auto kManifestFile = ".asctune-files";

/// Where a plan puts the shelf's templates.
inline constexpr auto kShelfFolder = "op_kernel/shelf";
inline constexpr auto kDispatchFile = "op_kernel/shelf_dispatch.h";

inline bool is_shelf_template(const std::filesystem::path& file) { return file.parent_path() == kShelfFolder; }

}  // namespace asctune
