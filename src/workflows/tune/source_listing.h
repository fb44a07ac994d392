// A kernel's source, with the time of each line beside it.
#pragma once

#include "src/evaluate/targets/launch.h"
#include "src/project/snapshot.h"
#include "src/support/document/document.h"

namespace asctune {

/// The parts of the project's files in which the launch spends time.
Figure annotated_source(const Launch& launch, const Snapshot& snapshot, const Sources& changed);

}  // namespace asctune
