// [MODIFY] AllToAll + matmul. Each rank holds one slice of K for every rank, and multiplies all that it is sent by its
// own B.
#pragma once

#include <vector>

#include "data.h"
#include "tiling.h"

inline Layout LayoutOf(const Problem& p) { return {p.ranks, p.m, p.k / p.ranks, p.ranks, 1, p.m}; }

/// The golden: the products whose sum is this row of a rank's result.
inline std::vector<Term> TermsOf(const Problem& p, int64_t rank, int64_t row) {
    std::vector<Term> terms;
    for (int64_t source = 0; source < p.ranks; ++source)
        terms.push_back({source, rank * p.m + row, rank, source * (p.k / p.ranks)});
    return terms;
}
