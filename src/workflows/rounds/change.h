// What the text of a change says about it: the synchronisation that it removes, and how many things it does.
#pragma once

#include "src/source/edits.h"
#include "src/support/text.h"

namespace asctune {

/// Barriers, waits and flags of which `after` has fewer, such as "mem_bar(VST_VLD)". A narrowed one counts as removed.
Strings removed_synchronisation(const Sources& before, const Sources& after);

/// The changed functions and constants, such as "scale (op.asc:12)", in groups that have nothing to do with each other.
/// Two belong together if the change to one names the other, if both name something that comes or goes with the change,
/// or if both get the same edit.
std::vector<Strings> unrelated_places(const Sources& before, const Sources& after);

/// The statements that only one of the two has.
size_t distance_between(const Sources& a, const Sources& b);

}  // namespace asctune
