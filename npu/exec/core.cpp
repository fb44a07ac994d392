// A core's life: its blocks, its turns and its findings.
#include "npu/exec/core.h"

#include <fmt/core.h>

#include <utility>

#include "npu/exec/exit_checks.h"
#include "npu/exec/thread_block.h"

__thread asctune::npu::Running asctune_running;

namespace asctune::npu {

Core::Core() = default;
Core::~Core() = default;

ThreadBlock& Core::threads() {
    if (threads_ == nullptr) threads_ = std::make_unique<ThreadBlock>(*this);
    return *threads_;
}

void Core::refuse_host_call() {
    std::fputs("asctune: a device-side Ascend C call was made outside a kernel; launch the kernel with <<<...>>>\n",
               stderr);
    std::abort();
}

void Core::bind(LaunchState& launch, CoreRun& run) {
    launch_ = &launch;
    run_ = &run;
    prober = run.index == 0 ? launch.prober : nullptr;
    traces_non_finite = launch.traces_non_finite;
    is_watched = prober != nullptr || traces_non_finite;
    trace_origins();
    data_cache.reset();
    nd_cache.invalidate();
    thread_cache.drop_all();
    hazards_.reset(is_3510());
    deferred_count_ = reports_ = signals_ = 0;
    recent_allocations_ = {};
    scalar_cycles_ = elapsed_cycles_ = 0;
    emitted_ = {};
    waited_ = {};
    scalar.reset();
    polling.reset();
    vector_scope.reset();
    runs_threads = false;
    if (threads_ != nullptr) threads_->memory.reset();
    suspended_ = {.site = launch.launch.kernel->site,
                  .stack_base = reinterpret_cast<uintptr_t>(fiber_.stack()),
                  .stack_bytes = Fiber::kStackBytes,
                  .core = this};
    fiber_.prepare([](void* self) { static_cast<Core*>(self)->run_blocks(); }, this);
}

void Core::resume() {
    const Running host = std::exchange(asctune_running, suspended_);
    fiber_.resume();
    suspended_ = std::exchange(asctune_running, host);
}

uint32_t Core::sub_block() const {
    return is_cube() ? 0 : run_->index % launch_->launch.kernel->vector_cores_per_block;
}

void Core::run_blocks() {
    const Kernel& kernel = *launch_->launch.kernel;
    const KernelEntry entry = is_cube() ? kernel.cube_entry : kernel.vector_entry;
    block_ = is_cube() ? run_->index - launch_->vector_cores : run_->index / kernel.vector_cores_per_block;
    for (; block_ < launch_->launch.blocks; block_ += launch_->blocks_at_once) {
        begin_block();
        if (entry != nullptr) entry(launch_->launch.arguments);
        end_block();
    }
    give_way(CoreRun::State::done);
}

void Core::begin_block() {
    // Stale data would make a faulty kernel's output depend on which block ran here before.
    const int64_t dirty =
        std::min<int64_t>(round_up<int64_t>(ub_written_ + kBlockBytes, kBlockBytes), kLocalWindowBytes);
    std::memset(ub(), 0, dirty);
    shadow.reset(dirty);
    ub_written_ = 0;
    registers = {};
    flags = {};
    service = {};
    buffers.clear();
    lasting.begin_block();
    static_rules.begin_block();
    pipe_waits_.clear();
    actor_ = actor_of(block_ / launch_->blocks_at_once, run_->index);
    knowledge_ = nullptr;
    run_->log.seal();
    if (cube_ != nullptr) cube_->reset();
    block_start_ = hazards_.release(Pipe::scalar);
    asctune_running.site = launch_->launch.kernel->site;
    barrier_review.begin(block_ == 0 && run_->index == 0 && !timing_only(), chip());
    emit({.kind = Event::Kind::start, .mark = block_});
    if (block_ < launch_->blocks_at_once) spend(chip().cycles_of_ns(chip().core_start_ns));
    fusion = {};
    cut_strides = {};
}

void Core::end_block() {
    settle();
    if (launch_->cube_cores > 0 && launch_->vector_cores > 0) receive_peer_writes();
    // The vendor's compiler ends every kernel with one of these.
    launch_->launch.kernel->drops_cache&& is_3510() ? data_cache.drop_all() : data_cache.clean_all();
    check_flags_at_exit(*this);
    check_queues_at_exit(*this);
    check_overflows_at_exit(*this);
    lasting.end_block();
    static_rules.end_block(hazards_.unfinished());
    barrier_review.end(run_->barriers, static_rules.apply());
    drain("scalar code");
}

void Core::make_cube_memory() {
    cube_ = std::make_unique<CubeMemory>();
    trace_origins();
}

/// In a timing-only run nearly all data is undefined, and none is reported.
void Core::trace_origins() {
    shadow.declaration_at = nullptr;
    if (cube_ != nullptr) cube_->shadow.declaration_at = nullptr;
    if (timing_only()) return;
    shadow.declaration_at = [this](int64_t offset) { return buffers.declaration_at(offset); };
    if (cube_ == nullptr) return;
    cube_->shadow.declaration_at = [this](int64_t index) {
        return buffers.declaration_at(CubeMemory::offset_at(index));
    };
}

void Core::undefine(ByteRange bytes, Cause cause) {
    shadow.undefine(bytes.begin, bytes.end - bytes.begin, provenance(nullptr, cause, site()));
    ub_written_ = std::max(ub_written_, bytes.end);
}

void Core::blame_mask(int64_t offset, const Bits& left_out, const Site* mask) {
    if (timing_only() || offset < 0 || offset + kVectorBytes > kLargestUbBytes) return;
    const Bits undefined = left_out & shadow.get(offset);
    if (!any(undefined)) return;
    for (int64_t at = offset; at < offset + kVectorBytes; at += kBlockBytes) {
        if (block_of(undefined, (at - offset) / kBlockBytes) == 0 || shadow.blame(at) != nullptr) continue;
        // The lanes behind a buffer's end are masked off for good reason.
        if (buffers.around(at) != buffers.around(offset)) return;
        shadow.blame(at) = provenance(nullptr, Cause::masked_off, mask);
        ub_written_ = std::max(ub_written_, at + kBlockBytes);
    }
}

Allocation* Core::look_up_allocation(uintptr_t address) {
    Allocation* const allocation = launch_->memory.find(address);
    if (allocation != nullptr) launch_->memory.open(*allocation);
    std::shift_right(recent_allocations_.begin(), recent_allocations_.end(), 1);
    return recent_allocations_[0] = allocation;
}

void Core::give_way(CoreRun::State state) {
    digest_deferred();
    run_->state = state;
    fiber_.suspend();
}

void Core::enter_serial_phase() {
    if (!launch_->serial) give_way(CoreRun::State::wants_serial);
}

void Core::halt() {
    run_->faulted = run_->halted = true;
    // Accesses that were still held back have not raised the mark.
    ub_written_ = chip().ub_bytes;
    give_way(CoreRun::State::done);
    std::abort();
}

Finding& Core::report(FindingKind kind, std::string message, std::string fix, const Site* at) {
    // A fault in the innermost loop is known by now, and each report costs more than an instruction.
    constexpr size_t kMostReports = 100'000;
    if (++reports_ > kMostReports) halt();
    if (!run_->reported.emplace(kind, at).second) return repeated_;
    return run_->findings.emplace_back(Finding{.kind = kind,
                                               .where = Location::of(at),
                                               .message = std::move(message),
                                               .fix = std::move(fix),
                                               .core = static_cast<int32_t>(run_->index)});
}

Finding& Core::fault(FindingKind kind, std::string message, std::string fix, const Site* at) {
    run_->faulted = true;
    return report(kind, std::move(message), std::move(fix), at);
}

Finding& Core::warn(FindingKind kind, std::string message, std::string fix, const Site* at) {
    if (!run_->warned.emplace(kind, at).second) return repeated_;
    return run_->findings.emplace_back(Finding{.kind = kind,
                                               .where = Location::of(at),
                                               .message = std::move(message),
                                               .fix = std::move(fix),
                                               .core = static_cast<int32_t>(run_->index),
                                               .is_warning = true});
}

void Core::place_in_ub(Finding& finding, ByteRange bytes) const {
    auto [name, begin] = buffers.name_and_begin(bytes.begin);
    finding.buffer = std::move(name);
    finding.first_byte = bytes.begin - begin;
    finding.end_byte = bytes.end - begin;
}

Finding& Core::report_undefined(const char* use, const Site* first_read) {
    if (timing_only()) std::_Exit(kExitNeedsFullRun);
    // A refused instruction leaves its result unwritten, which is not a second fault.
    if (run_->faulted) return repeated_;
    Finding& finding =
        report(FindingKind::uninitialized, fmt::format("uninitialised data is used as {}", use),
               "write or copy in these bytes first, or check the count and offset of the call that should");
    trace_back(finding, first_read);
    return finding;
}

void Core::note_non_finite(std::string message) {
    traces_non_finite = false;
    run_->non_finite = {.where = Location::of(site()),
                        .message = std::move(message),
                        .fix = "bound the inputs of this call, or compute in a wider type",
                        .core = static_cast<int32_t>(run_->index),
                        .is_warning = true};
}

}  // namespace asctune::npu
