// Writes of one core into the memory of another core of its block.
#include <fmt/core.h>

#include "npu/exec/core.h"
#include "npu/record/pipe_names.h"

namespace asctune::npu {

void Core::send(Pipe pipe, uint32_t sub_block, const Footprint& to, LocalBytes source, int64_t from,
                int64_t from_step) {
    const Kernel& kernel = *launch_->launch.kernel;
    const uint32_t peers = is_cube() ? kernel.vector_cores_per_block : kernel.cube_cores_per_block;
    if (sub_block >= peers) {
        fault(FindingKind::api_misuse,
              fmt::format("the block has no {} core {} to copy to", is_cube() ? "vector" : "cube", sub_block),
              "declare the kernel as __mix__(1, 2)");
        return;
    }
    const uint32_t slot = block_ % launch_->blocks_at_once;
    const uint32_t receiver = is_cube() ? slot * peers + sub_block : launch_->vector_cores + slot;
    PeerWrite peer_write{.access = {.bytes = to,
                                    .site = site(),
                                    .tick = hazards_.tick(pipe),
                                    .space = local_space(to.begin),
                                    .pipe = pipe,
                                    .writes = true},
                         .sender = actor_,
                         .block = block_,
                         .known = knowledge_ == nullptr ? Clock{} : (*knowledge_)[actor_of(wave_of(actor_), receiver)]};
    for (int64_t i = 0; i < to.count && !timing_only(); ++i, from += from_step) {
        peer_write.data.insert(peer_write.data.end(), source.data + from, source.data + from + to.length);
        const int64_t shift = i * to.step - from;
        source.shadow.for_each_undefined(from, to.length, site(), [&](ByteRange run, const Site* origin) {
            peer_write.undefined.emplace_back(ByteRange{run.begin + shift, run.end + shift}, origin);
        });
    }
    enter_serial_phase();
    launch_->peer_writes[receiver].push_back(std::move(peer_write));
}

void Core::unpack(const PeerWrite& peer_write) {
    const Footprint& bytes = peer_write.access.bytes;
    const LocalBytes target = is_cube() ? cube().bytes() : unified();
    const int64_t begin = is_cube() ? CubeMemory::index_of(bytes.begin) : bytes.begin;
    if (is_cube()) {
        cube().note_written(bytes.end());
    } else {
        ub_written_ = std::max(ub_written_, bytes.end());
    }
    for (int64_t i = 0, at = begin; i < bytes.count; ++i, at += bytes.step) {
        if (peer_write.data.empty()) {
            target.shadow.forget(at, bytes.length);
        } else {
            std::memcpy(target.data + at, &peer_write.data[i * bytes.length], bytes.length);
            target.shadow.define(at, bytes.length);
        }
    }
    for (const auto& [run, origin] : peer_write.undefined)
        target.shadow.undefine(begin + run.begin, run.end - run.begin, origin);
}

void Core::report_peer_write(const Access& own, const Access& write, Actor sender, ByteRange bytes) {
    Finding& finding = report(
        FindingKind::race,
        fmt::format("{} {} bytes of {} that {} of core {} writes ({}), and nothing orders the two",
                    spelling_of(own.pipe), own.writes ? "writes" : "reads", spelling_of(write.space),
                    spelling_of(write.pipe), core_of(sender), brief(write.site)),
        "put a cross-core flag between them, set on the pipe of the earlier one and waited for on that of the later",
        own.site);
    finding.other = Location::of(write.site);
    finding.pipe = name_of(own.pipe);
    place_in_ub(finding, bytes);
}

void Core::receive_peer_writes() {
    enter_serial_phase();
    std::erase_if(launch_->peer_writes[run_->index], [&](const PeerWrite& peer_write) {
        if (peer_write.block != block_) return peer_write.block < block_;
        const Access& write = peer_write.access;
        // Until such a write lands, every access that its sender did not wait for races with it.
        Clock known = peer_write.known;
        join(known, block_start_);
        const auto conflict = hazards_.find(write, known);
        if (conflict) report_peer_write(conflict->earlier, write, peer_write.sender, conflict->bytes);
        if (!conflict && !knows(knowledge_, peer_write.sender, write.pipe, write.tick)) return false;
        if (!pipe_waits_.empty()) pipe_waits_.add({write, peer_write.sender});
        unpack(peer_write);
        return true;
    });
}

}  // namespace asctune::npu
