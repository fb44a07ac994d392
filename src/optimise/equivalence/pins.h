// Keeping a launch's arguments to what was seen, where nothing else accounts for them.
#pragma once

#include "src/optimise/equivalence/clause.h"

namespace asctune {

/// The quantities that reach the kernel: its arguments, its blocks, and structures of which the device has a copy.
std::vector<size_t> arguments_of(const LaunchScope& site, const Launches& launches);

/// Those of one kind that took several values, apart from the blocks.
std::vector<size_t> varying_arguments(const LaunchScope& site, LaunchValue::Kind kind, const Launches& launches);

struct Pinning {
    /// Those whose part is known, such as a template's sizes. What the host computes from them needs no pin.
    std::set<size_t> known;
    /// The same code runs, and the search has varied whatever took several values. If not, generated code takes over,
    /// which knows nothing of such an argument.
    bool keeps_code = false;
    /// Also pointers and types, which can only matter by steering code.
    bool pins_all = true;
};

/// An argument that never changed must keep its value, and two that were always equal must be equal. For generated code
/// any other must have a value that it had. Nothing if an argument cannot be compared; `opaque` then names it.
std::optional<Condition> pins_for(const LaunchScope& site, const Launches& launches, Pinning pinning,
                                  const Syntax& syntax, std::string& opaque);

/// No integer argument, nor the product of two, is larger than in some launch.
Condition bounds_for(const LaunchScope& site, const Launches& launches);

}  // namespace asctune
