#include "src/optimise/generate/graph/graph.h"

namespace asctune::generator {

Expr Tensor::elements() const { return product_of_extents(axes_for(shape)); }

Expr Tensor::offset_of(const Exprs& indices) const {
    Expr offset = 0;
    for (size_t i = 0; i < shape.size(); ++i) offset = offset * shape[i] + convert(Type::integer, indices.at(i));
    return offset;
}

const Tensor& Graph::tensor(const std::string& name) const {
    const auto found = std::ranges::find(tensors, name, &Tensor::name);
    if (found == tensors.end()) throw std::logic_error("the graph has no tensor " + name);
    return *found;
}

Tensor Graph::add(Tensor::Role role, const std::string& name, DType dtype, const Exprs& shape) {
    return tensors.emplace_back(Tensor{name, role, dtype, shape});
}

void Graph::fill(const Tensor& tensor, const std::function<Expr(const Exprs&)>& value) {
    const Exprs axes = axes_for(tensor.shape);
    stores.push_back({tensor.name, axes, flat_offset(axes), convert(type_of(tensor.dtype), value(axes))});
}

Exprs axes_for(const Exprs& shape) {
    Exprs axes;
    for (const Expr extent : shape) axes.push_back(free_axis(extent, {axes.begin(), axes.end()}));
    return axes;
}

Expr flat_offset(const Exprs& axes) {
    Expr offset = 0;
    for (const Expr axis : axes) offset = offset * extent_of(axis) + axis;
    return offset;
}

Expr product_of_extents(const Exprs& axes) {
    Expr product = 1;
    for (const Expr axis : axes) product = product * extent_of(axis);
    return product;
}

Exprs roots_of(std::span<const Store> stores) {
    Exprs roots;
    for (const Store& store : stores) roots.insert(roots.end(), {store.value, store.offset});
    return roots;
}

Store changed(Store store, const std::function<Expr(Expr)>& change) {
    store.value = change(store.value);
    store.offset = change(store.offset);
    return store;
}

}  // namespace asctune::generator
