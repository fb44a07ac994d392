// Whether more buffers fit UB, and what to shrink if they do not.
#pragma once

#include "src/optimise/rewrites/common/offers.h"

namespace asctune {

struct Allocation {
    Memory memory;
    const Node* call = nullptr;  ///< The InitBuffer, the Alloc, or the arguments of a tensor with its own address.
    const Node* size = nullptr;  ///< The expression that gives its bytes or elements.
    Polynomial bytes;            ///< Of all its buffers.
    std::optional<Polynomial> address;     ///< If the kernel chooses it.
    const Operation* operation = nullptr;  ///< Of the call, if it is one.
};

/// In the order in which the kernel makes them, and then those with addresses.
std::vector<Allocation> allocations_of(const Trace& trace);
/// Whether all sizes are numbers, so that one run shows for every run that they fit.
bool has_fixed_sizes(const Trace& trace);
/// What the chip keeps at the end of UB for some of the kernel's calls.
int64_t reserved_ub(const Subject& subject, const Trace& trace);
/// Whether a high-level call takes its scratch from what the buffers leave, and their sizes follow the arguments.
bool leaves_room_for_calls(const Subject& subject, const Trace& trace);
/// Sees to it that a second copy of the buffers that `doubled` declare can fit, by a smaller tile if need be, or
/// refuses. Returns a clause that says so, which is empty if there is room already.
Phrase make_room(const Subject& subject, Editor& editor, const Trace& trace, const Nodes& doubled);
/// Refuses if the pipes hardly wait for each other, or no core goes round a loop twice.
void need_overlap_to_gain(const Subject& subject);

}  // namespace asctune
