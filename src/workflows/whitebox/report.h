// The result of a white-box run, for people and as JSON.
#pragma once

#include "src/support/document/document.h"
#include "src/workflows/whitebox/whitebox_run.h"

namespace asctune::whitebox {

/// `commands` has the one that reproduces each fault.
Json campaign_json(const WhiteboxRun& campaign, const Strings& commands);
/// Without `is_whole`, what fits a terminal.
Document campaign_report(const WhiteboxRun& campaign, const Strings& commands, Language language, bool is_whole);

}  // namespace asctune::whitebox
