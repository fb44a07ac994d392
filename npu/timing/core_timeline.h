// One core's place in the replay: its scalar unit, and the queue and history of each pipe.
#pragma once

#include <array>
#include <list>
#include <vector>

#include "npu/timing/attribution.h"

namespace asctune::npu {

struct PipeTimeline {
    /// How far the scalar unit may run ahead of a pipe.
    static constexpr size_t kQueueDepth = 32;
    static constexpr size_t kHistory = 128;

    struct Entry {
        Event event;
        Moment issued;
    };

    /// When the first `mark` events were over. Beyond the history, the oldest that it holds.
    [[nodiscard]] const Moment& done_at(uint64_t mark) const {
        return done[std::max(mark, finished - std::min<uint64_t>(finished, kHistory - 1)) % kHistory];
    }
    [[nodiscard]] const Moment& all_done() const { return done[finished % kHistory]; }
    [[nodiscard]] const Entry& head() const { return queue[finished % kQueueDepth]; }

    void finish_head(Moment at) {
        const Moment in_order = later(all_done(), at);
        done[++finished % kHistory] = in_order;
    }

    std::array<Entry, kQueueDepth> queue;
    std::array<Moment, kHistory> done;
    uint64_t dispatched = 0;
    uint64_t finished = 0;
    Moment free;
    bool at_memory = false;  ///< Its head is a copy that waits for its turn among all cores.
    double busy_cycles = 0;
    double busy_until = 0;
};

struct CoreTimeline {
    static constexpr size_t kSignalHistory = size_t{1} << 16;
    static constexpr double kNotYet = -1;

    /// Pipes are made on first use: a vector core has no use for three of them.
    PipeTimeline& pipe(Pipe which) {
        auto& slot = pipes[static_cast<size_t>(which)];
        if (slot == nullptr) used_pipes.push_back((slot = std::make_unique<PipeTimeline>()).get());
        return *slot;
    }

    [[nodiscard]] double given_at(uint64_t signal) const {
        return signal < signal_count ? signals[signal % kSignalHistory] : kNotYet;
    }

    std::list<std::vector<Event>> batches;  ///< As they were fed, so that no event is copied.
    size_t next = 0;                        ///< In the first batch.
    size_t backlog = 0;
    bool more_coming = true;
    bool issue_paid = false;  ///< The scalar cycles before the next event are already spent.

    Moment scalar;
    double scalar_busy_cycles = 0;
    double first_cycle = kNotYet;
    std::array<std::unique_ptr<PipeTimeline>, kPipeCount> pipes;
    std::vector<PipeTimeline*> used_pipes;

    std::vector<double> signals;
    uint64_t signal_count = 0;
    std::vector<uint32_t> listeners;  ///< Cores whose scalar unit waits for a signal of this one.

    CriticalPath path;
    uint32_t span_count = 0;
};

}  // namespace asctune::npu
