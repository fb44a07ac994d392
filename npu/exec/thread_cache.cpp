#include "npu/exec/thread_cache.h"

#include <fmt/core.h>

#include <ranges>

#include "npu/exec/core.h"
#include "npu/record/pipe_names.h"

namespace asctune::npu {
namespace {

constexpr int64_t kLinesOfWord = 64;

void for_each_run(const Footprint& bytes, const Scatter* scatter, const auto& visit) {
    if (scatter != nullptr) {
        for (const uint32_t offset : scatter->offsets)
            visit(ByteRange{bytes.begin + offset, bytes.begin + offset + scatter->length});
        return;
    }
    for (int64_t i = 0, at = bytes.begin; i < bytes.count; ++i, at += bytes.step)
        visit(ByteRange{at, at + bytes.length});
}

auto first_reaching(auto& copies, int64_t byte) {
    const auto after = copies.upper_bound(byte);
    return after != copies.begin() && std::prev(after)->second.end > byte ? std::prev(after) : after;
}

/// Returns the first copy that begins at `byte` or later, once none straddles it.
auto split_at(auto& copies, int64_t byte) {
    const auto copy = first_reaching(copies, byte);
    if (copy == copies.end() || copy->first >= byte) return copy;
    const auto rest = copies.emplace_hint(std::next(copy), byte, copy->second);
    copy->second.end = byte;
    return rest;
}

/// Fills a gap that lies just before `next`.
void fill(auto& copies, auto next, ByteRange gap, const auto& change) {
    if (gap.begin >= gap.end) return;
    if (next != copies.begin()) {
        auto& before = std::prev(next)->second;
        if (before.end == gap.begin && before.known == change.known && before.stored_tick == change.stored_tick &&
            !before.is_outdated) {
            before.end = gap.end;
            return;
        }
    }
    copies.insert(next, {gap.begin, {gap.end, change.known, change.stored_tick}});
}

}  // namespace

int64_t ThreadCache::line_bytes() const { return core_.chip().simt.line_bytes; }

ThreadCache::Buffer& ThreadCache::buffer_of(const Allocation& allocation) {
    Buffer& buffer = buffers_[allocation.index];
    if (allocation.share.is_symmetric()) buffer.symmetric = &allocation;
    return buffer;
}

void ThreadCache::Buffer::note(const Knowledge& known) {
    if (!common) common = known;
    is_mixed |= *common != known;
}

/// No write can be known yet, so these lines count as fetched with no knowledge.
void ThreadCache::fetch_early(Buffer& buffer, const Allocation& allocation, const Footprint& bytes,
                              const Scatter* scatter) const {
    buffer.note(nullptr);
    const int shift = std::countr_zero(static_cast<uint64_t>(line_bytes()));
    buffer.early_lines.resize((allocation.bytes >> shift) / kLinesOfWord + 1);
    uint64_t* const words = buffer.early_lines.data();
    for_each_run(bytes, scatter, [=](ByteRange run) {
        const auto last = static_cast<uint64_t>(run.end - 1) >> shift;
        auto line = static_cast<uint64_t>(run.begin) >> shift;
        for (; line / kLinesOfWord < last / kLinesOfWord; line = (line / kLinesOfWord + 1) * kLinesOfWord)
            words[line / kLinesOfWord] |= UINT64_MAX << line % kLinesOfWord;
        words[line / kLinesOfWord] |= UINT64_MAX >> (kLinesOfWord - 1 - (last - line)) << line % kLinesOfWord;
    });
}

void ThreadCache::apply(Copies& copies, const Change& change, ByteRange bytes) const {
    if (change.kind == Change::Kind::fetch) {
        int64_t at = bytes.begin & -line_bytes();
        const int64_t end = round_up(bytes.end, line_bytes());
        auto next = first_reaching(copies, at);
        for (; next != copies.end() && next->first < end; at = (next++)->second.end)
            fill(copies, next, {at, next->first}, change);
        return fill(copies, next, {at, end}, change);
    }
    const auto first = split_at(copies, bytes.begin);
    const auto end = split_at(copies, bytes.end);
    if (change.kind == Change::Kind::overwrite) {
        for (auto& [begin, copy] : std::ranges::subrange(first, end)) {
            if (change.site != nullptr) copy.overwrite = change.site;
            copy.is_outdated = true;
        }
        return;
    }
    copies.erase(first, end);
    if (change.kind == Change::Kind::store) fill(copies, end, bytes, change);
}

void ThreadCache::apply_changes(Buffer& buffer) const {
    int64_t first_line = 0;
    for (const uint64_t word : std::exchange(buffer.early_lines, {})) {
        for (uint64_t left = word; left != 0; left &= left - 1) {
            const int64_t begin = (first_line + std::countr_zero(left)) * line_bytes();
            apply(buffer.copies, {}, {begin, begin + line_bytes()});
        }
        first_line += kLinesOfWord;
    }
    for (const Change& change : buffer.changes)
        for_each_run(change.bytes, change.scatter.get(), [&](ByteRange run) { apply(buffer.copies, change, run); });
    buffer.changes.clear();
    buffer.listed = 0;
}

void ThreadCache::add(Buffer& buffer, Change change) const {
    constexpr size_t kMostListed = size_t{1} << 16;
    constexpr size_t kOffsetsPerChange = 16;
    if (change.kind == Change::Kind::fetch || change.kind == Change::Kind::store) buffer.note(change.known);
    Change* const last = buffer.changes.empty() ? nullptr : &buffer.changes.back();
    if (last != nullptr && last->kind == change.kind && last->known == change.known && last->site == change.site &&
        last->stored_tick == change.stored_tick && last->scatter == nullptr && change.scatter == nullptr &&
        last->bytes.absorb(change.bytes))
        return;
    buffer.listed += 1 + (change.scatter != nullptr ? change.scatter->offsets.size() / kOffsetsPerChange : 0);
    buffer.changes.push_back(std::move(change));
    if (buffer.listed > kMostListed) apply_changes(buffer);
}

void ThreadCache::check(const Copies& copies, const Allocation& allocation, ByteRange bytes) {
    for (auto next = first_reaching(copies, bytes.begin); next != copies.end() && next->first < bytes.end; ++next) {
        const auto& [begin, copy] = *next;
        const ByteRange shared{std::max(begin, bytes.begin), std::min(copy.end, bytes.end)};
        if (copy.is_outdated) {
            Finding& finding =
                core_.report(FindingKind::race,
                             fmt::format("a thread may load old bytes from its data cache, which does not see {}",
                                         copy.overwrite != nullptr ? "the write at " + brief(copy.overwrite)
                                                                   : "what another rank or core writes"),
                             kStaleThreadLoadFix);
            finding.other = Location::of(copy.overwrite);
            finding.pipe = name_of(Pipe::vec);
            finding.buffer = allocation.name();
            finding.first_byte = shared.begin;
            finding.end_byte = shared.end;
        } else if (core_.knowledge() != nullptr && copy.known != core_.knowledge()) {
            GlobalLog::Entry entry = core_.log_entry({.bytes = {shared.begin, shared.end - shared.begin},
                                                      .site = Core::site(),
                                                      .buffer = allocation.index,
                                                      .space = Space::gm,
                                                      .pipe = Pipe::vec},
                                                     allocation);
            entry.role = GlobalLog::Role::old_copy;
            entry.known_before = copy.known;
            entry.stored_tick = copy.stored_tick;
            core_.run().log.add_cache_use(std::move(entry));
        }
    }
}

void ThreadCache::load(const Allocation& allocation, const Footprint& bytes, const SharedScatter& scatter) {
    Buffer& buffer = buffer_of(allocation);
    if (!allocation.is_written_in_launch && buffer.changes.empty() && buffer.copies.empty())
        return fetch_early(buffer, allocation, bytes, scatter.get());
    if (buffer.is_mixed || (buffer.common && *buffer.common != core_.knowledge())) {
        apply_changes(buffer);
        for_each_run(bytes, scatter.get(), [&](ByteRange run) { check(buffer.copies, allocation, run); });
    }
    add(buffer, {Change::Kind::fetch, bytes, scatter, core_.knowledge()});
}

void ThreadCache::store(const Allocation& allocation, const Footprint& bytes) {
    add(buffer_of(allocation), {.kind = Change::Kind::store,
                                .bytes = bytes,
                                .known = core_.knowledge(),
                                .stored_tick = core_.tick(Pipe::vec)});
}

void ThreadCache::forget(const Allocation& allocation, const Footprint& bytes) {
    if (const auto buffer = buffers_.find(allocation.index); buffer != buffers_.end())
        add(buffer->second, {Change::Kind::drop, bytes});
}

void ThreadCache::drop_line(const Allocation& allocation, int64_t offset) {
    forget(allocation, {offset & -line_bytes(), line_bytes()});
}

void ThreadCache::end_function() {
    for (auto& [index, buffer] : buffers_) {
        if (buffer.symmetric == nullptr) continue;
        apply_changes(buffer);
        const std::byte* const memory = buffer.symmetric->memory.data();
        for (const auto& [begin, copy] : buffer.copies) {
            const int64_t end = std::min(copy.end, buffer.symmetric->bytes);
            if (begin < end) buffer.images.emplace_back(begin, std::vector(memory + begin, memory + end));
        }
    }
}

void ThreadCache::begin_function() {
    for (auto& [index, buffer] : buffers_) {
        for (const auto& [begin, image] : std::exchange(buffer.images, {})) {
            const std::byte* const memory = buffer.symmetric->memory.data() + begin;
            if (std::memcmp(memory, image.data(), image.size()) == 0) continue;
            buffer.is_mixed = true;
            for (int64_t at = 0; at < std::ssize(image); ++at) {
                if (memory[at] != image[at]) add(buffer, {Change::Kind::overwrite, {begin + at, 1}});
            }
        }
    }
}

void ThreadCache::outdate(const Access& write) {
    const auto buffer = buffers_.find(write.buffer);
    if (buffer == buffers_.end()) return;
    buffer->second.is_mixed = true;
    add(buffer->second, {.kind = Change::Kind::overwrite, .bytes = write.bytes, .site = write.site});
}

}  // namespace asctune::npu
