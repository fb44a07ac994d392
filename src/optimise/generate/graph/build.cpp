#include "src/optimise/generate/graph/build.h"

#include <numeric>

#include "npu/abi/type_sets.h"
#include "src/optimise/generate/graph/arithmetic.h"
#include "src/optimise/generate/graph/polynomial.h"
#include "src/optimise/generate/graph/rewrite.h"

namespace asctune::generator {
namespace {

Expr number(Type type, double value) {
    if (type == Type::real) return value;
    return Expr(Node{.type = type, .value = value + 0.0});  // Adding 0 turns -0 into 0.
}

bool only_chooses(Op op) { return op == Op::min || op == Op::max || op == Op::select; }

/// The parts of a sum that may each be a multiple of the divisor.
std::vector<std::pair<Expr, Expr>> parts_for(Expr sum, Expr divisor) {
    std::vector<std::pair<Expr, Expr>> parts;
    if (!divisor.is(Op::number)) {
        std::ranges::copy(linear_parts(sum), std::back_inserter(parts));
        return parts;
    }
    const Polynomial whole(sum);
    for (const auto& [factors, coefficient] : whole.terms())
        parts.emplace_back(std::accumulate(factors.begin(), factors.end(), Expr(1), std::multiplies()), coefficient);
    return parts;
}

Expr integer_quotient(Expr dividend, Expr divisor) {
    if (!divisor.is_uniform()) return Expr(Node{Op::div, Type::integer, {dividend, divisor}});
    Expr quotient = 0;
    Expr rest = 0;
    for (const auto& [part, coefficient] : parts_for(dividend, divisor)) {
        const std::optional<Polynomial> exact = Polynomial(coefficient).divided_by(Polynomial(divisor));
        if (exact) quotient = quotient + part * exact->expr();
        if (!exact) rest = rest + part * coefficient;
    }
    if (rest.is_number(0)) return quotient;
    if (rest.is(Op::number) && divisor.is(Op::number)) return quotient + rest / divisor;
    return quotient + Expr(Node{Op::div, Type::integer, {rest, divisor}});
}

std::optional<Expr> fold_integers(Op op, Expr a, Expr b) {
    if (op == Op::add) return (Polynomial(a) += Polynomial(b)).expr();
    if (op == Op::sub) return a + -b;
    // Powers of sums of data would grow without end.
    const auto is_varying_sum = [](Expr each) { return each.is(Op::add) && !each.is_uniform(); };
    if (op == Op::mul && !(is_varying_sum(a) && is_varying_sum(b))) return (Polynomial(a) * Polynomial(b)).expr();
    if (op == Op::div) return integer_quotient(a, b);
    // Data may overflow in a difference.
    if (a->reads || b->reads || !(is_comparison(op) || op == Op::min || op == Op::max)) return std::nullopt;
    for (const bool swapped : {false, true}) {
        const auto [low, high] = swapped ? std::pair(b, a) : std::pair(a, b);
        const Expr most = low.is(Op::axis) && high.is_uniform() ? extent_of(low) - 1 : low;
        if (!is_never_negative(high - most)) continue;
        if (op == Op::min || op == Op::max) return op == Op::min ? low : high;
        if (a == b) return truth(op == Op::le || op == Op::eq);
        if (is_never_negative(high - most - 1)) return truth(op == Op::ne || (op != Op::eq && !swapped));
        if (op == (swapped ? Op::lt : Op::le)) return truth(!swapped);
    }
    return std::nullopt;
}

std::optional<Expr> fold_reals(Op op, Expr a, Expr b) {
    if ((op == Op::mul || op == Op::div || op == Op::pow) && b.is_number(1)) return a;
    if (op == Op::sub && b.is(Op::number)) return a + -b;
    if (op == Op::add && b.is_number(0) && std::signbit(b->value)) return a;
    if (op == Op::mul && b.is_number(-1) && a.is(Op::mul) && a[1].is(Op::number)) return a[0] * -a[1];
    if (op == Op::add && b.is(Op::mul) && b[1].is_number(-1) && !b.is_uniform()) return a - b[0];
    int exponent = 0;
    if (op == Op::div && b.is(Op::number) && std::abs(std::frexp(b->value, &exponent)) == 0.5 &&
        std::abs(exponent) < 99)
        return a * (1 / b->value);
    if ((op == Op::floor || op == Op::rint) && is_integral(a)) return a;
    return std::nullopt;
}

std::optional<Expr> fold_truths(Op op, const Exprs& operands) {
    const Expr a = operands.front();
    const Expr b = operands.back();
    if (op == Op::negation && a.is(Op::negation)) return a[0];
    if (op == Op::negation && (a.is(Op::eq) || a.is(Op::ne))) return apply(a.is(Op::eq) ? Op::ne : Op::eq, a->operands);
    if (op == Op::negation && (a.is(Op::lt) || a.is(Op::le)) && a[0].is_whole())
        return apply(a.is(Op::lt) ? Op::le : Op::lt, {a[1], a[0]});
    if (op == Op::negation) return std::nullopt;
    if (a == b) return a;
    if (b.is(Op::number)) return (b->value != 0) == (op == Op::both) ? a : b;
    return std::nullopt;
}

/// Choosing among converted values is converting the choice, which saves conversions and 64-bit work.
std::optional<Expr> before_conversion(Op op, Type type, Exprs operands) {
    const std::span<Expr> values = std::span(operands).subspan(op == Op::select ? 1 : 0);
    const Type source = type == Type::wide ? Type::integer : Type::real;
    const double limit = type == Type::wide ? 0x1p31 : 0x1p24;
    const auto is_converted = [&](Expr value) {
        return value.is(Op::convert) && value[0]->type == source && (type == Type::wide || value[0].is(Op::load)) &&
               is_integral(value[0]);
    };
    const auto fits = [&](Expr value) {
        return is_converted(value) || (value.is(Op::number) && std::abs(value->value) < limit);
    };
    if (!std::ranges::all_of(values, fits) || (type != Type::wide && std::ranges::none_of(values, is_converted)))
        return std::nullopt;
    for (Expr& value : values) value = convert(source, value.is(Op::convert) ? value[0] : value);
    const Expr result = apply(op, operands);
    return is_comparison(op) ? result : convert(type, result);
}

Type promote(Op op, std::span<Expr> values) {
    Type type = op >= Op::both && op <= Op::negation ? Type::truth : Type::integer;
    if (op == Op::pow || (op >= Op::exp && op <= Op::rint)) type = Type::real;
    for (const Expr value : values) type = type == Type::truth ? type : std::max(type, value->type);
    for (Expr& value : values) value = convert(type, value);
    return type;
}

/// Renames the bound axis, so that equal reductions are one expression.
Expr bound(Node node) {
    std::set<Expr> taken = node.operands[1]->axes;
    taken.erase(node.operands[0]);
    const Expr axis = free_axis(extent_of(node.operands[0]), taken);
    node.operands[1] = substitute(node.operands[1], {{node.operands[0], axis}});
    node.operands[0] = axis;
    return Expr(std::move(node));
}

}  // namespace

Expr truth(bool value) { return number(Type::truth, value ? 1 : 0); }
Expr size_symbol(const std::string& name) { return Expr(Node{.op = Op::symbol, .value = 1, .name = name}); }
Expr symbol(const std::string& name, Type type) { return Expr(Node{.op = Op::symbol, .type = type, .name = name}); }

Expr free_axis(Expr extent, const std::set<Expr>& taken) {
    for (int ordinal = 0;; ++ordinal) {
        const Expr axis(Node{Op::axis, Type::integer, {extent}, static_cast<double>(ordinal)});
        if (!taken.contains(axis)) return axis;
    }
}

Type type_of(DType dtype) {
    if (npu::has(npu::kFloats, dtype)) return Type::real;
    return dtype == DType::boolean ? Type::truth : dtype == DType::i64 ? Type::wide : Type::integer;
}

Expr load(const std::string& tensor, DType dtype, Expr offset) {
    // The vector unit widens short integers through floats, which hold them exactly.
    const Type type = npu::size_of(dtype) < 4 ? Type::real : type_of(dtype);
    return convert(type_of(dtype), Expr(Node{.op = Op::load,
                                             .type = type,
                                             .operands = {convert(Type::integer, offset)},
                                             .name = tensor,
                                             .dtype = dtype}));
}

bool is_integral(Expr value) {
    if (value->type != Type::real || value.is(Op::floor) || value.is(Op::rint) || value.is(Op::convert)) return true;
    if (value.is(Op::number)) return value->value == std::floor(value->value);
    if (value.is(Op::load)) return type_of(value->dtype) != Type::real;
    if (value.is(Op::sorted) || (value.is(Op::reduce) && only_chooses(value->combine))) return is_integral(value[1]);
    return only_chooses(value->op) && std::ranges::all_of(value->operands, is_integral);
}

Expr apply(Op op, Exprs operands) {
    if (op == Op::select) {
        const Expr condition = operands[0] = convert(Type::truth, operands[0]);
        if (operands[1]->type == Type::truth && operands[2]->type == Type::truth)
            return either(both(condition, operands[1]), both(negation(condition), operands[2]));
        if (condition.is(Op::negation)) return select(condition[0], operands[2], operands[1]);
    }
    const Type type = promote(op, std::span(operands).subspan(op == Op::select ? 1 : 0));
    const Type result = is_comparison(op) ? Type::truth : type;
    if (op == Op::select && (operands[0].is(Op::number) || operands[1] == operands[2]))
        return operands[operands[0].is_number(0) ? 2 : 1];
    if (std::ranges::all_of(operands, [](Expr each) { return each.is(Op::number); })) {
        const double value = compute(op, type, operands.front()->value, operands.back()->value);
        return result == Type::integer ? Expr(static_cast<int64_t>(value)) : number(result, value);
    }
    // What varies less goes last, where calls take their scalars.
    const auto rank = [](Expr each) { return std::pair(!each.is(Op::number), !each.is_uniform()); };
    if (commutes(op) && rank(operands[0]) < rank(operands[1])) std::swap(operands[0], operands[1]);
    const Expr a = operands.front();
    const Expr b = operands.back();
    if (op == Op::abs && type != Type::real) return greater(a, -a);
    std::optional<Expr> folded;
    if (a.is_whole() || b.is_whole())
        folded = is_comparison(op) || only_chooses(op) ? before_conversion(op, type, operands) : std::nullopt;
    if (!folded && op != Op::select && type != Type::wide) {
        folded = type == Type::truth     ? fold_truths(op, operands)
                 : type == Type::integer ? fold_integers(op, a, b)
                                         : fold_reals(op, a, b);
    }
    return folded ? *folded : Expr(Node{op, result, std::move(operands)});
}

Expr convert(Type type, Expr value) {
    if (value->type == type) return value;
    if (value.is(Op::number)) return number(type, converted(type, value->value));
    if (type == Type::truth) return apply(Op::ne, {value, 0});
    if (value->type == Type::truth) {
        const bool is_flag = value.is(Op::ne) && value[0]->dtype == DType::boolean && value[1].is_number(0);
        return is_flag ? convert(type, value[0]) : select(value, number(type, 1), number(type, 0));
    }
    const bool was_exact =
        value.is(Op::convert) &&
        (value[0]->type == Type::real ? is_integral(value[0]) && type == Type::real : value->type == Type::wide);
    return was_exact ? convert(type, value[0]) : Expr(Node{Op::convert, type, {value}});
}

Expr narrow(DType dtype, Expr value) {
    value = convert(type_of(dtype), value);
    if (npu::size_of(dtype) >= 4 || dtype == DType::boolean) return value;
    if (value.is(Op::number)) return number(value->type, narrowed(dtype, value->value));
    return Expr(Node{.op = Op::narrow, .type = value->type, .operands = {value}, .dtype = dtype});
}

Expr neutral(Op combine, Type type) {
    const double largest = type == Type::real ? HUGE_VAL : type == Type::wide ? 0x1p63 : 0x1p31 - 1;
    const double least = type == Type::integer ? -0x1p31 : -largest;
    return number(type, combine == Op::add ? 0 : combine == Op::mul ? 1 : combine == Op::min ? largest : least);
}

Expr reduce(Op combine, Expr axis, Expr value, Expr count) {
    if (value->type == Type::truth) value = convert(Type::integer, value);
    if (count.is_number(1)) return substitute(value, {{axis, 0}});
    if (only_chooses(combine) && value.is(Op::convert) && value.is_whole() && is_integral(value[0]) &&
        (value->type == Type::wide || value[0].is(Op::load)))
        return convert(value->type, reduce(combine, axis, value[0], count));
    return bound({.op = Op::reduce, .type = value->type, .operands = {axis, value, count}, .combine = combine});
}

Expr ranked(Op op, Expr axis, Expr value, Expr count, Expr place) {
    if (value.is(Op::convert) && value.is_whole() && value[0]->type != Type::wide && is_integral(value[0])) {
        const Expr inner = ranked(op, axis, value[0], count, place);
        return op == Op::sorted ? convert(value->type, inner) : inner;
    }
    return bound({op, op == Op::order ? Type::integer : value->type, {axis, value, count, place}});
}

Expr with_operands(Expr original, Exprs operands) {
    if (operands == original->operands) return original;
    switch (original->op) {
        case Op::convert: return convert(original->type, operands[0]);
        case Op::narrow: return narrow(original->dtype, operands[0]);
        case Op::reduce: return reduce(original->combine, operands[0], operands[1], operands[2]);
        case Op::sorted:
        case Op::order: return ranked(original->op, operands[0], operands[1], operands[2], operands[3]);
        case Op::axis:
        case Op::load: {
            Node node = *original;
            node.operands = std::move(operands);
            return Expr(std::move(node));
        }
        default: return apply(original->op, std::move(operands));
    }
}

}  // namespace asctune::generator
