// CANN-Bench's cases.csv.
#pragma once

#include "src/project/cases/case.h"
#include "src/support/files.h"

namespace asctune {

inline constexpr int64_t kMostCaseBytes = int64_t{16} << 30;

[[nodiscard]] bool is_yaml(const fs::path& path);

/// Throws InputError with the line and column of the first malformed cell. It takes cases.yaml too.
/// `input_names` are for ranges that are keyed by name.
std::vector<Case> read_cases(const fs::path& path, const std::vector<std::string>& input_names = {});

}  // namespace asctune
