// One kernel launch, from the virtual NPU or from a profiler. A time of 0 is missing.
#pragma once

#include <functional>
#include <span>

#include "npu/record/record.h"

namespace asctune {

struct Launch : npu::LaunchRecord {
    /// Busy time over core time, by pipe. A profiler can give these without the times.
    std::map<std::string, double> pipe_share;
    /// Means over the cores that only a profiler gives: "ub_conflict_share" and "l2_hit_percent".
    std::map<std::string, double> metrics;

    static Launch from_record(npu::LaunchRecord record);
    [[nodiscard]] double core_time_us() const { return std::max(aiv_us, aic_us); }
};

template <typename Field>
double total(std::span<const Launch> launches, Field field) {
    double sum = 0;
    for (const Launch& launch : launches) sum += static_cast<double>(std::invoke(field, launch));
    return sum;
}

/// One for each source line.
std::vector<npu::Finding> warnings_of(std::span<const Launch> launches);
/// "op.asc:12: message; fix"
std::string one_line(const npu::Finding& warning);

/// The longest launch, or an empty one.
const Launch& main_launch(std::span<const Launch> launches);

}  // namespace asctune
