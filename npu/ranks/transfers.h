// What the instructions between cards share.
#pragma once

#include "npu/exec/instruction.h"
#include "npu/ranks/rank_launch.h"

namespace asctune::npu {

/// Stops the core if its card is no rank.
RankLaunch& ranks_of(Core& core, const char* call);

/// A write by this core that starts now, still without its data.
std::shared_ptr<Delivery> delivery_to(Core& core, const GlobalPlace& to, int64_t bytes);

}  // namespace asctune::npu
