#include "src/optimise/generate/stored_graphs.h"

namespace asctune {

generator::Graph graph_of(const Reduction& reduction, npu::DType type, const std::vector<npu::DType>& weights) {
    using namespace generator;
    static const std::map<std::string, Op> kPlain = {{"sum", Op::add}, {"max", Op::max}, {"min", Op::min}};
    const Exprs shape = {size_symbol("outer"), size_symbol("length"), size_symbol("inner")};
    const Exprs axes = axes_for(shape);
    const auto total = [&](Op combine, Expr value) {
        return reduce(combine, axes[1], value) * (reduction.averages ? 1.0 / shape[1] : Expr(1));
    };
    Graph graph;
    const bool is_plain = kPlain.contains(reduction.name);
    const Tensor y = graph.add(Tensor::Role::output, "y", type, is_plain ? Exprs{shape[0], shape[2]} : shape);
    Expr value = graph.add(Tensor::Role::input, "x", type, shape).at(axes);
    if (is_plain) {
        value = total(kPlain.at(reduction.name), value);
    } else if (reduction.name == "softmax") {
        value = apply(Op::exp, {value - total(Op::max, value)});
        value = value / total(Op::add, value);
    } else {
        if (reduction.name == "layer_norm") value = value - total(Op::add, value);
        value = value / apply(Op::sqrt, {total(Op::add, value * value) + symbol(kEpsilon, Type::real)});
    }
    for (size_t i = 0; i < weights.size(); ++i) {
        const Expr weight =
            graph.add(Tensor::Role::input, i == 0 ? "gamma" : "beta", weights[i], {shape[1]}).at({axes[1]});
        value = i == 0 ? value * weight : value + weight;
    }
    graph.fill(y, [&](const Exprs&) { return value; });
    return graph;
}

}  // namespace asctune
