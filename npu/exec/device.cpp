#include "npu/exec/device.h"

#include <fmt/core.h>
#include <unistd.h>

#include <fstream>

#include "npu/exec/core.h"
#include "npu/exec/crashes.h"
#include "npu/exec/experimenter.h"
#include "npu/exec/scheduler.h"
#include "npu/ranks/rank_launch.h"

namespace asctune::npu {
namespace {

/// Sets the unwritten bytes among those that host code reads. Except while it does, they are zero.
void fill_gaps(Allocation& allocation, const HostUse& use, uint8_t value) {
    ByteRange span{allocation.bytes, 0};
    for (const auto* list : {&use.read, &use.picked}) {
        for (const Footprint& bytes : *list)
            span = {std::min(span.begin, bytes.begin), std::max(span.end, bytes.end())};
    }
    if (span.begin >= span.end) return;
    for (const ByteRange gap : allocation.written.gaps(span))
        std::memset(allocation.memory.data() + gap.begin, value, gap.end - gap.begin);
}

/// They count from `origin`. Those that nobody wrote have no kernel.
std::vector<Taint> undefined_parts(Allocation& allocation, ByteRange bytes, int64_t origin, bool consumes) {
    std::vector<Taint> parts = allocation.taints.within(bytes, consumes);
    for (const ByteRange gap : allocation.written.gaps(bytes)) parts.push_back({gap});
    for (Taint& part : parts) part.bytes = {part.bytes.begin - origin, part.bytes.end - origin};
    return parts;
}

void add_undefined_parts(Allocation& allocation, const std::vector<Taint>& parts, int64_t origin) {
    for (Taint part : parts) {
        part.bytes = {part.bytes.begin + origin, part.bytes.end + origin};
        if (part.kernel != nullptr) {
            allocation.taints.add(part);
            continue;
        }
        allocation.written.remove(part.bytes);
        std::memset(allocation.memory.data() + part.bytes.begin, 0, part.bytes.end - part.bytes.begin);
    }
}

}  // namespace

struct Device::State {
    struct Range {
        Allocation* allocation = nullptr;
        ByteRange bytes;
    };

    State(Chip chip, Settings settings, Recorder& recorder)
        : chip(std::move(chip)), settings(std::move(settings)), recorder(recorder) {
        if (!this->settings.probe_dir.empty()) prober.emplace(this->settings.probe_dir);
    }

    void report(Finding finding) {
        finding.rank = rank.membership().rank;
        if (reported.emplace(finding.kind, finding.where, finding.is_warning).second) recorder.add(finding);
        if (!finding.is_warning) rank.note_finding();
    }

    /// The device side of a host call. Reports a range that is not inside one allocation.
    std::optional<Range> locate(const void* address, size_t bytes, const char* verb, const Site* site) {
        Allocation* const allocation = memory.find(reinterpret_cast<uintptr_t>(address));
        Finding finding{.kind = FindingKind::out_of_bounds, .where = Location::of(site)};
        if (allocation == nullptr) {
            finding.message = fmt::format("the host {} device memory that is not allocated", verb);
            finding.fix = "check the direction of the copy, and that the pointer is from aclrtMalloc and not yet freed";
        } else {
            const auto begin = static_cast<int64_t>(reinterpret_cast<uintptr_t>(address) - allocation->base());
            if (begin >= 0 && begin <= allocation->bytes && bytes <= static_cast<uint64_t>(allocation->bytes - begin)) {
                memory.open(*allocation);
                return Range{allocation, {begin, begin + static_cast<int64_t>(bytes)}};
            }
            finding.message = fmt::format("the host {} {} bytes at offset {} of an allocation of {}", verb, bytes,
                                          begin, allocation->bytes);
            finding.fix = "give the size in bytes, and the same size that was allocated";
            finding.buffer = allocation->name();
            finding.first_byte = begin;
            finding.end_byte = begin + static_cast<int64_t>(bytes);
        }
        report(finding);
        return std::nullopt;
    }

    bool write(void* device, size_t bytes, const Site* site) {
        const auto range = locate(device, bytes, "writes", site);
        if (!range) return false;
        range->allocation->define(Footprint::run(bytes).shifted(range->bytes.begin));
        rank.add_host_access(*range->allocation, range->bytes, true, site);
        return true;
    }

    void report_taints(const Allocation& allocation, const std::vector<Taint>& taints) {
        if (suspect_launch) return;
        for (const Taint& taint : taints) {
            Finding finding{
                .kind = FindingKind::uninitialized,
                .where = Location::of(taint.store),
                .message = "uninitialised data is copied to an output",
                .fix =
                    "compute or copy in every element that is copied out, or copy out only the valid ones with "
                    "DataCopyPad",
                .kernel = *taint.kernel,
                .core = taint.core,
                .pipe = "mte3",
                .buffer = allocation.name(),
                .first_byte = taint.bytes.begin,
                .end_byte = taint.bytes.end};
            trace_back(finding, taint.first_read);
            report(finding);
        }
    }

    /// Padding follows data, and only the host knows whether it uses it. A long gap before all data is no padding.
    void report_gaps(const Range& copied, const std::vector<ByteRange>& gaps, const Site* site) {
        constexpr int64_t kWidestAlignment = 512;
        if (gaps.empty() || suspect_launch) return;
        const Site* const store = copied.allocation->store_site;
        const ByteRange first = gaps.front();
        const bool leads =
            store != nullptr && first.begin == 0 && first.end >= kWidestAlignment && first.end < copied.bytes.end;
        int64_t bytes = 0;
        for (const ByteRange gap : gaps) bytes += gap.end - gap.begin;
        const Finding finding{
            .kind = FindingKind::uninitialized,
            .where = Location::of(store != nullptr ? store : site),
            .message = fmt::format("the host copies back {} bytes that no kernel or host call wrote", bytes),
            .fix = "write every element of the output, or clear it with aclrtMemset; fresh device memory is not zero",
            .other = store != nullptr ? Location::of(site) : Location{},
            .buffer = copied.allocation->name(),
            .first_byte = first.begin,
            .end_byte = first.end,
            .if_used = !leads};
        if (leads) return report(finding);
        if (with_gaps.insert(copied.allocation->index).second) recorder.add(finding);
    }

    /// A buffer that nobody has read back is an output all the same; one that a kernel has is a workspace.
    void report_unread_taints(Allocation& allocation) {
        if (copied_back.contains(allocation.index) || of_framework.contains(allocation.index)) return;
        const std::vector<Taint> taints = allocation.taints.within({0, allocation.bytes});
        if (std::ranges::none_of(taints, &Taint::consumed) && copied_back.empty()) report_taints(allocation, taints);
    }

    void capture(const Allocation& allocation, const void* data, size_t bytes) {
        if (settings.capture_dir.empty()) return;
        const std::string path = fmt::format("{}/{}-{}.bin", settings.capture_dir, ::getpid(), captures++);
        std::ofstream(path, std::ios::binary)
            .write(static_cast<const char*>(data), static_cast<std::streamsize>(bytes));
        const DType type = allocation.stored_type;
        recorder.add(Capture{path, allocation.index, type == DType::other ? "" : std::string(name_of(type))});
    }

    bool accepts(const Launch& launch) {
        constexpr uint32_t kMostBlocks = 65535;
        Finding finding{.where = Location::of(launch.site), .kernel = launch.kernel->name};
        if (launch.kernel->arch != chip.arch) {
            finding.message =
                fmt::format("the kernel was built for dav-{}, but {} is dav-{}", static_cast<int>(launch.kernel->arch),
                            chip.name, static_cast<int>(chip.arch));
            finding.fix = "build with the matching --npu-arch, or choose another --soc";
        } else if (launch.blocks == 0 || launch.blocks > kMostBlocks) {
            finding.message =
                fmt::format("the kernel is launched with {} blocks; the range is 1 to {}", launch.blocks, kMostBlocks);
            finding.fix = "skip the launch when there is no work, and loop inside the kernel when there is much";
        } else {
            return true;
        }
        report(finding);
        return false;
    }

    const Chip chip;
    const Settings settings;
    Recorder& recorder;
    mutable std::mutex mutex;
    GlobalMemory memory;
    Rank rank{chip, memory, [this](const Finding& finding) { report(finding); }};
    VectorFunctionModel vector_functions{chip};
    CorePool pool;
    std::optional<Prober> prober;
    Experimenter experimenter{settings.experiment_dir};
    std::set<std::string> kernel_names;
    std::set<std::tuple<FindingKind, Location, bool>> reported;
    std::set<uint32_t> copied_back;
    std::set<uint32_t> with_gaps;
    std::set<uint32_t> of_framework;
    bool suspect_launch = false;  ///< A fault has left results unwritten, which is not a second fault.
    size_t captures = 0;
    double elapsed_us = 0;
};

Device::Device(Chip chip, Settings settings, Recorder& recorder)
    : state_(std::make_unique<State>(std::move(chip), std::move(settings), recorder)) {
    catch_kernel_crashes();
}

Device::~Device() = default;

const Chip& Device::chip() const { return state_->chip; }

void* Device::allocate(size_t bytes, const Site* site) {
    const std::scoped_lock lock(state_->mutex);
    if (bytes > state_->chip.memory_bytes - state_->memory.allocated_bytes()) return nullptr;
    if (Allocation* const shared = state_->experimenter.shared_allocation(state_->memory, bytes))
        return shared->memory.data();
    try {
        return state_->memory.allocate(bytes, site).memory.data();
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

bool Device::release(void* address, const Site* site) {
    const std::scoped_lock lock(state_->mutex);
    Allocation* const allocation = state_->memory.find(reinterpret_cast<uintptr_t>(address));
    if (allocation == nullptr || allocation->memory.data() != address || allocation->share.is_symmetric()) {
        state_->report({.where = Location::of(site),
                        .message = "aclrtFree is given a pointer that is not the start of a live device allocation",
                        .fix = "free each pointer from aclrtMalloc once, and host memory with aclrtFreeHost"});
        return false;
    }
    if (state_->experimenter.keeps(*allocation)) return true;
    state_->report_unread_taints(*allocation);
    state_->of_framework.erase(allocation->index);
    state_->memory.release(*allocation);
    return true;
}

bool Device::owns(const void* address) const {
    const std::scoped_lock lock(state_->mutex);
    return state_->memory.find(reinterpret_cast<uintptr_t>(address)) != nullptr;
}

Device::Place Device::place_of(const void* address) const {
    const std::scoped_lock lock(state_->mutex);
    const auto at = reinterpret_cast<uintptr_t>(address);
    const Allocation& allocation = *state_->memory.find(at);
    const auto offset = static_cast<int64_t>(at - allocation.base());
    const bool is_filled = offset >= 0 && offset < allocation.bytes && allocation.written.contains(offset, 1);
    return {allocation.index, offset, is_filled ? allocation.bytes : 0};
}

std::optional<uint32_t> Device::buffer_starting_with(const void* host, size_t bytes) const {
    const std::scoped_lock lock(state_->mutex);
    const Allocation* smallest = nullptr;
    for (const auto& allocation : state_->memory.allocations()) {
        state_->memory.open(*allocation);
        const bool holds = std::cmp_greater_equal(allocation->bytes, bytes) &&
                           std::memcmp(allocation->memory.data(), host, bytes) == 0;
        if (holds && (smallest == nullptr || allocation->bytes < smallest->bytes)) smallest = allocation.get();
    }
    return smallest == nullptr ? std::nullopt : std::optional(smallest->index);
}

size_t Device::allocated_bytes() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->memory.allocated_bytes();
}

bool Device::copy_to_device(void* device, const void* host, size_t bytes, const Site* site) {
    const std::scoped_lock lock(state_->mutex);
    if (!state_->write(device, bytes, site)) return false;
    std::memcpy(device, host, bytes);
    return true;
}

bool Device::fill(void* device, uint8_t value, size_t bytes, const Site* site) {
    const std::scoped_lock lock(state_->mutex);
    const auto range = state_->locate(device, bytes, "writes", site);
    if (!range) return false;
    // The mapping is zero where nobody has written, and costs nothing while it is untouched.
    const auto& [allocation, place] = *range;
    const bool is_zero = !allocation->share.is_symmetric() && !allocation->written.contains(place.begin, 1) &&
                         allocation->written.end_of_run(place.begin, place.end) == static_cast<uint64_t>(place.end);
    state_->write(device, bytes, site);
    if (value != 0 || !is_zero) std::memset(device, value, bytes);
    return true;
}

bool Device::copy_to_host(void* host, const void* device, size_t bytes, const Site* site) {
    const std::scoped_lock lock(state_->mutex);
    const auto range = state_->locate(device, bytes, "reads", site);
    if (!range) return false;
    Allocation& allocation = *range->allocation;
    state_->copied_back.insert(allocation.index);
    state_->rank.add_host_access(allocation, range->bytes, false, site);
    state_->report_taints(allocation, allocation.taints.within(range->bytes));
    if (allocation.holds_skipped_results) return true;
    std::memcpy(host, device, bytes);
    const std::vector<ByteRange> gaps = allocation.written.gaps(range->bytes);
    for (const ByteRange gap : gaps) {
        std::memset(static_cast<std::byte*>(host) + (gap.begin - range->bytes.begin), state_->settings.fresh_byte(),
                    gap.end - gap.begin);
    }
    state_->report_gaps(*range, gaps, site);
    state_->capture(allocation, host, bytes);
    return true;
}

bool Device::copy_on_device(void* to, const void* from, size_t bytes, const Site* site) {
    const std::scoped_lock lock(state_->mutex);
    const auto source = state_->locate(from, bytes, "reads", site);
    if (!source) return false;
    state_->rank.add_host_access(*source->allocation, source->bytes, false, site);
    const std::vector<Taint> undefined = undefined_parts(*source->allocation, source->bytes, source->bytes.begin, true);
    if (!state_->write(to, bytes, site)) return false;
    std::memmove(to, from, bytes);
    const State::Range target = *state_->locate(to, bytes, "writes", site);
    if (source->allocation->holds_skipped_results) target.allocation->holds_skipped_results = true;
    add_undefined_parts(*target.allocation, undefined, target.bytes.begin);
    return true;
}

void Device::seal() {
    const std::scoped_lock lock(state_->mutex);
    // Probes and experiments look into every buffer, and ranks deliver to each other at any time.
    const Settings& settings = state_->settings;
    if (settings.probe_dir.empty() && settings.experiment_dir.empty() && !state_->rank.joined()) state_->memory.seal();
}

void Device::share_with_host(const void* address) {
    const std::scoped_lock lock(state_->mutex);
    Allocation& allocation = *state_->memory.find(reinterpret_cast<uintptr_t>(address));
    state_->memory.keep_open(allocation);
    allocation.written.add(0, allocation.bytes);
}

void Device::leave_to_framework(const void* address) {
    const std::scoped_lock lock(state_->mutex);
    state_->of_framework.insert(state_->memory.find(reinterpret_cast<uintptr_t>(address))->index);
}

void Device::lend(const HostUse& use) {
    const std::scoped_lock lock(state_->mutex);
    Allocation& allocation = *state_->memory.find(reinterpret_cast<uintptr_t>(use.allocation));
    if (allocation.holds_skipped_results && !(use.read.empty() && use.picked.empty())) std::_Exit(kExitNeedsFullRun);
    state_->memory.keep_open(allocation);
    for (const Footprint& bytes : use.read) {
        if (allocation.taints.empty()) break;
        std::vector<Taint> taints = allocation.taints.within({bytes.begin, bytes.end()});
        std::erase_if(taints, [&](const Taint& taint) { return !bytes.overlap(taint.bytes); });
        state_->report_taints(allocation, taints);
    }
    fill_gaps(allocation, use, state_->settings.fresh_byte());
}

void Device::take_back(const HostUse& use) {
    const std::scoped_lock lock(state_->mutex);
    Allocation& allocation = *state_->memory.find(reinterpret_cast<uintptr_t>(use.allocation));
    for (const Footprint& bytes : use.written) allocation.define(bytes);
    fill_gaps(allocation, use, 0);
    state_->memory.seal_again(allocation);
}

std::vector<Taint> Device::undefined_in(const void* address, ByteRange bytes) const {
    const std::scoped_lock lock(state_->mutex);
    Allocation& allocation = *state_->memory.find(reinterpret_cast<uintptr_t>(address));
    const int64_t origin = static_cast<const std::byte*>(address) - allocation.memory.data();
    const ByteRange inside{std::max<int64_t>(origin + bytes.begin, 0), std::min(origin + bytes.end, allocation.bytes)};
    return inside.begin < inside.end ? undefined_parts(allocation, inside, origin, false) : std::vector<Taint>();
}

void Device::undefine(const void* address, const std::vector<Taint>& parts) {
    const std::scoped_lock lock(state_->mutex);
    Allocation& allocation = *state_->memory.find(reinterpret_cast<uintptr_t>(address));
    state_->memory.open(allocation);
    add_undefined_parts(allocation, parts, static_cast<const std::byte*>(address) - allocation.memory.data());
}

bool Device::admit_host(const void* address, const Site* site) {
    const std::scoped_lock lock(state_->mutex);
    Allocation* const allocation = state_->memory.find(reinterpret_cast<uintptr_t>(address));
    if (allocation == nullptr || !allocation->memory.contains(address)) return false;
    const int64_t offset = static_cast<const std::byte*>(address) - allocation->memory.data();
    state_->report({.kind = FindingKind::out_of_bounds,
                    .where = Location::of(site),
                    .message = "host code uses a pointer to device memory, which crashes with a card",
                    .fix = "move the data with aclrtMemcpy, and clear it with aclrtMemset",
                    .buffer = allocation->name(),
                    .first_byte = offset,
                    .end_byte = offset + 1});
    state_->memory.open(*allocation);
    // What it may write there must not count as a second fault.
    state_->suspect_launch = true;
    allocation->written.add(0, allocation->bytes);
    return true;
}

AddressUse Device::allocation_at(const void* address) const {
    const std::scoped_lock lock(state_->mutex);
    const Allocation* const allocation = state_->memory.find(reinterpret_cast<uintptr_t>(address));
    if (allocation == nullptr || allocation->memory.data() != address) return {};
    return {allocation->base(), allocation->base() + allocation->bytes, AddressUse::Kind::write};
}

bool Device::launch(const Launch& launch, TaskUse* task_use) {
    const std::scoped_lock lock(state_->mutex);
    if (!state_->accepts(launch)) return false;
    const Kernel& kernel = *launch.kernel;
    const Chip& chip = state_->chip;
    const uint32_t at_once =
        std::min(launch.blocks,
                 kernel.cube_cores_per_block > 0 ? chip.cube_cores : chip.vector_cores / kernel.vector_cores_per_block);
    for (const auto& [allocation, bytes] : state_->experimenter.next_fills(state_->memory)) {
        state_->write(allocation->memory.data(), bytes.size(), launch.site);
        std::memcpy(allocation->memory.data(), bytes.data(), bytes.size());
    }
    const bool is_probed = state_->prober && state_->prober->begin_launch(state_->memory);
    std::optional<RankLaunch> ranks;
    if (state_->rank.joined()) ranks.emplace(state_->rank);
    LaunchState shared{.chip = chip,
                       .settings = state_->settings,
                       .launch = launch,
                       .kernel_name = *state_->kernel_names.insert(kernel.name).first,
                       .memory = state_->memory,
                       .vector_functions = state_->vector_functions,
                       .prober = is_probed ? &*state_->prober : nullptr,
                       .ranks = ranks ? &*ranks : nullptr,
                       .blocks_at_once = at_once,
                       .vector_cores = at_once * kernel.vector_cores_per_block,
                       .cube_cores = at_once * kernel.cube_cores_per_block};
    LaunchOutcome outcome = run_launch(shared, state_->pool, [&](Finding finding) {
        finding.kernel = kernel.name;
        state_->suspect_launch |= finding.kind == FindingKind::race && !finding.is_warning;
        state_->report(finding);
    });
    for (const auto& allocation : state_->memory.allocations()) {
        allocation->has_flag_writes = false;
        allocation->is_written_in_launch = false;
        const auto use = std::ranges::find(outcome.record.buffers, allocation->index, &BufferUse::index);
        if (use == outcome.record.buffers.end()) continue;
        use->read_as = allocation->loaded_type.exchange(DType::other);
        if (use->bytes_written > 0) use->written_as = allocation->stored_type;
    }
    if (task_use != nullptr) {
        *task_use = {shared.races.touches(), launch.blocks > 1 && !kernel.starts_at_once ? shared.meeting : nullptr,
                     shared.vector_cores, shared.cube_cores};
    }
    if (is_probed) state_->prober->finish(state_->memory, outcome.record, outcome.faulted);
    state_->suspect_launch |= outcome.faulted;
    state_->elapsed_us += outcome.record.task_us;
    state_->recorder.add(outcome.record);
    return !outcome.faulted;
}

const Rank& Device::rank() const { return state_->rank; }

bool Device::as_rank(const std::function<bool(Rank&)>& call) {
    const std::scoped_lock lock(state_->mutex);
    for (const auto& allocation : state_->memory.allocations()) state_->memory.open(*allocation);
    return call(state_->rank);
}

double Device::elapsed_us() const {
    const std::scoped_lock lock(state_->mutex);
    return state_->elapsed_us;
}

void Device::forget_findings() {
    const std::scoped_lock lock(state_->mutex);
    state_->reported.clear();
    state_->suspect_launch = false;
}

void Device::finish() {
    const std::scoped_lock lock(state_->mutex);
    state_->rank.finish();
    std::vector<Allocation*> left;
    for (const auto& allocation : state_->memory.allocations()) left.push_back(allocation.get());
    std::ranges::sort(left, {}, &Allocation::index);
    for (Allocation* const allocation : left) {
        state_->report_unread_taints(*allocation);
        // A program that gives up after a fault does not tidy up.
        if (state_->suspect_launch || state_->settings.timing_only || state_->of_framework.contains(allocation->index))
            continue;
        state_->report({.kind = FindingKind::leak,
                        .where = Location::of(allocation->site),
                        .message = "device memory is never freed",
                        .fix = "call aclrtFree on it before the program ends",
                        .buffer = allocation->name(),
                        .end_byte = allocation->bytes,
                        .is_warning = true});
    }
}

}  // namespace asctune::npu
