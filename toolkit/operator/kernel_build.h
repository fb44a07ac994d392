// Compiles an operator's kernel for one combination of types and one tiling key, when a call first needs it.
#pragma once

#include "toolkit/operator/definition.h"

namespace asctune::runner {

/// The library defines this function under this name.
using LaunchFunction = void(uint32_t blocks, uint8_t* const* addresses);
inline constexpr auto kLaunchFunction = "asctune_launch_operator";

/// Returns the library. Throws std::runtime_error with the compiler's errors.
fs::path build_kernel(const Definition& definition, const Combination& types, uint64_t key);

/// Has the compiler read the kernel as it is written, so that it leaves its tree in ASCTUNE_SYNTAX_DIR.
void export_kernel_syntax(const Definition& definition);

}  // namespace asctune::runner
