// A core's order and time: race checks, waits and the event stream.
#include <fmt/core.h>

#include <utility>

#include "npu/checks/digest.h"
#include "npu/exec/core.h"
#include "npu/record/pipe_names.h"

namespace asctune::npu {

bool Core::compiler_orders(const Access& earlier, const Access& later) const {
    // A scalar access through a tensor's own address is what GetValue and SetValue compile to.
    const auto is_seen = [&](const Access& access) {
        if (access.is_tensor || access.pipe != Pipe::scalar || access.space != Space::ub) return access.is_tensor;
        const LocalBuffer* const buffer = buffers.holding(access.bytes.begin);
        return buffer != nullptr && !buffer->is_array;
    };
    if (!launch_->launch.kernel->auto_sync || is_cube() || !is_seen(earlier) || !is_seen(later)) return false;
    return earlier.pipe == Pipe::scalar || later.pipe == Pipe::scalar ||
           (earlier.pipe == Pipe::vec && later.pipe == Pipe::vec);
}

void Core::check(const Access& access, const char* call) {
    while (const auto conflict = hazards_.find(access)) {
        const Pipe source = conflict->earlier.pipe;
        if (!compiler_orders(conflict->earlier, access)) {
            if (hazards_.adopt_implied(access.pipe)) continue;
            report_race(access, *conflict, call);
            break;
        }
        wait(access.pipe, signal(source), "automatic wait");
    }
    if (!pipe_waits_.empty() && access.space != Space::gm) [[unlikely]] {
        if (const PipeWaits::Landing* const landing = pipe_waits_.racing_with(access))
            report_peer_write(access, landing->write, landing->sender, *access.bytes.overlap(landing->write.bytes));
    }
    if (barrier_review.active()) {
        barrier_review.check(access, [&](const Access& earlier) { return compiler_orders(earlier, access); });
    }
}

void Core::report_race(const Access& access, const Conflict& conflict, const char* call) {
    const Access& earlier = conflict.earlier;
    if (!conflict.is_certain) {
        const Finding warning = unchecked_race_warning(access);
        warn(warning.kind, warning.message, warning.fix, access.site).other = Location::of(earlier.site);
        return;
    }
    const std::string fix = earlier.pipe == access.pipe
                                ? fmt::format("put PipeBarrier<PIPE_{}>() between them", spelling_of(access.pipe))
                                : fmt::format(
                                      "put SetFlag and WaitFlag<HardEvent::{}> between them on every path, or pass the "
                                      "buffer through a queue",
                                      event_name(earlier.pipe, access.pipe));
    Finding& finding =
        report(FindingKind::race,
               fmt::format("{} on {} {} bytes that {} may still be {} ({}): {} orders them", call,
                           spelling_of(access.pipe), access.writes ? "writes" : "reads", spelling_of(earlier.pipe),
                           earlier.writes ? "writing" : "reading", brief(earlier.site),
                           earlier.pipe == access.pipe ? "no barrier"
                                                       : "no " + event_name(earlier.pipe, access.pipe) + " event"),
               fix, access.site);
    finding.other = Location::of(earlier.site);
    finding.pipe = name_of(access.pipe);
    if (access.space != Space::gm) return place_in_ub(finding, conflict.bytes);
    for (const auto& allocation : launch_->memory.allocations()) {
        if (allocation->index == access.buffer) finding.buffer = allocation->name();
    }
    finding.first_byte = conflict.bytes.begin;
    finding.end_byte = conflict.bytes.end;
}

void Core::list_unordered_writes(std::vector<Access>& writes) const {
    hazards_.list_unordered_writes(Pipe::vec, writes);
    std::erase_if(writes,
                  [&](const Access& write) { return compiler_orders(write, {.pipe = Pipe::vec, .is_tensor = true}); });
}

void Core::remember_on_core(const Access& access, const Allocation* allocation) {
    hazards_.add(access);
    if (barrier_review.active()) barrier_review.add(access);
    if (allocation == nullptr) {
        if (access.writes && access.space == Space::ub) ub_written_ = std::max(ub_written_, access.bytes.end());
        return;
    }
    if (access.writes) {
        allocation->note_write();
        nd_cache.note_write(access);
        if (access.pipe != Pipe::vec) thread_cache.note_write(access);
    }
    if (allocation->share.is_symmetric()) {
        run_->symmetric_log.push_back(log_entry(access, *allocation));
        run_->symmetric_log.back().knowledge = knowledge_;
    }
}

GlobalLog::Entry Core::log_entry(const Access& access, const Allocation& allocation) const {
    GlobalLog::Entry entry{.access = access,
                           .allocation = &allocation,
                           .knowledge = pipe_waits_.empty() ? knowledge_ : pipe_waits_.known_to(access.pipe),
                           .actor = actor_,
                           .block = block_};
    entry.access.tick = tick(access.pipe);
    return entry;
}

void Core::log(const Access& access, const Allocation& allocation, const SharedScatter& scatter) {
    GlobalLog::Entry entry = log_entry(access, allocation);
    entry.scatter = scatter;
    run_->log.add(std::move(entry));
}

/// Scalar stores are made after their hooks, so their values are taken from memory before another core can run.
void Core::digest_deferred() {
    for (auto& [access, allocation] : std::span(deferred_).first(deferred_count_)) {
        if (allocation != nullptr && access.writes && access.digest == 0 && !allocation->share.is_symmetric())
            access.digest = digest_of(allocation->memory.data(), access.bytes);
    }
}

void Core::check_deferred() {
    digest_deferred();
    // A wait that the compiler would have put before these accesses comes before their time, too.
    const double cycles = std::exchange(scalar_cycles_, 0);
    const uint64_t operations = std::exchange(asctune_running.scalar_ops, 0);
    const size_t count = std::exchange(deferred_count_, 0);
    for (size_t i = 0; i < count; ++i) {
        auto& [access, allocation] = deferred_[i];
        if (access.pipe == Pipe::vec && access.writes) vector_scope.check_stores(access);
        check(access, access.pipe == Pipe::vec ? "a vector function" : "a scalar access");
        remember(access, allocation);
    }
    scalar_cycles_ += cycles;
    asctune_running.scalar_ops += operations;
}

void Core::settle_deferred() {
    const Access last = deferred_[deferred_count_ - 1].first;
    check_deferred();
    if (last.pipe == Pipe::scalar) emit({.site = last.site, .name = "scalar accesses"});
    scalar.end_streak();
}

Signal Core::signal(Pipe pipe) {
    settle();
    fusion = {};
    if (barrier_review.active()) barrier_review.note_signal(pipe, hazards_.tick(pipe));
    return {hazards_.release(pipe), pipe, emitted_[index_of(pipe)], site()};
}

void Core::wait(Pipe pipe, const Signal& signal, const char* name, double overlap) {
    settle();
    hazards_.acquire(pipe, signal.clock);
    if (barrier_review.active()) barrier_review.note_wait(pipe, signal.pipe, signal.clock[index_of(signal.pipe)]);
    // Every pipe already starts an instruction only after the scalar unit has issued it.
    uint64_t& waited = waited_[index_of(pipe)][index_of(signal.pipe)];
    if (signal.pipe == Pipe::scalar || signal.events <= waited) return;
    waited = signal.events;
    emit({.site = site(),
          .name = name,
          .kind = Event::Kind::wait,
          .pipe = pipe,
          .source = signal.pipe,
          .latency = pipe == signal.pipe ? 0 : static_cast<float>(chip().flag_cycles - overlap),
          .mark = signal.events});
}

void Core::drain(const char* name) {
    settle();
    hazards_.drain();
    emit({.site = site(), .name = name, .kind = Event::Kind::drain});
}

void Core::stall(const char* name) {
    settle();
    waited_.fill(emitted_);
    emit({.site = site(), .name = name, .kind = Event::Kind::drain, .mark = BarrierReview::kOrdersNothing});
}

void Core::imply(Pipe from, Pipe to) {
    settle();
    hazards_.imply(from, to);
}

Release Core::release_to_cores(Pipe pipe) {
    Release release{actor_, signals_++, signal(pipe).clock, knowledge_};
    // What the scalar unit has read or written so far came before this instruction was issued.
    join(release.clock, hazards_.release(Pipe::scalar));
    run_->log.seal();
    emit({.site = site(), .name = "signal", .kind = Event::Kind::signal, .pipe = pipe, .mark = release.signal});
    return release;
}

void Core::acquire_from_cores(std::span<const Release> releases, Knowledge knowledge, const char* name, Pipe pipe) {
    settle();
    pipe == Pipe::scalar ? pipe_waits_.clear() : pipe_waits_.add(pipe, knowledge_, knowledge);
    knowledge_ = std::move(knowledge);
    run_->waited_for_cores = true;
    run_->log.seal();
    hazards_.acquire(Pipe::scalar, (*knowledge_)[actor_]);
    if (!launch_->peer_writes.empty()) receive_peer_writes();
    for (const Release& release : releases) {
        emit({.site = site(),
              .name = name,
              .kind = Event::Kind::await_signal,
              .core = static_cast<uint8_t>(release.core()),
              .latency = static_cast<float>(chip().cycles_of_ns(chip().cross_core_ns)),
              .mark = release.signal});
    }
}

void Core::finish(Event& event) {
    const auto operations = static_cast<double>(std::exchange(asctune_running.scalar_ops, 0));
    event.issue = static_cast<float>(std::exchange(scalar_cycles_, 0) + operations * chip().scalar_op_cycles);
    elapsed_cycles_ += event.issue + event.busy;
    ++emitted_[index_of(event.pipe)];
    if (event.pipe != Pipe::vec || event.kind != Event::Kind::work) fusion = {};
    if (barrier_review.active()) barrier_review.note_event(event);
}

}  // namespace asctune::npu
