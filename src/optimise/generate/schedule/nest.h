// Which stores, and which of their reductions, scans and sorts, one kernel computes together.
#pragma once

#include "src/optimise/generate/schedule/assumptions.h"

namespace asctune::generator {

/// Stores over the same `parallel` axes. A store may also go along the folded axis, or along the places of a sort.
struct Nest {
    std::vector<Store> stores;
    Exprs parallel;
    std::optional<Expr> folded;  ///< The axis that all of `folds` bind.
    std::optional<Expr> rank;    ///< The places of their sorts.
    Expr count;                  ///< How much of the folded axis they take. It may depend on parallel axes.
    Exprs folds;                 ///< The reductions, scans and sorts that it computes once for each row.

    [[nodiscard]] bool has(bool (*kind)(Expr)) const { return std::ranges::any_of(folds, kind); }
    [[nodiscard]] bool is_ragged() const { return folded && !count.is_uniform(); }
};

[[nodiscard]] bool is_sort(Expr value);
/// A reduction up to a place that varies, of values that are the same for all places.
[[nodiscard]] bool is_scan(Expr value);

/// Those of these independent stores that are worth one kernel.
std::vector<std::vector<Store>> groups_of(const std::vector<Store>& stores);

Nest nest_of(std::vector<Store> group, const Assumptions& assumptions);

/// The values that earlier kernels should compute, as this one would compute them over and over.
Exprs foreign_values(const Nest& nest, const Assumptions& assumptions);

}  // namespace asctune::generator
