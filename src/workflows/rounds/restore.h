// Getting a round's project back from the log.
#pragma once

#include "src/workflows/rounds/log.h"

namespace asctune {

struct Rollback {
    std::optional<fs::path> attic;  ///< A new folder of the log, with what was replaced or removed, if anything was.
    Strings left_alone;             ///< Files that differ, but lie outside the project, behind a link.
};

/// Makes `root` what it was in `round`.
Rollback roll_back(const RoundLog& log, const Round& round, const fs::path& root);

/// Writes the round's whole project. Throws InputError unless `folder` is new or empty.
void export_round(const RoundLog& log, const Round& round, const fs::path& folder);

}  // namespace asctune
