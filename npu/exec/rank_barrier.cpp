#include "npu/exec/rank_barrier.h"

#include "npu/abi/ranks.h"
#include "npu/exec/core.h"
#include "npu/exec/rank_flags.h"

namespace asctune::npu {
namespace {

/// The keys are no addresses, so they are no other call's.
Channel channel_of(const LaunchState& launch, bool with_cube_cores) {
    const Kernel& kernel = *launch.launch.kernel;
    const uint32_t cores =
        launch.launch.blocks * (kernel.vector_cores_per_block + (with_cube_cores ? kernel.cube_cores_per_block : 0));
    return {with_cube_cores ? 2U : 1U, cores, cores};
}

}  // namespace

void barrier_of_ranks(const char* name, bool vector_only) {
    Core& core = Core::current();
    if (vector_only && core.is_cube()) return;
    core.enter_serial_phase();
    RankLaunch& ranks = ranks_of(core, name);
    const auto channel = [&] {
        const bool has_cube_cores = core.launch().cube_cores > 0 && !ranks.cube_cores_stay_away;
        return channel_of(core.launch(), core.is_cube() || (!vector_only && has_cube_cores));
    };
    take_barrier_flags(name);
    signal_cores(Pipe::all, channel());
    await_cores(name, channel());

    core.emit({.site = Core::site(), .name = name, .kind = Event::Kind::meet_ranks, .mark = ranks.barriers_passed()});
    CoreRun& run = core.run();
    run.awaited = &ranks.arrive(core.actor(), core.knowledge(), channel().senders, Core::site());
    core.give_way(CoreRun::State::blocked);
    if (ranks.out_of_step()) core.halt();
}

bool pass_without_cube_cores(LaunchState& launch, const CoreRun& first) {
    if (launch.vector_cores == 0 || first.state != CoreRun::State::blocked) return false;
    Meeting& meeting = launch.meetings.next(channel_of(launch, true), first.index);
    const auto is_vector = [&](const Release& release) { return release.core() < launch.vector_cores; };
    if (first.awaited != &meeting || meeting.releases.size() != channel_of(launch, false).senders ||
        !std::ranges::all_of(meeting.releases, is_vector))
        return false;
    meeting.knowledge = learn(nullptr, meeting.releases, launch.core_count());
    launch.ranks->cube_cores_stay_away = true;
    launch.ranks->warn({.kind = FindingKind::deadlock,
                        .where = Location::of(first.waiting_site),
                        .message = "no cube core calls aclshmem_barrier_all. asctune went on without them; a library "
                                   "that is built for mixed kernels would wait forever",
                        .fix = "call aclshmemx_barrier_all_vec, which is for the vector cores alone"});
    return true;
}

}  // namespace asctune::npu
