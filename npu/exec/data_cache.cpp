#include "npu/exec/data_cache.h"

#include <fmt/core.h>

#include "npu/exec/core.h"

namespace asctune::npu {
namespace {

using Role = GlobalLog::Role;

uint64_t mask_in_line(int64_t line, ByteRange bytes) {
    const int64_t begin = std::max(bytes.begin, line);
    const int64_t end = std::min(bytes.end, line + kCacheLineBytes);
    return low_bits(end - begin) << (begin - line);
}

uint64_t mask_in_line(int64_t line, const Footprint& bytes) {
    const int64_t end = line + kCacheLineBytes;
    uint64_t mask = 0;
    for (auto part = bytes.overlap(ByteRange{line, end}); part;) {
        mask |= mask_in_line(line, *part);
        part = part->end < end ? bytes.overlap(ByteRange{part->end, end}) : std::nullopt;
    }
    return mask;
}

ByteRange first_run(int64_t line, uint64_t mask) {
    const int begin = std::countr_zero(mask);
    return {line + begin, line + begin + std::countr_one(mask >> begin)};
}

}  // namespace

template <class Visit>
void DataCache::for_each_line(Visit visit) {
    for (uint64_t left = used_sets_; left != 0; left &= left - 1) {
        for (Line& line : sets_[std::countr_zero(left)].ways) {
            if (line.allocation != nullptr) visit(line);
        }
    }
}

void DataCache::reset() {
    for_each_line([](Line& line) { line = {}; });
    for (; used_sets_ != 0; used_sets_ &= used_sets_ - 1) {
        Set& set = sets_[std::countr_zero(used_sets_)];
        set.addresses = {};
        set.fetches = 0;
    }
    buffers_ = dirty_buffers_ = 0;
}

/// Not by address, which differs from run to run. Lines a power of two apart are spread over the sets.
size_t DataCache::set_of(const Allocation& allocation, int64_t offset) {
    const auto line = static_cast<uint64_t>(offset) / kCacheLineBytes;
    return (line + line / kSets + uint64_t{allocation.index} * 11) % kSets;
}

size_t DataCache::Set::way_of(uintptr_t address) const {
    using Addresses = uint64_t __attribute__((ext_vector_type(8)));
    using Flags = bool __attribute__((ext_vector_type(8)));
    return std::countr_zero(
        __builtin_bit_cast(uint8_t, __builtin_convertvector(load_as<Addresses>(&addresses) == address, Flags)));
}

DataCache::Line* DataCache::find(const Allocation& allocation, int64_t offset) {
    Set& set = sets_[set_of(allocation, offset)];
    const size_t way = set.way_of(allocation.base() + offset);
    return way < set.ways.size() ? &set.ways[way] : nullptr;
}

DataCache::Line& DataCache::find_or_fetch(const Allocation& allocation, int64_t offset) {
    const size_t index = set_of(allocation, offset);
    Set& set = sets_[index];
    size_t way = set.way_of(allocation.base() + offset);
    if (way < set.ways.size()) return set.ways[way];
    way = set.way_of(0);
    if (way == set.ways.size()) way = set.fetches++ % set.ways.size();
    Line& line = set.ways[way];
    if (line.dirty != 0) write_back(line);
    set.addresses[way] = allocation.base() + offset;
    line.dirty = line.outdated = 0;
    line.allocation = &allocation;
    line.offset = offset;
    if (line.known_at_fetch != core_.knowledge()) line.known_at_fetch = core_.knowledge();
    used_sets_ |= uint64_t{1} << index;
    buffers_ |= bit_of(allocation);
    return line;
}

void DataCache::load(const Line& line, ByteRange bytes, bool ended_poll) {
    if (line.outdated != 0 || line.known_at_fetch != core_.knowledge())
        check_load(line, mask_in_line(line.offset, bytes) & ~line.dirty, ended_poll);
}

[[gnu::noinline]] void DataCache::check_load(const Line& line, uint64_t mask, bool ended_poll) {
    if (mask == 0) return;
    if ((line.outdated & mask) != 0) {
        report(line, line.outdated & mask, Core::site(), line.overwrite,
               fmt::format("a scalar load may get old bytes from the data cache, which does not see the write at {}",
                           brief(line.overwrite)),
               "after that write is over, and before the load");
    } else if (ended_poll) {
        report(line, mask, Core::site(), nullptr,
               "the core polls through its data cache, which may give the old value forever", "before each read");
    } else if (line.known_at_fetch != core_.knowledge()) {
        log(line, mask, Role::old_copy, Core::site());
    }
}

void DataCache::store(Line& line, ByteRange bytes) {
    const uint64_t mask = mask_in_line(line.offset, bytes);
    const bool is_new_phase = line.known_at_store != core_.knowledge();
    // Other cores may by now have been told of the earlier stores, which are still here.
    if (line.dirty != 0 && is_new_phase) log(line, line.dirty, Role::write_back, line.store);
    if (line.dirty == 0 || is_new_phase) {
        line.store = Core::site();
        line.stored_tick = core_.scalar_tick();
        line.known_at_store = core_.knowledge();
        dirty_buffers_ |= bit_of(*line.allocation);
    }
    line.dirty |= mask;
    line.outdated &= ~mask;
}

void DataCache::write_back(const Line& line) {
    if (line.outdated != 0) {
        report(line, line.outdated, line.store, line.overwrite,
               fmt::format("this scalar store writes a whole 64-byte line back from the data cache, which undoes "
                           "the write at {}",
                           brief(line.overwrite)),
               "between the two");
    }
    // No other core can know of a store that no signal has followed.
    if (line.stored_tick != core_.scalar_tick() || line.known_at_store != core_.knowledge())
        log(line, line.dirty, Role::write_back, line.store);
    if (line.known_at_fetch != line.known_at_store) log(line, ~line.dirty, Role::old_copy, line.store);
}

void DataCache::log(const Line& line, uint64_t mask, Role role, const Site* site) {
    const bool writes = role == Role::write_back;
    while (mask != 0) {
        const ByteRange run = first_run(line.offset, mask);
        mask &= ~mask_in_line(line.offset, run);
        core_.run().log.add_cache_use({.access = {.bytes = {run.begin, run.end - run.begin},
                                                  .site = site,
                                                  .buffer = line.allocation->index,
                                                  .tick = core_.scalar_tick(),
                                                  .space = Space::gm,
                                                  .writes = writes,
                                                  .cached = writes},
                                       .allocation = line.allocation,
                                       .knowledge = core_.knowledge(),
                                       .actor = core_.actor(),
                                       .block = core_.block(),
                                       .role = role,
                                       .stored_tick = writes ? line.stored_tick : 0,
                                       .known_before = writes ? line.known_at_store : line.known_at_fetch});
    }
}

void DataCache::clean(const Allocation& allocation, int64_t offset) {
    Line* const line = find(allocation, offset & -kCacheLineBytes);
    if (line == nullptr) return;
    if (line->dirty != 0) write_back(*line);
    Set& set = sets_[set_of(allocation, line->offset)];
    set.addresses[line - set.ways.data()] = 0;
    *line = {};
}

void DataCache::clean_all() {
    for_each_line([&](const Line& line) {
        if (line.dirty != 0) write_back(line);
    });
    reset();
}

void DataCache::drop_all() {
    for_each_line([&](const Line& line) {
        if (line.dirty != 0)
            report(line, line.dirty, line.store, nullptr,
                   "this scalar store is lost: with --cce-no-dcache-flush, the end of the kernel drops the data cache",
                   "after the store");
    });
    reset();
}

void DataCache::check_remote_stores() {
    for_each_line([&](const Line& line) {
        if (line.dirty != 0 && line.allocation->share.is_remote)
            report(line, line.dirty, line.store, Core::site(),
                   "this store into another rank's memory may still be in the data cache while the core polls",
                   "after the store");
    });
}

void DataCache::check_bypass(const char* call, const Allocation& allocation, const Footprint& bytes, bool writes) {
    const auto check = [&](Line& line) {
        const uint64_t mask = line.allocation == &allocation ? mask_in_line(line.offset, bytes) : 0;
        if (mask == 0) return;
        if (writes) {
            line.outdated |= mask;
            line.overwrite = Core::site();
        } else if ((line.dirty & mask) != 0) {
            report(line, line.dirty & mask, line.store, Core::site(),
                   fmt::format("this scalar store may still be in the data cache when {} reads the bytes ({})", call,
                               brief(Core::site())),
                   "after the store");
        }
    };
    constexpr int64_t kMostLookedUp = 32 * kCacheLineBytes;
    if (bytes.end() - bytes.begin > kMostLookedUp) return for_each_line(check);
    for (int64_t offset = bytes.begin & -kCacheLineBytes; offset < bytes.end(); offset += kCacheLineBytes) {
        if (Line* const line = find(allocation, offset)) check(*line);
    }
}

void DataCache::report(const Line& line, uint64_t mask, const Site* at, const Site* other, std::string message,
                       const char* when) {
    Finding& finding = core_.report(FindingKind::race, std::move(message),
                                    fmt::format("call DataCacheCleanAndInvalid on the line {}", when), at);
    const ByteRange run = first_run(line.offset, mask);
    finding.other = Location::of(other);
    finding.pipe = name_of(Pipe::scalar);
    finding.buffer = line.allocation->name();
    finding.first_byte = run.begin;
    finding.end_byte = run.end;
}

}  // namespace asctune::npu
