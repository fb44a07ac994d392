// Vector clocks. A pipe's tick advances each time it signals; an access is ordered before whoever knows its tick.
#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include "npu/abi/types.h"

namespace asctune::npu {

constexpr size_t index_of(Pipe pipe) { return static_cast<size_t>(pipe); }

/// The last tick of each pipe of one core that is known to be over.
using Clock = std::array<uint32_t, kPipeCount + 1>;

inline void join(Clock& clock, const Clock& other) {
    for (size_t i = 0; i < clock.size(); ++i) clock[i] = std::max(clock[i], other[i]);
}

/// One block's run on one core. Blocks that follow each other on a core are as unordered as any others, as a card may
/// place them anywhere. A core's n-th block belongs to wave n, and in wave 0 an actor is the number of its core.
using Actor = uint32_t;
inline constexpr uint32_t kActorsOfWave = 256;

constexpr Actor actor_of(uint32_t wave, uint32_t core) { return wave * kActorsOfWave + core; }
constexpr uint32_t wave_of(Actor actor) { return actor / kActorsOfWave; }
constexpr uint32_t core_of(Actor actor) { return actor % kActorsOfWave; }

/// A clock for each actor. Copies share the waves in which they agree.
class Clocks {
public:
    [[nodiscard]] const Clock& operator[](Actor actor) const {
        static constexpr Clock kNothing{};
        const auto wave = std::ranges::lower_bound(waves_, wave_of(actor), {}, &Wave::number);
        return wave != waves_.end() && wave->number == wave_of(actor) ? (*wave->clocks)[core_of(actor)] : kNothing;
    }
    void add(Actor actor, const Clock& clock, size_t core_count);
    void add(const Clocks& other);
    bool operator==(const Clocks&) const = default;

private:
    struct Wave {
        uint32_t number = 0;
        std::shared_ptr<std::vector<Clock>> clocks;

        std::vector<Clock>& unshared();
        bool operator==(const Wave& other) const {
            return number == other.number && (clocks == other.clocks || *clocks == *other.clocks);
        }
    };

    Wave& wave_at(uint32_t number);

    std::vector<Wave> waves_;
};

/// What an actor knows of all. It changes only at a wait for other cores, so accesses share it. Null is nothing.
using Knowledge = std::shared_ptr<const Clocks>;

inline bool knows(const Knowledge& knowledge, Actor actor, Pipe pipe, uint32_t tick) {
    return knowledge != nullptr && (*knowledge)[actor][index_of(pipe)] >= tick;
}

}  // namespace asctune::npu
