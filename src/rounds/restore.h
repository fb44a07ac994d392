// Getting a round's project back from the log.
#pragma once

#include "src/rounds/log.h"

namespace asctune {

/// Makes `root` what it was in `round`. What it replaces or removes goes to a new folder of the log, which it returns:
/// nothing if there was no such file.
std::optional<fs::path> roll_back(const RoundLog& log, const Round& round, const fs::path& root);

/// Writes the round's whole project. Throws InputError unless `folder` is new or empty.
void export_round(const RoundLog& log, const Round& round, const fs::path& folder);

}  // namespace asctune
