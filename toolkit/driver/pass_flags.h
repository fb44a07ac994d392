// What clang is told in each pass.
#pragma once

#include "toolkit/driver/installation.h"
#include "toolkit/driver/sources.h"

namespace asctune::driver {

enum class Pass : uint8_t { vector, cube, host };

/// The cube pass is left out unless a kernel may need it.
std::vector<Pass> passes_for(const Sources& sources, const Options& options);

/// The start of the command: all that a precompiled header and the sources that use it must agree on.
Arguments language_command(Pass pass, const Options& options, const Installation& toolkit);

/// The rest, for turning these sources into an object.
Arguments object_flags(Pass pass, const Sources& sources, const Options& options, const Installation& toolkit);

}  // namespace asctune::driver
