// The order in which the published copy benchmarks walk a matrix.
#pragma once

#include "scenario.h"

/// Only reads a matrix of halves, in tiles.
struct Sweep {
    uint32_t rows, columns, tile_rows, tile_columns;
    uint32_t slices = 1;  ///< Of the columns; each is read `passes` times before the next.
    uint32_t passes = 1;
    enum { own_rows, all_rows, all_rows_staggered } reads = own_rows;
};

template <typename Copy>
__aicore__ inline void ForEachTile(GM_ADDR matrix, const Sweep& sweep, Copy copy) {
    AscendC::GlobalTensor<half> gm;
    gm.SetGlobalBuffer((half*)matrix);
    if (sweep.reads != Sweep::own_rows) gm.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
    const uint32_t own = sweep.rows / AscendC::GetBlockNum(), width = sweep.columns / sweep.slices;
    const uint32_t rows = sweep.reads == Sweep::own_rows ? own : sweep.rows;
    const uint32_t first = sweep.reads == Sweep::all_rows ? 0 : AscendC::GetBlockIdx() * own;
    for (uint32_t pass = 0; pass < sweep.slices * sweep.passes; ++pass) {
        for (uint32_t row = 0; row < rows; row += sweep.tile_rows) {
            for (uint32_t column = 0; column < width; column += sweep.tile_columns) {
                copy(gm[(first + row) % sweep.rows * sweep.columns + pass / sweep.passes * width + column],
                     min(sweep.tile_columns, width - column));
            }
        }
    }
}
