// Replays the cores' events over their pipes. Cores meet only at copies and signals, which are taken in time order.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "npu/chips/chip.h"
#include "npu/record/record.h"
#include "npu/timing/event.h"

namespace asctune::npu {

class Replay {
public:
    Replay(const Chip& chip, uint32_t vector_cores, uint32_t cube_cores, bool warm_l2, uint32_t spans_per_core);
    ~Replay();
    Replay(const Replay&) = delete;
    Replay& operator=(const Replay&) = delete;

    /// Takes a core's next events. `more_coming`: its next event does not depend on another core, so the others
    /// must not pass it in time.
    void feed(uint32_t core, std::vector<Event>& events, bool more_coming);
    /// Replays as far as the events allow. With `force`, it goes on even if a core is left behind.
    void advance(bool force);
    /// Events that the core's scalar unit has not reached yet.
    [[nodiscard]] size_t backlog(uint32_t core) const;

    /// Keeps the activities of a rank.
    void watch_activities();
    /// When this card came to the next barrier over all ranks, once its `cores` are there. Time stands until `resume`.
    [[nodiscard]] std::optional<double> arrival_us(uint32_t cores) const;
    void resume(double last_arrival_us);
    /// When another card gets what a core sends with this signal, if the replay has come that far.
    [[nodiscard]] std::optional<double> signal_arrival_us(uint32_t core, uint64_t signal) const;

    /// Fills in every time, after the last events. It reads `record.buffers`.
    void summarise(LaunchRecord& record);

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace asctune::npu
