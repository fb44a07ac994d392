#include "src/optimise/generate/graph/functions.h"

#include <numbers>

namespace asctune::generator {
namespace {

Expr exp(Expr x) { return apply(Op::exp, {x}); }
Expr ln(Expr x) { return apply(Op::ln, {x}); }
Expr abs(Expr x) { return apply(Op::abs, {x}); }
Expr sqrt(Expr x) { return apply(Op::sqrt, {x}); }
Expr floor(Expr x) { return apply(Op::floor, {x}); }

/// Coefficients go from the constant up.
Expr polynomial(Expr x, const std::vector<double>& coefficients) {
    Expr sum = coefficients.back();
    for (size_t i = coefficients.size() - 1; i > 0; --i) sum = sum * x + coefficients[i - 1];
    return sum;
}

Expr with_sign_of(Expr x, Expr magnitude) { return select(is_below(x, 0), -magnitude, magnitude); }

// The polynomials are least-squares fits at Chebyshev points. Near 0, the forms with an exponential would cancel.
Expr tanh(Expr x) {
    const Expr near = polynomial(x * x, {0.999999928, -0.333323234, 0.13310358, -0.0521096245, 0.0154866903}) * x;
    return select(is_below(abs(x), 0.6), near, -2 / (exp(x * 2) + 1) + 1);
}

Expr erf(Expr x) {
    const Expr near = polynomial(
        x * x, {1.12837917, -0.376126269, 0.112835975, -0.0268543288, 0.00518931194, -0.0008018855, 7.88249713e-05});
    const Expr complement =
        exp(polynomial(lesser(abs(x), 4), {-0.000756968652, -1.12592595, -0.63909332, -0.10331898, 0.0226219859,
                                           -0.00343686759, 0.000317572033, -1.33093903e-05}));
    return select(is_below(abs(x), 1), near * x, with_sign_of(x, 1 - complement));
}

// Keeps its relative precision in the tail, where 1 - erf has none. The polynomial falls without end.
Expr erfc(Expr x) {
    const Expr tail = exp(polynomial(abs(x), {4.0057437e-06, -1.12854406, -0.63547882, -0.105924102, 0.0236848812,
                                              -0.00368311614, 0.000347607831, -1.47955196e-05}));
    return select(is_below(x, 0), 2 - tail, tail);
}

// Near 0, these two take the first terms of their series.
Expr expm1(Expr x) {
    const Expr near = polynomial(x, {1, 1.0 / 2, 1.0 / 6, 1.0 / 24, 1.0 / 120, 1.0 / 720}) * x;
    return select(is_below(abs(x), 0.25), near, exp(x) - 1);
}

Expr log1p(Expr x) {
    const Expr ratio = x / (x + 2);
    return select(is_below(abs(x), 0.25), polynomial(ratio * ratio, {2, 2.0 / 3, 2.0 / 5, 2.0 / 7}) * ratio, ln(x + 1));
}

Expr gelu_by_tanh(Expr x) {
    const double slope = 2 * std::sqrt(2 / std::numbers::pi);
    return x / (exp((x * x * (-0.044715 * slope) - slope) * x) + 1);
}

// The tanh of a softplus needs no logarithm.
Expr mish(Expr x) {
    const Expr growth = exp(lesser(x, 20));
    const Expr square = growth * (growth + 2);
    return x * (square / (square + 2));
}

Expr whole_power(Expr base, int64_t exponent) {
    if (exponent < 2) return exponent == 1 ? base : Expr(1);
    const Expr root = whole_power(base, exponent / 2);
    return exponent % 2 == 0 ? root * root : root * root * base;
}

}  // namespace

std::optional<Expr> call(const std::string& name, Expr x) {
    static const std::map<std::string, Expr (*)(Expr)> kFunctions = {
        {"tanh", tanh},
        {"erf", erf},
        {"erfc", erfc},
        {"expm1", expm1},
        {"log1p", log1p},
        {"gelu_by_tanh", gelu_by_tanh},
        {"mish", mish},
        {"sinh", [](Expr v) { return (expm1(v) - expm1(-v)) * 0.5; }},
        {"cosh", [](Expr v) { return (exp(v) + exp(-v)) * 0.5; }},
        {"gelu", [](Expr v) { return v * 0.5 * erfc(v * -std::sqrt(0.5)); }},
        {"sigmoid", [](Expr v) { return 1 / (exp(-v) + 1); }},
        {"silu", [](Expr v) { return v / (exp(-v) + 1); }},
        {"rsqrt", [](Expr v) { return 1 / sqrt(v); }},
        {"reciprocal", [](Expr v) { return 1 / v; }},
        {"exp2", [](Expr v) { return exp(v * std::numbers::ln2); }},
        {"log2", [](Expr v) { return ln(v) * std::numbers::log2e; }},
        {"log10", [](Expr v) { return ln(v) * std::numbers::log10e; }},
        {"ceil", [](Expr v) { return -floor(-v); }},
        {"trunc", [](Expr v) { return with_sign_of(v, floor(abs(v))); }},
    };
    const auto found = kFunctions.find(name);
    return found == kFunctions.end() ? std::nullopt : std::optional(found->second(convert(Type::real, x)));
}

Expr power(Expr base, Expr exponent) {
    constexpr double kMostMultiplied = 16;
    const bool is_whole = exponent.is(Op::number) && is_integral(exponent);
    if (is_whole && std::abs(exponent->value) <= kMostMultiplied) {
        const Expr product = whole_power(base, static_cast<int64_t>(std::abs(exponent->value)));
        return exponent->value < 0 ? 1.0 / product : convert(std::max(base->type, exponent->type), product);
    }
    if (base.is_uniform() && exponent.is_uniform()) return apply(Op::pow, {base, exponent});
    base = convert(Type::real, base);
    exponent = convert(Type::real, exponent);
    if (exponent.is(Op::number) && std::abs(exponent->value) == 0.5)
        return exponent->value > 0 ? sqrt(base) : 1 / sqrt(base);
    const Expr size = base.is(Op::abs) ? base : abs(base);
    Expr result = exp(ln(size) * exponent);
    if (size != base) {
        const Expr is_odd = negation(is_equal(floor(exponent * 0.5), exponent * 0.5));
        const Expr factor = select(is_equal(floor(exponent), exponent), select(is_odd, -1.0, 1.0), double{NAN});
        result = select(is_below(base, 0), result * factor, result);
    }
    return select(is_equal(exponent, 0), 1.0, result);
}

Expr arg_extreme(Op extreme, Expr axis, Expr value) {
    Expr wins = is_equal(value, reduce(extreme, axis, value));
    if (!is_integral(value)) wins = either(wins, is_nan(value));
    return reduce(Op::min, axis, select(wins, axis, neutral(Op::min, Type::integer)));
}

}  // namespace asctune::generator
