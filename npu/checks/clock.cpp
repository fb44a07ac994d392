#include "npu/checks/clock.h"

namespace asctune::npu {

std::vector<Clock>& Clocks::Wave::unshared() {
    if (clocks.use_count() > 1) clocks = std::make_shared<std::vector<Clock>>(*clocks);
    return *clocks;
}

Clocks::Wave& Clocks::wave_at(uint32_t number) {
    const auto wave = std::ranges::lower_bound(waves_, number, {}, &Wave::number);
    return wave != waves_.end() && wave->number == number ? *wave : *waves_.insert(wave, {number});
}

void Clocks::add(Actor actor, const Clock& clock, size_t core_count) {
    Wave& wave = wave_at(wave_of(actor));
    if (wave.clocks == nullptr) wave.clocks = std::make_shared<std::vector<Clock>>(core_count);
    join(wave.unshared()[core_of(actor)], clock);
}

void Clocks::add(const Clocks& other) {
    for (const Wave& theirs : other.waves_) {
        Wave& ours = wave_at(theirs.number);
        if (ours.clocks == nullptr) ours.clocks = theirs.clocks;
        if (ours.clocks == theirs.clocks) continue;
        std::vector<Clock>& clocks = ours.unshared();
        for (size_t core = 0; core < clocks.size(); ++core) join(clocks[core], (*theirs.clocks)[core]);
    }
}

}  // namespace asctune::npu
