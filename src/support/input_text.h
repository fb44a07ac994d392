// What any text file from a user must be before it is parsed: of a bounded size, and in UTF-8.
#pragma once

#include "src/support/files.h"

namespace asctune {

inline constexpr size_t kMostDataBytes = size_t{4} << 20;

/// Throws InputError, without reading it, for a file of more than `most_bytes`.
std::string read_bounded(const fs::path& path, size_t most_bytes);
/// Throws InputError with the line of the first byte that is not UTF-8. `text` starts at `first_line` of `origin`.
void require_utf8(std::string_view text, const fs::path& origin, size_t first_line = 1);

}  // namespace asctune
