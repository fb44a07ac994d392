// What an operator computes: the values that it stores, and for which sizes and attributes that holds.
#pragma once

#include "src/optimise/generate/graph/build.h"

namespace asctune::generator {

/// Contiguous, in global memory.
struct Tensor {
    enum class Role : uint8_t { input, output, workspace };

    std::string name;
    Role role = Role::input;
    DType dtype = DType::f32;
    Exprs shape;

    [[nodiscard]] Expr elements() const;
    [[nodiscard]] Expr offset_of(const Exprs& indices) const;
    [[nodiscard]] Expr at(const Exprs& indices) const { return load(name, dtype, offset_of(indices)); }
    /// The name without the number of a list's member.
    [[nodiscard]] std::string stem() const { return name.substr(0, name.find('[')); }
};

/// Writes one element for each combination of its axes.
struct Store {
    std::string tensor;
    Exprs axes;  ///< From the outermost.
    Expr offset;
    Expr value;
    /// The offsets come from data and may repeat. It meets what the tensor holds by `combine`, or else replaces it.
    bool scatters = false;
    std::optional<Op> combine;

    bool operator==(const Store&) const = default;
};

/// The values of symbols, by their names.
using Symbols = std::map<std::string, double>;

struct Graph {
    std::vector<Tensor> tensors;
    std::vector<Store> stores;  ///< In order.
    Exprs guards;               ///< The graph holds for the symbols' values that meet them all.

    [[nodiscard]] const Tensor& tensor(const std::string& name) const;
    /// Adds the tensor, and returns a copy of it.
    Tensor add(Tensor::Role role, const std::string& name, DType dtype, const Exprs& shape);
    /// Adds the store of a whole tensor. `value` gets one axis for each of its dimensions.
    void fill(const Tensor& tensor, const std::function<Expr(const Exprs& axes)>& value);
};

/// Different axes of these extents.
Exprs axes_for(const Exprs& shape);
/// The offset in a contiguous tensor that has these axes.
Expr flat_offset(const Exprs& axes);
Expr product_of_extents(const Exprs& axes);

/// Their values and offsets.
Exprs roots_of(std::span<const Store> stores);
/// With `change` applied to its value and its offset.
Store changed(Store store, const std::function<Expr(Expr)>& change);

}  // namespace asctune::generator
