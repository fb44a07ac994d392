// The links from one card to the others, and a coarse picture of when each part of the card is at work.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "npu/record/record.h"
#include "npu/timing/memory_system.h"

namespace asctune::npu {

class Links {
public:
    explicit Links(const Chip& chip) : chip_(chip) {}

    /// Each direction to each peer carries one transfer at a time.
    Service serve(const Traffic& traffic, double start);
    /// When all that was given to this peer so far has arrived.
    [[nodiscard]] double quiet_at(int8_t peer) const;
    [[nodiscard]] double latency() const { return chip_.cycles_of_ns(chip_.link_latency_ns); }

    void note(Activity::Kind kind, double start, double end, int32_t peer = -1);
    /// In order of kind, peer and time, with those that nearly touch joined.
    [[nodiscard]] std::vector<Activity> activities() const;

private:
    struct Interval {
        double start;
        double end;
        auto operator<=>(const Interval&) const = default;
    };
    static void add(std::vector<Interval>& intervals, Interval next);

    const Chip& chip_;
    std::map<std::pair<int8_t, bool>, double> free_;
    std::map<std::pair<Activity::Kind, int32_t>, std::vector<Interval>> lanes_;
};

}  // namespace asctune::npu
