// The normal form of integer arithmetic, in which equal sizes and offsets look alike.
#pragma once

#include "src/optimise/generate/graph/expr.h"

namespace asctune::generator {

/// A sum of products, each with its coefficient. A factor is any integer that is no sum or product itself.
class Polynomial {
public:
    Polynomial() = default;
    explicit Polynomial(Expr integer);

    [[nodiscard]] Expr expr() const;
    [[nodiscard]] const std::map<Exprs, int64_t>& terms() const { return terms_; }
    Polynomial& operator+=(const Polynomial& other);
    Polynomial operator*(const Polynomial& other) const;
    /// Nothing if a rest remains.
    [[nodiscard]] std::optional<Polynomial> divided_by(const Polynomial& divisor) const;

private:
    void add(Exprs factors, int64_t coefficient);

    std::map<Exprs, int64_t> terms_;
};

/// An integer as a sum of parts, each times a coefficient that the host knows. What the host knows whole has the
/// part 1.
std::map<Expr, Expr> linear_parts(Expr integer);

/// The coefficient of an axis in an integer. Nothing if the axis also occurs in another way.
std::optional<Expr> stride_along(Expr integer, Expr axis);

[[nodiscard]] bool is_never_negative(Expr integer);

}  // namespace asctune::generator
