// [MODIFY] Matmul + AllReduce. Each rank multiplies one slice of K, and gets the whole sum.
#pragma once

#include <vector>

#include "data.h"
#include "tiling.h"

inline Layout LayoutOf(const Problem& p) { return {1, p.m, p.k / p.ranks, 1, 1, p.m}; }

/// The golden: the products whose sum is this row of a rank's result.
inline std::vector<Term> TermsOf(const Problem& p, int64_t /*rank*/, int64_t row) {
    std::vector<Term> terms;
    for (int64_t source = 0; source < p.ranks; ++source) terms.push_back({source, row, source, 0});
    return terms;
}
