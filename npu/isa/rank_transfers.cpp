// Puts and gets by the UDMA engine.

#include <fmt/core.h>

#include "npu/abi/ranks.h"
#include "npu/exec/rank_flags.h"

namespace asctune::npu {
namespace {

constexpr Use kAnySource{"source", false, 1};
constexpr Use kAnyDestination{"destination", true, 1};

bool check_peer(const RankLaunch& ranks, const char* call, int32_t peer) {
    return check_range(call, "pe", peer, 0, ranks.rank.membership().ranks - 1);
}

/// One queue serves each peer, and cores must take turns at it.
RankLaunch::Queue* use_queue(Core& core, const char* call, int32_t peer) {
    RankLaunch& ranks = ranks_of(core, call);
    if (!require_arch(call, Arch::dav3510) || !check_peer(ranks, call, peer)) return nullptr;
    if (!ranks.rank.membership().has_udma) {
        core.fault(FindingKind::api_misuse,
                   fmt::format("{} moves nothing: the ranks were not started with the UDMA engine", call),
                   "set option_attr.data_op_engine_type to ACLSHMEM_DATA_OP_UDMA before aclshmemx_init_attr");
        core.halt();
    }
    return &ranks.queues[peer];
}

RankLaunch::Mark mark_of(Core& core) {
    return {core.actor(), Pipe::scalar, core.signal(Pipe::scalar).clock[index_of(Pipe::scalar)]};
}

bool may_use(Core& core, const RankLaunch::Queue& queue) {
    return !queue.last_use || queue.last_use->actor == core.actor() || queue.last_use->is_in(core.knowledge());
}

/// The peer's copy of what `own` names.
GlobalPlace place_on_peer(Instruction& instruction, const Ref& own, const Footprint& bytes, const Use& use,
                          int32_t peer) {
    Core& core = instruction.core;
    const Rank& rank = core.launch().ranks->rank;
    const auto place = locate_global(core, instruction.name, own, bytes, use);
    const bool is_symmetric = place && place->allocation->share.rank == rank.membership().rank;
    instruction.require(is_symmetric);
    if (is_symmetric) return {&rank.on_rank(*place->allocation, peer), place->offset};
    if (place) {
        core.fault(FindingKind::api_misuse,
                   fmt::format("the {} of {} is not this rank's own symmetric memory", use.role, instruction.name),
                   "pass the pointer from aclshmem_malloc or aclshmem_align; the call finds the peer's copy itself");
    }
    return {};
}

/// Takes the source's bytes and their state.
void pack(const Core& core, OpenTransfer& transfer) {
    constexpr int64_t kLongestTable = 4096;
    Allocation& source = *transfer.source;
    std::vector<SymmetricAccess>& touches = transfer.delivery->touches;
    const SymmetricAccess write = touches.front();
    const ByteRange from{transfer.source_offset, transfer.source_offset + write.bytes.length};
    if (core.timing_only() && (write.bytes.length > kLongestTable || source.holds_skipped_results)) {
        touches.front().content = SymmetricAccess::Content::skipped;
        return;
    }
    transfer.delivery->data.assign(source.memory.data() + from.begin, source.memory.data() + from.end);
    const auto add_undefined = [&](ByteRange bytes, const Site* first_read) {
        SymmetricAccess& part = touches.emplace_back(write);
        part.bytes = {write.bytes.begin + bytes.begin - from.begin, bytes.end - bytes.begin};
        part.site = first_read;
        part.content = SymmetricAccess::Content::undefined;
    };
    for (int64_t at = from.begin; at < from.end;) {
        const auto end = static_cast<int64_t>(source.written.end_of_run(at, from.end));
        if (!source.written.contains(at, 1)) add_undefined({at, end}, transfer.site);
        at = end;
    }
    for (const Taint& taint : source.taints.within(from, true)) add_undefined(taint.bytes, taint.first_read);
}

void start_transfer(const char* call, bool puts, const Ref& dst, const Ref& src, uint64_t bytes, int32_t peer) {
    constexpr int64_t kLongest = 256 << 20;
    constexpr uint64_t kLongestReliable = 512 << 10;
    Instruction instruction(call, Pipe::scalar);
    Core& core = instruction.core;
    core.enter_serial_phase();
    RankLaunch::Queue* const queue = use_queue(core, call, peer);
    if (queue == nullptr || bytes == 0 || !check_range(call, "size in bytes", static_cast<int64_t>(bytes), 0, kLongest))
        return;
    const Footprint run = Footprint::run(bytes);
    const GlobalPlace from =
        puts ? instruction.global(src, run, kAnySource) : place_on_peer(instruction, src, run, kAnySource, peer);
    const GlobalPlace to = puts ? place_on_peer(instruction, dst, run, kAnyDestination, peer)
                                : instruction.global(dst, run, kAnyDestination);
    if (!instruction.allowed()) return;
    RankLaunch& ranks = *core.launch().ranks;
    if (!may_use(core, *queue)) {
        core.report(FindingKind::api_misuse,
                    fmt::format("cores {} and {} may both be starting a transfer with rank {}, which UDMA rules out",
                                core_of(queue->last_use->actor), core.run().index, peer),
                    "let one core serve each peer")
            .other = Location::of(queue->last_site);
    }
    if (bytes > kLongestReliable) {
        ranks.warn({.where = Location::of(Core::site()),
                    .message = fmt::format("{} moves {} KiB at once; intermittent failures are reported above {} KiB",
                                           call, bytes >> 10, kLongestReliable >> 10),
                    .fix = "if they show on cards, use more tiles or several puts"});
    }
    OpenTransfer& transfer =
        queue->open.emplace_back(OpenTransfer{call, Core::site(), peer, ranks.clock_in(core.knowledge()),
                                              from.allocation, from.offset, delivery_to(core, to, run.length)});
    if (!from.allocation->share.is_remote) pack(core, transfer);
    instruction.issue(Event{
        .kind = Event::Kind::start_transfer,
        .traffic = {
            .length = static_cast<uint32_t>(bytes), .bursts = 1, .writes = puts, .peer = static_cast<int8_t>(peer)}});
    if (to.allocation->share.is_remote && run.length <= Flag::kMostBytes)
        post_flag(core, transfer.delivery, Pipe::scalar);
    queue->last_use = mark_of(core);
    queue->last_site = Core::site();
}

/// The engine uses the local side until now, so that is checked again.
void complete(Instruction& quiet, OpenTransfer& transfer) {
    Core& core = quiet.core;
    PendingWrite& delivery = *transfer.delivery;
    const Footprint run = Footprint::run(delivery.touches.front().bytes.length);
    const std::byte* const source = transfer.source->memory.data() + transfer.source_offset;
    if (transfer.source->share.is_remote) {
        pack(core, transfer);
    } else {
        quiet.global(raw(source), run, kAnySource);
        if (!delivery.data.empty() && std::memcmp(delivery.data.data(), source, delivery.data.size()) != 0) {
            core.report(FindingKind::race, fmt::format("the source of {} changes while it is under way", transfer.call),
                        "call aclshmemx_udma_quiet before the source is written again", transfer.site)
                .other = Location::of(Core::site());
        }
    }
    if (delivery.allocation->share.is_remote) return;
    quiet.global(raw(delivery.allocation->memory.data() + delivery.touches.front().bytes.begin), run, kAnyDestination);
    delivery.land();
}

}  // namespace

void require_rank(const char* call) { ranks_of(Core::current(), call); }

void start_put(const Ref& dst, const Ref& src, uint64_t bytes, int32_t peer) {
    start_transfer("aclshmemx_udma_put_nbi", true, dst, src, bytes, peer);
}

void start_get(const Ref& dst, const Ref& src, uint64_t bytes, int32_t peer) {
    start_transfer("aclshmemx_udma_get_nbi", false, dst, src, bytes, peer);
}

void await_transfers(int32_t peer) {
    Instruction quiet("aclshmemx_udma_quiet", Pipe::scalar);
    Core& core = quiet.core;
    core.enter_serial_phase();
    RankLaunch::Queue* const queue = use_queue(core, quiet.name, peer);
    // A core cannot wait for what another may not have started yet.
    if (queue == nullptr || !may_use(core, *queue)) return;
    std::vector<OpenTransfer> transfers = std::exchange(queue->open, {});
    for (OpenTransfer& transfer : transfers) complete(quiet, transfer);
    quiet.issue(Event{.kind = Event::Kind::await_transfers, .traffic = {.peer = static_cast<int8_t>(peer)}});
    RankLaunch& ranks = *core.launch().ranks;
    const RankLaunch::Mark over = mark_of(core);
    for (OpenTransfer& transfer : transfers) {
        if (const SymmetricPlace& source = transfer.source->share; source.is_remote) {
            ranks.add(
                SymmetricAccess{.bytes = {transfer.source_offset, transfer.delivery->touches.front().bytes.length},
                                .site = transfer.site,
                                .object = source.object,
                                .owner = source.rank,
                                .after = transfer.after},
                over);
        }
        if (transfer.delivery->allocation->share.is_remote) {
            ranks.add(transfer.delivery, over);
        } else {
            // Unlike a scalar store, what the engine has written is there for every pipe.
            for (const Pipe pipe : {Pipe::mte2, Pipe::mte3, Pipe::fixpipe}) order(Pipe::scalar, pipe);
        }
    }
}

}  // namespace asctune::npu
