// What a scan leaves: its report, its timeline, the cards' profiles, and a line in DESIGN.md.
#pragma once

#include "src/support/document/document.h"
#include "src/workflows/mc2/scan.h"
#include "src/workflows/tune/json.h"

namespace asctune::mc2 {

Document scan_document(const Scan& scan, Language language);
Json scan_json(const Scan& scan);

/// Writes into `out`, or if that is empty the next docs/perf/round_NNN, and returns the folder.
fs::path publish_scan(Operator& project, const Scan& scan, fs::path out, Language language);

}  // namespace asctune::mc2
