// From asctune's shelf (Apache-2.0): y[m][n] = the sum over k of a[m][k] * b[k][n], for 16-bit floats, on the cube
// cores.
#pragma once

#include "common.h"

namespace asctune_shelf {

struct MatmulTiling {
    uint64_t m;
    uint64_t n;
    uint64_t k;
    uint32_t tileRows;
    uint32_t tileColumns;
    uint32_t depth;  // Of a slot in L1.
    uint32_t slots;
};

constexpr uint32_t kFractalSide = 16;
constexpr uint32_t kFractalElements = kFractalSide * kFractalSide;
constexpr uint32_t kLongestSide = 256;
// A tile of the longest side and this depth fills half of L0A or L0B.
constexpr uint32_t kStepDepth = 64;
constexpr uint32_t kL1Bytes = 512 * 1024;

__aicore__ inline uint16_t Fractals(uint32_t elements) { return Parts(elements, kFractalSide); }

// `rows` by `columns` elements of a matrix whose rows are `stride` long, into columns of fractals.
template <typename T>
__aicore__ inline void FetchPanel(const LocalTensor<T>& to, GM_ADDR from, uint64_t first, uint32_t rows,
                                  uint32_t columns, uint64_t stride) {
    AscendC::Nd2NzParams params;
    params.ndNum = 1;
    params.dValue = columns;
    params.dstNzC0Stride = RoundUp(rows, kFractalSide);
    params.dstNzNStride = 1;
    params.srcNdMatrixStride = 0;
    params.dstNzMatrixStride = 0;
#if __NPU_ARCH__ == 2201
    const bool isStrideTooLong = stride > UINT16_MAX;
#else
    const bool isStrideTooLong = false;
#endif
    params.nValue = isStrideTooLong ? 1 : rows;
    params.srcDValue = isStrideTooLong ? columns : stride;
    for (uint32_t row = 0; row < rows; row += params.nValue)
        AscendC::DataCopy(to[row * kFractalSide], GlobalAt<T>(from, first + row * stride), params);
}

// Sizes count fractals. The panel has `side` of them for the result's rows or columns, and `whole` along k, of which
// `count` from `first` on are loaded. With `kDownK`, k goes down its columns.
template <bool kLeft, bool kDownK, typename T>
__aicore__ inline void LoadOperand(const LocalTensor<T>& to, const LocalTensor<T>& panel, uint16_t side, uint16_t whole,
                                   uint16_t first, uint16_t count) {
#if __NPU_ARCH__ == 2201
    // Only this chip's L0A keeps each row of fractals together.
    for (uint16_t i = 0; i < count; ++i) {
        AscendC::LoadData(to[i * (kLeft ? 1 : side) * kFractalElements], panel,
                          AscendC::LoadData2DParams((first + i) * (kDownK ? 1 : side), side, kDownK ? whole : 1, 0,
                                                    kLeft ? count - 1 : 0, kDownK, 0));
    }
#else
    AscendC::LoadData(to, panel,
                      kDownK ? AscendC::LoadData2DParamsV2(first, 0, count, side, whole, side, true, 0)
                             : AscendC::LoadData2DParamsV2(0, first, side, count, side, side, false, 0));
#endif
}

template <typename Out, typename T, bool kTransposedB>
class TileProduct {
public:
    __aicore__ inline TileProduct(GM_ADDR y, GM_ADDR a, GM_ADDR b, const MatmulTiling& tiling)
        : y_(y), a_(a), b_(b), tiling_(tiling), l1_(tiling.slots), l0_(2) {}

    __aicore__ inline void Compute(uint64_t row, uint64_t column) {
        const MatmulTiling& t = tiling_;
        rows_ = Least(t.tileRows, t.m - row);
        columns_ = Least(t.tileColumns, t.n - column);
        for (uint64_t k = 0; k < t.k; k += t.depth) {
            const uint32_t depth = Least(t.depth, t.k - k);
            const uint32_t address = l1_.Acquire() * (t.tileRows + t.tileColumns) * t.depth * sizeof(T);
            const LocalTensor<T> a(AscendC::TPosition::A1, address, t.tileRows * t.depth);
            const LocalTensor<T> b(AscendC::TPosition::B1, address + t.tileRows * t.depth * sizeof(T),
                                   t.tileColumns * t.depth);
            FetchPanel(a, a_, row * t.k + k, rows_, depth, t.k);
            if (kTransposedB) {
                FetchPanel(b, b_, column * t.k + k, columns_, depth, t.k);
            } else {
                FetchPanel(b, b_, k * t.n + column, depth, columns_, t.n);
            }
            l1_.HandOver();
            for (uint32_t step = 0; step < depth; step += kStepDepth) Multiply(a, b, k, depth, step);
            l1_.Release();
        }
        Store(row * t.n + column);
    }

    __aicore__ inline void Drain() {
        l1_.Drain();
        l0_.Drain();
    }

private:
    // With unit flags the fixpipe follows the last product fractal by fractal, and the next tile follows the fixpipe.
    static constexpr uint8_t kKeepUnits = 2;
    static constexpr uint8_t kPassUnits = 3;
    // Products of fewer whole fractals do not keep their order by themselves.
    static constexpr uint32_t kSelfOrdering = 10;

    __aicore__ inline LocalTensor<float> Sums() const {
        return LocalTensor<float>(AscendC::TPosition::CO1, 0, tiling_.tileRows * tiling_.tileColumns);
    }

    __aicore__ inline void Multiply(const LocalTensor<T>& a, const LocalTensor<T>& b, uint64_t k, uint32_t depth,
                                    uint32_t step) {
        const uint32_t address = l0_.Acquire() * kLongestSide * kStepDepth * sizeof(T);
        const LocalTensor<T> left(AscendC::TPosition::A2, address, kLongestSide * kStepDepth);
        const LocalTensor<T> right(AscendC::TPosition::B2, address, kLongestSide * kStepDepth);
        AscendC::MmadParams params;
        // One row would select the layout for vectors.
        params.m = rows_ == 1 ? 2 : rows_;
        params.n = columns_;
        params.k = Least(kStepDepth, depth - step);
        params.cmatrixInitVal = k + step == 0;
        params.unitFlag = k + step + params.k == tiling_.k ? kPassUnits : kKeepUnits;
        LoadOperand<true, false>(left, a, Fractals(rows_), Fractals(depth), Fractals(step), Fractals(params.k));
        LoadOperand<false, !kTransposedB>(right, b, Fractals(columns_), Fractals(depth), Fractals(step),
                                          Fractals(params.k));
        l0_.HandOver();
        AscendC::Mmad(Sums(), left, right, params);
        if ((rows_ / kFractalSide) * (columns_ / kFractalSide) < kSelfOrdering) AscendC::PipeBarrier<PIPE_M>();
        l0_.Release();
    }

    __aicore__ inline void Store(uint64_t first) {
        AscendC::FixpipeParamsV220 params;
        params.mSize = rows_;
        params.nSize = columns_;
        params.srcStride = RoundUp(rows_, kFractalSide);
        params.dstStride = tiling_.n;
        params.quantPre = kSame<Out, float>  ? QuantMode_t::NoQuant
                          : kSame<Out, half> ? QuantMode_t::F322F16
                                             : QuantMode_t::F322BF16;
        params.unitFlag = kPassUnits;
        AscendC::Fixpipe(GlobalAt<Out>(y_, first), Sums(), params);
    }

    GM_ADDR y_;
    GM_ADDR a_;
    GM_ADDR b_;
    const MatmulTiling& tiling_;
    Ring<HardEvent::MTE2_MTE1, HardEvent::MTE1_MTE2> l1_;
    Ring<HardEvent::MTE1_M, HardEvent::M_MTE1> l0_;
    uint32_t rows_ = 0;
    uint32_t columns_ = 0;
};

template <typename Out, typename T, bool kTransposedB>
__global__ __cube__ void shelf_matmul(GM_ADDR y, GM_ADDR a, GM_ADDR b, MatmulTiling tiling) {
    const KernelScope scope;
    TileProduct<Out, T, kTransposedB> product(y, a, b, tiling);
    const uint64_t down = Parts(tiling.m, tiling.tileRows);
    const uint64_t across = Parts(tiling.n, tiling.tileColumns);
    // The cores go through bands of a few rows of tiles side by side, so what they read at one time stays in L2.
    constexpr uint64_t kBand = 4;
    for (uint64_t tile = AscendC::GetBlockIdx(); tile < down * across; tile += AscendC::GetBlockNum()) {
        const uint64_t top = tile / (kBand * across) * kBand;
        const uint64_t height = Least(kBand, down - top);
        const uint64_t within = tile - top * across;
        product.Compute((top + within % height) * tiling.tileRows, within / height * tiling.tileColumns);
    }
    product.Drain();
}

// The tile with which the busiest core should finish first. For each k a core multiplies 4096 pairs in a cycle, and
// fetches about 32 elements.
inline MatmulTiling TileMatmul(const Settings& settings, uint32_t cores, uint64_t m, uint64_t n, uint64_t k) {
    MatmulTiling best{m, n, k, 0, 0, 0, settings.slots};
    uint64_t least = UINT64_MAX;
    for (uint32_t rows = kFractalSide; rows <= kLongestSide; rows += kFractalSide) {
        for (uint32_t columns = kFractalSide; columns <= kLongestSide; columns *= 2) {
            const uint64_t rounds = Parts(Parts(m, rows) * Parts(n, columns), cores);
            // A short row of a copy takes as long as one of 256 bytes.
            const uint64_t cost = rounds * Most(rows * columns, 128 * (rows + Most(columns, 128)));
            if (rows * columns * sizeof(float) > settings.l0cBytes || cost >= least) continue;
            least = cost;
            best.tileRows = rows;
            best.tileColumns = columns;
        }
    }
    const uint64_t slotBytes = Least(kL1Bytes / settings.slots, 4 * settings.tileBytes);
    best.depth = Most(slotBytes / 2 / (best.tileRows + best.tileColumns) / kStepDepth, 1) * kStepDepth;
    return best;
}

// With `kTransposedB`, `b` is stored as b[n][k]. `k` is at least 1.
template <typename Out, typename T, bool kTransposedB>
inline void Matmul(const Settings& settings, void* stream, uint64_t m, uint64_t n, uint64_t k, const void* y,
                   const void* a, const void* b) {
    static_assert(sizeof(T) == 2 && (kSame<Out, T> || kSame<Out, float>), "Matmul takes 16-bit floats");
    if (m * n == 0) return;
    const uint32_t cores = Most(settings.cores / 2, 1);
    const MatmulTiling tiling = TileMatmul(settings, cores, m, n, k);
    const uint32_t blocks = Least(cores, Parts(m, tiling.tileRows) * Parts(n, tiling.tileColumns));
    shelf_matmul<Out, T, kTransposedB><<<blocks, nullptr, stream>>>((GM_ADDR)y, (GM_ADDR)a, (GM_ADDR)b, tiling);
}

}  // namespace asctune_shelf
