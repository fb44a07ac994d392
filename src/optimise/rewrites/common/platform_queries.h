// Where a registered operator's tiling function asks what the chip has.
#pragma once

#include "src/optimise/rewrites/common/offers.h"

namespace asctune {

struct PlatformQuery {
    const Node* call;
    std::string context;  ///< The name of the tiling context there.
};

/// The calls with one of `names`, all in one file, in functions that are given a tiling context. Refuses if there are
/// none.
std::vector<PlatformQuery> need_queries(const Subject& subject, std::initializer_list<std::string_view> names);

/// Statements that set `elements` to those of the larger of the first input and the first output.
Strings count_elements();

}  // namespace asctune
