// What the instructions between cards share.
#pragma once

#include "npu/exec/core.h"
#include "npu/ranks/rank_launch.h"

namespace asctune::npu {

/// Stops the core if its card is no rank.
RankLaunch& ranks_of(Core& core, const char* call);

}  // namespace asctune::npu
