#include "src/optimise/generate/formula.h"

#include <cmath>
#include <numbers>

#include "npu/api/calls.h"

namespace asctune {
namespace {

using Kind = Term::Kind;
using npu::Comparison;

double nan_or(double a, double b, double otherwise) { return std::isnan(a) || std::isnan(b) ? a + b : otherwise; }

/// Takes the names from the first calls that compute `op`. One with a number must serve tensors and registers alike.
Primitive spelled(Op op, bool commutes, double (*evaluate)(double, double)) {
    Primitive result{op, nullptr, nullptr, commutes, evaluate};
    for (const npu::ApiCall& call : npu::api_calls()) {
        const bool takes_number = call.tensor_count() < call.operands.size();
        const char*& name = takes_number ? result.with_number : result.call;
        if (call.work.op == op && name == nullptr && (!takes_number || call.is(npu::ApiCall::kFuses)))
            name = call.name.c_str();
    }
    return result;
}

const auto& primitives() {
    static const auto kPrimitives = std::to_array<Primitive>({
        spelled(Op::abs, false, [](double a, double) { return std::abs(a); }),
        spelled(Op::relu, false, [](double a, double) { return a < 0 ? 0 : a; }),
        spelled(Op::exp, false, [](double a, double) { return std::exp(a); }),
        spelled(Op::ln, false, [](double a, double) { return std::log(a); }),
        spelled(Op::sqrt, false, [](double a, double) { return std::sqrt(a); }),
        spelled(Op::add, true, [](double a, double b) { return a + b; }),
        spelled(Op::sub, false, [](double a, double b) { return a - b; }),
        spelled(Op::mul, true, [](double a, double b) { return a * b; }),
        spelled(Op::div, false, [](double a, double b) { return a / b; }),
        spelled(Op::max, true, [](double a, double b) { return nan_or(a, b, std::max(a, b)); }),
        spelled(Op::min, true, [](double a, double b) { return nan_or(a, b, std::min(a, b)); }),
        spelled(Op::prelu, false, [](double a, double b) { return a > 0 ? a : a * b; }),
    });
    return kPrimitives;
}

bool holds(Comparison comparison, double a, double b) {
    return std::array{(a < b), (a > b), a == b, a <= b, a >= b, a != b}.at(static_cast<size_t>(comparison));
}

}  // namespace

const Primitive* primitive(Op op) {
    const auto* const found = std::ranges::find(primitives(), op, &Primitive::op);
    return found == primitives().end() ? nullptr : found;
}

size_t ScalarFormula::add(Term term) {
    const size_t place = std::ranges::find(terms_, term) - terms_.begin();
    if (place == terms_.size()) terms_.push_back(std::move(term));
    return place;
}

size_t ScalarFormula::input(size_t number) { return add({Kind::input, static_cast<uint8_t>(number)}); }
size_t ScalarFormula::constant(double value) { return add({Kind::constant, 0, value}); }

size_t ScalarFormula::scalar(double value) {
    terms_.push_back({Kind::scalar, static_cast<uint8_t>(count(Kind::scalar)), value});
    return terms_.size() - 1;
}

size_t ScalarFormula::compare(Comparison comparison, size_t a, size_t b) {
    return add({Kind::compare, static_cast<uint8_t>(comparison), 0, {a, b}});
}

size_t ScalarFormula::select(size_t condition, size_t if_true, size_t if_false) {
    return add({Kind::select, 0, 0, {condition, if_true, if_false}});
}

size_t ScalarFormula::compute(Op op, size_t a, size_t b, size_t old) {
    if (const Primitive* simple = primitive(op)) {
        if (npu::element_function(op).input_count() == 1) return add({Kind::compute, static_cast<uint8_t>(op), 0, {a}});
        if (simple->commutes && terms_[a].is_number()) std::swap(a, b);
        return add({Kind::compute, static_cast<uint8_t>(op), 0, {a, b}});
    }
    switch (op) {
        case Op::copy: return a;
        case Op::neg: return compute(Op::mul, a, constant(-1));
        case Op::log2: return compute(Op::mul, compute(Op::ln, a), constant(std::numbers::log2e));
        case Op::log10: return compute(Op::mul, compute(Op::ln, a), constant(std::numbers::log10e));
        case Op::reciprocal: return compute(Op::div, constant(1), a);
        case Op::rsqrt: return compute(Op::reciprocal, compute(Op::sqrt, a));
        case Op::abs_sub: return compute(Op::abs, compute(Op::sub, a, b));
        case Op::exp_sub: return compute(Op::exp, compute(Op::sub, a, b));
        case Op::add_relu: return compute(Op::relu, compute(Op::add, a, b));
        case Op::sub_relu: return compute(Op::relu, compute(Op::sub, a, b));
        case Op::mul_add_dst: return compute(Op::add, compute(Op::mul, a, b), old);
        case Op::mul_dst_add: return compute(Op::add, compute(Op::mul, old, a), b);
        case Op::mul_dst_add_relu: return compute(Op::relu, compute(Op::mul_dst_add, a, b, old));
        case Op::tanh: return tanh(a);
        case Op::erf: return erf(a);
        case Op::erfc: return erfc(a);
        default: throw std::domain_error("an instruction that formulas cannot hold");
    }
}

/// Coefficients go from the constant up.
size_t ScalarFormula::polynomial(size_t x, std::span<const double> coefficients) {
    size_t sum = constant(coefficients.back());
    for (size_t i = coefficients.size() - 1; i > 0; --i)
        sum = compute(Op::add, compute(Op::mul, sum, x), constant(coefficients[i - 1]));
    return sum;
}

size_t ScalarFormula::with_sign_of(size_t x, size_t magnitude) {
    const size_t negated = compute(Op::neg, magnitude);
    return select(compare(Comparison::lt, x, constant(0)), negated, magnitude);
}

// The polynomials are least-squares fits at Chebyshev points. Near 0, the forms with an exponential would cancel.
size_t ScalarFormula::tanh(size_t x) {
    constexpr std::array kOverX = {0.999999928, -0.333323234, 0.13310358, -0.0521096245, 0.0154866903};
    const size_t near = compute(Op::mul, polynomial(compute(Op::mul, x, x), kOverX), x);
    const size_t growth = compute(Op::add, compute(Op::exp, compute(Op::mul, x, constant(2))), constant(1));
    const size_t far = compute(Op::add, compute(Op::div, constant(-2), growth), constant(1));
    return select(compare(Comparison::lt, compute(Op::abs, x), constant(0.6)), near, far);
}

size_t ScalarFormula::erf(size_t x) {
    constexpr std::array kOverX = {1.12837917,    -0.376126269,  0.112835975,   -0.0268543288,
                                   0.00518931194, -0.0008018855, 7.88249713e-05};
    constexpr std::array kLogOfComplement = {-0.000756968652, -1.12592595,    -0.63909332,    -0.10331898,
                                             0.0226219859,    -0.00343686759, 0.000317572033, -1.33093903e-05};
    const size_t size = compute(Op::abs, x);
    const size_t near = compute(Op::mul, polynomial(compute(Op::mul, x, x), kOverX), x);
    const size_t complement = compute(Op::exp, polynomial(compute(Op::min, size, constant(4)), kLogOfComplement));
    const size_t far = with_sign_of(x, compute(Op::sub, constant(1), complement));
    return select(compare(Comparison::lt, size, constant(1)), near, far);
}

// Keeps its relative precision in the tail, where 1 - erf has none. The polynomial falls without end.
size_t ScalarFormula::erfc(size_t x) {
    constexpr std::array kLogarithm = {4.0057437e-06, -1.12854406,    -0.63547882,    -0.105924102,
                                       0.0236848812,  -0.00368311614, 0.000347607831, -1.47955196e-05};
    const size_t tail = compute(Op::exp, polynomial(compute(Op::abs, x), kLogarithm));
    const size_t mirrored = compute(Op::sub, constant(2), tail);
    return select(compare(Comparison::lt, x, constant(0)), mirrored, tail);
}

ScalarFormula ScalarFormula::leading_to(size_t result, std::vector<size_t>& inputs) const {
    ScalarFormula needed;
    std::map<size_t, size_t> places;
    const std::function<size_t(size_t)> take = [&](size_t index) {
        if (places.contains(index)) return places.at(index);
        Term term = terms_[index];
        for (size_t& operand : term.operands) operand = take(operand);
        if (term.kind == Kind::input) inputs.push_back(term.code);
        if (term.kind == Kind::input || term.kind == Kind::scalar)
            term.code = static_cast<uint8_t>(needed.count(term.kind));
        needed.terms_.push_back(std::move(term));
        return places[index] = needed.terms_.size() - 1;
    };
    take(result);
    return needed;
}

size_t ScalarFormula::count(Kind kind) const { return std::ranges::count(terms_, kind, &Term::kind); }

double ScalarFormula::evaluate(std::span<const double> inputs) const {
    std::vector<double> values;
    for (const Term& term : terms_) {
        const auto operand = [&](size_t i) { return i < term.operands.size() ? values[term.operands[i]] : 0; };
        double value = term.value;
        if (term.kind == Kind::input) value = inputs[term.code];
        if (term.kind == Kind::compute) value = primitive(static_cast<Op>(term.code))->evaluate(operand(0), operand(1));
        if (term.kind == Kind::compare)
            value = holds(static_cast<Comparison>(term.code), operand(0), operand(1)) ? 1 : 0;
        if (term.kind == Kind::select) value = operand(operand(0) != 0 ? 1 : 2);
        values.push_back(value);
    }
    return values.back();
}

std::string ScalarFormula::structure() const {
    std::string text;
    for (const Term& term : terms_) {
        text += fmt::format("{}.{}.{}({})", static_cast<int>(term.kind), term.code,
                            term.kind == Kind::constant ? term.value : 0, fmt::join(term.operands, ","));
    }
    return text;
}

}  // namespace asctune
