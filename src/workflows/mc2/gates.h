// The gates that need no run: the documents, and the order of the steps.
#pragma once

#include "src/workflows/mc2/project.h"

namespace asctune::mc2 {

/// Each function returns what keeps its gate shut.
using Faults = std::vector<Phrase>;

/// For files under docs/: missing, empty, or with a prompt left in them.
Faults unfilled(const Operator& project, const Strings& documents);
Faults unconfirmed_red_lines(const Operator& project);

/// The files that differ from the base project's. None if there is no base.
Strings changed_files(const Operator& project);
/// Sources that changed before the gates of steps 1 and 2 had passed, and files that must not change at all.
/// It notes in the history what it sees.
Faults breaches_of_order(Operator& project);

}  // namespace asctune::mc2
