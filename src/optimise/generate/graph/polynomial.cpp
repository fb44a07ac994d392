#include "src/optimise/generate/graph/polynomial.h"

namespace asctune::generator {
namespace {

Expr product_of(const Exprs& factors, int64_t coefficient) {
    std::optional<Expr> product;
    if (coefficient != 1 || factors.empty()) product = coefficient;
    for (const Expr factor : factors)
        product = product ? Expr(Node{Op::mul, Type::integer, {*product, factor}}) : factor;
    return *product;
}

void gather_factors(Expr product, Exprs& factors, int64_t& coefficient) {
    if (product.is(Op::number)) {
        coefficient *= static_cast<int64_t>(product->value);
    } else if (product.is(Op::mul)) {
        for (const Expr operand : product->operands) gather_factors(operand, factors, coefficient);
    } else {
        factors.push_back(product);
    }
}

/// Long division needs an order of terms that multiplication keeps.
const auto& leading_term(const std::map<Exprs, int64_t>& terms) {
    return *std::ranges::max_element(terms, [](const auto& a, const auto& b) {
        return a.first.size() != b.first.size() ? a.first.size() < b.first.size() : a.first < b.first;
    });
}

}  // namespace

Polynomial::Polynomial(Expr integer) {
    if (integer.is(Op::add)) {
        for (const Expr operand : integer->operands) *this += Polynomial(operand);
        return;
    }
    Exprs factors;
    int64_t coefficient = 1;
    gather_factors(integer, factors, coefficient);
    add(std::move(factors), coefficient);
}

void Polynomial::add(Exprs factors, int64_t coefficient) {
    std::ranges::sort(factors);
    if ((terms_[factors] += coefficient) == 0) terms_.erase(factors);
}

Expr Polynomial::expr() const {
    std::optional<Expr> sum;
    for (const auto& [factors, coefficient] : terms_) {
        const Expr product = product_of(factors, coefficient);
        sum = sum ? Expr(Node{Op::add, Type::integer, {*sum, product}}) : product;
    }
    return sum.value_or(0);
}

Polynomial& Polynomial::operator+=(const Polynomial& other) {
    for (const auto& [factors, coefficient] : other.terms_) add(factors, coefficient);
    return *this;
}

Polynomial Polynomial::operator*(const Polynomial& other) const {
    Polynomial product;
    for (const auto& [left, a] : terms_) {
        for (const auto& [right, b] : other.terms_) {
            Exprs factors = left;
            factors.insert(factors.end(), right.begin(), right.end());
            product.add(std::move(factors), a * b);
        }
    }
    return product;
}

std::optional<Polynomial> Polynomial::divided_by(const Polynomial& divisor) const {
    if (divisor.terms_.empty()) return std::nullopt;
    const auto& [unit, size] = leading_term(divisor.terms_);
    Polynomial quotient;
    for (Polynomial rest = *this; !rest.terms_.empty();) {
        const auto& [factors, coefficient] = leading_term(rest.terms_);
        if (coefficient % size != 0 || !std::ranges::includes(factors, unit)) return std::nullopt;
        Exprs left;
        std::ranges::set_difference(factors, unit, std::back_inserter(left));
        Polynomial step;
        step.add(left, -coefficient / size);
        quotient.add(left, coefficient / size);
        rest += step * divisor;
    }
    return quotient;
}

std::map<Expr, Expr> linear_parts(Expr integer) {
    const Polynomial whole(integer);
    std::map<Expr, Polynomial> sums;
    for (const auto& [factors, coefficient] : whole.terms()) {
        Exprs known;
        Exprs varying;
        for (const Expr factor : factors) (factor.is_uniform() ? known : varying).push_back(factor);
        sums[product_of(varying, 1)] += Polynomial(product_of(known, coefficient));
    }
    std::map<Expr, Expr> parts;
    for (const auto& [part, sum] : sums) parts[part] = sum.expr();
    return parts;
}

std::optional<Expr> stride_along(Expr integer, Expr axis) {
    Expr stride = 0;
    for (const auto& [part, coefficient] : linear_parts(integer)) {
        if (part != axis && part.depends_on(axis)) return std::nullopt;
        if (part == axis) stride = coefficient;
    }
    return stride;
}

bool is_never_negative(Expr integer) {
    switch (integer->op) {
        case Op::number: return integer->value >= 0;
        case Op::symbol: return integer->value == 1;
        case Op::axis:
        case Op::gcd:
        case Op::order: return true;
        case Op::add:
        case Op::mul:
        case Op::div:
        case Op::min: return std::ranges::all_of(integer->operands, is_never_negative);
        case Op::max: return std::ranges::any_of(integer->operands, is_never_negative);
        case Op::select: return is_never_negative(integer[1]) && is_never_negative(integer[2]);
        default: return false;
    }
}

}  // namespace asctune::generator
