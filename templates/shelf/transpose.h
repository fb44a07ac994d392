// From asctune's shelf (Apache-2.0): y[m][c][r] = x[m][r][c], for elements of 2 or 4 bytes, on dav-3510.
#pragma once

#include "registers.h"

namespace asctune_shelf {

struct TransposeTiling {
    uint64_t matrices;
    uint64_t rows;
    uint64_t columns;
    uint32_t tileRows;
    uint32_t tileColumns;
    uint32_t inPitch;
    uint32_t bypassL2;
};

// Each register gathers a piece of one column. `Index` and `Signed` are as wide as an element.
template <typename Index, typename Signed>
__simd_vf__ inline void GatherColumns(__ubuf__ Index* y, __ubuf__ Index* x, uint32_t rows, uint16_t pieces,
                                      uint16_t columns, uint32_t inPitch, uint32_t outPitch) {
    constexpr uint32_t kCount = kRegisterBytes / sizeof(Index);
    Reg::MaskReg all = Reg::CreateMask<Index>();
    Reg::RegTensor<Signed> starts;
    Reg::RegTensor<Signed> places;
    Reg::RegTensor<Index> values;
    Reg::Arange(starts, 0);
    Reg::Muls(starts, starts, static_cast<Signed>(inPitch), all);
    for (uint16_t piece = 0; piece < pieces; ++piece) {
        Reg::MaskReg mask = Reg::UpdateMask<Index>(rows);
        for (uint16_t column = 0; column < columns; ++column) {
            Reg::Adds(places, starts, static_cast<Signed>(piece * kCount * inPitch + column), all);
            Reg::Gather(values, x, reinterpret_cast<Reg::RegTensor<Index>&>(places), mask);
            Reg::StoreAlign(y + column * outPitch + piece * kCount, values, mask);
        }
    }
}

template <typename T>
__global__ __vector__ void shelf_transpose(GM_ADDR y, GM_ADDR x, TransposeTiling tiling) {
    using Index = typename AscendC::Conditional<sizeof(T) == 2, uint16_t, uint32_t>::type;
    using Signed = typename AscendC::Conditional<sizeof(T) == 2, int16_t, int32_t>::type;
    const KernelScope scope;
    uint32_t next = 0;
    const Slots<T> xs(next, 2, tiling.tileRows * tiling.inPitch);
    const Slots<T> ys(next, kOutSlots, tiling.tileColumns * tiling.tileRows);
    Inbound in(2);
    Outbound out(kOutSlots);
    const uint64_t across = Parts(tiling.columns, tiling.tileColumns);
    const uint64_t down = Parts(tiling.rows, tiling.tileRows);
    const Share share(tiling.matrices * down * across);
    for (uint64_t tile = share.begin; tile < share.end; ++tile) {
        const uint64_t start = tile / across / down * tiling.rows * tiling.columns;
        const uint64_t row = tile / across % down * tiling.tileRows;
        const uint64_t column = tile % across * tiling.tileColumns;
        const uint32_t rows = Least(tiling.tileRows, tiling.rows - row);
        const uint32_t columns = Least(tiling.tileColumns, tiling.columns - column);
        const LocalTensor<T> source = xs[in.Acquire()];
        CopyIn(source, x, {start + row * tiling.columns + column, columns, rows, tiling.columns, tiling.inPitch},
               tiling.bypassL2);
        in.HandOver();
        const LocalTensor<T> target = ys[out.Acquire()];
        asc_vf_call<GatherColumns<Index, Signed>>(AddressOf(target.template ReinterpretCast<Index>()),
                                                  AddressOf(source.template ReinterpretCast<Index>()), rows,
                                                  static_cast<uint16_t>(Parts(rows * sizeof(T), kRegisterBytes)),
                                                  static_cast<uint16_t>(columns), tiling.inPitch, tiling.tileRows);
        in.Release();
        out.HandOver();
        CopyOut(y, target, {start + column * tiling.rows + row, rows, columns, tiling.rows, tiling.tileRows});
        out.Release();
    }
    in.Drain();
    out.Drain();
}

template <typename T>
inline void Transpose(const Settings& settings, void* stream, uint64_t matrices, uint64_t rows, uint64_t columns,
                      const void* y, const void* x) {
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, "Transpose takes elements of 2 or 4 bytes");
    constexpr uint32_t kPerBlock = kBlockBytes / sizeof(T);
    // With these a tile fits UB four times, and 16-bit indices reach all of it.
    constexpr uint32_t kSide = 128;
    constexpr uint32_t kTileElements = 32768 / sizeof(T);
    const uint64_t bytes = matrices * rows * columns * sizeof(T);
    if (bytes == 0) return;
    const uint32_t tileRows = RoundUp(Least(rows, kSide), kPerBlock);
    const uint32_t tileColumns = Least(columns, kTileElements / tileRows / kPerBlock * kPerBlock);
    // An odd number of blocks spreads the elements of a column over the banks.
    const uint32_t inPitch = (Parts(tileColumns, kPerBlock) | 1) * kPerBlock;
    const uint32_t cores = CoresFor(settings, bytes, matrices * Parts(rows, tileRows) * Parts(columns, tileColumns));
    const TransposeTiling tiling{
        matrices, rows, columns, tileRows, tileColumns, inPitch, OverflowsL2(settings, 2 * bytes)};
    shelf_transpose<T><<<cores, nullptr, stream>>>((GM_ADDR)y, (GM_ADDR)x, tiling);
}

}  // namespace asctune_shelf
