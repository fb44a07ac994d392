// Typed values over named axes, with symbolic sizes. Equal expressions are one object, so comparing them is cheap.
#pragma once

#include <compare>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "npu/abi/types.h"
#include "src/support/text.h"

namespace asctune::generator {

using npu::DType;

/// In the order of promotion. On the device an `integer` has 32 bits, a `wide` one 64, and a `real` is a float.
enum class Type : uint8_t { truth, integer, wide, real };

// clang-format off
enum class Op : uint8_t {
    number,
    symbol,  ///< A size or an attribute, which the host knows.
    axis,    ///< An index from 0 up to its operand.
    load,    ///< The element of a tensor at an offset.
    add, sub, mul,
    div,     ///< Integers round down.
    pow,
    min, max,  ///< NaN wins.
    gcd, abs, exp, ln, sqrt, floor, rint,
    lt, le, eq, ne, both, either, negation, select,
    convert,  ///< To the node's type. Reals round towards 0.
    narrow,   ///< What is left of a value in a tensor of a narrower type.
    // These three bind their first operand, an axis, in their second. The third is how many of its values count.
    reduce,
    sorted,  ///< The value at the place that the fourth operand gives, from the largest down. NaN comes first.
    order,   ///< Where on the axis that value stands. Of equal values, the earlier comes first.
};
// clang-format on

constexpr bool is_comparison(Op op) { return op >= Op::lt && op <= Op::ne; }

struct Node;

class Expr {
public:
    // NOLINTBEGIN(*-explicit-*): numbers stand in formulas as they are.
    Expr(int value = 0) : Expr(int64_t{value}) {}
    Expr(int64_t value);
    Expr(double value);
    // NOLINTEND(*-explicit-*)
    /// The one expression with these contents, which are not simplified.
    explicit Expr(Node node);

    const Node* operator->() const { return node_; }
    const Node& operator*() const { return *node_; }
    Expr operator[](size_t operand) const;
    bool operator==(const Expr&) const = default;
    /// An order that follows from the contents alone, so that generated code is the same in every run.
    std::strong_ordering operator<=>(const Expr& other) const;

    [[nodiscard]] bool is(Op op) const;
    [[nodiscard]] bool is_number(double value) const;
    [[nodiscard]] bool is_whole() const;  ///< Of one of the two types of integers.
    [[nodiscard]] bool binds_axis() const;
    [[nodiscard]] bool depends_on(Expr axis) const;
    /// The host can work it out.
    [[nodiscard]] bool is_uniform() const;

private:
    const Node* node_;
};

using Exprs = std::vector<Expr>;

struct Node {
    Op op = Op::number;
    Type type = Type::integer;
    Exprs operands;
    /// A number's value; what tells axes of one extent apart; 1 for a symbol that is never negative.
    double value = 0;
    std::string name;            ///< Of a symbol, or of the tensor that is loaded.
    Op combine = Op::add;        ///< Of a reduction: add, mul, min or max.
    DType dtype = DType::other;  ///< Of the tensor that is loaded, or that a value is narrowed to.

    // These follow from the rest.
    std::set<Expr> axes;  ///< Those that it depends on.
    bool reads = false;   ///< It depends on a load or a reduction.
    uint64_t hash = 0;
};

/// Each expression under `roots` once, after its operands. It does not look inside those for which `enters` is false.
Exprs in_order(const Exprs& roots, const std::function<bool(Expr)>& enters = {});
/// Those of them for which `test` holds.
Exprs find_all(const Exprs& roots, const std::function<bool(Expr)>& test);
/// The same, without what lies inside them.
Exprs find_outermost(const Exprs& roots, const std::function<bool(Expr)>& test);

[[nodiscard]] inline Expr extent_of(Expr axis) { return axis[0]; }

}  // namespace asctune::generator
