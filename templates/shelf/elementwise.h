// From asctune's shelf (Apache-2.0): y[i] = formula(x0[i], ...), for up to four inputs, on dav-3510 and dav-2201.
// A formula names its `Tiles`, and has an operator()(const Tiles&, uint32_t count).
#pragma once

#include "common.h"

namespace asctune_shelf {

template <uint32_t inputs, uint32_t scratchTiles, typename Out, typename In0, typename In1 = In0, typename In2 = In0,
          typename In3 = In0>
struct TileSet {
    using Y = Out;
    using X0 = In0;
    using X1 = In1;
    using X2 = In2;
    using X3 = In3;
    static constexpr uint32_t kInputs = inputs;
    static constexpr uint32_t kScratchTiles = scratchTiles;
    static constexpr uint32_t kInputBytes =
        sizeof(X0) + (inputs > 1) * sizeof(X1) + (inputs > 2) * sizeof(X2) + (inputs > 3) * sizeof(X3);

    LocalTensor<Y> y;
    LocalTensor<X0> x0;
    LocalTensor<X1> x1;
    LocalTensor<X2> x2;
    LocalTensor<X3> x3;
    Slots<float> scratch;
};

// For formulas made of calls on tensors, which compute in float.
template <typename To, typename From>
__aicore__ inline void Convert(const LocalTensor<To>& to, const LocalTensor<From>& from, uint32_t count) {
    if constexpr (kSame<To, From>) {
        AscendC::Muls(to, from, 1.0f, count);
    } else {
        AscendC::Cast(to, from, kSame<To, float> ? AscendC::RoundMode::CAST_NONE : AscendC::RoundMode::CAST_RINT,
                      count);
    }
    AscendC::PipeBarrier<PIPE_V>();
}

struct ElementwiseTiling {
    uint64_t count;
    uint32_t tile;
    uint32_t slots;
    uint32_t bypassL2;
};

// Cores start at multiples of this many elements, which keeps their copies aligned.
constexpr uint32_t kGrain = 256;

template <typename Tiles>
inline ElementwiseTiling TileElementwise(const Settings& settings, uint64_t count) {
    const uint32_t ubPerElement = settings.slots * Tiles::kInputBytes + kOutSlots * sizeof(typename Tiles::Y) +
                                  Tiles::kScratchTiles * sizeof(float);
    const uint64_t fitting = Least(TileBytesFor(settings, count * Tiles::kInputBytes) / Tiles::kInputBytes,
                                   (settings.ubBytes - kSlackBytes) / ubPerElement);
    return {count, static_cast<uint32_t>(Most(fitting / kGrain, 1) * kGrain), settings.slots,
            OverflowsL2(settings, count * (Tiles::kInputBytes + sizeof(typename Tiles::Y)))};
}

// `walk` goes through this core's tiles: Next() moves to one, Output() is its place, and Load() fetches an input.
template <typename Formula, typename Walk>
__aicore__ inline void ForEachTile(const Formula& formula, const ElementwiseTiling& tiling, Walk walk, GM_ADDR y,
                                   GM_ADDR x0, GM_ADDR x1, GM_ADDR x2, GM_ADDR x3) {
    using Tiles = typename Formula::Tiles;
    const KernelScope scope;
    uint32_t next = 0;
    const Slots<typename Tiles::Y> ys(next, kOutSlots, tiling.tile);
    const Slots<typename Tiles::X0> x0s(next, tiling.slots, tiling.tile);
    const Slots<typename Tiles::X1> x1s(next, Tiles::kInputs > 1 ? tiling.slots : 0, tiling.tile);
    const Slots<typename Tiles::X2> x2s(next, Tiles::kInputs > 2 ? tiling.slots : 0, tiling.tile);
    const Slots<typename Tiles::X3> x3s(next, Tiles::kInputs > 3 ? tiling.slots : 0, tiling.tile);
    Tiles tiles{{}, {}, {}, {}, {}, Slots<float>(next, Tiles::kScratchTiles, tiling.tile)};
    Inbound in(tiling.slots);
    Outbound out(kOutSlots);
    while (walk.Next()) {
        const uint32_t slot = in.Acquire();
        walk.Load(0, tiles.x0 = x0s[slot], x0);
        if constexpr (Tiles::kInputs > 1) walk.Load(1, tiles.x1 = x1s[slot], x1);
        if constexpr (Tiles::kInputs > 2) walk.Load(2, tiles.x2 = x2s[slot], x2);
        if constexpr (Tiles::kInputs > 3) walk.Load(3, tiles.x3 = x3s[slot], x3);
        in.HandOver();
        tiles.y = ys[out.Acquire()];
        formula(tiles, walk.Output().width);
        in.Release();
        out.HandOver();
        CopyOut(y, tiles.y, walk.Output());
        out.Release();
    }
    in.Drain();
    out.Drain();
}

class FlatWalk {
public:
    __aicore__ inline explicit FlatWalk(const ElementwiseTiling& tiling)
        : tile_(tiling.tile), bypassL2_(tiling.bypassL2) {
        const Share share(Parts(tiling.count, kGrain));
        window_ = {share.begin * kGrain, 0};
        end_ = Least(share.end * kGrain, tiling.count);
    }
    __aicore__ inline bool Next() {
        window_.first += window_.width;
        window_.width = Least(tile_, end_ - window_.first);
        return window_.width > 0;
    }
    __aicore__ inline const Window& Output() const { return window_; }
    template <typename T>
    __aicore__ inline void Load(uint32_t /*input*/, const LocalTensor<T>& to, GM_ADDR from) const {
        CopyIn(to, from, window_, bypassL2_);
    }

private:
    uint32_t tile_;
    bool bypassL2_;
    Window window_;
    uint64_t end_;
};

template <typename Formula>
__global__ __vector__ void shelf_elementwise(GM_ADDR y, GM_ADDR x0, GM_ADDR x1, GM_ADDR x2, GM_ADDR x3,
                                             ElementwiseTiling tiling, Formula formula) {
    ForEachTile(formula, tiling, FlatWalk(tiling), y, x0, x1, x2, x3);
}

template <typename Formula>
inline void Elementwise(const Settings& settings, void* stream, const Formula& formula, uint64_t count, const void* y,
                        const void* x0, const void* x1 = nullptr, const void* x2 = nullptr, const void* x3 = nullptr) {
    using Tiles = typename Formula::Tiles;
    if (count == 0) return;
    const uint32_t cores = CoresFor(settings, count * Tiles::kInputBytes, Parts(count, kGrain));
    shelf_elementwise<Formula><<<cores, nullptr, stream>>>((GM_ADDR)y, (GM_ADDR)x0, (GM_ADDR)x1, (GM_ADDR)x2,
                                                           (GM_ADDR)x3, TileElementwise<Tiles>(settings, count),
                                                           formula);
}

}  // namespace asctune_shelf
