// The checks of a step's accesses: alignment, undefined bytes and races.
#include "npu/exec/thread_memory.h"

#include <fmt/core.h>

#include "npu/checks/digest.h"
#include "npu/exec/core.h"

namespace asctune::npu {
namespace {

constexpr uint64_t kUnchanged = uint64_t{1} << kUnchangedShift;
constexpr uint64_t kNextThread = uint64_t{1} << kThreadShift;

/// Whether threads in a row have touched addresses that are `stride` apart.
bool is_one_run(std::span<const uint64_t> entries, int64_t stride) {
    const uint64_t step = kNextThread + stride;
    uint64_t expected = entries.front() & ~kUnchanged;
    if ((entries.back() & ~kUnchanged) != expected + step * (entries.size() - 1)) return false;
    uint64_t differences = 0;
    for (const uint64_t entry : entries) {
        differences |= entry ^ expected;
        expected += step;
    }
    return (differences & ~kUnchanged) == 0;
}

/// The length of the run with which `entries` begin. Two elements make one only if they touch.
size_t first_run(std::span<const uint64_t> entries, int64_t bytes) {
    if (entries.size() == 1 || thread_in(entries[1]) != thread_in(entries[0]) + 1) return 1;
    const int64_t stride = offset_in(entries[1]) - offset_in(entries[0]);
    size_t count = 1;
    while (count < entries.size() &&
           (entries[count] & ~kUnchanged) == (entries[count - 1] & ~kUnchanged) + kNextThread + stride)
        ++count;
    return count == 2 && stride != bytes ? 1 : count;
}

bool has_short_runs(std::span<const uint64_t> entries, int64_t bytes) {
    constexpr size_t kRunsTried = 8;
    constexpr size_t kShortRun = 8;
    size_t at = 0;
    for (size_t run = 0; run < kRunsTried && at < entries.size(); ++run) at += first_run(entries.subspan(at), bytes);
    return at < entries.size() && at < kRunsTried * kShortRun;
}

void note_changes(ThreadRun& run, std::span<const uint64_t> entries, ThreadRaces& races) {
    uint64_t unchanged = 0;
    for (const uint64_t entry : entries) unchanged += entry & kUnchanged;
    run.changes = unchanged != entries.size() * kUnchanged;
    run.unchanged = nullptr;
    if (!run.changes || unchanged == 0) return;
    uint8_t* const flags = races.new_flags(entries.size());
    std::ranges::transform(entries, flags, [](uint64_t entry) { return entry >> kUnchangedShift & 1; });
    run.unchanged = flags;
}

/// The next step mostly goes on where this one has ended, and the host's own prefetcher stops at each page.
void prefetch_what_follows(const Allocation& allocation, const ThreadTrace& trace) {
    const int64_t begin = trace.base + offset_in(trace.entries.back());
    const int64_t end = std::min(allocation.bytes, begin + std::ssize(trace.entries) * trace.bytes);
    for (int64_t at = begin; at < end; at += kCacheLineBytes) __builtin_prefetch(allocation.memory.data() + at, 0, 2);
}

uint64_t warps_of(const ThreadRun& run) {
    const uint32_t first = run.thread / kWarpLanes;
    return low_bits((run.thread + run.count - 1) / kWarpLanes + 1 - first) << first;
}

bool needs_value(ThreadUse use) { return !is_store(use) && use != ThreadUse::exchange; }

bool is_cached(AccessTraits traits) { return traits.use <= ThreadUse::store && traits.uncached == 0; }

const char* verb_of(ThreadUse use) { return is_load(use) ? "reads" : is_store(use) ? "writes" : "updates"; }

}  // namespace

void ThreadMemory::reset() {
    regions_.clear();
    segments_.clear();
    single_entries_.clear();
    traces_in_use_ = runs_since_barrier_ = 0;
}

void ThreadMemory::begin(std::span<std::byte> frames, bool is_pure) {
    frames_ = frames;
    is_pure_ = is_pure;
    scratch_.resize(std::max<size_t>(scratch_.size(), kScratchBytes));
    step_ = 1;
    fences_ = {};
    fenced_warps_ = 0;
    held_stores_ = {};
    polls = false;
}

void ThreadMemory::place(Finding& finding, const Region& region, ByteRange bytes) const {
    finding.pipe = "vec";
    if (region.allocation == nullptr) return core_.place_in_ub(finding, bytes);
    finding.buffer = region.allocation->name();
    finding.first_byte = bytes.begin;
    finding.end_byte = bytes.end;
}

bool ThreadMemory::is_defined(Region& region, int64_t begin, int64_t bytes) {
    Allocation* const allocation = region.allocation;
    if (allocation == nullptr) return !core_.shadow.any_undefined(begin, bytes);
    if (allocation->holds_skipped_results.load(std::memory_order_relaxed)) std::_Exit(kExitNeedsFullRun);
    if (!allocation->taints.empty() && !allocation->taints.within({begin, begin + bytes}).empty()) return false;
    constexpr int64_t kLongSpan = 64 << 10;
    if (bytes > kLongSpan && !region.is_all_written)
        region.is_all_written = allocation->written.contains(0, allocation->bytes);
    return region.is_all_written.value_or(false) || allocation->written.contains(begin, bytes);
}

void ThreadMemory::check_defined(Region& region, int64_t offset, const ThreadRun& run) {
    // A longer access may copy a structure, whose padding means nothing.
    const int64_t bytes = run.bytes > sizeof(uint64_t) ? 1 : run.bytes;
    if (is_defined(region, offset, bytes)) return;
    const Site* first_read = nullptr;
    if (Allocation* const allocation = region.allocation) {
        const auto taints = allocation->taints.within({offset, offset + bytes}, true);
        first_read =
            taints.empty() ? provenance(run.site, Cause::fresh_memory, allocation->site) : taints.front().first_read;
    } else {
        first_read = core_.shadow.origin(offset, run.site);
    }
    if (!core_.timing_only() && core_.run().reported.contains({FindingKind::uninitialized, run.site})) return;
    place(core_.report_undefined(is_load(run.use) ? "the value that a thread loads" : "the target of an atomic",
                                 first_read),
          region, {offset, offset + run.bytes});
}

void ThreadMemory::check_alignment(const Segment& segment, const ThreadTrace& trace) {
    const uint64_t mask = trace.traits.alignment - 1;
    uint64_t bits = 0;
    for (const uint64_t entry : trace.entries.first(trace.is_contiguous ? 1 : trace.entries.size()))
        bits |= entry + trace.base;
    if ((bits & mask) == 0) return;
    const uint64_t entry =
        *std::ranges::find_if(trace.entries, [&](uint64_t at) { return ((at + trace.base) & mask) != 0; });
    const int64_t offset = trace.base + offset_in(entry);
    place(core_.fault(FindingKind::misaligned,
                      fmt::format("thread {} {} an address that is not a multiple of {}, as its type needs",
                                  thread_in(entry), verb_of(trace.traits.use), mask + 1),
                      "cast a pointer to a wider type only at a multiple of that type's size"),
          *segment.region, {offset, offset + trace.bytes});
}

void ThreadMemory::Touch::join(const Touch& other) {
    if (other.step <= step) warps = other.warps | (other.step == step ? warps : 0);
    step = std::min(step, other.step);
}

void ThreadMemory::merge(std::vector<Touch>& touches) {
    // Not by a site's address, which differs from run to run.
    const auto kind = [](const Touch& touch) {
        return std::tuple(touch.use, touch.site != nullptr ? touch.site->line : 0, touch.scatter != nullptr,
                          touch.bytes.step, touch.bytes.count);
    };
    std::ranges::stable_sort(touches, {},
                             [&](const Touch& touch) { return std::pair(kind(touch), touch.bytes.begin); });
    size_t kept = 0;
    for (Touch& touch : touches) {
        Touch* const last = kept > 0 ? &touches[kept - 1] : nullptr;
        if (last != nullptr && kind(*last) == kind(touch) && touch.scatter == nullptr &&
            touch.bytes.begin <= last->bytes.begin + last->bytes.length) {
            last->bytes.length =
                std::max(last->bytes.length, touch.bytes.begin + touch.bytes.length - last->bytes.begin);
            last->join(touch);
        } else if (&touches[kept++] != &touch) {
            touches[kept - 1] = std::move(touch);
        }
    }
    touches.resize(kept);
}

void ThreadMemory::add_touch(Region& region, Touch touch) {
    constexpr size_t kLookBack = 4;
    std::vector<Touch>& touches = region.touches;
    for (size_t i = touches.size(); i-- > 0 && i + kLookBack >= touches.size() && touch.scatter == nullptr;) {
        Touch& earlier = touches[i];
        // A step between two stray elements would only keep them from joining their neighbours.
        const bool is_stray =
            earlier.bytes.count == 1 && touch.bytes.begin > earlier.bytes.end() && touch.bytes.length <= kBlockBytes;
        if (earlier.site == touch.site && earlier.use == touch.use && earlier.scatter == nullptr && !is_stray &&
            earlier.bytes.absorb(touch.bytes))
            return earlier.join(touch);
    }
    touches.push_back(std::move(touch));
    constexpr size_t kUnmerged = 4096;
    if (touches.size() < 4 * region.merged_touches + kUnmerged) return;
    merge(touches);
    region.merged_touches = touches.size();
}

void ThreadMemory::add_run(Region& region, const ThreadRun& run, bool is_cached) {
    const Footprint bytes = run.footprint();
    const bool is_sparse = bytes.step > kVectorBytes;
    if (needs_value(run.use) && (is_sparse || !is_defined(region, bytes.begin, bytes.end() - bytes.begin))) {
        for (int64_t i = 0; i < run.count; ++i) check_defined(region, run.begin + i * run.stride, run);
    }
    if (Allocation* const allocation = region.allocation; allocation != nullptr && !is_load(run.use)) {
        allocation->define(bytes);
        is_cached ? core_.thread_cache.store(*allocation, bytes) : core_.thread_cache.forget(*allocation, bytes);
    } else if (!is_load(run.use)) {
        core_.shadow.define(bytes);
    } else if (is_cached) {
        core_.thread_cache.load(*allocation, bytes);
    }
    region.races.add(run);
    add_touch(region, {bytes, run.site, run.use, nullptr, step_, warps_of(run)});
    ++runs_since_barrier_;
}

bool ThreadMemory::add_gather(Region& region, const ThreadRun& first, const ThreadTrace& trace) {
    int64_t low = INT64_MAX;
    int64_t high = 0;
    for (const uint64_t entry : trace.entries) {
        low = std::min(low, offset_in(entry));
        high = std::max(high, offset_in(entry));
    }
    if (high - low > UINT32_MAX) return false;
    const Footprint span{trace.base + low, high - low + trace.bytes};
    auto scatter = std::make_shared<Scatter>(Scatter{trace.bytes, std::vector<uint32_t>(trace.entries.size())});
    std::ranges::transform(trace.entries, scatter->offsets.begin(), [&](uint64_t entry) { return entry - low; });
    if (!is_defined(region, span.begin, span.length)) {
        for (const uint32_t offset : scatter->offsets) check_defined(region, span.begin + offset, first);
    }
    if (region.allocation != nullptr && is_cached(trace.traits))
        core_.thread_cache.load(*region.allocation, span, scatter);
    ThreadGather gather{first, scatter};
    gather.first.begin = span.begin;
    if (thread_in(trace.entries.back()) + 1U != first.thread + trace.entries.size()) {
        gather.threads.resize(trace.entries.size());
        std::ranges::transform(trace.entries, gather.threads.begin(), thread_in);
    }
    region.races.add(std::move(gather));
    add_touch(region, {span, first.site, first.use, region.allocation != nullptr ? std::move(scatter) : nullptr});
    runs_since_barrier_ += trace.entries.size() / kWarpLanes;
    return true;
}

void ThreadMemory::synchronise(Region& region, const ThreadTrace& trace) {
    const ThreadUse use = trace.traits.use;
    if (!is_store(use)) {
        for (const uint64_t entry : trace.entries) fences_.polled[thread_in(entry) / kWarpLanes] = step_;
    }
    if (region.allocation == nullptr) return;
    Allocation& allocation = *region.allocation;
    LaunchState& launch = core_.launch();
    uint64_t warps = 0;
    for (const uint64_t entry : trace.entries) warps |= uint64_t{1} << thread_in(entry) / kWarpLanes;
    const bool releases =
        !is_load(use) && ((warps & fenced_warps_) != 0 || (is_store(use) && trace.entries.size() == 1));
    if (releases) {
        signalling_warps_ |= warps;
        publish(true);
        held_stores_.signal(warps, core_.tick(Pipe::vec), core_.run().log);
    }
    // Bytes that threads poll or swap are meant to be shared. Threads in a row that read elements in a row only stream.
    const bool is_flag =
        use == ThreadUse::compare_exchange || (is_load(use) && (trace.entries.size() == 1 || !trace.is_contiguous));
    if (!releases && !allocation.has_flag_writes && !is_flag) return;
    int64_t previous = -1;
    for (const uint64_t entry : trace.entries) {
        const int64_t offset = trace.base + offset_in(entry);
        if (std::exchange(previous, offset) == offset) continue;
        const uintptr_t address = allocation.base() + offset;
        if (is_flag) launch.races.exempt(allocation, {offset, offset + trace.bytes});
        if (allocation.has_flag_writes && !is_store(use) &&
            !launch.flag_writes.unread(address, trace.bytes, core_.actor(), core_.knowledge()).empty()) {
            publish(true);
            core_.polling.acquire(allocation, address, trace.bytes);
        }
        if (!releases) continue;
        if (auto flag_write = core_.polling.before_write(allocation, address, trace.bytes))
            core_.polling.post(std::move(*flag_write), Pipe::vec);
    }
}

void ThreadMemory::examine(const Segment& segment) {
    Region& region = *segment.region;
    const ThreadUse use = segment.traits.use;
    ThreadTrace trace{{segment.begin, segment.end}, segment.offset, segment.bytes, segment.traits};
    trace.is_contiguous = is_one_run(trace.entries, trace.bytes);
    check_alignment(segment, trace);
    if (Allocation* const allocation = region.allocation) {
        timing_.add_global(trace, allocation->index);
        if (trace.is_contiguous) prefetch_what_follows(*allocation, trace);
        if (!is_load(use)) allocation->note_store(segment.site);
        if (segment.traits.type != DType::other)
            (is_load(use) ? allocation->loaded_type : allocation->stored_type)
                .store(segment.traits.type, std::memory_order_relaxed);
    } else {
        timing_.add_local(trace);
    }
    if (is_store(use)) ++stores;

    ThreadRun run{
        .site = segment.site, .bytes = segment.bytes, .step = step_, .thread = thread_in(*segment.begin), .use = use};
    const bool is_gather = !trace.is_contiguous && needs_value(use) && has_short_runs(trace.entries, trace.bytes) &&
                           add_gather(region, run, trace);
    for (auto left = trace.entries; !is_gather && !left.empty(); left = left.subspan(run.count)) {
        run.count = trace.is_contiguous ? left.size() : first_run(left, trace.bytes);
        run.begin = trace.base + offset_in(left[0]);
        run.stride = run.count > 1 ? offset_in(left[1]) - offset_in(left[0]) : 0;
        run.thread = thread_in(left[0]);
        if (is_store(use)) note_changes(run, left.first(run.count), region.races);
        add_run(region, run, region.allocation != nullptr && is_cached(trace.traits));
    }
    if (use >= ThreadUse::volatile_load) synchronise(region, trace);
}

void ThreadMemory::fence(uint32_t warp, bool is_for_card) {
    fences_.fenced[warp] = step_;
    if (!is_for_card) return;
    fenced_warps_ |= uint64_t{1} << warp;
    held_stores_.fence(warp, step_);
}

void ThreadMemory::end_step() {
    for (Segment& segment : segments_) {
        if (segment.end == nullptr) segment.end = segment.window->cursor;
    }
    // Windows are numbered in program order.
    if (!std::ranges::is_sorted(segments_, {}, &Segment::order))
        std::ranges::stable_sort(segments_, {}, &Segment::order);
    const Site* const outer = Core::site();
    for (const Segment& segment : segments_) {
        if (segment.window != nullptr) *segment.window = {};
        if (segment.region == nullptr) continue;
        asctune_running.site = segment.site;
        examine(segment);
    }
    asctune_running.site = outer;
    fenced_warps_ &= ~std::exchange(signalling_warps_, 0);
    segments_.clear();
    single_entries_.clear();
    traces_in_use_ = 0;
    ++step_;

    // This bounds memory.
    constexpr size_t kMostRuns = size_t{1} << 21;
    if (runs_since_barrier_ < kMostRuns) return;
    core_.warn(
        FindingKind::race,
        "these threads make too many scattered accesses between barriers for all to be checked against each other",
        "run a smaller case as well, in which the check is complete");
    pass_barrier();
    publish(false);
}

void ThreadMemory::finish() {
    pass_barrier();
    publish(false);
    held_stores_.finish(core_.tick(Pipe::vec), core_.run().log);
}

void ThreadMemory::pass_barrier() {
    held_stores_.pass_barrier(step_);
    if (fenced_warps_ != 0) fenced_warps_ = UINT64_MAX;
    runs_since_barrier_ = 0;
    for (auto& [index, region] : regions_) {
        for (const auto& [first, second] : region.races.take(fences_)) {
            // Whichever ran first here, the load is the one to be held back.
            const auto& [own, other] = is_load(first.use) ? std::tie(first, second) : std::tie(second, first);
            Finding& finding = core_.report(
                FindingKind::race,
                fmt::format("thread {} {} bytes that thread {} {} ({}), with no barrier between", own.thread,
                            verb_of(own.use), other.thread, verb_of(other.use), brief(other.site)),
                "put asc_syncthreads() between them, give each thread its own bytes, or use atomics", own.site);
            finding.other = Location::of(other.site);
            place(finding, region, {own.begin, own.begin + own.bytes});
        }
    }
}

void ThreadMemory::publish(bool holds_stores) {
    for (auto& [index, region] : regions_) {
        const Allocation* const allocation = region.allocation;
        merge(region.touches);
        for (const auto& [bytes, site, use, scatter, step, warps] : region.touches) {
            Access access{.bytes = Footprint::bursts(bytes.begin, bytes.length, bytes.step, bytes.count),
                          .site = site,
                          .buffer = allocation != nullptr ? allocation->index : 0,
                          .space = allocation != nullptr ? Space::gm : Space::ub,
                          .pipe = Pipe::vec,
                          .writes = !is_load(use),
                          .is_tensor = true,
                          .atomic = allocation != nullptr && use != ThreadUse::load && !is_store(use)};
            if (allocation != nullptr) {
                const Site* const outer = std::exchange(asctune_running.site, site);
                core_.data_cache.bypass("a thread", *allocation, access.bytes, access.writes);
                asctune_running.site = outer;
                if (is_store(use)) access.digest = digest_of(allocation->memory.data(), access.bytes);
            }
            core_.check(access, "SIMT code");
            if (holds_stores && allocation != nullptr && use == ThreadUse::store) {
                core_.remember_on_core(access, allocation);
                held_stores_.add(core_.log_entry(access, *allocation), step, warps, core_.run().log);
            } else {
                core_.remember(access, allocation, scatter);
            }
        }
        region.touches.clear();
        region.merged_touches = 0;
    }
}

}  // namespace asctune::npu
