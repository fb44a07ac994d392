// The search for the paths of a tiling function, guided by the branches that it takes and the numbers that it compares.
#pragma once

#include "toolkit/operator/mutation.h"

namespace asctune::runner {

struct Sample {
    Call call;
    Plan plan;
    Cost cost;

    /// Whether both go the same way with the same types.
    [[nodiscard]] bool shares_path(const Sample& other) const;
};

struct Exploration {
    std::vector<Sample> paths;     ///< The plainest call on each.
    std::vector<Sample> refusals;  ///< The plainest for each line that refuses a call, crashes or loops.
    std::set<Edge> edges;          ///< That any call has taken.
    size_t calls = 0;
};

Sample sample_of(Host& host, Call call, double most_elements = kMostElements);
/// The effort is counted in calls and branches, never in time, so a seed always gives the same result.
Exploration explore(Host& host, Mutator& mutator, size_t most_calls);
/// The plainest call near `start` that `keeps` what matters.
Sample shrunk(Host& host, Sample start, const std::function<bool(const Sample&)>& keeps);

std::vector<Sample> plainest_first(std::vector<Sample> samples);

/// Enough for every core to have several tiles that fill its buffer.
inline constexpr double kMostGrownElements = 1 << 22;
/// `base` at another size, if the operator takes it and it is no odder. A `rank` of 0 keeps its own.
std::optional<Sample> grown(Host& host, Mutator& mutator, const Sample& base, double elements, size_t rank);

}  // namespace asctune::runner
