#include "npu/ranks/rank_launch.h"

#include <fmt/core.h>

#include "npu/timing/replay.h"

namespace asctune::npu {

uint64_t RankLaunch::meeting_in(const Knowledge& knowledge) const {
    const auto unknown = std::ranges::partition_point(passed_, [&](const Mark& mark) { return mark.is_in(knowledge); });
    return first_meeting_ + (unknown - passed_.begin());
}

void RankLaunch::add(const GlobalLog::Entry& entry, bool timing_only) {
    const Access& access = entry.access;
    const bool skipped = timing_only && entry.allocation->holds_skipped_results;
    add(Touch{.bytes = access.bytes,
              .site = access.site,
              .object = entry.allocation->share.object,
              .owner = entry.allocation->share.rank,
              .after = meeting_in(entry.knowledge),
              .writes = access.writes,
              .atomic = access.atomic,
              .content = skipped ? Touch::Content::skipped : Touch::Content::defined},
        {entry.core, access.pipe, access.tick});
}

const Meeting& RankLaunch::arrive(uint32_t core, const Knowledge& knowledge, uint32_t cores, const Site* site) {
    if (barriers_.size() == passed_.size()) {
        barriers_.push_back({.knowledge = knowledge,
                             .mark = {core, Pipe::scalar, (*knowledge)[core][index_of(Pipe::scalar)]},
                             .cores = cores,
                             .site = site});
    }
    ++barriers_.back().arrived;
    return barriers_.back().gate;
}

void RankLaunch::meet_if_due(Replay& replay) {
    if (barriers_.size() == passed_.size()) return;
    Barrier& barrier = barriers_.back();
    const std::optional<double> arrival_us = replay.arrival_us(barrier.cores);
    if (barrier.arrived < barrier.cores || !arrival_us) return;
    hand_over([&](const Mark& mark) { return mark.is_in(barrier.knowledge); });
    const std::optional<double> last_us = rank.meet({.site = barrier.site}, *arrival_us, first_meeting_);
    out_of_step_ = !last_us;
    replay.resume(last_us.value_or(*arrival_us));
    passed_.push_back(barrier.mark);
    barrier.gate.knowledge = barrier.knowledge;
    // Every core has left the one before.
    if (barriers_.size() > 1) barriers_[barriers_.size() - 2] = {};
}

void RankLaunch::hand_over(const std::function<bool(const Mark&)>& is_over) {
    const auto hand_over_from = [&](auto& items) {
        for (auto& [mark, item] : items) {
            if (is_over(mark)) rank.add(std::move(item));
        }
        std::erase_if(items, [&](const auto& item) { return is_over(item.first); });
    };
    hand_over_from(touches_);
    hand_over_from(deliveries_);
}

std::vector<Finding> RankLaunch::finish(LaunchRecord& record) {
    std::vector<Finding> findings;
    for (Queue& queue : queues) {
        for (OpenTransfer& transfer : queue.open) {
            findings.push_back(
                {.kind = FindingKind::leak,
                 .where = Location::of(transfer.site),
                 .message = fmt::format("{} may still be under way when the kernel ends", transfer.call),
                 .fix = "call aclshmemx_udma_quiet for that rank, before the barrier that announces the data"});
            if (transfer.delivery.allocation->share.is_remote) add(std::move(transfer.delivery), {});
        }
    }
    hand_over([](const Mark&) { return true; });
    record.rank = rank.membership().rank;
    record.start_us = rank.clock_us();
    record.warnings = std::move(warnings_);
    rank.end_launch(record.task_us, !record.completed);
    return record.completed ? findings : std::vector<Finding>{};
}

void RankLaunch::warn(Finding warning) {
    if (std::ranges::count(warnings_, warning.where, &Finding::where) == 0) warnings_.push_back(std::move(warning));
}

}  // namespace asctune::npu
