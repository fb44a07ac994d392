// Telling a registered operator from a program.
#pragma once

#include "src/project/config.h"
#include "src/project/snapshot.h"

namespace asctune {

/// Whether op_host defines an operator with OP_ADD, and `stated` does not say how to build something else.
[[nodiscard]] bool is_registered_operator(const Snapshot& snapshot, const Config& stated);
/// The newest architecture that the definition is configured for.
std::string configured_arch(const Snapshot& snapshot);

}  // namespace asctune
