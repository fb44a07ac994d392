// Finds accesses of different ranks to one rank's symmetric memory that no meeting lies between.
#pragma once

#include <optional>

#include "npu/ranks/message.h"

namespace asctune::npu {

class RankRaces {
public:
    /// Compares an access with the earlier ones, and keeps it. They must come in the order of their `before`.
    std::optional<Finding> examine(const Touch& touch, const Allocation& allocation);
    /// Forgets what is over by this meeting.
    void forget(uint64_t meeting);

private:
    /// By rank, as a rank's own accesses are the business of its cores' checks.
    std::map<int32_t, std::vector<Touch>> reads_;
    std::map<int32_t, std::vector<Touch>> writes_;
};

}  // namespace asctune::npu
