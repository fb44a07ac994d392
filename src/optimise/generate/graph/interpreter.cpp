#include "src/optimise/generate/graph/interpreter.h"

#include <ranges>

#include "src/optimise/generate/graph/arithmetic.h"

namespace asctune::generator {

double evaluate(Expr uniform, const Symbols& symbols) { return Interpreter(symbols, {}).value_of(uniform); }

int64_t evaluate_size(Expr uniform, const Symbols& symbols) { return static_cast<int64_t>(evaluate(uniform, symbols)); }

bool all_hold(const Exprs& guards, const Symbols& symbols) {
    return std::ranges::all_of(guards, [&](Expr guard) { return evaluate(guard, symbols) != 0; });
}

void Interpreter::go_to(const Store& store, int64_t item) {
    for (const Expr axis : std::views::reverse(store.axes)) {
        const auto extent = static_cast<int64_t>(value_of(extent_of(axis)));
        axes_[&*axis] = item % extent;
        item /= extent;
    }
}

Interpreter::Place Interpreter::place_of(Expr expr, std::optional<Expr> without) const {
    Place place;
    for (const Expr axis : expr->axes) {
        if (axis != without) place.push_back(axes_.at(&*axis));
    }
    return place;
}

double Interpreter::value_of(Expr expr) {
    if (expr.is(Op::number)) return expr->value;
    if (expr.is(Op::axis)) return static_cast<double>(axes_.at(&*expr));
    Place place = place_of(expr);
    if (expr.is(Op::reduce)) {
        if (const auto known = reductions_.find({expr, place}); known != reductions_.end()) return known->second;
        const double result = compute_anew(expr);
        return reductions_[{expr, place}] = result;
    }
    const auto latest = latest_.find(&*expr);
    if (latest != latest_.end() && latest->second.first == place) return latest->second.second;
    const double result = compute_anew(expr);
    latest_[&*expr] = {std::move(place), result};
    return result;
}

std::vector<double> Interpreter::values_along(Expr binder) {
    std::vector<double> values(static_cast<size_t>(std::max(0.0, value_of(binder[2]))));
    const int64_t outside = axes_[&*binder[0]];
    for (int64_t i = 0; i < std::ssize(values); ++i) {
        axes_[&*binder[0]] = i;
        values[i] = value_of(binder[1]);
    }
    axes_[&*binder[0]] = outside;
    return values;
}

double Interpreter::ranked_value(Expr expr) {
    Place place = place_of(expr[1], expr[0]);
    place.push_back(static_cast<int64_t>(value_of(expr[2])));
    auto& entries = sorts_[{expr[1], place}];
    if (entries.empty()) {
        for (const double value : values_along(expr)) entries.emplace_back(value, entries.size());
        std::ranges::stable_sort(entries, [](const auto& a, const auto& b) {
            return !std::isnan(b.first) && (std::isnan(a.first) || a.first > b.first);
        });
    }
    const auto& [value, index] = entries.at(static_cast<size_t>(value_of(expr[3])));
    return expr.is(Op::sorted) ? value : static_cast<double>(index);
}

double Interpreter::compute_anew(Expr expr) {
    switch (expr->op) {
        case Op::symbol: return symbols_.at(expr->name);
        case Op::load: return read_(expr->name, static_cast<int64_t>(value_of(expr[0])));
        case Op::select: return value_of(expr[value_of(expr[0]) != 0 ? 1 : 2]);
        case Op::convert: return converted(expr->type, value_of(expr[0]));
        case Op::narrow: return narrowed(expr->dtype, value_of(expr[0]));
        case Op::sorted:
        case Op::order: return ranked_value(expr);
        case Op::reduce: {
            double result = neutral(expr->combine, expr->type)->value;
            for (const double value : values_along(expr)) result = compute(expr->combine, expr->type, result, value);
            return result;
        }
        default: return compute(expr->op, expr[0]->type, value_of(expr[0]), value_of(expr->operands.back()));
    }
}

Tensors interpret(const Graph& graph, const Symbols& symbols, Tensors inputs) {
    Tensors tensors = std::move(inputs);
    for (const Store& store : graph.stores) {
        const Tensor& tensor = graph.tensor(store.tensor);
        std::vector<double>& target = tensors[store.tensor];
        target.resize(evaluate_size(tensor.elements(), symbols));
        Interpreter interpreter(symbols, [&](const std::string& name, int64_t at) { return tensors.at(name).at(at); });
        for (int64_t item = 0, count = evaluate_size(product_of_extents(store.axes), symbols); item < count; ++item) {
            interpreter.go_to(store, item);
            double& element = target.at(static_cast<size_t>(interpreter.value_of(store.offset)));
            const double value = interpreter.value_of(store.value);
            element = store.combine ? compute(*store.combine, store.value->type, element, value) : value;
            if (store.value.is_whole()) element = narrowed(tensor.dtype, element);
        }
    }
    return tensors;
}

}  // namespace asctune::generator
