// Which files are C++ and which describe its build, by their names.
#pragma once

#include <filesystem>

namespace asctune {

inline constexpr auto kConfigFile = "asctune.toml";
inline constexpr auto kCMakeFile = "CMakeLists.txt";

inline bool is_translation_unit(const std::filesystem::path& file) {
    const auto ending = file.extension();
    return ending == ".asc" || ending == ".cpp" || ending == ".cc" || ending == ".cxx" || ending == ".cce";
}

inline bool is_source_file(const std::filesystem::path& file) {
    const auto ending = file.extension();
    return is_translation_unit(file) || ending == ".h" || ending == ".hpp" || ending == ".hh" || ending == ".inc" ||
           ending == ".inl";
}

inline bool is_build_file(const std::filesystem::path& file) {
    return file.filename() == kCMakeFile || file.extension() == ".cmake" || file == kConfigFile;
}

}  // namespace asctune
