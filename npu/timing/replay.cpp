#include "npu/timing/replay.h"

#include <limits>
#include <queue>
#include <set>
#include <span>
#include <utility>

#include "npu/timing/core_timeline.h"
#include "npu/timing/links.h"
#include "npu/timing/memory_system.h"

namespace asctune::npu {

class Replay::State {
public:
    State(const Chip& chip, uint32_t vector_cores, uint32_t cube_cores, bool warm_l2, uint32_t spans_per_core)
        : cores(vector_cores + cube_cores),
          chip_(chip),
          vector_cores_(vector_cores),
          spans_per_core_(spans_per_core),
          memory_(chip, warm_l2),
          links_(chip) {}

    void advance(bool force) {
        horizon_ = std::numeric_limits<double>::infinity();
        for (uint32_t core = 0; core < cores.size(); ++core) run(core);
        while (!copies_.empty() && at_barrier_.empty() && (force || copies_.top().cycle <= horizon_)) {
            const Request request = copies_.top();
            copies_.pop();
            serve(cores[request.core], cores[request.core].pipe(request.pipe));
            run(request.core);
        }
    }

    [[nodiscard]] std::optional<double> arrival_us(uint32_t count) const {
        if (at_barrier_.size() < count) return std::nullopt;
        return arrival_ / chip_.clock_mhz;
    }

    [[nodiscard]] std::optional<double> signal_arrival_us(uint32_t core, uint64_t signal) const {
        const double given = cores[core].given_at(signal);
        if (given == CoreTimeline::kNotYet) return std::nullopt;
        return (given + links_.latency()) / chip_.clock_mhz;
    }

    void resume(double last_arrival_us) {
        departure_ = last_arrival_us * chip_.clock_mhz + links_.latency();
        links_.note(Activity::Kind::barrier, arrival_, departure_);
        at_barrier_.clear();
        ++barriers_;
    }

    void summarise(LaunchRecord& record);

    std::vector<CoreTimeline> cores;
    std::list<std::vector<Event>> spare_batches;
    bool watches_activities = false;

private:
    struct Request {
        double cycle;
        uint32_t core;
        Pipe pipe;
        auto operator<=>(const Request&) const = default;
    };

    /// Takes a core as far as it can go by itself, and then the cores that its signals have woken.
    void run(uint32_t index) {
        for (woken_.push_back(index); !woken_.empty();) {
            CoreTimeline& core = cores[woken_.back()];
            woken_.pop_back();
            for (bool moved = true; moved;) {
                moved = false;
                while (core.backlog > 0 && dispatch(core, core.batches.front()[core.next])) {
                    step_on(core);
                    moved = true;
                }
                for (size_t i = 0; i < core.used_pipes.size(); ++i) {  // NOLINT(modernize-loop-convert): it may grow.
                    while (execute(core, *core.used_pipes[i])) moved = true;
                }
            }
            if (core.backlog == 0 && core.more_coming) horizon_ = std::min(horizon_, core.scalar.cycle);
        }
    }

    void step_on(CoreTimeline& core) {
        // The cores take turns event by event, which the host's prefetcher cannot follow.
        constexpr size_t kAhead = 6;
        const std::vector<Event>& batch = core.batches.front();
        __builtin_prefetch(&batch[std::min(core.next + kAhead, batch.size() - 1)]);
        --core.backlog;
        core.issue_paid = false;
        if (++core.next < batch.size()) return;
        core.next = 0;
        spare_batches.splice(spare_batches.begin(), core.batches, core.batches.begin());
    }

    bool dispatch(CoreTimeline& core, const Event& event) {
        if (!std::exchange(core.issue_paid, true) && event.issue > 0) {
            const char* const name = event.pipe == Pipe::scalar ? event.name : "scalar code";
            const uint32_t line = lines_.index_of(event.site, name, Pipe::scalar);
            account(core, line, core.scalar.cycle, core.scalar.cycle + event.issue, event.issue);
            core.scalar_busy_cycles += event.issue;
            core.scalar = core.path.extend(core.scalar, core.scalar.cycle + event.issue, line, Reason::busy);
        }
        if (event.kind == Event::Kind::signal) {
            core.signal_count = event.mark + 1;
            if (core.signals.size() < CoreTimeline::kSignalHistory) core.signals.resize(core.signal_count);
            core.signals[event.mark % CoreTimeline::kSignalHistory] = CoreTimeline::kNotYet;
        }
        if (event.pipe == Pipe::scalar) return execute_scalar(core, event);

        PipeTimeline& pipe = core.pipe(event.pipe);
        if (pipe.dispatched - pipe.finished == PipeTimeline::kQueueDepth) return false;
        // Until the queue has been full, this is a moment at cycle 0.
        const uint64_t makes_room =
            std::max(pipe.dispatched + 1, PipeTimeline::kQueueDepth) - PipeTimeline::kQueueDepth;
        const Moment issued = later(core.scalar, pipe.done_at(makes_room));
        PipeTimeline::Entry& entry = pipe.queue[pipe.dispatched++ % PipeTimeline::kQueueDepth];
        entry.event = event;
        entry.issued = issued;
        core.scalar = issued;
        return true;
    }

    bool execute_scalar(CoreTimeline& core, const Event& event) {
        switch (event.kind) {
            case Event::Kind::wait: return wait(core, event, core.scalar);
            case Event::Kind::drain:
                for (const PipeTimeline* pipe : core.used_pipes) {
                    if (pipe->finished < pipe->dispatched) return false;
                }
                for (const PipeTimeline* pipe : core.used_pipes) core.scalar = later(core.scalar, pipe->all_done());
                return true;
            case Event::Kind::start:
                core.scalar.cycle = std::max(
                    core.scalar.cycle, chip_.cycles_of_ns(chip_.launch_block_ns) * static_cast<double>(event.mark));
                if (core.first_cycle == CoreTimeline::kNotYet) core.first_cycle = core.scalar.cycle;
                return true;
            case Event::Kind::signal: give_signal(core, event, core.scalar); return true;
            case Event::Kind::await_signal: return await_signal(core, event);
            case Event::Kind::start_transfer: links_.serve(event.traffic, core.scalar.cycle); return true;
            case Event::Kind::await_transfers:
                hold_scalar(core, event, links_.quiet_at(event.traffic.peer), Reason::bandwidth);
                return true;
            case Event::Kind::await_cycle:
                hold_scalar(core, event, static_cast<double>(event.mark), Reason::other_core);
                return true;
            case Event::Kind::meet_ranks: return meet_ranks(core, event);
            default: return true;
        }
    }

    bool execute(CoreTimeline& core, PipeTimeline& pipe) {
        if (pipe.finished == pipe.dispatched || pipe.at_memory) return false;
        const Event& event = pipe.head().event;
        pipe.free = later(pipe.free, pipe.head().issued);
        switch (event.kind) {
            case Event::Kind::copy:
                pipe.at_memory = true;
                copies_.push({pipe.free.cycle, index_of(core), event.pipe});
                return false;
            case Event::Kind::work: {
                const double end = pipe.free.cycle + event.busy;
                occupy(core, pipe, {.alone = end, .shared = end, .latency = event.latency});
                return true;
            }
            case Event::Kind::wait:
                if (!wait(core, event, pipe.free)) return false;
                break;
            default: give_signal(core, event, later(pipe.free, pipe.all_done()));
        }
        pipe.finish_head(pipe.free);
        return true;
    }

    void serve(CoreTimeline& core, PipeTimeline& pipe) {
        pipe.at_memory = false;
        const Event& event = pipe.head().event;
        occupy(core, pipe,
               event.traffic.peer >= 0 ? links_.serve(event.traffic, pipe.free.cycle)
                                       : memory_.serve(event.traffic, pipe.free.cycle, event.busy));
    }

    void occupy(CoreTimeline& core, PipeTimeline& pipe, const Service& service) {
        const Event& event = pipe.head().event;
        const uint32_t line = lines_.index_of(event.site, event.name, event.pipe);
        const double end = service.shared + service.latency;
        // As in the profiler, a pipe is busy while any of its instructions is in flight.
        const double from = std::max(pipe.free.cycle, pipe.busy_until);
        pipe.busy_until = std::max(from, end);
        pipe.busy_cycles += pipe.busy_until - from;
        if (watches_activities)
            links_.note(index_of(core) < vector_cores_ ? Activity::Kind::vector : Activity::Kind::cube, from, end);
        account(core, line, from, pipe.busy_until, pipe.busy_until - from);
        pipe.free = core.path.extend(pipe.free, service.alone, line, Reason::busy);
        pipe.free = core.path.extend(pipe.free, service.shared, line, Reason::bandwidth);
        pipe.finish_head(core.path.extend(pipe.free, end, line, Reason::latency));
    }

    static bool wait(CoreTimeline& core, const Event& event, Moment& waiter) {
        const PipeTimeline& source = core.pipe(event.source);
        if (source.finished < event.mark) return false;
        Moment arrival = source.done_at(event.mark);
        arrival.cycle += event.latency;
        waiter = later(waiter, arrival);
        return true;
    }

    void give_signal(CoreTimeline& core, const Event& event, const Moment& at) {
        core.signals[event.mark % CoreTimeline::kSignalHistory] = at.cycle;
        woken_.insert(woken_.end(), core.listeners.begin(), core.listeners.end());
        core.listeners.clear();
    }

    bool await_signal(CoreTimeline& core, const Event& event) {
        CoreTimeline& sender = cores[event.core];
        const bool overwritten = event.mark + CoreTimeline::kSignalHistory < sender.signal_count;
        if (overwritten) return true;
        const double given = sender.given_at(event.mark);
        if (given == CoreTimeline::kNotYet) {
            if (std::ranges::count(sender.listeners, index_of(core)) == 0) sender.listeners.push_back(index_of(core));
            return false;
        }
        hold_scalar(core, event, given + event.latency, Reason::other_core);
        return true;
    }

    bool meet_ranks(CoreTimeline& core, const Event& event) {
        if (event.mark < barriers_) {
            hold_scalar(core, event, departure_, Reason::other_core);
            return true;
        }
        at_barrier_.insert(index_of(core));
        arrival_ = std::max(arrival_, core.scalar.cycle);
        return false;
    }

    void hold_scalar(CoreTimeline& core, const Event& event, double until, Reason reason) {
        core.scalar =
            core.path.extend(core.scalar, until, lines_.index_of(event.site, event.name, Pipe::scalar), reason);
    }

    void account(CoreTimeline& core, uint32_t line, double start, double end, double cycles) {
        ++lines_[line].calls;
        lines_[line].cycles += cycles;
        if (core.span_count == spans_per_core_) return;
        ++core.span_count;
        spans_.push_back({index_of(core), lines_[line].pipe, line, start / chip_.clock_mhz, end / chip_.clock_mhz});
    }

    [[nodiscard]] uint32_t index_of(const CoreTimeline& core) const {
        return static_cast<uint32_t>(&core - cores.data());
    }

    const Chip& chip_;
    uint32_t vector_cores_;
    uint32_t spans_per_core_;
    MemorySystem memory_;
    Links links_;
    std::set<uint32_t> at_barrier_;
    uint64_t barriers_ = 0;
    double arrival_ = 0;
    double departure_ = 0;
    Lines lines_;
    std::vector<Span> spans_;
    std::priority_queue<Request, std::vector<Request>, std::greater<>> copies_;
    std::vector<uint32_t> woken_;
    /// The earliest time at which a core whose events have run out may still ask for memory.
    double horizon_ = 0;
};

void Replay::State::summarise(LaunchRecord& record) {
    const auto us = [&](double cycles) { return cycles / chip_.clock_mhz; };
    const auto core_count = static_cast<double>(cores.size());
    for (const Pipe pipe : {Pipe::scalar, Pipe::vec, Pipe::mte2, Pipe::mte3})
        record.pipe_us[std::string(name_of(pipe))] = 0;
    for (const CoreTimeline& core : cores) {
        const double core_us = us(core.scalar.cycle - std::max(core.first_cycle, 0.0));
        record.core_us.push_back(core_us);
        if (index_of(core) < vector_cores_) {
            record.aiv_us += core_us / vector_cores_;
        } else {
            record.aic_us += core_us / (core_count - vector_cores_);
        }
    }
    // A pipe that both kinds of core have is given for the kind that takes longer.
    std::array kinds{std::span(cores).first(vector_cores_), std::span(cores).subspan(vector_cores_)};
    if (record.aic_us <= record.aiv_us) std::swap(kinds[0], kinds[1]);
    for (const std::span<CoreTimeline> kind : kinds) {
        std::map<Pipe, double> means;
        for (const CoreTimeline& core : kind) {
            means[Pipe::scalar] += us(core.scalar_busy_cycles) / static_cast<double>(kind.size());
            for (size_t pipe = 0; pipe < kPipeCount; ++pipe) {
                if (const auto& timeline = core.pipes[pipe])
                    means[static_cast<Pipe>(pipe)] += us(timeline->busy_cycles) / static_cast<double>(kind.size());
            }
        }
        for (const auto& [pipe, mean] : means) {
            if (mean > 0) record.pipe_us[std::string(name_of(pipe))] = mean;
        }
    }
    CoreTimeline& last =
        *std::ranges::max_element(cores, {}, [](const CoreTimeline& core) { return core.scalar.cycle; });
    record.task_us = chip_.launch_us + us(last.scalar.cycle);
    record.critical_path = last.path.summary(last.scalar, record.core_us[index_of(last)], lines_);
    for (const Lines::Line& line : lines_.all()) {
        record.lines.push_back({Location::of(line.site), std::string(name_of(line.pipe)), line.name, line.calls,
                                us(line.cycles) / core_count});
    }
    record.spans = std::move(spans_);
    record.activities = links_.activities();
    record.counters.hbm_bytes = memory_.hbm_bytes();
    BufferUse total;
    for (const BufferUse& use : record.buffers) {
        total.bytes_read += use.bytes_read;
        total.bytes_written += use.bytes_written;
    }
    record.memory_floor_us = memory_.floor_us(total.bytes_read, total.bytes_written);
}

Replay::Replay(const Chip& chip, uint32_t vector_cores, uint32_t cube_cores, bool warm_l2, uint32_t spans_per_core)
    : state_(std::make_unique<State>(chip, vector_cores, cube_cores, warm_l2, spans_per_core)) {}

Replay::~Replay() = default;

void Replay::feed(uint32_t core, std::vector<Event>& events, bool more_coming) {
    CoreTimeline& timeline = state_->cores[core];
    timeline.more_coming = more_coming;
    if (events.empty()) return;
    timeline.backlog += events.size();
    // A short batch joins the last, so that a core that gives way often holds little memory.
    if (!timeline.batches.empty() &&
        timeline.batches.back().size() + events.size() <= timeline.batches.back().capacity()) {
        timeline.batches.back().insert(timeline.batches.back().end(), events.begin(), events.end());
    } else {
        auto& spare = state_->spare_batches;
        if (spare.empty()) spare.emplace_back();
        timeline.batches.splice(timeline.batches.end(), spare, spare.begin());
        timeline.batches.back().swap(events);
    }
    events.clear();
    if (more_coming) events.reserve(timeline.batches.back().capacity());
}

void Replay::advance(bool force) { state_->advance(force); }

size_t Replay::backlog(uint32_t core) const { return state_->cores[core].backlog; }

void Replay::watch_activities() { state_->watches_activities = true; }

std::optional<double> Replay::arrival_us(uint32_t cores) const { return state_->arrival_us(cores); }

std::optional<double> Replay::signal_arrival_us(uint32_t core, uint64_t signal) const {
    return state_->signal_arrival_us(core, signal);
}

void Replay::resume(double last_arrival_us) { state_->resume(last_arrival_us); }

void Replay::summarise(LaunchRecord& record) { state_->summarise(record); }

}  // namespace asctune::npu
