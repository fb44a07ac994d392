// A mapping for S2 files that have none, from the names and kinds of their parameters.
#pragma once

#include "src/workflows/whitebox/design.h"

namespace asctune::whitebox {

/// It is marked `guessed`. L3 shows whether its shapes reach the keys that the cases record.
Json guess_mapping(const Design& design);

/// The input that a tensor of the model copies its `aspect` from, or an empty name.
std::string synced_with(const Json& tensor, const char* aspect);
[[nodiscard]] bool is_const_input(const Json& tensor);

}  // namespace asctune::whitebox
