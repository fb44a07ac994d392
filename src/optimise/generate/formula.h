// An elementwise function of a few inputs, as a list of simple steps.
#pragma once

#include <span>

#include "npu/abi/operands.h"
#include "src/support/text.h"

namespace asctune {

using npu::Op;

struct Term {
    /// A scalar's value may differ from case to case, and a constant's may not.
    enum class Kind : uint8_t { input, scalar, constant, compute, compare, select };

    Kind kind = Kind::compute;
    uint8_t code = 0;  ///< The number of an input or scalar, an Op, or a Comparison.
    double value = 0;
    std::vector<size_t> operands;  ///< Earlier terms. Those of `select` are a comparison and two values.

    [[nodiscard]] bool is_number() const { return kind == Kind::scalar || kind == Kind::constant; }
    bool operator==(const Term&) const = default;
};

/// An operation that formulas keep. The others are written in terms of these.
struct Primitive {
    Op op;
    const char* call;         ///< In Ascend C.
    const char* with_number;  ///< The call whose second operand is a number, if there is one.
    bool commutes;
    double (*evaluate)(double a, double b);
};
/// Null if `op` is none.
const Primitive* primitive(Op op);

/// The last term is the result. Each function that adds one returns its place.
class ScalarFormula {
public:
    size_t input(size_t number);
    size_t scalar(double value);
    size_t constant(double value);
    /// `old` is the former value of the target, for operations that add to it. Throws std::domain_error
    /// for an operation that formulas cannot hold.
    size_t compute(Op op, size_t a, size_t b = 0, size_t old = 0);
    size_t compare(npu::Comparison comparison, size_t a, size_t b);
    size_t select(size_t condition, size_t if_true, size_t if_false);

    /// Only what `result` needs, with inputs and scalars numbered anew in the order of their use.
    /// `inputs` gets the former number of each input.
    [[nodiscard]] ScalarFormula leading_to(size_t result, std::vector<size_t>& inputs) const;

    [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
    [[nodiscard]] size_t count(Term::Kind kind) const;
    [[nodiscard]] double evaluate(std::span<const double> inputs) const;
    /// The same for formulas that differ only in the values of their scalars.
    [[nodiscard]] std::string structure() const;

private:
    size_t add(Term term);
    size_t polynomial(size_t x, std::span<const double> coefficients);
    size_t tanh(size_t x);
    size_t erf(size_t x);
    size_t erfc(size_t x);
    size_t with_sign_of(size_t x, size_t magnitude);

    std::vector<Term> terms_;
};

}  // namespace asctune
