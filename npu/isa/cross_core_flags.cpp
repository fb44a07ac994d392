// Flags and barriers between cores.
#include <fmt/core.h>

#include "npu/abi/sync.h"
#include "npu/exec/core.h"
#include "npu/record/pipe_names.h"

namespace asctune::npu {
namespace {

constexpr uint32_t kFlags = 16;
constexpr uint32_t kFirstBarrierFlag = 11;
constexpr uint32_t kLastBarrierFlag = 14;
constexpr const char* kFlagFix = "keep ids from 0 to 10: number them by buffer, such as tile % 4, and not by tile";

enum class Group : uint8_t { all_vector, all_cube, block_vector, to_cube, to_vector, barrier };

/// Keys from here on are ours; the API's own channels lie below.
uint64_t key_of(Group group, uint32_t block, uint32_t flag) {
    return uint64_t{1} << 63 | static_cast<uint64_t>(group) << 48 | uint64_t{block} << 16 | flag;
}

/// Mode 4 pairs the cube core with one vector core, whose flags it sees 16 apart.
Channel channel_of(const Core& core, uint32_t mode, uint32_t flag, bool sending) {
    const LaunchState& launch = core.launch();
    const uint32_t vectors = launch.launch.kernel->vector_cores_per_block;
    const uint32_t slot = core.block() % launch.blocks_at_once;
    if (mode == 0) {
        const uint32_t cores = core.is_cube() ? launch.cube_cores : launch.vector_cores;
        return {key_of(core.is_cube() ? Group::all_cube : Group::all_vector, 0, flag % kFlags), cores, cores};
    }
    if (mode == 1) return {key_of(Group::block_vector, slot, flag % kFlags), vectors, vectors};
    const Group group = core.is_cube() == sending ? Group::to_vector : Group::to_cube;
    if (mode == 4) return {key_of(group, slot, kFlags + flag + kFlags * core.sub_block()), 1, 1};
    return {key_of(group, slot, flag % kFlags), group == Group::to_cube ? vectors : 1,
            group == Group::to_cube ? 1 : vectors};
}

void check_collision(Core& core) {
    const BarrierFlags& uses = core.launch().barrier_flags;
    if (uses.barrier == nullptr || !uses.flag) return;
    core.report(FindingKind::api_misuse,
                fmt::format("cross-core flag {} collides with {}, which uses flags {} to {}", *uses.flag, uses.barrier,
                            kFirstBarrierFlag, kLastBarrierFlag),
                kFlagFix, uses.flag_site)
        .other = Location::of(uses.barrier_site);
}

void check_flag(Core& core, uint32_t mode, uint32_t flag) {
    const uint32_t count = mode == 4 && core.is_cube() ? 2 * kFlags : kFlags;
    if (flag >= count) {
        core.report(FindingKind::api_misuse,
                    fmt::format("cross-core flag {} wraps round to {}: a core has {}", flag, flag % count, count),
                    kFlagFix);
    }
    BarrierFlags& uses = core.launch().barrier_flags;
    if (mode == 4 || flag < kFirstBarrierFlag || flag > kLastBarrierFlag || uses.flag) return;
    uses.flag = flag;
    uses.flag_site = Core::site();
    check_collision(core);
}

void note_meeting(Core& core) {
    core.enter_serial_phase();
    if (core.launch().meeting == nullptr) core.launch().meeting = Core::site();
}

Meeting& signal(Core& core, Pipe pipe, const Channel& channel) {
    core.enter_serial_phase();
    if (pipe == Pipe::all) core.drain("signal");
    return core.launch().meetings.signal(channel, core.release_to_cores(pipe == Pipe::all ? Pipe::scalar : pipe),
                                         core.launch().core_count());
}

void report_overflow(Core& core, const Site* set) {
    core.report(
            FindingKind::api_misuse,
            fmt::format(
                "this cross-core flag may be set more than {0} times ahead of its waits ({1}); its counter holds {0}",
                Meetings::kMostCounted, brief(set)),
            "hold the setter back with a flag in the other direction, at least once in 15 sets")
        .other = Location::of(set);
}

}  // namespace

void take_barrier_flags(const char* name) {
    Core& core = Core::current();
    core.enter_serial_phase();
    BarrierFlags& uses = core.launch().barrier_flags;
    if (uses.barrier != nullptr) return;
    uses.barrier = name;
    uses.barrier_site = Core::site();
    check_collision(core);
}

void signal_cores(Pipe pipe, const Channel& channel) { signal(Core::current(), pipe, channel); }

void await_cores(const char* name, const Channel& channel, Pipe pipe) {
    Core& core = Core::current();
    core.enter_serial_phase();
    CoreRun& run = core.run();
    const Meeting& meeting = core.launch().meetings.next(channel, run.index);
    if (meeting.knowledge == nullptr) {
        run.awaited = &meeting;
        run.waiting_site = Core::site();
        run.waiting_call = name;
        core.give_way(CoreRun::State::blocked);
    }
    core.acquire_from_cores(meeting.releases, merge(core.knowledge(), meeting.knowledge), name,
                            pipe == Pipe::all ? Pipe::scalar : pipe);
    const Site* const set = meeting.flag_site;
    if (!core.launch().meetings.leave(channel, core.actor(), core.scalar_tick()) && set != nullptr)
        report_overflow(core, set);
}

void set_cross_core_flag(uint32_t mode, Pipe pipe, uint32_t flag) {
    Core& core = Core::current();
    if (mode == 3 || !check_range("CrossCoreSetFlag", "mode", mode, 0, core.is_3510() ? 4 : 2)) return;
    // Mode 4 has flags of its own, whose numbers the other modes may use too.
    if (mode != 4)
        core.registers.cross_core_modes[flag % core.registers.cross_core_modes.size()] = static_cast<uint8_t>(mode);
    if (pipe == Pipe::all || (pipe == Pipe::scalar && mode != 4)) {
        core.report(FindingKind::api_misuse,
                    fmt::format("a cross-core flag of mode {} cannot be set on PIPE_{}", mode, spelling_of(pipe)),
                    "set it on the pipe that wrote the data, such as PIPE_MTE3 or PIPE_FIX");
    }
    signal(core, pipe, channel_of(core, mode, flag, true)).flag_site = Core::site();
    check_flag(core, mode, flag);
}

void wait_cross_core_flag(uint32_t flag, uint32_t mode, Pipe pipe) {
    Core& core = Core::current();
    // A wait need not name its mode. In modes 0 and 1 the waiter has also signalled; otherwise the other kind has.
    if (mode != 4) mode = core.registers.cross_core_modes[flag % core.registers.cross_core_modes.size()];
    if (mode == 2 && (core.launch().cube_cores == 0 || core.launch().vector_cores == 0)) mode = 0;
    await_cores("CrossCoreWaitFlag", channel_of(core, mode, flag, false), core.is_3510() ? pipe : Pipe::scalar);
    if (mode == 0) note_meeting(core);
}

void check_polled_block(const char* name, uintptr_t address) {
    Core& core = Core::current();
    const Allocation* const allocation = core.is_cube() ? nullptr : core.allocation_at(address);
    if (allocation == nullptr || allocation->holds_skipped_results) return;
    const auto offset = static_cast<int64_t>(address - allocation->base());
    if (offset < 0 || offset + kBlockBytes > allocation->bytes) {
        core.report(FindingKind::out_of_bounds, fmt::format("{} polls a block outside its workspace", name),
                    "give it 32 bytes for each core, and for each event if it takes one");
    } else if (!allocation->written.contains(offset, sizeof(int32_t))) {
        Finding& finding =
            core.report(FindingKind::uninitialized, fmt::format("{} polls a workspace that nobody has cleared", name),
                        "clear it with aclrtMemset before the launch");
        trace_back(finding, provenance(Core::site(), Cause::fresh_memory, allocation->site));
    }
}

void sync_cores(bool vector_only, uint32_t cores, Pipe signalling, Pipe waiting) {
    Core& core = Core::current();
    const LaunchState& launch = core.launch();
    if (vector_only && core.is_cube()) return;
    // The barrier needs every block, including those that have no core yet.
    const Kernel& kernel = *launch.launch.kernel;
    if (cores == 0)
        cores =
            launch.launch.blocks * (kernel.vector_cores_per_block + (vector_only ? 0 : kernel.cube_cores_per_block));
    const Channel channel{key_of(Group::barrier, cores, vector_only ? 0 : 1), cores, cores};
    signal_cores(signalling, channel);
    await_cores("SyncAll", channel, waiting);
    note_meeting(core);
}

}  // namespace asctune::npu
