// What the user states before a round is judged.
#pragma once

#include <string>

namespace asctune {

struct Claim {
    std::string hypothesis;
    std::string bottleneck;
    std::string expected;
    std::string risk;
    std::string ordering_proof;
    std::string related;  ///< Why changes in several places serve the one hypothesis.
    std::string scan;     ///< "UNROLL=1,2,4"
};

}  // namespace asctune
