// A nest's values in the operations that a chip's vector unit has, each with the domain that it is computed for.
#pragma once

#include "src/optimise/generate/schedule/tile_layout.h"

namespace asctune::generator {

/// Fills in the stores and the domains of a layout whose axes are chosen. Returns false if an operation is missing.
bool put_in_vector_form(const Nest& nest, const Graph& graph, npu::Arch arch, TileLayout& layout);

/// Whether it is a conversion that only spreads a value over a domain, or makes a mask of numbers there.
[[nodiscard]] bool is_pinned(Expr value);
/// Whether it needs only loads, the host's numbers and arithmetic on integers.
[[nodiscard]] bool suits_scalar_unit(Expr value);

}  // namespace asctune::generator
