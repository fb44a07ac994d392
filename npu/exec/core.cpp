// A core's life: its blocks, its turns and its findings.
#include "npu/exec/core.h"

#include <fmt/core.h>

#include <utility>

__thread asctune::npu::Running asctune_running;

namespace asctune::npu {

Core::Core() = default;

void Core::refuse_host_call() {
    std::fputs("asctune: a device-side Ascend C call was made outside a kernel; launch the kernel with <<<...>>>\n",
               stderr);
    std::abort();
}

void Core::bind(LaunchState& launch, CoreRun& run) {
    launch_ = &launch;
    run_ = &run;
    prober = run.index == 0 ? launch.prober : nullptr;
    hazards_.reset(is_3510());
    knowledge_ = nullptr;
    deferred_count_ = reports_ = signals_ = 0;
    recent_allocations_ = {};
    scalar_cycles_ = elapsed_cycles_ = 0;
    emitted_ = {};
    waited_ = {};
    scalar.reset();
    polling.reset();
    vector_scope.reset();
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
        settle();
        if (launch_->cube_cores > 0 && launch_->vector_cores > 0) receive_parcels();
        check_flags_at_exit(*this);
        check_queues_at_exit(*this);
        barrier_review.end(run_->barriers);
        drain("scalar code");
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
    buffers.buffers.clear();
    buffers.queues.clear();
    buffers.placed.clear();
    buffers.placed_ub_end = 0;
    buffers.tags.clear();
    buffers.used = {};
    if (cube_ != nullptr) cube_->reset();
    block_start_ = hazards_.release(Pipe::scalar);
    asctune_running.site = launch_->launch.kernel->site;
    barrier_review.begin(block_ == 0 && run_->index == 0 && !timing_only(), chip());
    emit({.kind = Event::Kind::start, .mark = block_});
    if (block_ < launch_->blocks_at_once) spend(chip().cycles_of_ns(chip().core_start_ns));
    fusion = {};
    cut_strides = {};
}

Allocation* Core::look_up_allocation(uintptr_t address) {
    Allocation* const allocation = launch_->memory.find(address);
    if (allocation != nullptr) launch_->memory.open(*allocation);
    std::shift_right(recent_allocations_.begin(), recent_allocations_.end(), 1);
    return recent_allocations_[0] = allocation;
}

void Core::give_way(CoreRun::State state) {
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
    finding.other = Location::of(first_read);
    return finding;
}

}  // namespace asctune::npu
