// How one core comes to know of the work of others.
#pragma once

#include <span>

#include "npu/checks/clock.h"

namespace asctune::npu {

/// What a core hands to whoever waits for it.
struct Release {
    Actor actor = 0;
    uint64_t signal = 0;  ///< Its number in that core's event stream.
    Clock clock{};
    Knowledge knowledge;

    [[nodiscard]] uint32_t core() const { return core_of(actor); }
};

Knowledge learn(const Knowledge& known, std::span<const Release> releases, size_t core_count);
Knowledge merge(const Knowledge& known, const Knowledge& other);

struct Meeting {
    std::vector<Release> releases;
    Knowledge knowledge;  ///< Set once everyone has signalled.
    uint32_t departures = 0;
    const Site* flag_site = nullptr;  ///< Of its last signal, if that set a hardware flag.
};

}  // namespace asctune::npu
