// Carries out one command line: compiles each source, then links, archives or leaves the objects.
#pragma once

#include "toolkit/driver/options.h"

namespace asctune::driver {

/// False if clang or the linker failed. They have then said why.
bool build(Options options);

}  // namespace asctune::driver
