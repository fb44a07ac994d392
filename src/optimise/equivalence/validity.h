// tune.valid: the user's own statement of which inputs matter.
#pragma once

#include "src/project/project.h"

namespace asctune {

/// Whether the input meets every expression. Throws InputError for one that is malformed.
[[nodiscard]] bool is_valid(const Case& input, const TuneConfig& tune);

/// Throws InputError unless every listed case is valid.
void require_valid_cases(const Project& project);

}  // namespace asctune
