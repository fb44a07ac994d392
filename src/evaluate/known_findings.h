// Findings that do not fail a run: those that the user accepts, and in `tune` those that the baseline has already.
#pragma once

#include "src/evaluate/result.h"
#include "src/project/project.h"

namespace asctune {

/// Turns the accepted findings into warnings, and takes out and returns the standing ones. `changed` are the files in
/// which the program differs from the project.
std::vector<npu::Finding> take_known_findings(Execution& execution, const Project& project, const Sources& changed);

/// Fails a plan whose buffers no longer fit. That is only a warning while no case touches them, but a larger one would.
void check_capacity(CaseResult& result, const CaseResult& baseline);

/// What CheckConfig::standing must be for these results of the baseline to pass. Empty if they have no findings, or
/// if one fails in another way too.
Strings standing_findings_of(const CaseResults& baseline, const Project& project);

/// The text of asctune.toml, with each accepted finding's line number following its code into the changed files.
std::string with_accepted_lines_moved(const std::string& config, const Project& project, const Sources& changed);

}  // namespace asctune
