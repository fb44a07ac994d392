#include "npu/checks/race_sweep.h"

#include <fmt/core.h>

#include <set>
#include <span>

#include "npu/checks/digest.h"
#include "npu/numerics/integers.h"

namespace asctune::npu {
namespace {

using Entry = GlobalLog::Entry;
using Role = GlobalLog::Role;

constexpr const char* kCleanFix =
    "call DataCacheCleanAndInvalid on the line after the store and before the core signals or waits, or write through "
    "UB with DataCopyPad";

/// The name of the cache through which a pipe reads, and how to get fresh bytes from it.
std::pair<const char*, const char*> cache_of(Pipe pipe) {
    if (pipe == Pipe::vec) return {"threads'", kStaleThreadLoadFix};
    if (pipe == Pipe::mte2) return {"copies'", "call NdDmaDci after the wait, before the copy"};
    return {"data", "call DataCacheCleanAndInvalid on the line after the wait, before the scalar access"};
}

/// One run of an entry.
struct Piece {
    ByteRange bytes;
    ByteRange reach;  ///< A cached store also rewrites the rest of its lines.
    const Entry* entry = nullptr;

    [[nodiscard]] auto kind() const {
        const Access& access = entry->access;
        return std::tuple(entry->actor, bytes.begin, bytes.end, entry->role, access.pipe, access.writes, access.atomic,
                          access.cached);
    }
};

/// One pipe's like accesses to the same bytes, in program order, such as the rounds through a workspace.
using Series = std::span<const Piece>;

std::vector<Piece> pieces_of(const std::vector<const Entry*>& entries) {
    std::vector<Piece> pieces;
    for (const Entry* entry : entries) {
        const Footprint& bytes = entry->access.bytes;
        if (entry->scatter != nullptr) {
            for (const uint32_t offset : entry->scatter->offsets) {
                const ByteRange element{bytes.begin + offset, bytes.begin + offset + entry->scatter->length};
                pieces.push_back({element, element, entry});
            }
            continue;
        }
        const int64_t unit = entry->access.cached ? kCacheLineBytes : 1;
        for (int64_t i = 0, begin = bytes.begin; i < bytes.count; ++i, begin += bytes.step) {
            const int64_t end = begin + bytes.length;
            pieces.push_back({{begin, end}, {begin & -unit, (end + unit - 1) & -unit}, entry});
        }
    }
    std::ranges::stable_sort(pieces, [](const Piece& a, const Piece& b) {
        if (a.reach.begin != b.reach.begin) return a.reach.begin < b.reach.begin;
        return std::pair(a.kind(), a.entry->access.tick) < std::pair(b.kind(), b.entry->access.tick);
    });
    return pieces;
}

bool is_known(const Entry& entry, const Knowledge& knowledge) {
    return knows(knowledge, entry.actor, entry.access.pipe, entry.access.tick);
}

ByteRange common(ByteRange a, ByteRange b) { return {std::max(a.begin, b.begin), std::min(a.end, b.end)}; }
bool is_empty(ByteRange bytes) { return bytes.begin >= bytes.end; }

bool is_same_store(const Piece& a, const Piece& b) {
    const auto is_store = [](const Entry& entry) {
        return entry.role == Role::access && entry.access.writes && !entry.access.atomic;
    };
    return a.bytes.begin == b.bytes.begin && a.bytes.end == b.bytes.end && is_store(*a.entry) && is_store(*b.entry);
}

/// How a message names the one who made `entry`, beside `other`. In the first wave a core's number says enough.
std::string who(const Entry& entry, const Entry& other) {
    const bool is_by_block = wave_of(entry.actor) + wave_of(other.actor) > 0 && entry.block != other.block;
    return is_by_block ? fmt::format("block {}", entry.block) : fmt::format("core {}", core_of(entry.actor));
}

/// As in "cores 1 and 2".
std::string both(const Entry& a, const Entry& b) {
    std::string first = who(a, b);
    const size_t noun = first.find(' ');
    return first.insert(noun, "s") + " and" + who(b, a).substr(noun);
}

Series::iterator first_unknown(Series series, const Knowledge& knowledge) {
    return std::ranges::partition_point(series, [&](const Piece& piece) { return is_known(*piece.entry, knowledge); });
}

/// Compares each series with those that are still open.
class Sweep {
public:
    Sweep(const ByteSet& polled, std::vector<Finding>& findings) : polled_(polled), findings_(findings) {}

    void visit(Series series) {
        const Entry& first = *series.front().entry;
        const Access& access = first.access;
        if (!is_like_crowd(series)) compare(series, crowd_);
        compare(series, writes_);
        if (access.writes) compare(series, reads_);
        if (!access.atomic) compare(series, atomics_);
        (access.atomic ? atomics_ : access.writes ? writes_ : reads_).push_back(series);
        if (writes_.size() <= kActorsOfWave) return;
        // Thousands of blocks may store to one place. If each agrees with its neighbours, all do.
        const auto earlier = writes_.end() - 1 - kActorsOfWave;
        if (!is_same_store(series.front(), earlier->front()) || !(crowd_.empty() || is_like_crowd(series))) return;
        crowd_.push_back(*earlier);
        writes_.erase(earlier);
    }

    [[nodiscard]] bool looked_at_memory() const { return looked_at_memory_; }

private:
    [[nodiscard]] bool is_like_crowd(Series series) const {
        return !crowd_.empty() && is_same_store(series.front(), crowd_.front().front());
    }

    void compare(Series series, std::vector<Series>& open) {
        const Piece& piece = series.front();
        std::erase_if(open, [&](Series other) { return other.front().reach.end <= piece.reach.begin; });
        for (const Series other : open) {
            const Entry& entry = *other.front().entry;
            if (entry.actor == piece.entry->actor) continue;
            if (entry.role == Role::access) {
                compare_with_accesses(series, other);
            } else if (piece.entry->role == Role::access) {
                compare_with_accesses(other, series);
            }
        }
    }

    void compare_with_accesses(Series series, Series accesses) {
        const Piece& a = series.front();
        const Piece& b = accesses.front();
        const bool both_write = a.entry->access.writes && b.entry->access.writes;
        const ByteRange shared = common(a.bytes, b.bytes);
        if (is_empty(shared) ? !both_write : !a.entry->access.writes && !b.entry->access.writes) return;
        for (const Piece& piece : series) {
            if (a.entry->role == Role::write_back) {
                check_write_back(*piece.entry, accesses, is_empty(shared) ? common(a.reach, b.reach) : shared);
            } else if (!is_empty(shared) && polled_.contains(shared.begin, 1)) {
                return;
            } else if (a.entry->role == Role::old_copy) {
                check_old_copy(*piece.entry, accesses, shared);
            } else {
                check_order(*piece.entry, accesses, shared, common(a.reach, b.reach));
            }
        }
    }

    void check_order(const Entry& entry, Series others, ByteRange shared, ByteRange line) {
        // Further rounds of a loop would only repeat the verdict.
        constexpr ptrdiff_t kMostRounds = 16;
        const auto first = first_unknown(others, entry.knowledge);
        for (const Piece& piece : Series(first, std::min(kMostRounds, others.end() - first))) {
            const Entry& other = *piece.entry;
            if (is_known(entry, other.knowledge)) return;
            if (is_empty(shared)) {
                entry.access.cached ? report_line(entry, other, line) : report_line(other, entry, line);
            } else if (entry.access.writes && other.access.writes) {
                report_writes(entry, other, shared);
            } else {
                entry.access.writes ? report_read(other, entry, shared) : report_read(entry, other, shared);
            }
        }
    }

    /// An access that is not even ordered after the store is a plain race.
    void check_write_back(const Entry& line, Series others, ByteRange bytes) {
        const int64_t begin = bytes.begin & -kCacheLineBytes;
        const auto end = static_cast<uint64_t>(begin + kCacheLineBytes);
        if (polled_.contains(begin, 1) || polled_.end_of_run(begin, end) < end) {
            // A poll ends whenever the line arrives, which it may never do while its writer waits as well.
            const Entry& poll = *others.back().entry;
            if (line.knowledge != line.known_before && !poll.access.writes) report_unwritten(line, poll, bytes);
            return;
        }
        const auto after_store = std::ranges::partition_point(others, [&](const Piece& piece) {
            return !knows(piece.entry->knowledge, line.actor, Pipe::scalar, line.stored_tick);
        });
        if (after_store != others.end() && !is_known(line, after_store->entry->knowledge))
            report_unwritten(line, *after_store->entry, bytes);
    }

    void check_old_copy(const Entry& copy, Series writes, ByteRange bytes) {
        auto write = first_unknown(writes, copy.known_before);
        // A write that does not follow the store which left the copy is a plain race, or has the same value.
        if (copy.stored_tick != 0) {
            write = std::partition_point(write, writes.end(), [&](const Piece& piece) {
                return !knows(piece.entry->knowledge, copy.actor, copy.access.pipe, copy.stored_tick);
            });
        }
        if (write == writes.end() || !is_known(*write->entry, copy.knowledge)) return;
        const Entry& writer = *write->entry;
        // A core's own writes are followed by its caches.
        if (core_of(writer.actor) == core_of(copy.actor)) return;
        const auto [cache, fix] = cache_of(copy.access.pipe);
        add(copy, writer, bytes, false,
            fmt::format("{} may use old bytes from its {} cache: it fetched the line before {} wrote them",
                        who(copy, writer), cache, who(writer, copy)),
            fix);
    }

    void report_unwritten(const Entry& line, const Entry& other, ByteRange bytes) {
        add(line, other, bytes, false,
            fmt::format("this scalar store may still be in the data cache of {} when {} {}", who(line, other),
                        who(other, line), other.access.writes ? "writes to its 64-byte line" : "reads the bytes"),
            kCleanFix);
    }

    void report_read(const Entry& read, const Entry& write, ByteRange bytes) {
        add(read, write, bytes, false,
            fmt::format("{} reads bytes that {} writes, and nothing orders the two", who(read, write),
                        who(write, read)),
            "put SyncAll or a cross-core flag between the write and the read");
    }

    void report_line(const Entry& store, const Entry& other, ByteRange line) {
        add(store, other, line, false,
            fmt::format("{} write into one 64-byte line; a scalar store writes the whole line back, so "
                        "stores are lost",
                        both(other, store)),
            "give each core its own 64-byte line, or write through UB with DataCopyPad");
    }

    void report_writes(const Entry& a, const Entry& b, ByteRange bytes) {
        if (reported_.contains({a.access.site, false})) return;
        if (write_the_same(a, b)) {
            return add(a, b, bytes, true, fmt::format("{} write equal values to the same bytes", both(b, a)),
                       "let one core write them; with values that differ, this would be a race");
        }
        add(a, b, bytes, false,
            fmt::format("{} writes bytes that {} writes, and nothing orders the two", who(a, b), who(b, a)),
            "give each core its own range (DataCopyPad for an exact tail), or use atomics");
    }

    /// Whether either order leaves the same bytes. Writes that overlap in part agree if the memory holds both.
    bool write_the_same(const Entry& a, const Entry& b) {
        const bool has_digests = a.access.digest != 0 && b.access.digest != 0;
        if (has_digests && a.access.bytes == b.access.bytes) return a.access.digest == b.access.digest;
        looked_at_memory_ = true;
        return has_digests && is_intact(a) && is_intact(b);
    }

    bool is_intact(const Entry& write) {
        const auto [verdict, is_new] = intact_.try_emplace(&write);
        if (is_new)
            verdict->second = digest_of(write.allocation->memory.data(), write.access.bytes) == write.access.digest;
        return verdict->second;
    }

    void add(const Entry& entry, const Entry& other, ByteRange bytes, bool is_warning, std::string message,
             const char* fix) {
        if (!reported_.emplace(entry.access.site, is_warning).second) return;
        findings_.push_back({.kind = FindingKind::race,
                             .where = Location::of(entry.access.site),
                             .message = std::move(message),
                             .fix = fix,
                             .other = Location::of(other.access.site),
                             .core = static_cast<int32_t>(core_of(entry.actor)),
                             .pipe = std::string(name_of(entry.access.pipe)),
                             .buffer = entry.allocation->name(),
                             .first_byte = bytes.begin,
                             .end_byte = bytes.end,
                             .is_warning = is_warning});
    }

    const ByteSet& polled_;
    std::vector<Finding>& findings_;
    std::set<std::pair<const Site*, bool>> reported_;
    std::map<const Entry*, bool> intact_;
    bool looked_at_memory_ = false;
    std::vector<Series> reads_;
    std::vector<Series> writes_;
    std::vector<Series> crowd_;  ///< Writes of the same bytes, which are not compared with further ones.
    std::vector<Series> atomics_;
};

}  // namespace

bool sweep_for_races(const std::vector<const Entry*>& entries, const ByteSet& polled, std::vector<Finding>& findings) {
    const std::vector<Piece> pieces = pieces_of(entries);
    std::vector<Finding> found;
    Sweep sweep(polled, found);
    for (auto first = pieces.begin(); first != pieces.end();) {
        const auto end = std::find_if(first + 1, pieces.end(), [&](const Piece& piece) {
            return piece.bytes.begin != first->bytes.begin || piece.kind() != first->kind();
        });
        sweep.visit({first, end});
        first = end;
    }
    // That some of a line's writes agree is no news if others race.
    for (const Finding& finding : found) {
        const auto outweighs = [&](const Finding& other) { return !other.is_warning && other.where == finding.where; };
        if (!finding.is_warning || std::ranges::none_of(found, outweighs)) findings.push_back(finding);
    }
    return sweep.looked_at_memory();
}

}  // namespace asctune::npu
