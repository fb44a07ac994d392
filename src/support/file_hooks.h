// The workbench's end of toolkit/hooks: which files a project's commands read, in all processes that they start.
#pragma once

#include "src/support/process.h"

namespace asctune {

/// A command with this environment reports what it reads, and never writes to a file that private copies share.
const Environment& hooked_environment();

/// The entries of toolkit/hooks/watch.h that have come since `seen`, each once. It advances `seen`.
Strings accesses_since(size_t& seen);

}  // namespace asctune
