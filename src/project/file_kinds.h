// What a file of a user's project is, by its name.
#pragma once

#include <filesystem>

namespace asctune {

inline constexpr auto kConfigFile = "asctune.toml";
inline constexpr auto kCasesFile = "cases.csv";
inline constexpr auto kCMakeFile = "CMakeLists.txt";
/// Marks an output folder, and lists what asctune wrote there.
inline constexpr auto kManifestFile = ".asctune-files";

inline bool is_translation_unit(const std::filesystem::path& file) {
    const auto ending = file.extension();
    return ending == ".asc" || ending == ".cpp" || ending == ".cc" || ending == ".cxx" || ending == ".cce";
}

inline bool is_source_file(const std::filesystem::path& file) {
    const auto ending = file.extension();
    return is_translation_unit(file) || ending == ".h" || ending == ".hpp" || ending == ".hh" || ending == ".inc" ||
           ending == ".inl";
}

/// Where a plan puts the shelf's templates.
inline constexpr auto kShelfFolder = "op_kernel/shelf";

inline bool is_shelf_template(const std::filesystem::path& file) { return file.parent_path() == kShelfFolder; }

inline bool is_build_file(const std::filesystem::path& file) {
    return file.filename() == kCMakeFile || file.extension() == ".cmake" || file == kConfigFile;
}

}  // namespace asctune
