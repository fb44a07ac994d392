// From asctune's shelf (Apache-2.0): an elementwise formula whose inputs repeat along rows or columns, or are slices
// of wider rows, for dav-3510. The copy engine expands each input on its way into UB.
#pragma once

#include "elementwise.h"

namespace asctune_shelf {

// The output has `groups` matrices of `rows` by `columns`. An input's element is at the sum of each index times its
// step.
struct Steps {
    int64_t first;
    int64_t group;
    int64_t row;
    int64_t column;
};

// Where the groups have several axes: all but the outermost, from the innermost. Steps::group is for the outermost.
struct GroupAxes {
    static constexpr uint32_t kMost = 5;
    uint32_t count;
    uint64_t sizes[kMost];
    int64_t steps[4][kMost];
};

struct Input {
    const void* data;
    Steps steps;
};

struct BroadcastTiling {
    ElementwiseTiling flat;
    uint64_t groups;
    uint64_t rows;
    uint64_t columns;
    uint64_t tileRows;
    Steps steps[4];
    GroupAxes axes;
};

// A tile is a part of one row, or whole rows of one group, so that its output is one run.
class BroadcastWalk {
public:
    __aicore__ inline explicit BroadcastWalk(const BroadcastTiling& tiling)
        : tiling_(tiling),
          across_(Parts(tiling.columns, tiling.flat.tile)),
          down_(Parts(tiling.rows, tiling.tileRows)),
          share_(tiling.groups * down_ * across_) {}

    __aicore__ inline bool Next() {
        if (share_.begin == share_.end) return false;
        const uint64_t tile = share_.begin++;
        group_ = tile / across_ / down_;
        row_ = tile / across_ % down_ * tiling_.tileRows;
        column_ = tile % across_ * tiling_.flat.tile;
        rows_ = Least(tiling_.tileRows, tiling_.rows - row_);
        columns_ = Least(tiling_.flat.tile, tiling_.columns - column_);
        return true;
    }
    __aicore__ inline Window Output() const {
        return {(group_ * tiling_.rows + row_) * tiling_.columns + column_, rows_ * columns_};
    }
    template <typename T>
    __aicore__ inline void Load(uint32_t input, const LocalTensor<T>& to, GM_ADDR from) const {
        const Steps& steps = tiling_.steps[input];
        uint64_t first = steps.first + row_ * steps.row + column_ * steps.column;
        uint64_t group = group_;
        for (uint32_t axis = 0; axis < tiling_.axes.count; group /= tiling_.axes.sizes[axis++]) {
            first += group % tiling_.axes.sizes[axis] * tiling_.axes.steps[input][axis];
        }
        first += group * steps.group;
        if (steps.column == 1 && (rows_ == 1 || steps.row == columns_)) {
            CopyIn(to, from, {first, rows_ * columns_}, tiling_.flat.bypassL2 && steps.row != 0);
            return;
        }
        const AscendC::NdDmaParams<T, 2> params{
            {{static_cast<uint64_t>(steps.column), static_cast<uint64_t>(steps.row)},
             {1, columns_},
             {columns_, rows_},
             {0, 0},
             {0, 0}},
            0};
        AscendC::DataCopy<T, 2>(to, GlobalAt<T>(from, first), params);
    }

private:
    const BroadcastTiling& tiling_;
    uint64_t across_;
    uint64_t down_;
    Share share_;
    uint64_t group_ = 0;
    uint64_t row_ = 0;
    uint64_t column_ = 0;
    uint32_t rows_ = 0;
    uint32_t columns_ = 0;
};

template <typename Formula>
__global__ __vector__ void shelf_broadcast(GM_ADDR y, GM_ADDR x0, GM_ADDR x1, GM_ADDR x2, GM_ADDR x3,
                                           BroadcastTiling tiling, Formula formula) {
    AscendC::NdDmaDci();
    ForEachTile(formula, tiling.flat, BroadcastWalk(tiling), y, x0, x1, x2, x3);
}

template <typename Formula>
inline void Broadcast(const Settings& settings, void* stream, const Formula& formula, uint64_t groups, uint64_t rows,
                      uint64_t columns, const void* y, Input x0, Input x1 = {}, Input x2 = {}, Input x3 = {},
                      const GroupAxes& axes = {}) {
    using Tiles = typename Formula::Tiles;
    const uint64_t count = groups * rows * columns;
    if (count == 0) return;
    const ElementwiseTiling flat = TileElementwise<Tiles>(settings, count);
    const uint64_t across = Parts(columns, flat.tile);
    const uint32_t wanted = CoresFor(settings, count * Tiles::kInputBytes, groups * rows * across);
    const uint64_t tileRows = Most(1, Least(flat.tile / columns, Parts(groups * rows, wanted)));
    const uint32_t cores = Least(wanted, groups * Parts(rows, tileRows) * across);
    const BroadcastTiling tiling{flat, groups, rows, columns, tileRows, {x0.steps, x1.steps, x2.steps, x3.steps}, axes};
    shelf_broadcast<Formula><<<cores, nullptr, stream>>>((GM_ADDR)y, (GM_ADDR)x0.data, (GM_ADDR)x1.data,
                                                         (GM_ADDR)x2.data, (GM_ADDR)x3.data, tiling, formula);
}

}  // namespace asctune_shelf
