// [MODIFY] One tile's matrix product, with Blaze.
#pragma once

#include "blaze/gemm/block/block_mmad_qbmm_mx.h"
#include "blaze/gemm/block/block_scheduler_qbmm.h"
#include "blaze/gemm/policy/dispatch_policy.h"
#include "blaze/gemm/utils/common_utils.h"
#include "include/tensor_api/tensor.h"
#include "tiling.h"

namespace Te = AscendC::Te;
namespace Gemm = Blaze::Gemm;

using Input = fp8_e4m3fn_t;
using Output = bfloat16_t;
using RowMajor = Te::NDExtLayoutPtn;
using ColumnMajor = Te::DNExtLayoutPtn;
using Shape4 = Te::Shape<int64_t, int64_t, int64_t, int64_t>;

__aicore__ inline Shape4 ShapeOfTile(const Tiling& t) { return {t.layout.parts * t.headMSize, t.n, t.layout.depth, 1}; }

/// This core's blocks of one tile.
class Blocks {
public:
    __aicore__ inline explicit Blocks(const Tiling& t)
        : scheduler_(ShapeOfTile(t), {t.baseM, t.baseN, 1, 1, 1, 1, 0, 0}), headMSize_(t.headMSize) {}

    __aicore__ inline bool Next() {
        constexpr auto kMode = Gemm::QuantMode::MX_PERGROUP_MODE;
        Te::Coord<int64_t, int64_t, int64_t, int64_t> coord;
        if (!scheduler_.GetTileIdx(coord)) return false;
        shape = scheduler_.GetBlockShape<kMode, kMode, false>(coord);
        scheduler_.GetTileCoord(coord, row, column);
        part = row / headMSize_;
        row %= headMSize_;
        return true;
    }

    int64_t part = 0;
    int64_t row = 0;  ///< Within the part.
    int64_t column = 0;
    Shape4 shape;

private:
    Gemm::Block::BlockSchedulerQuantBatchMatmulV3<Shape4, Gemm::NONE_FULL_LOAD_MODE, RowMajor, ColumnMajor, Input>
        scheduler_;
    int64_t headMSize_;
};

/// A part of the matrix at `address`.
template <typename T, typename Order, size_t c0>
__aicore__ inline auto Part(GM_ADDR address, int64_t allRows, int64_t allColumns, int64_t row, int64_t column,
                            int64_t rows, int64_t columns) {
    auto whole = Te::MakeTensor(Te::MakeMemPtr<Te::Location::GM>(reinterpret_cast<__gm__ T*>(address)),
                                Te::FrameLayoutFormat<Order, AscendC::Std::Int<c0>>{}(allRows, allColumns));
    return whole.Slice(Te::MakeCoord(row, column), Te::MakeShape(rows, columns));
}

class TileProduct {
public:
    __aicore__ inline TileProduct(const Tiling& t, GM_ADDR b, GM_ADDR scaleB) : t_(t), b_(b), scaleB_(scaleB) {
        const bool twoResultsFit = 2 * t.baseM * t.baseN <= kLargestBase * kLargestBase;
        const uint64_t splitKNum = t.layout.terms;
        mmad_.Init(ShapeOfTile(t), Shape4{t.baseM, t.baseN, t.baseK, 0}, {uint64_t(t.kL1), uint64_t(t.scaleKL1), 2},
                   false, twoResultsFit, splitKNum);
    }

    /// Adds one term to a block, and writes the block after its last. The addresses are those of the part's first row.
    __aicore__ inline void Add(const Blocks& block, int64_t term, GM_ADDR a, GM_ADDR scaleA, GM_ADDR c) {
        const int64_t m = Te::Get<Gemm::MNK_M>(block.shape);
        const int64_t n = Te::Get<Gemm::MNK_N>(block.shape);
        const int64_t depth = t_.layout.depth;
        const int64_t scales = t_.scaleDepth;
        mmad_(Part<Input, RowMajor, 32>(a, t_.headMSize, depth, block.row, 0, m, depth),
              Part<Input, ColumnMajor, 32>(b_, t_.layout.terms * depth, t_.n, term * depth, block.column, depth, n),
              Part<fp8_e8m0_t, Te::ScaleANDLayoutPtn, 2>(scaleA, t_.headMSize, scales, block.row, 0, m, scales),
              Part<fp8_e8m0_t, Te::ScaleBDNLayoutPtn, 2>(scaleB_, t_.layout.terms * scales, t_.n, term * scales,
                                                         block.column, scales, n),
              Part<float, RowMajor, 8>(nullptr, 1, n, 0, 0, 1, n),
              Part<Output, RowMajor, 16>(c, t_.headMSize, t_.n, block.row, block.column, m, n), block.shape, term);
    }

private:
    const Tiling& t_;
    GM_ADDR b_;
    GM_ADDR scaleB_;
    Gemm::Block::BlockMmad<Gemm::MatmulWithScaleMx<Gemm::NONE_FULL_LOAD_MODE, false>, Input, RowMajor, Input,
                           ColumnMajor, Output, RowMajor, float, RowMajor>
        mmad_;
};
