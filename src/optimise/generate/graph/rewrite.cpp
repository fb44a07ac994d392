#include "src/optimise/generate/graph/rewrite.h"

#include "src/optimise/generate/graph/build.h"

namespace asctune::generator {
namespace {

Expr substitute_under_binder(Expr binder, const Replacements& axes) {
    Exprs operands = binder->operands;
    for (Expr& outside : std::span(operands).subspan(2)) outside = substitute(outside, axes);
    Replacements inside = axes;
    inside.erase(binder[0]);
    std::set<Expr> taken;
    for (const Expr axis : binder[1]->axes) {
        const Expr value = inside.contains(axis) ? inside.at(axis) : axis;
        if (axis != binder[0]) taken.insert(value->axes.begin(), value->axes.end());
    }
    inside[binder[0]] = operands[0] = free_axis(extent_of(binder[0]), taken);
    operands[1] = substitute(binder[1], inside);
    return with_operands(binder, std::move(operands));
}

Expr rebuilt(Expr expr, Replacements& done, const std::function<Expr(Expr)>& change) {
    if (const auto known = done.find(expr); known != done.end()) return known->second;
    Exprs operands;
    for (const Expr operand : expr->operands) operands.push_back(rebuilt(operand, done, change));
    return done[expr] = change(with_operands(expr, std::move(operands)));
}

}  // namespace

Expr substitute(Expr expr, const Replacements& axes) {
    Replacements own;
    for (const auto& [axis, value] : axes) {
        if (axis != value && expr.depends_on(axis)) own.emplace(axis, value);
    }
    if (own.empty()) return expr;
    if (expr.is(Op::axis)) return own.at(expr);
    // Chains of reductions reach the same parts by ever more paths, each under a binder of its own.
    thread_local std::map<std::pair<Expr, Replacements>, Expr> known;
    if (const auto found = known.find({expr, own}); found != known.end()) return found->second;
    Exprs operands;
    for (const Expr operand : expr.binds_axis() ? Exprs() : expr->operands)
        operands.push_back(substitute(operand, own));
    const Expr result = expr.binds_axis() ? substitute_under_binder(expr, own) : with_operands(expr, operands);
    return known[{expr, own}] = result;
}

Expr rewrite(Expr expr, const std::function<Expr(Expr)>& change) {
    Replacements done;
    return rebuilt(expr, done, change);
}

Expr replace(Expr expr, Replacements parts) { return rebuilt(expr, parts, std::identity()); }

}  // namespace asctune::generator
