// Works out a graph's values in doubles. It is slow and plain, as everything that is generated is tested against it.
#pragma once

#include <unordered_map>

#include "src/optimise/generate/graph/graph.h"

namespace asctune::generator {

/// The value of what the host knows.
double evaluate(Expr uniform, const Symbols& symbols);
int64_t evaluate_size(Expr uniform, const Symbols& symbols);
[[nodiscard]] bool all_hold(const Exprs& guards, const Symbols& symbols);

class Interpreter {
public:
    using Reader = std::function<double(const std::string& tensor, int64_t offset)>;

    Interpreter(const Symbols& symbols, Reader read) : symbols_(symbols), read_(std::move(read)) {}

    /// Moves the store's axes to this combination of theirs, counted with the last going fastest.
    void go_to(const Store& store, int64_t item);
    double value_of(Expr expr);

private:
    using Place = std::vector<int64_t>;  ///< The values of the axes that an expression depends on.

    double compute_anew(Expr expr);
    /// The values that a reduction or a sort works on.
    std::vector<double> values_along(Expr binder);
    double ranked_value(Expr expr);
    [[nodiscard]] Place place_of(Expr expr, std::optional<Expr> without = {}) const;

    const Symbols& symbols_;
    Reader read_;
    std::unordered_map<const Node*, int64_t> axes_;
    std::unordered_map<const Node*, std::pair<Place, double>> latest_;
    std::map<std::pair<Expr, Place>, double> reductions_;
    std::map<std::pair<Expr, Place>, std::vector<std::pair<double, int64_t>>> sorts_;
};

using Tensors = std::map<std::string, std::vector<double>>;

/// The inputs, and every tensor that the graph stores. Reals are not rounded to their tensors' types. Throws
/// std::out_of_range for an offset outside its tensor.
Tensors interpret(const Graph& graph, const Symbols& symbols, Tensors inputs);

}  // namespace asctune::generator
