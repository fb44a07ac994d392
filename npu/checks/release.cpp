#include "npu/checks/release.h"

#include <utility>

namespace asctune::npu {

Knowledge learn(const Knowledge& known, std::span<const Release> releases, size_t core_count) {
    Clocks clocks = known != nullptr ? *known : Clocks{};
    const Clocks* last_joined = known.get();
    for (const Release& release : releases) {
        const Clocks* const theirs = release.knowledge.get();
        if (std::exchange(last_joined, theirs) != theirs && theirs != nullptr) clocks.add(*theirs);
        clocks.add(release.actor, release.clock, core_count);
    }
    return std::make_shared<const Clocks>(std::move(clocks));
}

Knowledge merge(const Knowledge& known, const Knowledge& other) {
    if (known == nullptr) return other;
    Clocks clocks = *other;
    clocks.add(*known);
    // After a barrier all cores know the same, and can share it.
    return clocks == *other ? other : std::make_shared<const Clocks>(std::move(clocks));
}

}  // namespace asctune::npu
