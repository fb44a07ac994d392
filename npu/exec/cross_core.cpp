#include "npu/exec/cross_core.h"

#include <utility>

namespace asctune::npu {
namespace {

void join_all(std::vector<Clock>& clocks, const Knowledge& other) {
    if (other == nullptr) return;
    for (size_t core = 0; core < clocks.size(); ++core) join(clocks[core], (*other)[core]);
}

}  // namespace

Knowledge learn(const Knowledge& known, std::span<const Release> releases, size_t core_count) {
    std::vector<Clock> clocks(core_count);
    join_all(clocks, known);
    const void* last_joined = known.get();
    for (const Release& release : releases) {
        if (release.knowledge.get() != last_joined) join_all(clocks, release.knowledge);
        last_joined = release.knowledge.get();
        join(clocks[release.core], release.clock);
    }
    return std::make_shared<const std::vector<Clock>>(std::move(clocks));
}

Knowledge merge(const Knowledge& known, const Knowledge& other) {
    std::vector<Clock> clocks = *other;
    join_all(clocks, known);
    // After a barrier all cores know the same, and can share it.
    return clocks == *other ? other : std::make_shared<const std::vector<Clock>>(std::move(clocks));
}

Meeting& Meetings::signal(const Channel& channel, const Release& release, size_t core_count) {
    Series& series = by_key_[channel.key];
    Meeting& meeting = series.meetings[series.signals_by_core[release.core]++];
    meeting.releases.push_back(release);
    if (meeting.releases.size() == channel.senders) meeting.knowledge = learn(nullptr, meeting.releases, core_count);
    return meeting;
}

Meeting& Meetings::next(const Channel& channel, uint32_t core) {
    Series& series = by_key_[channel.key];
    return series.meetings[series.waits_by_core[core]];
}

bool Meetings::leave(const Channel& channel, uint32_t core, uint32_t tick) {
    Series& series = by_key_[channel.key];
    const uint64_t number = series.waits_by_core[core]++;
    Meeting& meeting = series.meetings[number];
    const uint32_t earlier_wait = std::exchange(series.wait_ticks_by_core[core][number % kMostCounted], tick);
    const bool had_room = knows(meeting.knowledge, core, Pipe::scalar, earlier_wait);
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
                 .core = static_cast<int32_t>(meeting.releases.back().core)});
            break;
        }
    }
    return findings;
}

void Mailboxes::post(Letter letter) {
    // A flag is read soon after it is written, so old letters can go.
    constexpr size_t kMostLines = size_t{1} << 14;
    constexpr size_t kMostPerLine = 256;
    if (by_line_.size() == kMostLines) by_line_.clear();
    std::vector<Letter>& letters = by_line_[letter.address / kCacheLineBytes];
    if (letters.size() == kMostPerLine) letters.erase(letters.begin(), letters.begin() + kMostPerLine / 2);
    letter.order = posted_++;
    letters.push_back(std::move(letter));
}

std::vector<const Letter*> Mailboxes::unread(uintptr_t address, int64_t bytes, uint32_t reader,
                                             const Knowledge& knowledge) const {
    std::vector<const Letter*> found;
    for (uintptr_t line = address / kCacheLineBytes - 1; line * kCacheLineBytes < address + bytes; ++line) {
        const auto letters = by_line_.find(line);
        if (letters == by_line_.end()) continue;
        for (const Letter& letter : letters->second) {
            const Release& release = letter.release;
            if (release.core == reader || letter.address >= address + bytes || address >= letter.address + letter.bytes)
                continue;
            if (!knows(knowledge, release.core, letter.pipe, release.clock[index_of(letter.pipe)]))
                found.push_back(&letter);
        }
    }
    std::ranges::sort(found, std::greater{}, &Letter::order);
    return found;
}

}  // namespace asctune::npu
