#include "npu/timing/links.h"

#include <algorithm>

namespace asctune::npu {

Service Links::serve(const Traffic& traffic, double start) {
    const double cycles =
        static_cast<double>(traffic.length) * traffic.bursts / chip_.bytes_per_cycle(chip_.link_gb_per_s);
    double& free = free_[{traffic.peer, traffic.writes}];
    free = std::max(free, start) + cycles;
    note(Activity::Kind::link, free - cycles, free, traffic.peer);
    return {.alone = start + cycles, .shared = free, .latency = latency()};
}

double Links::quiet_at(int8_t peer) const {
    double last = 0;
    for (const auto& [direction, free] : free_) {
        if (direction.first == peer) last = std::max(last, free + latency());
    }
    return last;
}

void Links::add(std::vector<Interval>& intervals, Interval next) {
    constexpr double kNearCycles = 300;
    if (intervals.empty() || next.start > intervals.back().end + kNearCycles || next.end < intervals.back().start)
        return intervals.push_back(next);
    intervals.back() = {std::min(intervals.back().start, next.start), std::max(intervals.back().end, next.end)};
}

void Links::note(Activity::Kind kind, double start, double end, int32_t peer) {
    if (end > start) add(lanes_[{kind, peer}], {start, end});
}

std::vector<Activity> Links::activities() const {
    std::vector<Activity> activities;
    for (auto [lane, intervals] : lanes_) {
        std::ranges::sort(intervals);
        std::vector<Interval> joined;
        for (const Interval& interval : intervals) add(joined, interval);
        for (const auto& [start, end] : joined)
            activities.push_back({lane.first, lane.second, start / chip_.clock_mhz, end / chip_.clock_mhz});
    }
    return activities;
}

}  // namespace asctune::npu
