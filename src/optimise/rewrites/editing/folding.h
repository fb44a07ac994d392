// Writes the function that folds a long row into one repeat before it reduces it.
#pragma once

#include "src/optimise/rewrites/editing/editor.h"

namespace asctune {

/// `kind` is "Sum", "Max" or "Min". Returns the function's name; it has the parameters of the call that it stands for.
std::string declare_folded_reduction(Editor& editor, const Node& user, const std::string& kind);

}  // namespace asctune
