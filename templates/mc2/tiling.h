// [MODIFY] How the work is cut up. M is split into tiles, and each tile into blocks for the cube cores.
#pragma once

#include <algorithm>
#include <cstdint>

struct Problem {
    int64_t m, k, n, ranks;
};

/// What one rank holds. A is [segments][rows][depth] and B is [n][terms * depth], in fp8 with an MX scale for each 32
/// elements along K. C is [resultRows][n], in bfloat16.
struct Layout {
    int64_t segments;  ///< 1 if all ranks get the same, else one for each rank.
    int64_t rows;
    int64_t depth;
    int64_t terms;  ///< The products that are summed in L0C.
    int64_t parts;  ///< A tile multiplies this many sets of headMSize rows.
    int64_t resultRows;
};

struct Tiling {
    Layout layout;
    int64_t n;
    int64_t scaleDepth;
    int64_t tileCnt;
    int64_t headMSize;   ///< The rows of one segment in a tile.
    int64_t bufferSize;  ///< The slots that tiles pass through in turn.
    int64_t baseM, baseN, baseK;
    int64_t kL1, scaleKL1;
};

constexpr int64_t kFractal = 16;
constexpr int64_t kLargestBase = 256;

inline Tiling PlanTiling(const Problem& problem, const Layout& layout, int64_t tileCnt, int64_t cores) {
    Tiling tiling{layout, problem.n, layout.depth / 32, tileCnt, layout.rows / tileCnt, 4, kLargestBase, 0, 128,
                  384,    3072};
    // A block must not straddle two parts.
    while (tiling.headMSize % tiling.baseM != 0) tiling.baseM -= kFractal;
    int64_t leastCost = INT64_MAX;
    for (int64_t baseN = kLargestBase; baseN > 0; baseN -= kFractal) {
        const int64_t blocks = layout.parts * tiling.headMSize / tiling.baseM * ((problem.n + baseN - 1) / baseN);
        // For each step along K, a core multiplies about 80 pairs in the time in which it loads one element.
        const int64_t cost = (blocks + cores - 1) / cores * std::max(tiling.baseM * baseN, 80 * (tiling.baseM + baseN));
        if (cost >= leastCost) continue;
        leastCost = cost;
        tiling.baseN = baseN;
    }
    return tiling;
}
