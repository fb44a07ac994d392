// Functions that the chips lack, written in the operations that they have, to the precision of a float.
#pragma once

#include "src/optimise/generate/graph/build.h"

namespace asctune::generator {

/// By its name in C or in PyTorch: "tanh", "sigmoid", ... Nothing if there is no such function.
std::optional<Expr> call(const std::string& name, Expr x);

/// Unlike `Op::pow`, which only the host computes, it takes any operands.
Expr power(Expr base, Expr exponent);

/// Where on the axis the first largest or smallest value stands, by `extreme`. NaN wins.
Expr arg_extreme(Op extreme, Expr axis, Expr value);

}  // namespace asctune::generator
