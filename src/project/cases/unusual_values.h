// Data on which two versions of a kernel are most likely to part: special numbers, extremes and degenerate rows.
#pragma once

#include <span>

#include "src/project/cases/case.h"
#include "src/support/text.h"

namespace asctune {

/// Turns the seeded `values`, from element `first` of the tensor on, into those of its kind.
void make_unusual(const TensorSpec& spec, uint64_t seed, int64_t first, std::span<double> values);

/// Whether the tensor holds neither NaN nor an infinity.
[[nodiscard]] bool is_finite(const TensorSpec& spec);

Phrase name_of(Values kind);

}  // namespace asctune
