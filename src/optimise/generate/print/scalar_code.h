// Expressions as C++ on single numbers: for the host, for the scalar unit and for threads.
#pragma once

#include "src/optimise/generate/graph/expr.h"

namespace asctune::generator {

/// C++, and how tightly its outermost operator binds.
struct Code {
    enum class Level : uint8_t { choice, either, both, comparison, sum, product, unary, atom };

    std::string text;
    Level level = Level::atom;

    /// With parentheses if it binds less tightly than `least`.
    [[nodiscard]] std::string within(Level least) const { return level < least ? "(" + text + ")" : text; }
};

struct Dialect {
    std::string integer;   ///< The type that `integer` values have.
    bool is_host = false;  ///< Reals are doubles, and the standard library is there.
    /// How operands are written. `wish` suggests a name for what the host should work out.
    std::function<Code(Expr value, const std::string& wish)> operand;

    [[nodiscard]] std::string type(Type type) const;
};

/// A number, or the outermost operation of a value that is no symbol, axis, load or reduction.
Code spell(Expr value, const Dialect& dialect);

/// The operands that `spell` asks for, where those of a sum of integers are its terms' factors.
Exprs spelled_operands(Expr value);

/// What the host knows, given the code for each symbol.
Code host_code(Expr uniform, const std::function<std::string(Expr symbol)>& symbol_code);

}  // namespace asctune::generator
