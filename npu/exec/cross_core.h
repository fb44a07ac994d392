// How cores learn of each other's work: at meetings, and by polling small writes to global memory.
// Cores use these only in the serial phase of a round, in core order, so the outcome does not depend on threads.
#pragma once

#include <map>
#include <span>
#include <unordered_map>

#include "npu/abi/sync.h"
#include "npu/checks/core_races.h"
#include "npu/checks/release.h"

namespace asctune::npu {

class Meetings {
public:
    /// A flag's counter holds this many sets that have not been waited for.
    static constexpr uint64_t kMostCounted = 15;

    Meeting& signal(const Channel& channel, const Release& release, size_t core_count);
    /// The meeting that this core waits for next on the channel.
    Meeting& next(const Channel& channel, uint32_t core);
    /// `tick` is that of the core's scalar unit. Returns false if the meeting may have come about while the core still
    /// had kMostCounted earlier ones to wait for.
    bool leave(const Channel& channel, Actor actor, uint32_t tick);
    /// For the end of a launch.
    [[nodiscard]] std::vector<Finding> flags_left_set() const;

private:
    struct Series {
        std::map<uint32_t, uint64_t> signals_by_core;
        std::map<uint32_t, uint64_t> waits_by_core;
        std::map<uint32_t, std::array<std::pair<Actor, uint32_t>, kMostCounted>> last_waits_by_core;
        std::map<uint64_t, Meeting> meetings;
    };
    std::map<uint64_t, Series> by_key_;
};

/// Hardware barriers use some of the cross-core flags. These are the first uses of those by either side.
struct BarrierFlags {
    const char* barrier = nullptr;
    const Site* barrier_site = nullptr;
    std::optional<uint32_t> flag;
    const Site* flag_site = nullptr;
};

/// A write into another core's own memory. It lands as late as it may: when that core learns that it is over.
struct PeerWrite {
    Access access;
    Actor sender = 0;
    uint32_t block = 0;
    Clock known{};                ///< What the sender knew of the receiver's work.
    std::vector<std::byte> data;  ///< The runs, one after another. Empty in a timing-only run.
    std::vector<std::pair<ByteRange, const Site*>> undefined;  ///< With who first read it.
};

/// A write that is small enough to be a flag.
struct FlagWrite {
    static constexpr int64_t kMostBytes = kCacheLineBytes;

    uintptr_t address = 0;
    int64_t bytes = 0;
    std::array<std::byte, kMostBytes> before{};
    Pipe pipe = Pipe::scalar;
    Release release;
    uint64_t order = 0;

    [[nodiscard]] bool is_in(const Knowledge& knowledge) const {
        return knows(knowledge, release.actor, pipe, release.clock[index_of(pipe)]);
    }
};

class FlagWrites {
public:
    /// The longest read that counts as a poll: a block for each core.
    static constexpr int64_t kLongestPoll = 4096;

    void post(FlagWrite flag_write);
    /// Other actors' writes in a range that are not yet ordered before `reader`, newest first.
    [[nodiscard]] std::vector<const FlagWrite*> unread(uintptr_t address, int64_t bytes, Actor reader,
                                                       const Knowledge& knowledge) const;

private:
    std::unordered_map<uintptr_t, std::vector<FlagWrite>> by_line_;
    uint64_t posted_ = 0;
};

}  // namespace asctune::npu
