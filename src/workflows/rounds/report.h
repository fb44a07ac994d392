// Rounds in the terminal, in perf_log.md, in HTML and as JSON.
#pragma once

#include "src/support/document/document.h"
#include "src/workflows/rounds/log.h"
#include "src/workflows/tune/json.h"

namespace asctune {

/// `round` is one of the series, or a baseline that failed.
Document round_report(const Series& series, const Round& round, Language language);
Json round_json(const Series& series, const Round& round);

Document status_report(const Series& series, Language language);
Json status_json(const Series& series);

/// Appends to perf_log.md each round that it lacks, leaving users' own notes alone, and writes rounds.html.
/// Returns the page.
fs::path publish_rounds(const RoundLog& log, Language language);

}  // namespace asctune
