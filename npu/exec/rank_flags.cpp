#include "npu/exec/rank_flags.h"

#include <fmt/core.h>

namespace asctune::npu {
namespace {

/// A loop may also just read one constant again and again, so it goes on when no rank has anything to land.
void park(Core& core, const Allocation& allocation, ByteRange bytes) {
    const std::span watched(allocation.memory.data() + bytes.begin, bytes.end - bytes.begin);
    core.enter_serial_phase();
    const std::vector<std::byte> before(watched.begin(), watched.end());
    RankLaunch& ranks = *core.launch().ranks;
    do {
        core.run().awaited = &ranks.next_poll(Core::site());
        core.give_way(CoreRun::State::blocked);
        if (ranks.out_of_step()) core.halt();
    } while (!ranks.polled_in_vain() && std::ranges::equal(watched, before));
}

}  // namespace

RankLaunch& ranks_of(Core& core, const char* call) {
    if (core.launch().ranks != nullptr) return *core.launch().ranks;
    core.fault(FindingKind::api_misuse, fmt::format("{} is called on a card that is no rank", call),
               "call aclshmemx_init_attr after aclrtSetDevice and before the launch");
    core.halt();
}

std::shared_ptr<PendingWrite> delivery_to(Core& core, const GlobalPlace& to, int64_t bytes) {
    const SymmetricAccess write{.bytes = {to.offset, bytes},
                                .site = Core::site(),
                                .object = to.allocation->share.object,
                                .owner = to.allocation->share.rank,
                                .after = core.launch().ranks->clock_in(core.knowledge()),
                                .writes = true};
    return std::make_shared<PendingWrite>(PendingWrite{to.allocation, {write}});
}

bool may_be_flag(const Allocation& allocation, int64_t bytes) {
    return allocation.share.is_remote && bytes <= Flag::kMostBytes;
}

Release post_flag(Core& core, const std::shared_ptr<PendingWrite>& delivery, Pipe pipe) {
    const Release release = core.release_to_cores(pipe);
    core.launch().ranks->post(delivery, release, learn(nullptr, {&release, 1}, core.launch().core_count()));
    return release;
}

std::byte* send_flag(Core& core, const GlobalPlace& to, int64_t bytes, Pipe pipe) {
    core.enter_serial_phase();
    const std::shared_ptr<PendingWrite> delivery = delivery_to(core, to, bytes);
    delivery->data.resize(bytes);
    const Release release = post_flag(core, delivery, pipe);
    core.launch().ranks->add(delivery, {release.actor, pipe, release.clock[index_of(pipe)]});
    return delivery->data.data();
}

void await_flags(Core& core, const Allocation& allocation, ByteRange bytes) {
    // After the last of these, the scheduler's own count of polls ends in a deadlock.
    constexpr uint64_t kFirstParked = 4;
    constexpr uint64_t kLastParked = 1 << 15;
    CoreRun& run = core.run();
    if (std::has_single_bit(run.fruitless_polls) && run.fruitless_polls >= kFirstParked &&
        run.fruitless_polls <= kLastParked)
        park(core, allocation, bytes);
    RankLaunch& ranks = *core.launch().ranks;
    if (ranks.rank.flags_in(allocation.share.object, bytes).empty()) return;
    core.enter_serial_phase();
    const RankClock before = ranks.clock_in(core.knowledge());
    RankClock known = before;
    double arrival_us = 0;
    for (const Flag& flag : ranks.rank.flags_in(allocation.share.object, bytes)) {
        ranks.rank.note_polled(flag);
        known = joined(known, flag.write.after);
        arrival_us = std::max(arrival_us, flag.arrival_us - ranks.rank.clock_us());
    }
    if (known == before) return;
    run.fruitless_polls = 0;
    core.data_cache.check_remote_stores();
    const Release here = core.release_to_cores(Pipe::scalar);
    ranks.acquire({run.index, Pipe::scalar, here.clock[index_of(Pipe::scalar)]}, known);
    core.acquire_from_cores({}, learn(nullptr, {&here, 1}, core.launch().core_count()), "poll");
    core.emit({.site = Core::site(),
               .name = "poll",
               .kind = Event::Kind::await_cycle,
               .mark = static_cast<uint64_t>(arrival_us * core.chip().clock_mhz)});
}

}  // namespace asctune::npu
