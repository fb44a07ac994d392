// Deals the blocks of a result to the cube cores.
#pragma once

#include "blaze/gemm/utils/common_utils.h"

namespace Blaze::Gemm::Block {

template <typename ProblemShape, uint64_t fullLoadMode, typename LayoutA, typename LayoutB, typename AType>
class BlockSchedulerQuantBatchMatmulV3 {
public:
    using BlockShape = AscendC::Te::Shape<int64_t, int64_t, int64_t, int64_t>;
    /// The row and column of the block, and which of its pieces.
    using BlockCoord = AscendC::Te::Coord<int64_t, int64_t, int64_t, int64_t>;

    struct Params {
        int64_t baseM;
        int64_t baseN;
        int64_t mTailTile;
        int64_t nTailTile;
        int64_t mBaseTailSplitCnt;
        int64_t nBaseTailSplitCnt;
        int64_t mTailMain;
        int64_t nTailMain;
    };

    BlockSchedulerQuantBatchMatmulV3(const ProblemShape& shape, const Params& params)
        : m_(AscendC::Te::Get<MNK_M>(shape), params.baseM, params.mBaseTailSplitCnt, params.mTailMain),
          n_(AscendC::Te::Get<MNK_N>(shape), params.baseN, params.nBaseTailSplitCnt, params.nTailMain) {}

    int64_t GetTotalCnt() const { return m_.blocks * n_.blocks; }
    /// The core that has the last block.
    int64_t GetEndBlockIdx() const { return (GetTotalCnt() - 1) % cores_; }
    /// Cuts each block of the last round into pieces, for the cores that would be idle.
    void UpdateTailTile(int64_t rows, int64_t columns) {
        m_.pieces = max(rows, int64_t{1});
        n_.pieces = max(columns, int64_t{1});
    }

    /// Goes down bands of four rows of blocks, to and fro, so that cores share factors in L2.
    bool GetTileIdx(BlockCoord& coord) {
        constexpr int64_t kBand = 4;
        const int64_t whole = GetTotalCnt() - 1 - GetEndBlockIdx();
        const int64_t piece = next_ - whole;
        const int64_t pieces = m_.pieces * n_.pieces;
        const int64_t index = piece < 0 ? next_ : whole + piece / pieces;
        if (index >= GetTotalCnt()) return false;
        next_ += cores_;
        const int64_t band = index / (kBand * n_.blocks);
        const int64_t within = index % (kBand * n_.blocks);
        const int64_t height = min(kBand, m_.blocks - band * kBand);
        coord = {band * kBand + within % height, band % 2 == 0 ? within / height : n_.blocks - 1 - within / height,
                 piece < 0 ? kUncut : piece % m_.pieces, piece < 0 ? kUncut : piece % pieces / m_.pieces};
        return true;
    }

    template <QuantMode modeA, QuantMode modeB, bool weightNz = false>
    BlockShape GetBlockShape(const BlockCoord& coord) const {
        const auto& [row, column, rowPiece, columnPiece] = coord;
        return {m_.part(row, rowPiece).size, n_.part(column, columnPiece).size, 0, 0};
    }

    void GetTileCoord(const BlockCoord& coord, int64_t& mPos, int64_t& nPos) const {
        const auto& [row, column, rowPiece, columnPiece] = coord;
        mPos = m_.part(row, rowPiece).begin;
        nPos = n_.part(column, columnPiece).begin;
    }

private:
    static constexpr int64_t kUncut = -1;

    struct Part {
        int64_t begin;
        int64_t size;
    };
    /// The last `evened` blocks share what the others leave, `evenedSize` each.
    struct Axis {
        Axis(int64_t length, int64_t base, int64_t evened, int64_t evenedSize)
            : length(length),
              base(base),
              blocks(base > 0 ? CeilDiv(length, base) : 0),
              plain(evened > 1 && evenedSize > 0 ? blocks - evened : blocks),
              evenedSize(evenedSize) {
            AscendC::Vnpu::check_range("BlockSchedulerQuantBatchMatmulV3", "base size", base, 1, INT32_MAX);
        }

        int64_t begin_of(int64_t block) const {
            return block == blocks ? length : min(block, plain) * base + max(block - plain, int64_t{0}) * evenedSize;
        }
        Part part(int64_t block, int64_t piece) const {
            const Part whole{begin_of(block), begin_of(block + 1) - begin_of(block)};
            if (piece == kUncut) return whole;
            const int64_t size = CeilDiv(whole.size, pieces);
            return {whole.begin + piece * size, min(size, whole.size - piece * size)};
        }

        int64_t length, base, blocks, plain, evenedSize;
        int64_t pieces = 1;
    };

    Axis m_;
    Axis n_;
    int64_t cores_ = AscendC::GetBlockNum();
    int64_t next_ = AscendC::GetBlockIdx() / AscendC::GetTaskRation();
};

}  // namespace Blaze::Gemm::Block
