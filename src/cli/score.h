// Scoring as the last step of `tune`.
#pragma once

#include "src/cli/setup.h"
#include "src/workflows/tune/json.h"

namespace asctune {

/// Throws now what score_tuning would throw for the options, so that a long search need not fail at its end.
void require_scorable(const Options& options, const Project& project, const OutputFolder& out);
/// Scores the baseline and then the winner in an output folder of `tune`. Returns the exit status.
int score_tuning(const Options& options, const fs::path& folder, Json& json);

}  // namespace asctune
