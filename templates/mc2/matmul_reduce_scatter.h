// [MODIFY] Matmul + ReduceScatter. Each rank multiplies one slice of K, and keeps its share of the rows of the sum.
#pragma once

#include <vector>

#include "data.h"
#include "tiling.h"

inline Layout LayoutOf(const Problem& p) { return {p.ranks, p.m / p.ranks, p.k / p.ranks, 1, p.ranks, p.m / p.ranks}; }

/// The golden: the products whose sum is this row of a rank's result.
inline std::vector<Term> TermsOf(const Problem& p, int64_t rank, int64_t row) {
    std::vector<Term> terms;
    for (int64_t source = 0; source < p.ranks; ++source)
        terms.push_back({source, rank * (p.m / p.ranks) + row, source, 0});
    return terms;
}
