// What each operation gives, in doubles.
#pragma once

#include "src/optimise/generate/graph/expr.h"

namespace asctune::generator {

/// An operation from `add` to `negation`, on operands of `type`. One with a single operand ignores `b`.
double compute(Op op, Type type, double a, double b);
double converted(Type type, double value);
double narrowed(DType dtype, double value);
[[nodiscard]] bool commutes(Op op);

}  // namespace asctune::generator
