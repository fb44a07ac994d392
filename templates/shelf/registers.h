// From asctune's shelf (Apache-2.0): the vector functions that generated kernels share, for dav-3510.
#pragma once

#define ASCTUNE_SHELF_ARCH 3510
#include "copies.h"

namespace asctune_shelf {

namespace Reg = AscendC::Reg;
using AscendC::CMPMODE;
using AscendC::RoundMode;
using Floats = Reg::RegTensor<float>;
using Ints = Reg::RegTensor<int32_t>;

constexpr Reg::CastTrait kExact = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING,
                                   RoundMode::UNKNOWN};
constexpr Reg::CastTrait kNearest = {Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                     RoundMode::CAST_RINT};
constexpr Reg::CastTrait kTowardsZero = {Reg::RegLayout::ZERO, Reg::SatMode::SAT, Reg::MaskMergeMode::ZEROING,
                                         RoundMode::CAST_TRUNC};

__simd_callee__ inline uint16_t Steps(uint32_t width) { return (width + kLanes - 1) / kLanes; }

// `Work` is T, or float for the types of 8 and 16 bits.
template <typename Work, typename T>
__simd_callee__ inline void Load(Reg::RegTensor<Work>& to, __ubuf__ T* from, Reg::MaskReg& mask) {
    if constexpr (kSame<Work, T>) {
        Reg::LoadAlign(to, from);
    } else if constexpr (sizeof(T) == 2) {
        Reg::RegTensor<T> narrow;
        Reg::LoadAlign<T, Reg::LoadDist::DIST_UNPACK_B16>(narrow, from);
        Reg::Cast<float, T, kExact>(to, narrow, mask);
    } else {
        Reg::RegTensor<T> bytes;
        Reg::RegTensor<half> halves;
        Reg::LoadAlign<T, Reg::LoadDist::DIST_UNPACK4_B8>(bytes, from);
        Reg::Cast<half, T, kExact>(halves, bytes, mask);
        Reg::Cast<float, half, kExact>(to, halves, mask);
    }
}

// One element, in every lane.
template <typename T>
__simd_callee__ inline void LoadOne(Reg::RegTensor<T>& to, __ubuf__ T* from) {
    Reg::LoadAlign<T, Reg::LoadDist::DIST_BRC_B32>(to, from);
}

// Also from int32_t to int64_t.
template <typename Work, typename T>
__simd_callee__ inline void Store(__ubuf__ T* to, Reg::RegTensor<Work>& from, Reg::MaskReg& mask) {
    if constexpr (kSame<Work, T>) {
        Reg::StoreAlign(to, from, mask);
    } else if constexpr (sizeof(T) == 8) {
        Reg::RegTensor<T, Reg::RegTraitNumTwo> longs;
        Reg::Cast<T, Work, kExact>(longs, from, mask);
        Reg::StoreAlign(to, longs, mask);
    } else if constexpr (sizeof(T) == 2) {
        Reg::RegTensor<T> narrow;
        Reg::Cast<T, float, kNearest>(narrow, from, mask);
        Reg::StoreAlign<T, Reg::StoreDist::DIST_PACK_B32>(to, narrow, mask);
    } else {
        Reg::RegTensor<half> halves;
        Reg::RegTensor<T> bytes;
        Reg::Cast<half, float, kNearest>(halves, from, mask);
        Reg::Cast<T, half, kTowardsZero>(bytes, halves, mask);
        Reg::StoreAlign<T, Reg::StoreDist::DIST_PACK4_B32>(to, bytes, mask);
    }
}

template <typename Work, typename To, typename From>
__simd_vf__ inline void ConvertAll(__ubuf__ To* to, __ubuf__ From* from, uint32_t count) {
    Reg::RegTensor<Work> value;
    const uint16_t steps = Steps(count);
    for (uint16_t i = 0; i < steps; ++i) {
        Reg::MaskReg mask = Reg::UpdateMask<Work>(count);
        Load(value, from + i * kLanes, mask);
        Store(to + i * kLanes, value, mask);
    }
}

template <typename Work, typename T>
__aicore__ inline void Widen(const LocalTensor<Work>& to, const LocalTensor<T>& from, const Shape& shape) {
    asc_vf_call<ConvertAll<Work, Work, T>>(AddressOf(to), AddressOf(from), shape.Flat().width);
}

// Gathers a tile from its staged copy, or with `scatters` goes the other way.
template <bool scatters, typename T>
__simd_vf__ inline void Rearrange(__ubuf__ T* tile, __ubuf__ T* staged, uint16_t lines, uint32_t width, uint32_t pitch,
                                  int32_t lineStep, int32_t laneStep) {
    Ints lanes;
    Ints places;
    Reg::RegTensor<T> value;
    Reg::MaskReg all = Reg::CreateMask<T>();
    Reg::Arange(lanes, 0);
    Reg::Muls(lanes, lanes, laneStep, all);
    const uint16_t steps = Steps(width);
    for (uint16_t line = 0; line < lines; ++line) {
        uint32_t left = width;
        for (uint16_t i = 0; i < steps; ++i) {
            Reg::MaskReg mask = Reg::UpdateMask<T>(left);
            Reg::Adds(places, lanes, static_cast<int32_t>(line * lineStep + i * kLanes * laneStep), mask);
            if constexpr (scatters) {
                Reg::LoadAlign(value, tile + line * pitch + i * kLanes);
                Reg::Scatter(staged, value, reinterpret_cast<Reg::RegTensor<uint32_t>&>(places), mask);
            } else {
                Reg::Gather(value, staged, reinterpret_cast<Reg::RegTensor<uint32_t>&>(places), mask);
                Reg::StoreAlign(tile + line * pitch + i * kLanes, value, mask);
            }
        }
    }
}

template <typename Work, typename T>
__aicore__ inline void Widen(const LocalTensor<Work>& to, const StagedSlots<T>& from, uint32_t slot,
                             const Staging& staging, const Shape& shape) {
    const LocalTensor<Work> wide = sizeof(T) == 4 ? As<Work>(from[slot]) : As<Work>(from.wide[0]);
    if constexpr (sizeof(T) != 4) Widen(wide, from[slot], staging.window.shape);
    asc_vf_call<Rearrange<false, Work>>(AddressOf(to), AddressOf(wide), static_cast<uint16_t>(shape.lines), shape.width,
                                        shape.pitch, staging.lineStep, staging.laneStep);
}

template <typename Work, typename T>
__aicore__ inline void Narrow(const StagedSlots<T>& to, uint32_t slot, const LocalTensor<Work>& from,
                              const Staging& staging, const Shape& shape) {
    const LocalTensor<Work> wide = sizeof(T) == 4 ? As<Work>(to[slot]) : As<Work>(to.wide[0]);
    asc_vf_call<Rearrange<true, Work>>(AddressOf(from), AddressOf(wide), static_cast<uint16_t>(shape.lines),
                                       shape.width, shape.pitch, staging.lineStep, staging.laneStep);
    if constexpr (sizeof(T) != 4)
        asc_vf_call<ConvertAll<Work, T, Work>>(AddressOf(to[slot]), AddressOf(wide), staging.window.shape.Flat().width);
}

template <Op op, typename T>
__simd_callee__ inline void Merge(Reg::RegTensor<T>& total, Reg::RegTensor<T>& more, Reg::MaskReg& all) {
    if constexpr (op == Op::Sum) Reg::Add(total, total, more, all);
    if constexpr (op == Op::Product) Reg::Mul(total, total, more, all);
    if constexpr (op == Op::Min) Reg::Min(total, total, more, all);
    if constexpr (op == Op::Max) Reg::Max(total, total, more, all);
}

template <Op op, typename Work, typename T>
__simd_callee__ inline void Take(Reg::RegTensor<Work>& total, __ubuf__ T* from, Reg::MaskReg& all) {
    Reg::RegTensor<Work> value;
    Load(value, from, all);
    Merge<op>(total, value, all);
}

// Sets `total` from `quads` times four registers, `step` apart. Four totals hide the latency of each operation.
template <Op op, typename Work, typename T>
__simd_callee__ inline void TakeQuads(Reg::RegTensor<Work>& total, __ubuf__ T* from, uint16_t quads, uint32_t step,
                                      Reg::MaskReg& all) {
    Reg::RegTensor<Work> second, third, fourth;
    Load(total, from, all);
    Load(second, from + step, all);
    Load(third, from + 2 * step, all);
    Load(fourth, from + 3 * step, all);
    for (uint16_t quad = 1; quad < quads; ++quad) {
        Take<op>(total, from + 4 * quad * step, all);
        Take<op>(second, from + (4 * quad + 1) * step, all);
        Take<op>(third, from + (4 * quad + 2) * step, all);
        Take<op>(fourth, from + (4 * quad + 3) * step, all);
    }
    Merge<op>(total, second, all);
    Merge<op>(third, fourth, all);
    Merge<op>(total, third, all);
}

template <Op op, bool isLong, bool resumes, typename Work, typename T>
__simd_vf__ inline void FoldEachLine(__ubuf__ Work* to, __ubuf__ T* from, uint16_t lines, uint32_t width,
                                     uint32_t pitch) {
    constexpr auto kType = op == Op::Sum   ? Reg::ReduceType::SUM
                           : op == Op::Min ? Reg::ReduceType::MIN
                                           : Reg::ReduceType::MAX;
    Reg::RegTensor<Work> total, value, neutral;
    Reg::MaskReg all = Reg::CreateMask<Work>();
    Reg::Duplicate(neutral, kNeutral<op, Work>);
    const uint16_t quads = width / (4 * kLanes);
    const uint16_t whole = width / kLanes;
    uint32_t tail = width % kLanes;
    const uint16_t tails = tail > 0;
    Reg::MaskReg last = Reg::UpdateMask<Work>(tail);
    for (uint16_t line = 0; line < lines; ++line) {
        if constexpr (isLong) TakeQuads<op>(total, from + line * pitch, quads, kLanes, all);
        if constexpr (!isLong) Reg::Duplicate(total, kNeutral<op, Work>);
        for (uint16_t i = 4 * quads; i < whole; ++i) Take<op>(total, from + line * pitch + i * kLanes, all);
        for (uint16_t i = 0; i < tails; ++i) {
            Load(value, from + line * pitch + whole * kLanes, all);
            Reg::Select(value, value, neutral, last);
            Merge<op>(total, value, all);
        }
        Reg::Reduce<kType>(total, total, all);
        if constexpr (resumes) {
            LoadOne(value, to + line);
            Merge<op>(total, value, all);
        }
        Reg::StoreAlign<Work, Reg::StoreDist::DIST_FIRST_ELEMENT_B32>(to + line, total, all);
    }
}

template <Op op, bool isLong, bool resumes, typename Work, typename T>
__simd_vf__ inline void FoldEachLane(__ubuf__ Work* to, __ubuf__ T* from, uint16_t lines, uint32_t width,
                                     uint32_t pitch) {
    Reg::RegTensor<Work> total;
    const uint16_t steps = Steps(width);
    const uint16_t quads = lines / 4;
    for (uint16_t i = 0; i < steps; ++i) {
        Reg::MaskReg mask = Reg::UpdateMask<Work>(width);
        if constexpr (isLong) TakeQuads<op>(total, from + i * kLanes, quads, pitch, mask);
        if constexpr (!isLong) Load(total, from + i * kLanes, mask);
        for (uint16_t line = isLong ? 4 * quads : 1; line < lines; ++line)
            Take<op>(total, from + line * pitch + i * kLanes, mask);
        if constexpr (resumes) Take<op>(total, to + i * kLanes, mask);
        Reg::StoreAlign(to + i * kLanes, total, mask);
    }
}

template <Op op, Fold fold, bool isLong, bool resumes, typename Work, typename T>
__aicore__ inline void CallFold(const LocalTensor<Work>& to, const LocalTensor<T>& from, const Shape& shape) {
    const uint16_t lines = shape.lines;
    if constexpr (fold == Fold::Lanes) {
        asc_vf_call<FoldEachLine<op, isLong, resumes, Work, T>>(AddressOf(to), AddressOf(from), lines, shape.width,
                                                                shape.pitch);
    } else {
        asc_vf_call<FoldEachLane<op, isLong, resumes, Work, T>>(AddressOf(to), AddressOf(from), lines, shape.width,
                                                                shape.pitch);
    }
}

// With `isStreamed`, a later piece adds to what `to` holds.
template <Op op, bool isStreamed, Fold fold, typename Work, typename T>
__aicore__ inline void Reduce(const LocalTensor<Work>& to, const LocalTensor<T>& from, const Tile<fold>& tile) {
    const bool isLong = fold == Fold::Lanes ? tile.width >= 4 * kLanes : tile.lines >= 4;
    if (isStreamed && tile.Resumes()) {
        isLong ? CallFold<op, fold, true, isStreamed>(to, from, tile.Full())
               : CallFold<op, fold, false, isStreamed>(to, from, tile.Full());
    } else {
        isLong ? CallFold<op, fold, true, false>(to, from, tile.Full())
               : CallFold<op, fold, false, false>(to, from, tile.Full());
    }
}

template <Op op, typename Work, typename T>
__simd_vf__ inline void ScanEachLane(__ubuf__ Work* to, __ubuf__ T* from, __ubuf__ Work* carry, uint16_t lines,
                                     uint32_t width, uint32_t pitch) {
    Reg::RegTensor<Work> total;
    const uint16_t steps = Steps(width);
    for (uint16_t i = 0; i < steps; ++i) {
        Reg::MaskReg mask = Reg::UpdateMask<Work>(width);
        Reg::LoadAlign(total, carry + i * kLanes);
        for (uint16_t line = 0; line < lines; ++line) {
            Take<op>(total, from + line * pitch + i * kLanes, mask);
            Reg::StoreAlign(to + line * pitch + i * kLanes, total, mask);
        }
        Reg::StoreAlign(carry + i * kLanes, total, mask);
    }
}

// Each line gets the total of those up to it. `carry` takes that from one piece to the next.
template <Op op, typename Work, typename T>
__aicore__ inline void Scan(const LocalTensor<Work>& to, const LocalTensor<T>& from, const LocalTensor<Work>& carry,
                            const Tile<Fold::Lines>& tile) {
    const Shape shape = tile.Full();
    if (!tile.Resumes()) AscendC::Duplicate(carry, kNeutral<op, Work>, shape.width);
    asc_vf_call<ScanEachLane<op, Work, T>>(AddressOf(to), AddressOf(from), AddressOf(carry),
                                           static_cast<uint16_t>(shape.lines), shape.width, shape.pitch);
}

// Adds to each lane the one that is `distance` before it.
template <Op op, typename T>
__simd_callee__ inline void TakeEarlier(Reg::RegTensor<T>& total, Ints& lanes, int32_t distance, Reg::MaskReg& all) {
    Ints sources;
    Reg::RegTensor<T> earlier;
    Reg::Adds(sources, lanes, -distance, all);
    Reg::Maxs(sources, sources, 0, all);
    Reg::Gather(earlier, total, reinterpret_cast<Reg::RegTensor<uint32_t>&>(sources));
    Merge<op>(earlier, total, all);
    // The first lanes have taken lane 0 again, which changes no extreme.
    if constexpr (op == Op::Min || op == Op::Max) {
        total = earlier;
    } else {
        Reg::MaskReg hasEarlier;
        Reg::Compares<int32_t, CMPMODE::GE>(hasEarlier, lanes, distance, all);
        Reg::Select(total, earlier, total, hasEarlier);
    }
}

template <Op op, typename Work, typename T>
__simd_vf__ inline void ScanEachLine(__ubuf__ Work* to, __ubuf__ T* from, __ubuf__ Work* carry, uint16_t lines,
                                     uint32_t width, uint32_t pitch) {
    Ints lanes;
    Reg::RegTensor<Work> total, before;
    Reg::MaskReg all = Reg::CreateMask<Work>();
    Reg::Arange(lanes, 0);
    const uint16_t steps = Steps(width);
    for (uint16_t line = 0; line < lines; ++line) {
        LoadOne(before, carry + line);
        uint32_t left = width;
        for (uint16_t i = 0; i < steps; ++i) {
            Reg::MaskReg mask = Reg::UpdateMask<Work>(left);
            Load(total, from + line * pitch + i * kLanes, all);
#pragma unroll
            for (uint16_t doublings = 0; doublings < 6; ++doublings) TakeEarlier<op>(total, lanes, 1 << doublings, all);
            Merge<op>(total, before, all);
            Reg::StoreAlign(to + line * pitch + i * kLanes, total, mask);
            Reg::Duplicate<Work, Reg::HighLowPart::HIGHEST>(before, total, all);
        }
        Reg::StoreAlign<Work, Reg::StoreDist::DIST_FIRST_ELEMENT_B32>(carry + line, before, all);
    }
}

// The same along the lanes. Every piece but the last is of whole registers.
template <Op op, typename Work, typename T>
__aicore__ inline void Scan(const LocalTensor<Work>& to, const LocalTensor<T>& from, const LocalTensor<Work>& carry,
                            const Tile<Fold::Lanes>& tile) {
    const Shape shape = tile.Full();
    if (!tile.Resumes()) AscendC::Duplicate(carry, kNeutral<op, Work>, shape.lines);
    asc_vf_call<ScanEachLine<op, Work, T>>(AddressOf(to), AddressOf(from), AddressOf(carry),
                                           static_cast<uint16_t>(shape.lines), shape.width, shape.pitch);
}

}  // namespace asctune_shelf
