// The hooks that --branch-coverage puts into the user's code. The program that loads that code defines them.
#pragma once

#include <cstdint>

namespace asctune::npu {

/// These lie one after the other in the section `asctune_branches`.
struct BranchSite {
    const char* file;
    uint32_t line;
    uint16_t column;
    uint16_t ordinal;  ///< Tells apart the branches of one macro call.
    uint32_t arms;     ///< At most 32. 0 for a division.
    uint32_t taken;    ///< A bit for each arm.
};

}  // namespace asctune::npu

extern "C" {
/// Arm 1 of a condition is the true one, and arm 0 of a switch is the default.
void asctune_branch(asctune::npu::BranchSite* site, uint32_t arm);
// Only host code calls these two.
void asctune_compare(int64_t left, int64_t right);
void asctune_divide(asctune::npu::BranchSite* site, int64_t divisor);
}
