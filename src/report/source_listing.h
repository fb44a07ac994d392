// A kernel's source, with the time of each line beside it.
#pragma once

#include "src/project/snapshot.h"
#include "src/report/document.h"
#include "src/targets/launch.h"

namespace asctune {

/// The parts of the project's files in which the launch spends time.
Figure annotated_source(const Launch& launch, const Snapshot& snapshot, const Sources& changed);

}  // namespace asctune
