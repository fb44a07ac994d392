// Cutting long reductions and sorts into parts, which different cores or threads can take.
#pragma once

#include "npu/chips/chip.h"
#include "src/optimise/generate/graph/rewrite.h"
#include "src/optimise/generate/schedule/tile_layout.h"

namespace asctune::generator {

struct Split {
    Exprs partials;  ///< The results of each part.
    Exprs order;     ///< Of the axes of their workspaces.
    /// Takes the loads of the partial results, and tells what replaces each reduction.
    std::function<Replacements(const Exprs&)> join;
};

/// Nothing where splitting would not pay. `fits` tells whether a tile holds the whole folded axis.
std::optional<Split> split_for_tiles(const Nest& nest, const TileLayout& layout, bool fits, const npu::Chip& chip,
                                     Assumptions& assumptions);
std::optional<Split> split_for_threads(const Nest& nest, const npu::Chip& chip, Assumptions& assumptions);

}  // namespace asctune::generator
