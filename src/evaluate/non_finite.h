// Where the NaNs and infinities of a wrong result came from.
#pragma once

#include "src/evaluate/result.h"
#include "src/project/precision/compare.h"

namespace asctune {

[[nodiscard]] bool holds_non_finite(std::span<const TensorFile> outputs);

/// Adds to the cause of a failure the call that `traced`, a run with Settings::trace_non_finite, has warned of.
void blame_non_finite(const CaseResult& traced, CaseResult& failed);

}  // namespace asctune
