#include "npu/exec/cross_core.h"

#include <utility>

namespace asctune::npu {
Meeting& Meetings::signal(const Channel& channel, const Release& release, size_t core_count) {
    Series& series = by_key_[channel.key];
    Meeting& meeting = series.meetings[series.signals_by_core[release.core()]++];
    meeting.releases.push_back(release);
    if (meeting.releases.size() == channel.senders) meeting.knowledge = learn(nullptr, meeting.releases, core_count);
    return meeting;
}

Meeting& Meetings::next(const Channel& channel, uint32_t core) {
    Series& series = by_key_[channel.key];
    return series.meetings[series.waits_by_core[core]];
}

bool Meetings::leave(const Channel& channel, Actor actor, uint32_t tick) {
    const uint32_t core = core_of(actor);
    Series& series = by_key_[channel.key];
    const uint64_t number = series.waits_by_core[core]++;
    Meeting& meeting = series.meetings[number];
    const auto [waiter, earlier_wait] =
        std::exchange(series.last_waits_by_core[core][number % kMostCounted], {actor, tick});
    const bool had_room = waiter != actor || knows(meeting.knowledge, actor, Pipe::scalar, earlier_wait);
    if (++meeting.departures == channel.receivers) series.meetings.erase(number);
    return had_room;
}

std::vector<Finding> Meetings::flags_left_set() const {
    std::vector<Finding> findings;
    for (const auto& [key, series] : by_key_) {
        for (const auto& [number, meeting] : series.meetings) {
            if (meeting.flag_site == nullptr || meeting.departures > 0) continue;
            findings.push_back(
                {.kind = FindingKind::leak,
                 .where = Location::of(meeting.flag_site),
                 .message = "no core waits for this cross-core flag; a wait in the next kernel may pass at once",
                 .fix = "pair each CrossCoreSetFlag with a CrossCoreWaitFlag, in the last round too",
                 .core = static_cast<int32_t>(meeting.releases.back().core())});
            break;
        }
    }
    return findings;
}

void FlagWrites::post(FlagWrite flag_write) {
    // A flag is read soon after it is written, so old writes can go.
    constexpr size_t kMostLines = size_t{1} << 14;
    constexpr size_t kMostPerLine = 256;
    if (by_line_.size() == kMostLines) by_line_.clear();
    std::vector<FlagWrite>& flag_writes = by_line_[flag_write.address / kCacheLineBytes];
    if (flag_writes.size() == kMostPerLine)
        flag_writes.erase(flag_writes.begin(), flag_writes.begin() + kMostPerLine / 2);
    flag_write.order = posted_++;
    flag_writes.push_back(std::move(flag_write));
}

std::vector<const FlagWrite*> FlagWrites::unread(uintptr_t address, int64_t bytes, Actor reader,
                                                 const Knowledge& knowledge) const {
    std::vector<const FlagWrite*> found;
    for (uintptr_t line = address / kCacheLineBytes - 1; line * kCacheLineBytes < address + bytes; ++line) {
        const auto flag_writes = by_line_.find(line);
        if (flag_writes == by_line_.end()) continue;
        for (const FlagWrite& flag_write : flag_writes->second) {
            const Release& release = flag_write.release;
            if (release.actor == reader || flag_write.address >= address + bytes ||
                address >= flag_write.address + flag_write.bytes)
                continue;
            if (!flag_write.is_in(knowledge)) found.push_back(&flag_write);
        }
    }
    std::ranges::sort(found, std::greater{}, &FlagWrite::order);
    return found;
}

}  // namespace asctune::npu
