#include "npu/checks/core_races.h"

#include <utility>

#include "npu/checks/race_sweep.h"

namespace asctune::npu {

using Entry = GlobalLog::Entry;

Finding unchecked_race_warning(const Access& access) {
    return {.kind = FindingKind::race,
            .where = Location::of(access.site),
            .message =
                "this access is not checked against all earlier ones: there were too many scattered accesses to "
                "keep, and some that nothing orders may share its bytes",
            .fix = "run a smaller case as well, in which the check is complete",
            .is_warning = true};
}

size_t GlobalLog::oldest_open() const {
    constexpr size_t kLookBack = 12;
    return std::max(sealed_, entries_.size() - std::min(entries_.size(), kLookBack));
}

void GlobalLog::add(Entry&& entry) {
    const Access& access = entry.access;
    if (entry.scatter != nullptr) scattered_ += entry.scatter->offsets.size();
    for (size_t i = entries_.size(), oldest = oldest_open(); entry.scatter == nullptr && i-- > oldest;) {
        Access& earlier = entries_[i].access;
        const int64_t bytes_before = earlier.bytes.bytes();
        const uint64_t digest = earlier.digest;
        if (entries_[i].role != Role::access || entries_[i].knowledge != entry.knowledge ||
            earlier.cached != access.cached || entries_[i].scatter != nullptr || !earlier.absorb(access))
            continue;
        earlier.tick = access.tick;
        if (digest == 0 || access.digest == 0) return;
        if (earlier.bytes.bytes() == bytes_before + access.bytes.bytes()) earlier.digest = digest + access.digest;
        if (earlier.bytes == access.bytes && digest == access.digest) earlier.digest = digest;
        return;
    }
    entries_.push_back(std::move(entry));
}

void GlobalLog::add_cache_use(Entry entry) {
    for (size_t i = entries_.size(), oldest = oldest_open(); i-- > oldest;) {
        Entry& earlier = entries_[i];
        if (earlier.role == entry.role && earlier.known_before == entry.known_before &&
            earlier.stored_tick == entry.stored_tick && earlier.access.absorb(entry.access))
            return;
    }
    entries_.push_back(std::move(entry));
}

std::vector<Entry> GlobalLog::take() {
    sealed_ = scattered_ = 0;
    return std::exchange(entries_, {});
}

CoreRaces::Use::Use(const Allocation& allocation)
    : allocation(allocation), read(allocation.bytes), written(allocation.bytes), exempt(allocation.bytes) {}

CoreRaces::Use& CoreRaces::use_of(const Allocation& allocation) {
    return uses_.try_emplace(allocation.index, allocation).first->second;
}

void CoreRaces::exempt(const Allocation& allocation, ByteRange bytes) {
    use_of(allocation).exempt.add(bytes.begin, bytes.end - bytes.begin);
}

void CoreRaces::Use::add_bytes(const Entry& entry) {
    ByteSet& set = entry.access.writes ? written : read;
    const Footprint& span = entry.access.bytes;
    if (entry.scatter == nullptr) return set.add_unshared(span);
    // Once gathers have touched most sectors of a span, they are taken to read all of it, which spares a look at each
    // element.
    constexpr int64_t kSectorBytes = 128;
    gathered += std::ssize(entry.scatter->offsets);
    if (entry.access.writes || gathered * kSectorBytes < span.length) {
        for (const uint32_t offset : entry.scatter->offsets)
            set.add_unshared({span.begin + offset, entry.scatter->length});
    } else if (span.begin < dense.begin || span.end() > dense.end) {
        set.add_unshared(span);
        const bool joins = span.begin <= dense.end && dense.begin <= span.end();
        dense = joins ? ByteRange{std::min(dense.begin, span.begin), std::max(dense.end, span.end())}
                      : ByteRange{span.begin, span.end()};
    }
}

bool CoreRaces::Use::may_race_with_earlier_batches(const Entry& entry) const {
    const Access& access = entry.access;
    const auto meets = [&](const ByteSet& earlier) {
        for (int64_t i = 0, at = access.bytes.begin; i < access.bytes.count; ++i, at += access.bytes.step) {
            const auto end = static_cast<uint64_t>(at + access.bytes.length);
            if (earlier.contains(at, 1) || earlier.end_of_run(at, end) < end) return true;
        }
        return false;
    };
    const bool meets_writes = bytes_stored > 0 && (has_plain_stores || !access.atomic) && meets(written);
    if ((!meets_writes && !(access.writes && meets(read))) || meets(exempt)) return false;
    for (const auto& [actor, clock] : latest) {
        for (size_t pipe = 0; pipe < kPipeCount && actor != entry.actor; ++pipe) {
            const uint32_t tick = clock[pipe];
            if (tick != 0 && !knows(entry.knowledge, actor, static_cast<Pipe>(pipe), tick)) return true;
        }
    }
    return false;
}

std::vector<Finding> CoreRaces::examine(const std::vector<Entry>& entries) {
    std::vector<Finding> findings;
    for (const Entry& entry : entries) {
        Use& use = use_of(*entry.allocation);
        if (use.has_warned || use.latest.empty() || !use.may_race_with_earlier_batches(entry)) continue;
        use.has_warned = true;
        findings.push_back(unchecked_race_warning(entry.access));
        findings.back().buffer = entry.allocation->name();
    }
    for (const Entry& entry : entries) {
        Use& use = use_of(*entry.allocation);
        use.batch.push_back(&entry);
        use.needs_sweep |= !entry.access.writes || entry.access.cached;
        if (entry.role != GlobalLog::Role::access) continue;
        use.add_bytes(entry);
        if (entry.access.writes) use.bytes_stored += entry.access.bytes.bytes();
        use.has_plain_stores |= entry.access.writes && !entry.access.atomic;
        uint32_t& tick = use.latest[entry.actor][index_of(entry.access.pipe)];
        tick = std::max(tick, entry.access.tick);
    }
    for (auto& [index, use] : uses_) {
        // Most buffers are only read, or only written and each byte once; neither needs sorting.
        if (use.bytes_stored > 0 &&
            (use.needs_sweep || (use.has_plain_stores && use.bytes_stored != use.written.size())))
            compared_values_ |= sweep_for_races(use.batch, use.exempt, findings);
        use.batch.clear();
    }
    return findings;
}

std::vector<BufferUse> CoreRaces::uses() const {
    std::vector<BufferUse> uses;
    uses.reserve(uses_.size());
    for (const auto& [index, use] : uses_) {
        const auto bytes = static_cast<uint64_t>(use.allocation.bytes);
        const auto* const data = use.allocation.memory.data<uint8_t>();
        uses.push_back({index, bytes, std::min(bytes, use.read.size()), use.written.size()});
        uses.back().head.assign(data, data + std::min<uint64_t>(bytes, kBlockBytes));
    }
    return uses;
}

std::vector<AddressUse> CoreRaces::touches() const {
    std::vector<AddressUse> touches;
    const auto add = [&](const Allocation& allocation, const ByteSet& bytes, AddressUse::Kind use) {
        // Streams that share a strided tensor share its first runs too.
        constexpr size_t kMostRuns = 4096;
        const auto end = static_cast<uint64_t>(allocation.bytes);
        for (uint64_t at = 0, runs = 0; at < end && runs < kMostRuns;) {
            const uint64_t begin = std::exchange(at, bytes.end_of_run(at, end));
            if (!bytes.contains(begin, 1)) continue;
            touches.push_back({allocation.base() + begin, allocation.base() + at, use});
            ++runs;
        }
    };
    for (const auto& [index, use] : uses_) {
        add(use.allocation, use.read, AddressUse::Kind::read);
        add(use.allocation, use.written, use.has_plain_stores ? AddressUse::Kind::write : AddressUse::Kind::atomic);
    }
    return touches;
}

}  // namespace asctune::npu
