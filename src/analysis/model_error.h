// How far the virtual NPU's times may be from a card's. Every report reads it from here.
#pragma once

#include "src/targets/launch.h"

namespace asctune {

/// As a share of the time, for this kind of kernel. It is assumed, and the same for all kinds, until it is measured.
inline double model_error(const Launch& /*launch*/) { return 0.15; }

}  // namespace asctune
