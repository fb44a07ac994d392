// Making an expression from another by changing its parts.
#pragma once

#include "src/optimise/generate/graph/expr.h"

namespace asctune::generator {

using Replacements = std::map<Expr, Expr>;

/// Puts values in the place of axes, where no reduction binds them.
Expr substitute(Expr expr, const Replacements& axes);

/// Rebuilds `expr` from its leaves up. `change` gets each part with its operands already changed. It must not bring
/// in further axes.
Expr rewrite(Expr expr, const std::function<Expr(Expr)>& change);

/// Puts others in the place of whole parts, under the same rule.
Expr replace(Expr expr, Replacements parts);

}  // namespace asctune::generator
