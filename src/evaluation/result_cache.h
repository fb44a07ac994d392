// Results on disk, one file each, so that a second run resumes where the first one stopped.
#pragma once

#include <optional>

#include "src/evaluation/result.h"

namespace asctune {

/// Nothing if there is no such result, or if it is damaged or of another format.
/// The file for whatever `description` decides.
fs::path cache_entry(const fs::path& cache, const std::string& description);
/// Keeps the folder under its size limit.
void prune_results(const fs::path& cache);

std::optional<CaseResult> load_result(const fs::path& file);
void store_result(const fs::path& file, const CaseResult& result);

}  // namespace asctune
