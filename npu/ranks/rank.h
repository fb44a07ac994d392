// One card's part in a job of several: its symmetric memory, and its meetings with the other ranks.
//
// Ranks learn of each other only at meetings: barriers, and the host calls that all make together. That is also when
// puts land, as late as they may, and when the ranks' clocks are brought together.
#pragma once

#include <functional>
#include <optional>

#include "npu/chips/chip.h"
#include "npu/ranks/fabric.h"
#include "npu/ranks/rank_races.h"

namespace asctune::npu {

struct Membership {
    std::string address;
    int32_t rank = -1;
    int32_t ranks = 0;
    uint64_t heap_bytes = 0;
    bool has_udma = false;
    uint32_t timeout_s = 0;
};

class Rank {
public:
    using Report = std::function<void(const Finding&)>;

    Rank(const Chip& chip, GlobalMemory& memory, Report report)
        : chip_(chip), memory_(memory), report_(std::move(report)) {}

    [[nodiscard]] bool joined() const { return fabric_.has_value(); }
    /// It stays after the rank has left.
    [[nodiscard]] const Membership& membership() const { return membership_; }
    /// The same object on another rank. `allocation` must be symmetric.
    [[nodiscard]] Allocation& on_rank(const Allocation& allocation, int32_t rank) const {
        return *objects_.at(allocation.share.object).views.at(rank);
    }
    /// Null unless the address lies in symmetric memory, and the rank exists.
    [[nodiscard]] void* address_on(const void* address, int32_t rank) const;

    // The host's calls. One that fails has a finding, here or on another rank. If a rank is lost, the process ends.
    bool join(const Membership& membership, const Site* site);
    /// Null when the heap is full.
    void* allocate(uint64_t bytes, uint64_t alignment, const Site* site);
    bool release(void* address, const Site* site);
    bool barrier(const Site* site);
    bool leave(const Site* site);
    /// Reports a rank that never left.
    void finish();

    // What the next meeting will order.
    void add(Touch touch);
    void add(Delivery delivery);
    void add_host_access(const Allocation& allocation, ByteRange bytes, bool writes, const Site* site);
    void note_finding();

    // For launches. Times count from the start of the launch.
    [[nodiscard]] uint64_t meetings() const { return meetings_; }
    [[nodiscard]] double clock_us() const { return clock_us_; }
    /// Returns when the last rank arrives, or nothing if they are out of step.
    std::optional<double> meet(const Purpose& purpose, double at_us, uint64_t oldest);
    void end_launch(double task_us, bool halted);

private:
    struct Object {
        std::vector<Allocation*> views;
        uint64_t taken_bytes = 0;
    };

    bool meet_on_host(const Purpose& purpose);
    bool in_step(const std::vector<Message>& messages);
    void take_in(const std::vector<Message>& messages);
    void drop_objects();
    [[noreturn]] void give_up(const RankLost& loss, const Purpose& purpose);

    const Chip& chip_;
    GlobalMemory& memory_;
    Report report_;
    Membership membership_;
    const Site* joined_at_ = nullptr;
    std::optional<Fabric> fabric_;
    Decoder decoder_;
    RankRaces races_;

    std::map<uint32_t, Object> objects_;
    uint32_t next_object_ = 0;
    uint64_t heap_file_bytes_ = 0;
    uint64_t taken_bytes_ = 0;

    std::vector<Touch> touches_;
    std::vector<Delivery> deliveries_;
    uint64_t meetings_ = 0;
    double clock_us_ = 0;
    bool halted_ = false;
    bool out_of_step_ = false;
    bool has_finding_ = false;
};

}  // namespace asctune::npu
