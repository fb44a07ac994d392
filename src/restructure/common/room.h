// Whether more buffers fit UB, and what to shrink if they do not.
#pragma once

#include "src/restructure/common/offers.h"

namespace asctune {

struct Allocation {
    Memory memory;
    const Node* call = nullptr;  ///< The InitBuffer, the Alloc, or the arguments of a tensor with its own address.
    const Node* size = nullptr;  ///< The expression that gives its bytes or elements.
    Polynomial bytes;            ///< Of all its buffers.
    std::optional<Polynomial> address;  ///< If the kernel chooses it.
};

/// In the order in which the kernel makes them, and then those with addresses.
std::vector<Allocation> allocations_of(const Trace& trace);
/// Makes room for a second copy of the buffers that `doubled` declare, by a smaller tile if need be, or refuses.
/// Returns a clause that says so, which is empty if there is room already.
Phrase make_room(const Subject& subject, Editor& editor, const Trace& trace, const Nodes& doubled);
/// Refuses if the pipes hardly wait for each other, or no core goes round a loop twice.
void need_overlap_to_gain(const Subject& subject);

}  // namespace asctune
