#include "npu/checks/core_races.h"

#include <fmt/core.h>

#include <deque>
#include <set>
#include <utility>

#include "npu/numerics/integers.h"

namespace asctune::npu {
namespace {

using Entry = GlobalLog::Entry;

struct Piece {
    ByteRange bytes;
    const Entry* entry = nullptr;

    /// A cached store also rewrites the rest of its lines.
    [[nodiscard]] ByteRange reach() const {
        if (!entry->access.cached) return bytes;
        return {bytes.begin / kCacheLineBytes * kCacheLineBytes, round_up(bytes.end, kCacheLineBytes)};
    }
};

bool happens_before(const Entry& a, const Entry& b) { return knows(b.knowledge, a.core, a.access.pipe, a.access.tick); }

/// Either order of two such writes leaves the same bytes.
bool writes_the_same(const Access& a, const Access& b) {
    return a.digest != 0 && a.digest == b.digest && a.bytes.begin == b.bytes.begin;
}

/// Walks one allocation's pieces in address order, comparing each with those that are still open.
class Sweep {
public:
    Sweep(const ByteSet& exempt, std::vector<Finding>& findings) : exempt_(exempt), findings_(findings) {}

    void visit(const Piece& piece) {
        const Access& access = piece.entry->access;
        compare(piece, writes_);
        if (access.writes) compare(piece, reads_);
        if (!access.atomic) compare(piece, atomics_);
        std::deque<Piece>& open = access.atomic ? atomics_ : access.writes ? writes_ : reads_;
        if (open.size() == kMostOpen) open.pop_front();
        open.push_back(piece);
    }

private:
    /// Keeps the sweep linear when a workspace is reused many times.
    static constexpr size_t kMostOpen = 256;

    void compare(const Piece& piece, std::deque<Piece>& open) {
        while (!open.empty() && open.front().reach().end <= piece.reach().begin) open.pop_front();
        for (const Piece& other : open) {
            const Entry& a = *piece.entry;
            const Entry& b = *other.entry;
            if (a.core == b.core || other.reach().end <= piece.reach().begin) continue;
            if (happens_before(a, b) || happens_before(b, a)) continue;
            if (writes_the_same(a.access, b.access)) continue;
            const ByteRange shared{std::max(piece.bytes.begin, other.bytes.begin),
                                   std::min(piece.bytes.end, other.bytes.end)};
            if (shared.begin < shared.end) {
                if (!exempt_.contains(shared.begin, 1)) report(a, b, shared, false);
            } else if (a.access.cached && b.access.cached) {
                report(a, b, {piece.reach().begin, piece.reach().begin + kCacheLineBytes}, true);
            }
        }
    }

    void report(const Entry& a, const Entry& b, ByteRange bytes, bool only_the_line) {
        // A reader is named first: it is the access that lacks a wait.
        if (a.access.writes && !b.access.writes) return report(b, a, bytes, only_the_line);
        if (!reported_.insert(a.access.site).second) return;
        Finding& finding = findings_.emplace_back();
        finding.kind = FindingKind::race;
        finding.where = Location::of(a.access.site);
        finding.other = Location::of(b.access.site);
        finding.core = static_cast<int32_t>(a.core);
        finding.pipe = name_of(a.access.pipe);
        finding.buffer = a.allocation->name();
        finding.first_byte = bytes.begin;
        finding.end_byte = bytes.end;
        if (only_the_line) {
            finding.message = fmt::format(
                "cores {} and {} store scalars into one 64-byte line; each writes the whole line back, so stores are "
                "lost",
                b.core, a.core);
            finding.fix = "give each core its own 64-byte line, or write through UB with DataCopyPad";
        } else {
            finding.message = fmt::format("core {} {} bytes that core {} writes, and nothing orders the two", a.core,
                                          a.access.writes ? "writes" : "reads", b.core);
            finding.fix = a.access.writes
                              ? "give each core its own range (DataCopyPad for an exact tail), or use atomics"
                              : "put SyncAll or a cross-core flag between the write and the read";
        }
    }

    const ByteSet& exempt_;
    std::vector<Finding>& findings_;
    std::set<const Site*> reported_;
    std::deque<Piece> reads_;
    std::deque<Piece> writes_;
    std::deque<Piece> atomics_;
};

std::vector<Piece> pieces_of(const std::vector<const Entry*>& entries) {
    std::vector<Piece> pieces;
    for (const Entry* entry : entries) {
        const Footprint& bytes = entry->access.bytes;
        for (int64_t i = 0, begin = bytes.begin; i < bytes.count; ++i, begin += bytes.step) {
            pieces.push_back({{begin, begin + bytes.length}, entry});
        }
    }
    std::ranges::stable_sort(pieces, {}, [](const Piece& piece) { return piece.reach().begin; });
    return pieces;
}

}  // namespace

void GlobalLog::add(const Access& access, const Allocation& allocation, const Knowledge& knowledge, uint32_t core) {
    constexpr size_t kLookBack = 12;
    const size_t oldest = std::max(sealed_, entries_.size() - std::min(entries_.size(), kLookBack));
    for (size_t i = entries_.size(); i-- > oldest;) {
        if (entries_[i].access.absorb(access)) {
            entries_[i].access.tick = access.tick;
            return;
        }
    }
    entries_.push_back({access, &allocation, knowledge, core});
}

std::vector<Entry> GlobalLog::take() {
    sealed_ = 0;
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

std::vector<Finding> CoreRaces::examine(const std::vector<Entry>& entries) {
    for (const Entry& entry : entries) {
        Use& use = use_of(*entry.allocation);
        (entry.access.writes ? use.written : use.read).add(entry.access.bytes);
        if (entry.access.writes) use.bytes_stored += entry.access.bytes.bytes();
        use.has_plain_stores |= entry.access.writes && !entry.access.atomic;
        use.needs_sweep |= !entry.access.writes || entry.access.cached;
        use.batch.push_back(&entry);
    }
    std::vector<Finding> findings;
    for (auto& [index, use] : uses_) {
        // Most buffers are only read, or only written and each byte once; neither needs sorting.
        if (use.bytes_stored > 0 && (use.needs_sweep || use.bytes_stored != use.written.size())) {
            Sweep sweep(use.exempt, findings);
            for (const Piece& piece : pieces_of(use.batch)) sweep.visit(piece);
        }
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
