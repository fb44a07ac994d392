#include "npu/exec/thread_block.h"

#include <fmt/core.h>

#include <numeric>

#include "npu/abi/scalar.h"
#include "npu/checks/digest.h"
#include "npu/exec/core.h"
#include "npu/exec/warp_operations.h"

namespace asctune::npu {
namespace {

using States = uint32_t __attribute__((ext_vector_type(kWarpLanes)));
using LaneFlags = bool __attribute__((ext_vector_type(kWarpLanes)));

uint32_t lanes_at(States states, uint32_t state) {
    return __builtin_bit_cast(uint32_t, __builtin_convertvector(states == state, LaneFlags));
}

/// With `lanes` as if they had ended.
States without(States states, uint32_t lanes) {
    return states | -__builtin_convertvector(__builtin_bit_cast(LaneFlags, lanes), States);
}

Dimensions index_in(Dimensions extent, uint32_t number) {
    return {number % extent.x, number / extent.x % extent.y, number / extent.x / extent.y};
}

}  // namespace

void ThreadBlock::check_launch(Dimensions threads, uint32_t launch_bound) const {
    if (!require_arch("SIMT code", Arch::dav3510)) core_.halt();
    const double count = 1.0 * threads.x * threads.y * threads.z;
    const uint32_t most = std::min(launch_bound, kMostThreads);
    if (core_.is_cube() || core_.runs_threads || core_.vector_scope.inside()) {
        core_.fault(FindingKind::api_misuse, "a SIMT function is started on a cube core or inside a vector function",
                    "call it from the scalar code of a vector core");
    } else if (count < 1 || count > most) {
        core_.fault(FindingKind::api_misuse,
                    fmt::format("{} threads are started, but the function takes 1 to {}", count, most),
                    "start fewer, or raise the limit with __launch_bounds__, to 2048 at most");
    } else {
        return;
    }
    core_.halt();
}

uint32_t ThreadBlock::take_cache() {
    const Chip& chip = core_.chip();
    int64_t declared = core_.launch().launch.dynamic_ub_bytes;
    for (const LocalBuffer& buffer : core_.buffers.buffers) {
        if (buffer.is_array && !buffer.is_dynamic && local_space(buffer.begin) == Space::ub)
            declared += buffer.end - buffer.begin;
    }
    // A TPipe or an allocator hands out the dynamic part.
    const int64_t used = std::max(declared, core_.buffers.top(Space::ub));
    const int64_t most = int64_t{chip.ub_bytes} - chip.simt.least_cache_bytes;
    if (used > most) {
        std::string message = fmt::format(
            "the kernel takes {} bytes of UB, which leaves SIMT code less than the {} that its data cache needs", used,
            chip.simt.least_cache_bytes);
        std::string fix = fmt::format("use at most {} bytes of UB", most);
        // A card refuses the launch by what it declares. Shipped operators hand out more, and do not use it meanwhile.
        declared > most ? core_.report(FindingKind::capacity, std::move(message), std::move(fix))
                        : core_.warn(FindingKind::capacity, std::move(message), std::move(fix));
        // What was handed out beyond that is lost to the cache.
        if (const int64_t top = std::min<int64_t>(core_.buffers.top(Space::ub), chip.ub_bytes); top > most)
            core_.undefine({most, top}, Cause::scratch);
    }
    const int64_t left = chip.ub_bytes - used;
    return std::min<int64_t>(std::max<int64_t>(left, chip.simt.least_cache_bytes), chip.simt.most_cache_bytes);
}

void ThreadBlock::prepare(Dimensions threads, bool is_pure) {
    thread_count_ = threads.x * threads.y * threads.z;
    warps_.assign(ceil_div(thread_count_, kWarpLanes), {});
    states_.assign(warps_.size() * kWarpLanes, kThreadEnded);
    std::fill_n(states_.begin(), thread_count_, 0);
    if (indices_.size() != thread_count_ || context.block_dim.x != threads.x || context.block_dim.y != threads.y) {
        indices_.resize(thread_count_);
        for (uint32_t thread = 0; thread < thread_count_; ++thread) indices_[thread] = index_in(threads, thread);
    }
    const size_t frame_bytes = states_.size() * program_->frame_bytes;
    storage_.assign(frame_bytes + kFrameAlignment, {});
    frames_ = std::span(storage_).subspan(-reinterpret_cast<uintptr_t>(storage_.data()) % kFrameAlignment, frame_bytes);
    exchanges_.resize(states_.size());
    windows_.assign(program_->windows, {});
    visitors_.assign(program_->basic_blocks, 0);

    const Launch& launch = core_.launch().launch;
    // In a mixed kernel, each vector core of a block counts as one.
    const uint32_t cores = launch.kernel->vector_cores_per_block;
    const Dimensions grid = is_pure ? launch.grid : Dimensions{launch.blocks * cores};
    context = {.block_dim = threads,
               .block_index = index_in(grid, core_.block() * cores + core_.sub_block()),
               .grid_dim = grid,
               .indices = indices_.data(),
               .states = states_.data(),
               .frames = frames_.data(),
               .exchanges = exchanges_.data(),
               .windows = windows_.data(),
               .visitors = visitors_.data()};
    steps_ = 0;
    snapshots_.clear();
    leaders_first_ = false;
    memory.begin(frames_, is_pure);
}

bool ThreadBlock::take_step(uint32_t index) {
    Warp& warp = warps_[index];
    const auto states = load_as<States>(&states_[size_t{index} * kWarpLanes]);
    if (const uint32_t lanes = std::exchange(warp.released, 0); lanes != 0) {
        program_->step(arguments_, &context, index, lanes, states[std::countr_zero(lanes)]);
        return true;
    }
    for (uint32_t held = 0; !warp.is_idle;) {
        const States ready = (warp.waiting | held) == 0 ? states : without(states, warp.waiting | held);
        const uint32_t state = leaders_first_ ? __builtin_reduce_max(ready + 1) - 1 : __builtin_reduce_min(ready);
        warp.is_idle = state == kThreadEnded;
        if (warp.is_idle) break;
        const uint32_t lanes = lanes_at(ready, state);
        const Stop& stop = program_->stops[state];
        if (stop.kind == Stop::Kind::barrier) {
            warp.waiting |= lanes;
            continue;
        }
        if (stop.kind == Stop::Kind::warp_operation) {
            Exchange* const exchanges = &exchanges_[size_t{index} * kWarpLanes];
            const WarpOp op = exchanges[std::countr_zero(lanes)].request.op;
            // Leaders go first to free what the others spin on, but a shuffle or a sum needs those others.
            if (leaders_first_ && op != WarpOp::ballot && op < WarpOp::fence && state != __builtin_reduce_min(ready)) {
                held |= lanes;
                continue;
            }
            if (op >= WarpOp::fence) memory.fence(index, op == WarpOp::fence);
            run_warp_operation(core_, exchanges, lanes, stop.site);
        }
        program_->step(arguments_, &context, index, lanes, state);
        return true;
    }
    return false;
}

bool ThreadBlock::release_barrier() {
    const auto threads = std::span(states_).first(thread_count_);
    const uint32_t state = std::ranges::min(threads);
    if (state == kThreadEnded) return false;
    if (const auto arrived = static_cast<uint32_t>(std::ranges::count(threads, state)); arrived != thread_count_) {
        const auto elsewhere =
            std::ranges::find_if(threads, [&](uint32_t other) { return other != state && other != kThreadEnded; });
        const bool have_ended = elsewhere == threads.end();
        Finding& finding =
            core_.report(FindingKind::deadlock,
                         fmt::format("only {} of {} threads reach this barrier; {}", arrived, thread_count_,
                                     have_ended ? "the others have returned" : "others wait at another"),
                         "let every thread reach the same barrier equally often: move it out of the branch, and return "
                         "only after it",
                         program_->stops[state].site);
        if (!have_ended) {
            finding.other = Location::of(program_->stops[*elsewhere].site);
            core_.halt();
        }
    }
    memory.pass_barrier();
    timing_.add_barrier();
    for (Warp& warp : warps_) warp = {.released = warp.waiting};
    return true;
}

void ThreadBlock::emit_time() {
    Counters& counters = core_.run().counters;
    for (Event& event : timing_.take()) {
        event.site = site_;
        (event.traffic.writes ? counters.bytes_out : counters.bytes_in) +=
            uint64_t{event.traffic.length} * event.traffic.bursts;
        core_.emit(event);
    }
    if (core_.run().events.size() >= CoreRun::kQuota) core_.give_way();
}

/// Threads that come back to a state, with no store since, wait for lanes that are ahead of them or for another core.
void ThreadBlock::watch_progress() {
    constexpr size_t kSnapshots = 16;
    constexpr uint64_t kPollsOfStall = 1 << 13;
    const auto states = std::as_bytes(std::span(states_));
    const uint64_t snapshot = digest_of(frames_.data(), 0, std::ssize(frames_)) +
                              digest_of(states.data(), std::ssize(frames_), std::ssize(states)) + memory.stores;
    const bool is_stalled = std::ranges::count(snapshots_, snapshot) > 0;
    if (snapshots_.size() == kSnapshots) snapshots_.erase(snapshots_.begin());
    snapshots_.push_back(snapshot);
    leaders_first_ = is_stalled && !leaders_first_;

    CoreRun& run = core_.run();
    run.fruitless_polls = is_stalled ? run.fruitless_polls + kPollsOfStall : 0;
    if (const uint32_t state = std::ranges::min(states_); state != kThreadEnded)
        run.waiting_site = program_->stops[state].site;
    if (std::exchange(memory.polls, false) || is_stalled) core_.give_way();
}

void ThreadBlock::end_step() {
    constexpr uint64_t kStepsOfEvent = 32;
    constexpr uint64_t kStepsOfWatch = 256;
    uint64_t issued = 0;
    const uint64_t all = std::reduce(visitors_.begin(), visitors_.end(), uint64_t{0}, std::bit_or{});
    uint32_t common = 0;
    std::array<uint32_t, kMostThreads / kWarpLanes> own{};
    for (size_t block = 0; block < visitors_.size(); ++block) {
        const uint32_t instructions = program_->instructions[block];
        issued += uint64_t{instructions} * std::popcount(visitors_[block]);
        if (visitors_[block] == all) {
            common += instructions;
        } else {
            for (uint64_t left = visitors_[block]; left != 0; left &= left - 1)
                own[std::countr_zero(left)] += instructions;
        }
    }
    std::ranges::fill(visitors_, 0);
    memory.end_step();
    timing_.end_step(issued, all != 0 ? common + std::ranges::max(own) : 0);
    core_.run().counters.warp_instructions += issued;
    core_.run().arithmetic_cycles += static_cast<double>(issued) / core_.chip().simt.schedulers;
    if (++steps_ % kStepsOfEvent == 0) emit_time();
    if (steps_ % kStepsOfWatch == 0) watch_progress();
}

void ThreadBlock::run(const ThreadProgram& program, const void* arguments, Dimensions threads, uint32_t launch_bound,
                      bool is_pure) {
    check_launch(threads, launch_bound);
    stack.begin(program, launch_bound);
    core_.settle();
    core_.spend(core_.chip().scalar_call_cycles);
    program_ = &program;
    arguments_ = arguments;
    site_ = Core::site();
    prepare(threads, is_pure);
    // A step without lanes only places the function's arrays in UB.
    program.step(arguments, &context, 0, 0, 0);
    timing_.begin(core_.chip(), take_cache());

    core_.thread_cache.begin_function();
    core_.runs_threads = true;
    for (bool has_run = true; has_run || release_barrier();) {
        has_run = false;
        for (uint32_t warp = 0; warp < warps_.size(); ++warp) has_run |= take_step(warp);
        if (has_run) end_step();
    }
    core_.runs_threads = false;
    core_.run().fruitless_polls = 0;
    asctune_running.site = site_;
    memory.finish();
    core_.thread_cache.end_function();
    emit_time();
    ++core_.run().counters.vector_calls;
    core_.fusion = {};
}

}  // namespace asctune::npu
