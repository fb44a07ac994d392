// From asctune's shelf (Apache-2.0): Softmax, RmsNorm, LayerNorm, Sum, Max and Min over the middle axis of
// [outer, length, inner], for float, half and bfloat16_t on dav-3510. "AR" is inner = 1, and "ARA" the rest.
#pragma once

#include "reduction_math.h"

namespace asctune_shelf {

template <Op kind, typename Element, uint32_t weightCount = 0, typename Weight = Element>
struct Reduction {
    static constexpr Op kOp = kind;
    static constexpr uint32_t kWeights = weightCount;  // 1 for gamma, 2 for gamma and beta.
    using T = Element;
    using W = Weight;
};

struct ReductionTiling {
    uint64_t outer;
    uint64_t length;
    uint64_t inner;
    uint32_t tileKept;  // Rows for AR, and columns for ARA.
    uint32_t tileLength;
    uint32_t pitch;
    uint32_t slots;
    uint32_t bypassL2;
    float factor;
    float epsilon;
};

// One core's work. With `whole`, a tile holds all of the reduced axis.
template <typename R, Layout layout, bool whole>
class Reducer {
    using T = typename R::T;
    using W = typename R::W;
    static constexpr Op kOp = R::kOp;
    static constexpr bool kInterleaved = layout == Layout::Interleaved;
    static constexpr bool kKeeps = whole && !kInterleaved && kOp == Op::Softmax;
    using Data = typename AscendC::Conditional<kInterleaved, float, T>::type;

public:
    __aicore__ inline Reducer(const ReductionTiling& tiling, GM_ADDR y, GM_ADDR x, GM_ADDR gamma, GM_ADDR beta)
        : tiling_(tiling),
          y_(y),
          x_(x),
          gamma_(gamma),
          beta_(beta),
          tile_(tiling.pitch * (layout == Layout::Columns ? tiling.tileLength : tiling.tileKept)),
          xs_(next_, tiling.slots, tile_),
          ys_(next_, kOutSlots, kMaps<kOp> ? tile_ : tiling.tileKept),
          floats_(next_,
                  kInterleaved ? 2
                  : kKeeps     ? 1
                               : 0,
                  tile_),
          weights_(next_, R::kWeights * (whole ? 1 : tiling.slots), tiling.tileLength),
          results_(next_, 3, RoundUp(tiling.tileKept, kLanes)),
          in_(tiling.slots),
          out_(kOutSlots) {}

    template <bool online = false>
    __aicore__ inline void Run() {
        const uint64_t across = Parts(tiling_.inner, tiling_.tileKept);
        const Share share(layout == Layout::Columns ? tiling_.outer * across : tiling_.outer);
        for (uint64_t unit = share.begin; unit < share.end; unit += layout == Layout::Columns ? 1 : tiling_.tileKept) {
            const uint64_t outer = layout == Layout::Columns ? unit / across : unit;
            const uint64_t column = layout == Layout::Columns ? unit % across * tiling_.tileKept : 0;
            kept_ = Least(tiling_.tileKept, layout == Layout::Columns ? tiling_.inner - column : share.end - unit);
            start_ = outer * tiling_.length * tiling_.inner + column;
            if constexpr (whole) {
                ReduceAtOnce(unit == share.begin);
            } else {
                ReduceInPieces<online>();
            }
            if constexpr (!kMaps<kOp>) StoreResults(outer * tiling_.inner + column);
        }
        in_.Drain();
        out_.Drain();
    }

private:
    __aicore__ inline void ReduceAtOnce(bool withWeights) {
        Fetch(0, withWeights);
        if constexpr (kOp != Op::RmsNorm) FoldTile<Pass::Centre>();
        if constexpr (kMaps<kOp>) {
            FoldTile<Pass::Spread>();
            MapTile();
        }
        in_.Release();
    }

    // The online form finds the centre and the spread in one reading.
    template <bool online>
    __aicore__ inline void ReduceInPieces() {
        const uint32_t count = RoundUp(kept_, kLanes);
        AscendC::Duplicate(results_[0], kNeutral<kOp, Pass::Centre>, count);
        AscendC::Duplicate(results_[1], 0.0f, count);
        if constexpr (online) AscendC::Duplicate(results_[2], kNeutral<kOp, Pass::Centre>, count);
        AscendC::PipeBarrier<PIPE_V>();
        for (uint64_t first = 0; kOp != Op::RmsNorm && first < tiling_.length; first += tiling_.tileLength) {
            Fetch(first, false);
            FoldTile<Pass::Centre>();
            if constexpr (online) {
                asc_vf_call<Recentre>(Spreads(), AddressOf(results_[2]), Centres(),
                                      static_cast<uint16_t>(count / kLanes));
                FoldTile<Pass::Spread>();
            }
            in_.Release();
        }
        if constexpr (kMaps<kOp>) {
            for (uint64_t first = 0; !online && first < tiling_.length; first += tiling_.tileLength) {
                Fetch(first, false);
                FoldTile<Pass::Spread>();
                in_.Release();
            }
            for (uint64_t first = 0; first < tiling_.length; first += tiling_.tileLength) {
                Fetch(first, true);
                MapTile();
                in_.Release();
            }
        }
    }

    __aicore__ inline void Fetch(uint64_t first, bool withWeights) {
        length_ = Least(tiling_.tileLength, tiling_.length - first);
        const uint64_t at = start_ + first * tiling_.inner;
        window_ = layout == Layout::Columns ? Window{at, kept_, length_, tiling_.inner, tiling_.pitch}
                                            : Window{at, length_, kept_, tiling_.length, tiling_.pitch};
        slot_ = in_.Acquire();
        CopyIn(xs_[slot_], x_, window_, tiling_.bypassL2);
        if (R::kWeights > 0 && withWeights) CopyIn(Weights(0), gamma_, {first, length_}, false);
        if (R::kWeights > 1 && withWeights) CopyIn(Weights(1), beta_, {first, length_}, false);
        in_.HandOver();
        if constexpr (kInterleaved) ScaleAll(AddressOf(floats_[0]), AddressOf(xs_[slot_]), kept_ * length_, 1.0f);
    }

    template <Pass pass>
    __aicore__ inline void FoldTile() {
        const uint16_t quads = layout == Layout::Rows ? length_ / (4 * kLanes) : length_ / 4;
        asc_vf_call<Fold<kOp, pass, layout, !whole, kKeeps && pass == Pass::Spread, Data>>(
            pass == Pass::Centre ? Centres() : Spreads(), Centres(), AddressOf(floats_[0]), Tile(), Groups(),
            GroupStride(), quads, static_cast<uint16_t>(Steps() - 4 * quads), StepStride(), length_, tiling_.factor);
    }

    __aicore__ inline void MapTile() {
        const LocalTensor<T> y = ys_[out_.Acquire()];
        if constexpr (kInterleaved) {
            MapInto(AddressOf(floats_[1]), Tile());
            ScaleAll(AddressOf(y), AddressOf(floats_[1]), kept_ * length_, 1.0f);
        } else if constexpr (kKeeps) {
            MapInto(AddressOf(y), AddressOf(floats_[0]));
        } else {
            MapInto(AddressOf(y), Tile());
        }
        Send(y, window_);
    }

    template <typename Y, typename X>
    __aicore__ inline void MapInto(__ubuf__ Y* y, __ubuf__ X* x) {
        asc_vf_call<Map<kOp, layout, R::kWeights, kKeeps, Y, X, W>>(
            y, x, Centres(), Spreads(), AddressOf(Weights(0)), AddressOf(Weights(R::kWeights > 1)), Groups(),
            GroupStride(), Steps(), StepStride(), length_, tiling_.factor, tiling_.epsilon);
    }

    __aicore__ inline void StoreResults(uint64_t first) {
        const LocalTensor<T> y = ys_[out_.Acquire()];
        ScaleAll(AddressOf(y), Centres(), kept_, tiling_.factor);
        Send(y, {first, kept_});
    }

    __aicore__ inline void Send(const LocalTensor<T>& y, const Window& window) {
        out_.HandOver();
        CopyOut(y_, y, window);
        out_.Release();
    }

    template <typename Y, typename X>
    __aicore__ inline static void ScaleAll(__ubuf__ Y* y, __ubuf__ X* x, uint32_t count, float factor) {
        asc_vf_call<Scale<Y, X>>(y, x, count, static_cast<uint16_t>(Parts(count, kLanes)), factor);
    }

    __aicore__ inline __ubuf__ Data* Tile() const {
        if constexpr (kInterleaved) {
            return AddressOf(floats_[0]);
        } else {
            return AddressOf(xs_[slot_]);
        }
    }
    __aicore__ inline LocalTensor<W> Weights(uint32_t which) const {
        return weights_[(whole ? 0 : slot_ * R::kWeights) + which];
    }
    __aicore__ inline __ubuf__ float* Centres() const { return AddressOf(results_[0]); }
    __aicore__ inline __ubuf__ float* Spreads() const { return AddressOf(results_[1]); }
    __aicore__ inline uint16_t Groups() const { return layout == Layout::Rows ? kept_ : Parts(kept_, kLanes); }
    __aicore__ inline uint16_t Steps() const { return layout == Layout::Rows ? Parts(length_, kLanes) : length_; }
    __aicore__ inline uint32_t GroupStride() const {
        return layout == Layout::Rows ? tiling_.pitch : kInterleaved ? kLanes * length_ : kLanes;
    }
    __aicore__ inline uint32_t StepStride() const {
        return layout == Layout::Rows ? kLanes : kInterleaved ? 1 : tiling_.pitch;
    }

    const ReductionTiling& tiling_;
    GM_ADDR y_;
    GM_ADDR x_;
    GM_ADDR gamma_;
    GM_ADDR beta_;
    uint32_t tile_;
    uint32_t next_ = 0;
    Slots<T> xs_;
    Slots<T> ys_;
    Slots<float> floats_;
    Slots<W> weights_;
    Slots<float> results_;
    Inbound in_;
    Outbound out_;

    // The tile in hand.
    uint64_t start_ = 0;
    uint32_t kept_ = 0;
    uint32_t length_ = 0;
    uint32_t slot_ = 0;
    Window window_{0, 0};
};

#define ASCTUNE_SHELF_FORM(name, layout, whole, online)                                                          \
    template <typename R>                                                                                        \
    __global__ __vector__ void name(GM_ADDR y, GM_ADDR x, GM_ADDR gamma, GM_ADDR beta, ReductionTiling tiling) { \
        const KernelScope scope;                                                                                 \
        Reducer<R, Layout::layout, whole>(tiling, y, x, gamma, beta).template Run<online>();                     \
    }
ASCTUNE_SHELF_FORM(shelf_ar_small, Interleaved, true, false)
ASCTUNE_SHELF_FORM(shelf_ar_full_load, Rows, true, false)
ASCTUNE_SHELF_FORM(shelf_ar_recompute, Rows, false, false)
ASCTUNE_SHELF_FORM(shelf_ara_full_load, Columns, true, false)
ASCTUNE_SHELF_FORM(shelf_ara_recompute, Columns, false, false)
ASCTUNE_SHELF_FORM(shelf_ara_online, Columns, false, true)
#undef ASCTUNE_SHELF_FORM

// Chooses the form and its tiles on the host. `factor` is 1 / length for a mean, and else 1.
template <typename R>
class ReductionLaunch {
    using T = typename R::T;
    static constexpr uint32_t kLongestSmallRow = 32;
    static constexpr uint32_t kPasses = kMaps<R::kOp> ? 3 : 1;
    static constexpr uint32_t kMostKept = 2048;

public:
    ReductionLaunch(const Settings& settings, void* stream, float factor, float epsilon, const void* y, const void* x,
                    const void* gamma = nullptr, const void* beta = nullptr)
        : settings_(settings),
          stream_(stream),
          y_((GM_ADDR)y),
          x_((GM_ADDR)x),
          gamma_((GM_ADDR)gamma),
          beta_((GM_ADDR)beta) {
        tiling_.factor = factor;
        tiling_.epsilon = epsilon;
    }

    // AR
    void Over(uint64_t outer, uint64_t length) {
        if (!Begin(outer, length, 1)) return;
        const uint32_t cores = CoresFor(settings_, kPasses * bytes_, outer);
        const uint64_t pitch = RoundUp(length, kBlockBytes / sizeof(T));
        const uint64_t wanted = Least(Least(Most(TileElements() / pitch, 1), Parts(outer, cores)), kMostKept);
        if (length <= kLongestSmallRow) {
            const uint64_t rows = Least(RoundUp(wanted, kLanes), Fitting(2, length) / length / kLanes * kLanes);
            shelf_ar_small<R><<<cores, nullptr, stream_>>>(y_, x_, gamma_, beta_, Tiles(rows, length, length));
        } else if (const uint64_t fitting = FittingWhole(pitch, length) / pitch; fitting > 0) {
            shelf_ar_full_load<R>
                <<<cores, nullptr, stream_>>>(y_, x_, gamma_, beta_, Tiles(Least(wanted, fitting), length, pitch));
        } else {
            const uint64_t piece = PieceElements() / kLanes * kLanes;
            shelf_ar_recompute<R><<<cores, nullptr, stream_>>>(y_, x_, gamma_, beta_, Tiles(1, piece, piece));
        }
    }

    // AR or ARA
    void Over(uint64_t outer, uint64_t length, uint64_t inner) {
        if (inner == 1) return Over(outer, length);
        if (!Begin(outer, length, inner)) return;
        // Wide tiles make long runs in global memory, but each core should get one.
        const uint64_t widest = Least(RoundUp(Parts(inner, Parts(settings_.cores, outer)), kLanes), kMostKept);
        const uint64_t fitting = FittingWhole(kLanes * length, length) / length / kLanes * kLanes;
        const uint64_t run = 2 * kRegisterBytes / sizeof(T);
        const uint64_t columns =
            Least(widest, fitting == 0 ? run : Least(fitting, Most(run, TileElements() / length / kLanes * kLanes)));
        const uint32_t cores = CoresFor(settings_, kPasses * bytes_, outer * Parts(inner, columns));
        const ReductionTiling tiling =
            Tiles(columns, fitting > 0 ? length : Most(PieceElements() / columns, 1), columns);
        if (fitting > 0) {
            shelf_ara_full_load<R><<<cores, nullptr, stream_>>>(y_, x_, gamma_, beta_, tiling);
        } else if constexpr (R::kOp == Op::Softmax) {
            shelf_ara_online<R><<<cores, nullptr, stream_>>>(y_, x_, gamma_, beta_, tiling);
        } else {
            shelf_ara_recompute<R><<<cores, nullptr, stream_>>>(y_, x_, gamma_, beta_, tiling);
        }
    }

private:
    bool Begin(uint64_t outer, uint64_t length, uint64_t inner) {
        tiling_.outer = outer;
        tiling_.length = length;
        tiling_.inner = inner;
        tiling_.slots = settings_.slots;
        bytes_ = outer * length * inner * sizeof(T);
        return bytes_ > 0;
    }

    uint64_t TileElements() const { return TileBytesFor(settings_, bytes_) / sizeof(T); }

    // The most elements of a tile, beside `floatTiles` tiles of floats and `weights` elements of each weight.
    uint64_t Fitting(uint32_t floatTiles, uint64_t weights) const {
        const uint64_t fixed = kSlackBytes + (3 + kOutSlots) * kMostKept * sizeof(float) * !kMaps<R::kOp> +
                               3 * kMostKept * sizeof(float) * kMaps<R::kOp> +
                               R::kWeights * weights * sizeof(typename R::W);
        const uint32_t perElement = (tiling_.slots + kOutSlots * kMaps<R::kOp>)*sizeof(T) + floatTiles * sizeof(float);
        return (settings_.ubBytes - Least(fixed, settings_.ubBytes)) / perElement;
    }

    // Gives up slots if that lets `needed` elements fit.
    uint64_t FittingWhole(uint64_t needed, uint64_t length) {
        while (tiling_.slots > 2 && Fitting(R::kOp == Op::Softmax, length) < needed) --tiling_.slots;
        return Fitting(R::kOp == Op::Softmax, length);
    }

    uint64_t PieceElements() {
        tiling_.slots = settings_.slots;
        uint64_t elements = settings_.tileBytes / sizeof(T);
        while (Fitting(0, elements * tiling_.slots) < elements) elements /= 2;
        return elements;
    }

    ReductionTiling Tiles(uint32_t kept, uint32_t length, uint32_t pitch) {
        const bool readsOnce = length >= tiling_.length || !kMaps<R::kOp>;
        tiling_.tileKept = kept;
        tiling_.tileLength = length;
        tiling_.pitch = pitch;
        tiling_.bypassL2 = readsOnce && OverflowsL2(settings_, bytes_ * (kMaps<R::kOp> ? 2 : 1));
        return tiling_;
    }

    const Settings& settings_;
    void* stream_;
    GM_ADDR y_;
    GM_ADDR x_;
    GM_ADDR gamma_;
    GM_ADDR beta_;
    ReductionTiling tiling_{};
    uint64_t bytes_ = 0;
};

}  // namespace asctune_shelf
