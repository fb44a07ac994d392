#include "src/targets/launch.h"

#include <algorithm>

namespace asctune {

Launch Launch::from_record(npu::LaunchRecord record) {
    Launch launch{std::move(record)};
    if (launch.core_time_us() > 0) {
        for (const auto& [pipe, us] : launch.pipe_us) launch.pipe_share[pipe] = us / launch.core_time_us();
    }
    return launch;
}

const Launch& main_launch(std::span<const Launch> launches) {
    static const Launch kNone;
    return launches.empty() ? kNone : *std::ranges::max_element(launches, {}, &Launch::task_us);
}

}  // namespace asctune
