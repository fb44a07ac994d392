// What the cores of one launch have under way with other ranks. Cores use it only in the serial phase.
#pragma once

#include <deque>

#include "npu/checks/core_races.h"
#include "npu/checks/release.h"
#include "npu/ranks/rank.h"

namespace asctune::npu {

class Replay;

/// A put or get that no quiet has waited for yet.
struct OpenTransfer {
    const char* call = "";
    const Site* site = nullptr;
    int32_t peer = 0;
    RankClock after{};
    Allocation* source = nullptr;
    int64_t source_offset = 0;
    std::shared_ptr<PendingWrite> delivery;
};

class RankLaunch {
public:
    /// A point in one core's work, which others may come to know of.
    struct Mark {
        Actor actor = 0;
        Pipe pipe = Pipe::scalar;
        uint32_t tick = 0;

        [[nodiscard]] bool is_in(const Knowledge& knowledge) const { return knows(knowledge, actor, pipe, tick); }
    };
    /// The transfers to one peer.
    struct Queue {
        std::vector<OpenTransfer> open;
        std::optional<Mark> last_use;
        const Site* last_site = nullptr;
    };

    explicit RankLaunch(Rank& rank) : rank(rank) {}

    /// What a core with this knowledge knows of the ranks.
    RankClock clock_in(const Knowledge& knowledge);
    /// What comes after `mark` knows `known`.
    void acquire(const Mark& mark, const RankClock& known) { acquired_.emplace_back(mark, known); }
    /// These count for other ranks from the first release that comes after them.
    void add(const GlobalLog::Entry& entry, bool timing_only);
    void add(const SymmetricAccess& touch, const Mark& over) { touches_.emplace_back(over, touch); }
    void add(const std::shared_ptr<PendingWrite>& delivery, const Mark& over);
    /// Offers a small write as a flag, which tells of all that `release` and `knowledge` do.
    void post(const std::shared_ptr<PendingWrite>& delivery, const Release& release, const Knowledge& knowledge);
    /// What a core that polls waits for.
    const Meeting& next_poll(const Site* site);
    [[nodiscard]] bool polled_in_vain() const { return outcome_ == MeetingResult::Outcome::polled_in_vain; }

    /// Each of the `cores` of a barrier calls this after they have met each other, and waits for what it returns.
    const Meeting& arrive(Actor actor, const Knowledge& knowledge, uint32_t cores, const Site* site);
    [[nodiscard]] uint64_t barriers_passed() const { return barriers_passed_; }
    [[nodiscard]] bool out_of_step() const { return outcome_ == MeetingResult::Outcome::out_of_step; }

    // For the scheduler, between rounds.
    /// Meets the other ranks, once all cores of a barrier have arrived and the replay has caught up with them.
    void meet_if_due(Replay& replay);
    /// When no core can run. Returns whether the other ranks may yet change that.
    bool wait_for_others(const Replay& replay);
    /// Completes the record, and returns a finding for each transfer that is still open.
    std::vector<Finding> finish(const Replay& replay, LaunchRecord& record);

    void warn(Finding warning);

    Rank& rank;
    std::array<Queue, kMostRanks> queues;
    bool cube_cores_stay_away = false;

private:
    void hand_over(const std::function<bool(const Mark&)>& is_over);

    void release_postings(const Replay& replay);
    MeetingResult meet(const Purpose& purpose, double at_us, const Knowledge& knowledge);
    [[nodiscard]] std::optional<double> barrier_arrival_us(const Replay& replay) const;

    std::vector<Finding> warnings_;
    std::vector<std::pair<Mark, RankClock>> acquired_;
    std::pair<Knowledge, RankClock> last_asked_{nullptr, rank.known()};
    std::vector<std::pair<Mark, SymmetricAccess>> touches_;
    std::vector<std::pair<Mark, std::shared_ptr<PendingWrite>>> deliveries_;

    struct UntimedFlag {
        std::shared_ptr<PendingFlag> posting;
        Release release;
        Knowledge knowledge;  ///< Null once it has been released.
    };
    std::vector<UntimedFlag> untimed_;
    std::deque<Meeting> polls_;
    const Site* polled_at_ = nullptr;

    struct Barrier {
        Meeting gate;
        Knowledge knowledge;
        Mark mark;
        uint32_t cores = 0;
        uint32_t arrived = 0;
        const Site* site = nullptr;
    };
    std::deque<Barrier> barriers_;
    uint64_t barriers_passed_ = 0;
    MeetingResult::Outcome outcome_ = MeetingResult::Outcome::together;
};

}  // namespace asctune::npu
