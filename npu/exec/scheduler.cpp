#include "npu/exec/scheduler.h"

#include <fmt/core.h>

#include <chrono>
#include <thread>

#include "npu/exec/core.h"
#include "npu/exec/rank_barrier.h"
#include "npu/exec/workers.h"
#include "npu/ranks/rank_launch.h"
#include "npu/timing/replay.h"

namespace asctune::npu {
namespace {

using State = CoreRun::State;

void accumulate(Counters& total, const Counters& core) {
    for (const auto sum : {&Counters::copies_in, &Counters::copies_out, &Counters::bytes_in, &Counters::bytes_out,
                           &Counters::vector_calls, &Counters::vector_instructions, &Counters::scalar_accesses,
                           &Counters::barriers, &Counters::warp_instructions}) {
        total.*sum += core.*sum;
    }
    total.vector_demand += core.vector_demand;
    for (const auto most : {&Counters::ub_bytes, &Counters::ub_buffers, &Counters::queue_buffers}) {
        total.*most = std::max(total.*most, core.*most);
    }
}

class Scheduler {
public:
    Scheduler(LaunchState& launch, CorePool& pool, const std::function<void(Finding)>& report)
        : launch_(launch),
          pool_(pool),
          report_(report),
          runs_(launch.core_count()),
          replay_(launch.chip, launch.vector_cores, launch.cube_cores, launch.settings.warm_l2,
                  launch.settings.spans_per_core) {
        for (uint32_t index = 0; index < runs_.size(); ++index) runs_[index].index = index;
        launch.inherited = pool.state;
        launch.traces_non_finite =
            launch.settings.trace_non_finite && !launch.settings.timing_only && !pool.has_named_non_finite;
        if (launch.ranks != nullptr) replay_.watch_activities();
    }

    LaunchOutcome run() {
        Workers workers(start_first_core());
        for (bool first = true; !finished(); first = false) {
            run_parallel_phase(workers, first);
            run_serial_phase(workers);
            collect(false);
            if (launch_.ranks != nullptr) launch_.ranks->meet_if_due(replay_);
            if (stuck() && !other_ranks_may_help()) stop_waiting_cores();
        }
        collect(true);
        return summarise();
    }

private:
    /// Core 0's first turn shows whether threads are worth starting. Returns how many to use.
    size_t start_first_core() {
        constexpr std::chrono::microseconds kWorthThreads{400};
        const uint32_t wanted = launch_.settings.threads;
        const size_t threads =
            std::min<size_t>(wanted > 0 ? wanted : std::max(1U, std::thread::hardware_concurrency()), runs_.size());
        if (pool_.idle.size() < threads) pool_.idle.resize(threads);
        bind(runs_[0], 0);
        const auto start = std::chrono::steady_clock::now();
        take_turn(runs_[0], 0);
        first_turn_events_ = runs_[0].events.size() * 9 / 8;
        return wanted > 0 || (std::chrono::steady_clock::now() - start) * runs_.size() > kWorthThreads ? threads : 1;
    }

    void bind(CoreRun& run, size_t thread) {
        auto& idle = pool_.idle[thread];
        if (idle.empty()) idle.push_back(std::make_unique<Core>());
        run.core = std::move(idle.back());
        idle.pop_back();
        run.events.reserve(first_turn_events_);
        run.core->bind(launch_, run);
    }

    void take_turn(CoreRun& run, size_t thread) {
        if (run.core == nullptr) bind(run, thread);
        run.core->resume();
        if (run.state == State::done) pool_.idle[thread].push_back(std::move(run.core));
    }

    [[nodiscard]] std::span<CoreRun> share_of(size_t thread, size_t threads) {
        const auto begin = [&](size_t of) {
            return runs_.begin() + static_cast<ptrdiff_t>(ceil_div(runs_.size() * of, threads));
        };
        return {begin(thread), begin(thread + 1)};
    }

    /// A core that is far ahead of the replay sits out, which bounds the events in memory.
    [[nodiscard]] bool may_run(const CoreRun& run) const {
        return run.state == State::ready && replay_.backlog(run.index) < CoreRun::kQuota;
    }

    static bool needs_serial_turn(const CoreRun& run) {
        return run.state == State::wants_serial || (run.state == State::blocked && run.awaited->knowledge != nullptr);
    }

    void run_parallel_phase(Workers& workers, bool first_round) {
        if (std::ranges::none_of(runs_, [&](const CoreRun& run) { return may_run(run); })) return;
        workers.run_on_all([&](size_t thread) {
            for (CoreRun& run : share_of(thread, workers.size())) {
                if (may_run(run) && !(first_round && run.index == 0)) take_turn(run, thread);
            }
        });
    }

    void run_serial_phase(Workers& workers) {
        launch_.serial = true;
        for (size_t thread = 0; thread < workers.size(); ++thread) {
            const std::span<CoreRun> share = share_of(thread, workers.size());
            if (std::ranges::none_of(share, needs_serial_turn)) continue;
            workers.run_on(thread, [&](size_t) {
                for (CoreRun& run : share) {
                    if (needs_serial_turn(run)) take_turn(run, thread);
                }
            });
        }
        launch_.serial = false;
    }

    void collect(bool last) {
        constexpr size_t kMostLogged = size_t{1} << 19;
        size_t logged = 0;
        for (CoreRun& run : runs_) {
            std::fputs(std::exchange(run.output, {}).c_str(), stdout);
            for (Finding& finding : std::exchange(run.findings, {})) {
                // What a racing core reads depends on the threads, so these wait until the races are known.
                if (finding.kind == FindingKind::uninitialized && !finding.is_warning) {
                    uninitialised_.push_back(std::move(finding));
                } else {
                    report_(std::move(finding));
                }
            }
            if (run.non_finite && !std::exchange(pool_.has_named_non_finite, true)) report_(*run.non_finite);
            logged += run.log.size();
            for (const GlobalLog::Entry& entry : std::exchange(run.symmetric_log, {}))
                launch_.ranks->add(entry, launch_.settings.timing_only);
            replay_.feed(run.index, run.events, run.state == State::ready || needs_serial_turn(run));
        }
        if (last || logged > kMostLogged) examine_races();
        replay_.advance(last);
        if (std::ranges::none_of(runs_, [&](const CoreRun& run) { return may_run(run) || needs_serial_turn(run); })) {
            replay_.advance(true);
        }
    }

    void examine_races() {
        std::vector<GlobalLog::Entry> entries;
        for (CoreRun& run : runs_) std::ranges::move(run.log.take(), std::back_inserter(entries));
        std::vector<Finding> findings = launch_.races.examine(entries);
        if (launch_.settings.timing_only && launch_.races.compared_values()) std::_Exit(kExitNeedsFullRun);
        for (Finding& finding : findings) {
            raced_ |= !finding.is_warning;
            report_(std::move(finding));
        }
    }

    [[nodiscard]] bool finished() const {
        return std::ranges::all_of(runs_, [](const CoreRun& run) { return run.state == State::done; });
    }

    /// Every write is visible at once here, so if all live cores wait, nothing is left to land.
    [[nodiscard]] bool stuck() const {
        // The cores share one budget of polls, so that many of them are not much slower to give up than one.
        const auto is_polling = [](const CoreRun& run) { return run.state != State::done && run.fruitless_polls > 0; };
        const uint64_t hopeless =
            (uint64_t{1} << 20) / std::clamp<uint64_t>(std::ranges::count_if(runs_, is_polling), 1, 16);
        return std::ranges::all_of(runs_, [&](const CoreRun& run) {
            return run.state == State::done || run.fruitless_polls >= hopeless ||
                   (run.state == State::blocked && !needs_serial_turn(run));
        });
    }

    bool other_ranks_may_help() {
        return launch_.ranks != nullptr &&
               (launch_.ranks->wait_for_others(replay_) || pass_without_cube_cores(launch_, runs_[0]));
    }

    void stop_waiting_cores() {
        // Waiting for a core that a fault has stopped is not a second fault.
        const bool explained = std::ranges::any_of(runs_, &CoreRun::halted);
        // Nor is having nothing to serve, while another core is stuck.
        const bool only_servers = std::ranges::all_of(
            runs_, [](const CoreRun& run) { return run.state == State::done || run.is_idle_server; });
        for (CoreRun& run : runs_) {
            if (run.state == State::done) continue;
            if (!explained && run.is_idle_server == only_servers) report_(deadlock_of(run));
            run.state = State::done;
            run.faulted = run.halted = true;
            run.core = nullptr;
        }
    }

    [[nodiscard]] Finding deadlock_of(const CoreRun& run) const {
        Finding finding{.kind = FindingKind::deadlock,
                        .where = Location::of(run.waiting_site),
                        .core = static_cast<int32_t>(run.index),
                        .pipe = "scalar"};
        if (run.state != State::blocked && run.polls_remote) {
            finding.kind = FindingKind::unsupported;
            finding.message = "asctune does not implement polling another rank's memory";
            finding.fix = "have that rank write the flag into this one's memory, or run this program on cards";
        } else if (run.state != State::blocked) {
            finding.message = "the core keeps polling global memory that no running core will write";
            finding.fix = "check the flag's address and value, and that its writer reaches the write";
        } else if (run.is_idle_server) {
            finding.message = "the cube core waits forever for a vector core that has ended without its Matmul calls";
            finding.fix = "let every vector core reach REGIST_MATMUL_OBJ, and return early only after it";
        } else {
            finding.message = fmt::format("{} waits forever: only {} of the cores that it needs have signalled",
                                          run.waiting_call, run.awaited->releases.size());
            finding.fix = launch_.launch.blocks > launch_.blocks_at_once
                              ? fmt::format("launch at most {} blocks; later ones start only when earlier ones end",
                                            launch_.blocks_at_once)
                              : "make every core signal as often as the others wait, idle cores and early returns too";
        }
        return finding;
    }

    void judge_dropped_tails() {
        std::map<std::pair<std::string_view, uint32_t>, Finding> by_line;
        for (const CoreRun& run : runs_) {
            for (const DroppedTail& tail : run.dropped_tails) {
                const auto [entry, is_new] = by_line.try_emplace({tail.site->file, tail.site->line});
                const bool has_arrived = tail.has_arrived();
                if (!is_new && (has_arrived || !entry->second.is_warning)) continue;
                entry->second = dropped_block_finding(tail.call, tail.asked, tail.site);
                entry->second.core = static_cast<int32_t>(run.index);
                entry->second.is_warning = has_arrived;
            }
        }
        for (auto& [line, finding] : by_line) report_(std::move(finding));
    }

    /// Reports what shows only when all cores have ended, and hands their state to the next launch.
    void look_back() {
        judge_dropped_tails();
        if (std::ranges::none_of(runs_, &CoreRun::halted)) {
            for (Finding& finding : launch_.meetings.flags_left_set()) report_(std::move(finding));
        }
        InheritedState left;
        for (const CoreRun& run : runs_) left.merge(run.left);
        pool_.state.follow_with(left);
    }

    LaunchOutcome summarise() {
        look_back();
        if (!raced_) {
            for (Finding& finding : uninitialised_) report_(std::move(finding));
        }
        LaunchOutcome outcome;
        LaunchRecord& record = outcome.record;
        record = {.kernel = launch_.kernel_name,
                  .soc = launch_.chip.name,
                  .blocks = launch_.launch.blocks,
                  .warm_l2 = launch_.settings.warm_l2,
                  .buffers = launch_.races.uses(),
                  .barriers = std::move(runs_[0].barriers)};
        double cube_floor_us = 0;
        for (const CoreRun& run : runs_) {
            accumulate(record.counters, run.counters);
            const bool is_cube = run.index >= launch_.vector_cores;
            (is_cube ? cube_floor_us : record.compute_floor_us) +=
                run.arithmetic_cycles / (is_cube ? launch_.chip.cube_cores : launch_.chip.vector_cores) /
                launch_.chip.clock_mhz;
            record.estimated |= run.estimated;
            // A barrier may also order a core's work for other cores, which the review of one block cannot show.
            if (run.waited_for_cores) record.barriers.clear();
            record.completed &= !run.halted;
            outcome.faulted |= run.faulted;
        }
        if (cube_floor_us > 0) record.compute_floor_us = cube_floor_us;
        replay_.summarise(record);
        if (launch_.ranks != nullptr) {
            for (Finding& finding : launch_.ranks->finish(replay_, record)) report_(std::move(finding));
        }
        return outcome;
    }

    LaunchState& launch_;
    CorePool& pool_;
    const std::function<void(Finding)>& report_;
    std::vector<CoreRun> runs_;
    Replay replay_;
    std::vector<Finding> uninitialised_;
    size_t first_turn_events_ = 0;  ///< Of core 0; the others are likely to need as many.
    bool raced_ = false;
};

}  // namespace

LaunchOutcome run_launch(LaunchState& launch, CorePool& pool, const std::function<void(Finding)>& report) {
    return Scheduler(launch, pool, report).run();
}

}  // namespace asctune::npu
