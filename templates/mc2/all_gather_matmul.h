// [MODIFY] AllGather + matmul. Each rank holds some of the m rows, and multiplies all of them by its own B.
#pragma once

#include <vector>

#include "data.h"
#include "tiling.h"

inline Layout LayoutOf(const Problem& p) { return {1, p.m / p.ranks, p.k, 1, p.ranks, p.m}; }

/// The golden: the products whose sum is this row of a rank's result.
inline std::vector<Term> TermsOf(const Problem& p, int64_t rank, int64_t row) {
    const int64_t rows = p.m / p.ranks;
    return {{row / rows, row % rows, rank, 0}};
}
