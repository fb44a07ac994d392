// Splitting, unrolling and merging the axes of stores, until their offsets are as plain as they can be.
#pragma once

#include "src/optimise/generate/schedule/assumptions.h"

namespace asctune::generator {

/// Drops axes of one value, splits those that are divided, and makes a store for each value of a short axis that only
/// chooses between formulas.
std::vector<Store> with_plain_axes(Store store, Assumptions& assumptions);

/// Joins neighbouring axes wherever all of the stores go through them as through one.
void merge_axes(std::vector<Store>& stores);

/// Those of the store that has most, and then the rest.
Exprs axes_of(std::span<const Store> stores);
void rename_axis(std::vector<Store>& stores, Expr from, Expr to);

/// With each reduction over a few values written out.
Expr with_windows_unrolled(Expr value);

}  // namespace asctune::generator
