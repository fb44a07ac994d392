#include "npu/ranks/rank_launch.h"

#include <fmt/core.h>

#include <utility>

#include "npu/timing/replay.h"

namespace asctune::npu {

RankClock RankLaunch::clock_in(const Knowledge& knowledge) {
    auto& [asked, known] = last_asked_;
    if (std::exchange(asked, knowledge) == knowledge) return known;
    known = rank.known();
    for (const auto& [mark, clock] : acquired_) {
        if (mark.is_in(knowledge)) known = joined(known, clock);
    }
    return known;
}

void RankLaunch::add(const std::shared_ptr<PendingWrite>& delivery, const Mark& over) {
    deliveries_.emplace_back(over, delivery);
    rank.offer(delivery);
}

void RankLaunch::post(const std::shared_ptr<PendingWrite>& delivery, const Release& release,
                      const Knowledge& knowledge) {
    untimed_.push_back(
        {std::make_shared<PendingFlag>(PendingFlag{delivery, {delivery->touches.front()}}), release, knowledge});
}

/// It waits for the end of the round, when all cores' accesses have been added.
void RankLaunch::release_postings(const Replay& replay) {
    std::erase_if(untimed_, [&](UntimedFlag& next) {
        Flag& flag = next.posting->flag;
        if (const Knowledge knowledge = std::exchange(next.knowledge, nullptr)) {
            hand_over([&](const Mark& mark) { return mark.is_in(knowledge); });
            flag.write.after = rank.make_release(clock_in(knowledge));
            rank.offer(next.posting);
        }
        const std::optional<double> arrival_us = replay.signal_arrival_us(next.release.core(), next.release.signal);
        flag.arrival_us = rank.clock_us() + arrival_us.value_or(0);
        return arrival_us.has_value();
    });
}

const Meeting& RankLaunch::next_poll(const Site* site) {
    if (std::exchange(polled_at_, site) == nullptr) polls_.emplace_back();
    return polls_.back();
}

void RankLaunch::add(const GlobalLog::Entry& entry, bool timing_only) {
    const Access& access = entry.access;
    const bool skipped = timing_only && entry.allocation->holds_skipped_results;
    add(SymmetricAccess{.bytes = access.bytes,
                        .site = access.site,
                        .object = entry.allocation->share.object,
                        .owner = entry.allocation->share.rank,
                        .after = clock_in(entry.knowledge),
                        .writes = access.writes,
                        .atomic = access.atomic,
                        .content = skipped ? SymmetricAccess::Content::skipped : SymmetricAccess::Content::defined},
        {entry.actor, access.pipe, access.tick});
}

const Meeting& RankLaunch::arrive(Actor actor, const Knowledge& knowledge, uint32_t cores, const Site* site) {
    if (barriers_.size() == barriers_passed_) {
        barriers_.push_back({.knowledge = knowledge,
                             .mark = {actor, Pipe::scalar, (*knowledge)[actor][index_of(Pipe::scalar)]},
                             .cores = cores,
                             .site = site});
    }
    ++barriers_.back().arrived;
    return barriers_.back().gate;
}

std::optional<double> RankLaunch::barrier_arrival_us(const Replay& replay) const {
    if (barriers_.size() == barriers_passed_ || barriers_.back().arrived < barriers_.back().cores) return std::nullopt;
    return replay.arrival_us(barriers_.back().cores);
}

MeetingResult RankLaunch::meet(const Purpose& purpose, double at_us, const Knowledge& knowledge) {
    hand_over([&](const Mark& mark) { return mark.is_in(knowledge); });
    const MeetingResult met = rank.meet(purpose, at_us, clock_in(knowledge));
    outcome_ = met.outcome;
    if (std::exchange(polled_at_, nullptr) != nullptr) polls_.back().knowledge = std::make_shared<Clocks>();
    return met;
}

void RankLaunch::meet_if_due(Replay& replay) {
    release_postings(replay);
    const std::optional<double> arrival_us = barrier_arrival_us(replay);
    if (!arrival_us) return;
    Barrier& barrier = barriers_.back();
    const MeetingResult met = meet({.site = barrier.site}, *arrival_us, barrier.knowledge);
    if (met.outcome != MeetingResult::Outcome::together && !out_of_step()) return;
    replay.resume(std::max(met.last_us, *arrival_us));
    acquire(barrier.mark, met.known);
    last_asked_ = {nullptr, rank.known()};
    barrier.gate.knowledge = barrier.knowledge;
    // Every core has left the one before.
    if (++barriers_passed_ > 1) barriers_[barriers_passed_ - 2] = {};
}

bool RankLaunch::wait_for_others(const Replay& replay) {
    if (barrier_arrival_us(replay)) return true;
    if (polled_at_ == nullptr) return false;
    meet({Purpose::Kind::poll, 0, polled_at_}, 0, nullptr);
    return true;
}

void RankLaunch::hand_over(const std::function<bool(const Mark&)>& is_over) {
    const auto hand_over_from = [&](auto& items) {
        for (auto& [mark, item] : items) {
            if (is_over(mark)) rank.add(item);
        }
        std::erase_if(items, [&](const auto& item) { return is_over(item.first); });
    };
    hand_over_from(touches_);
    hand_over_from(deliveries_);
}

std::vector<Finding> RankLaunch::finish(const Replay& replay, LaunchRecord& record) {
    std::vector<Finding> findings;
    for (Queue& queue : queues) {
        for (OpenTransfer& transfer : queue.open) {
            findings.push_back(
                {.kind = FindingKind::leak,
                 .where = Location::of(transfer.site),
                 .message = fmt::format("{} may still be under way when the kernel ends", transfer.call),
                 .fix = "call aclshmemx_udma_quiet for that rank, before the barrier that announces the data"});
            if (transfer.delivery->allocation->share.is_remote) add(transfer.delivery, {});
        }
    }
    release_postings(replay);
    hand_over([](const Mark&) { return true; });
    RankClock known = rank.known();
    for (const auto& [mark, clock] : acquired_) known = joined(known, clock);
    record.rank = rank.membership().rank;
    record.start_us = rank.clock_us();
    record.warnings = std::move(warnings_);
    rank.end_launch(record.task_us, !record.completed, known);
    return record.completed ? findings : std::vector<Finding>{};
}

void RankLaunch::warn(Finding warning) {
    if (std::ranges::count(warnings_, warning.where, &Finding::where) == 0) warnings_.push_back(std::move(warning));
}

}  // namespace asctune::npu
