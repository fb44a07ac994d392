// Making expressions. Each function folds what it can, but never so that a NaN, an infinity or a rounding changes.
#pragma once

#include "src/optimise/generate/graph/expr.h"

namespace asctune::generator {

Expr truth(bool value);
Expr size_symbol(const std::string& name);
Expr symbol(const std::string& name, Type type);
/// The first axis of this extent that is not `taken`. Sharing names so lets equal reductions be one expression.
Expr free_axis(Expr extent, const std::set<Expr>& taken);
Expr load(const std::string& tensor, DType dtype, Expr offset);

/// Any operation from `add` to `select`. Operands are promoted to one type.
Expr apply(Op op, Exprs operands);
Expr convert(Type type, Expr value);
Expr narrow(DType dtype, Expr value);

Expr reduce(Op combine, Expr axis, Expr value, Expr count);
inline Expr reduce(Op combine, Expr axis, Expr value) { return reduce(combine, axis, value, extent_of(axis)); }
/// `op` is `sorted` or `order`.
Expr ranked(Op op, Expr axis, Expr value, Expr count, Expr place);
/// What a reduction of no values gives.
Expr neutral(Op combine, Type type);

/// The same kind of expression, on other operands.
Expr with_operands(Expr original, Exprs operands);

/// The type that values of a tensor have.
Type type_of(DType dtype);
/// Whether a real is sure to have no fraction.
[[nodiscard]] bool is_integral(Expr value);

inline Expr operator+(Expr a, Expr b) { return apply(Op::add, {a, b}); }
inline Expr operator-(Expr a, Expr b) { return apply(Op::sub, {a, b}); }
inline Expr operator*(Expr a, Expr b) { return apply(Op::mul, {a, b}); }
inline Expr operator/(Expr a, Expr b) { return apply(Op::div, {a, b}); }
inline Expr operator%(Expr a, Expr b) { return a - a / b * b; }
inline Expr operator-(Expr a) { return a * -1; }
inline Expr lesser(Expr a, Expr b) { return apply(Op::min, {a, b}); }
inline Expr greater(Expr a, Expr b) { return apply(Op::max, {a, b}); }
inline Expr is_below(Expr a, Expr b) { return apply(Op::lt, {a, b}); }
inline Expr is_at_most(Expr a, Expr b) { return apply(Op::le, {a, b}); }
inline Expr is_equal(Expr a, Expr b) { return apply(Op::eq, {a, b}); }
inline Expr is_nan(Expr a) { return apply(Op::ne, {a, a}); }
inline Expr both(Expr a, Expr b) { return apply(Op::both, {a, b}); }
inline Expr either(Expr a, Expr b) { return apply(Op::either, {a, b}); }
inline Expr negation(Expr a) { return apply(Op::negation, {a}); }
inline Expr select(Expr condition, Expr a, Expr b) { return apply(Op::select, {condition, a, b}); }
inline Expr parts_of(Expr whole, Expr part) { return (whole + part - 1) / part; }

}  // namespace asctune::generator
