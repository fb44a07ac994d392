// The few expressions of Python that a mapping may hold: `x.shape[:-2] + [1] * n`, `_group == 'G1' and ndim > 2`.
#pragma once

#include "src/support/json.h"

namespace asctune::whitebox {

/// Throws InputError for anything else, and for a name that `names` lacks.
Json evaluate(const std::string& expression, const Json& names);
[[nodiscard]] bool is_true(const Json& value);

}  // namespace asctune::whitebox
