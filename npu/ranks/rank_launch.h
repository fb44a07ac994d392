// What the cores of one launch have under way with other ranks. Cores use it only in the serial phase.
#pragma once

#include <deque>

#include "npu/exec/cross_core.h"
#include "npu/ranks/rank.h"

namespace asctune::npu {

class Replay;

/// A put or get that no quiet has waited for yet.
struct OpenTransfer {
    const char* call = "";
    const Site* site = nullptr;
    int32_t peer = 0;
    uint64_t after = 0;
    Allocation* source = nullptr;
    int64_t source_offset = 0;
    Delivery delivery;
};

class RankLaunch {
public:
    /// A point in one core's work, which others may come to know of.
    struct Mark {
        uint32_t core = 0;
        Pipe pipe = Pipe::scalar;
        uint32_t tick = 0;

        [[nodiscard]] bool is_in(const Knowledge& knowledge) const { return knows(knowledge, core, pipe, tick); }
    };
    /// The transfers to one peer.
    struct Queue {
        std::vector<OpenTransfer> open;
        std::optional<Mark> last_use;
        const Site* last_site = nullptr;
    };

    explicit RankLaunch(Rank& rank) : rank(rank), first_meeting_(rank.meetings()) {}

    /// The last meeting of the ranks that a core with this knowledge comes after.
    [[nodiscard]] uint64_t meeting_in(const Knowledge& knowledge) const;
    /// These count for other ranks from the first barrier that comes after them.
    void add(const GlobalLog::Entry& entry, bool timing_only);
    void add(const Touch& touch, const Mark& over) { touches_.emplace_back(over, touch); }
    void add(Delivery delivery, const Mark& over) { deliveries_.emplace_back(over, std::move(delivery)); }

    /// Each of the `cores` of a barrier calls this after they have met each other, and waits for what it returns.
    const Meeting& arrive(uint32_t core, const Knowledge& knowledge, uint32_t cores, const Site* site);
    [[nodiscard]] uint64_t barriers_passed() const { return passed_.size(); }
    [[nodiscard]] bool out_of_step() const { return out_of_step_; }

    // For the scheduler, between rounds.
    /// Meets the other ranks, once all cores of a barrier have arrived and the replay has caught up with them.
    void meet_if_due(Replay& replay);
    /// Completes the record, and returns a finding for each transfer that is still open.
    std::vector<Finding> finish(LaunchRecord& record);

    void warn(Finding warning);

    Rank& rank;
    std::array<Queue, kMostRanks> queues;
    bool cube_cores_stay_away = false;

private:
    void hand_over(const std::function<bool(const Mark&)>& is_over);

    uint64_t first_meeting_;
    std::vector<Finding> warnings_;
    std::vector<Mark> passed_;
    std::vector<std::pair<Mark, Touch>> touches_;
    std::vector<std::pair<Mark, Delivery>> deliveries_;

    struct Barrier {
        Meeting gate;
        Knowledge knowledge;
        Mark mark;
        uint32_t cores = 0;
        uint32_t arrived = 0;
        const Site* site = nullptr;
    };
    std::deque<Barrier> barriers_;
    bool out_of_step_ = false;
};

}  // namespace asctune::npu
