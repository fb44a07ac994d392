// From asctune's shelf (Apache-2.0): the vector functions of reductions and normalisations, for dav-3510.
// Each is made of up to three passes, in float:
//   centre  c = max(x), min(x) or factor * sum(x)      which is all of Max, Min and Sum; RmsNorm has none
//   spread  s = sum(t) for Softmax, else sum(t * t)    with t = exp(x - c), x - c or x
//   map     y = t / s for Softmax, else t / sqrt(factor * s + epsilon) * gamma + beta
#pragma once

#include "registers.h"

namespace asctune_shelf {

enum class Op { Softmax, RmsNorm, LayerNorm, Sum, Max, Min };
enum class Pass { Centre, Spread };

// A group is what one register of results stands for, and a step is one register of its data.
enum class Layout {
    Rows,        // One row. Its steps follow each other.
    Columns,     // 64 columns. A step is a line of them.
    Interleaved  // 64 short rows without gaps, as floats. A step gathers one element of each.
};

template <Op op>
constexpr bool kMaps = op == Op::Softmax || op == Op::RmsNorm || op == Op::LayerNorm;
template <Op op, Pass pass>
constexpr bool kFindsMax = pass == Pass::Centre && (op == Op::Softmax || op == Op::Max);
template <Op op, Pass pass>
constexpr bool kFindsMin = pass == Pass::Centre && op == Op::Min;

// Softmax starts from a finite maximum, so that a running maximum less itself is never NaN.
template <Op op, Pass pass>
constexpr float kNeutral = kFindsMin<op, pass>    ? __builtin_inff()
                           : !kFindsMax<op, pass> ? 0.0f
                           : op == Op::Max        ? -__builtin_inff()
                                                  : -3.4028235e38f;

template <Op op, Pass pass>
__simd_callee__ inline void Merge(Floats& total, Floats& more, Reg::MaskReg& all) {
    if constexpr (kFindsMax<op, pass>) {
        Reg::Max(total, total, more, all);
    } else if constexpr (kFindsMin<op, pass>) {
        Reg::Min(total, total, more, all);
    } else {
        Reg::Add(total, total, more, all);
    }
}

template <Layout layout>
__simd_callee__ inline void LoadResult(Floats& to, __ubuf__ float* results, uint16_t group, Reg::MaskReg& all) {
    if constexpr (layout == Layout::Rows) {
        LoadOne(to, results + group, all);
    } else {
        Load(to, results + group * kLanes, all);
    }
}

template <Op op, Layout layout>
__simd_callee__ inline void LoadCentre(Floats& to, __ubuf__ float* centres, uint16_t group, float factor,
                                       Reg::MaskReg& all) {
    if constexpr (op != Op::RmsNorm) LoadResult<layout>(to, centres, group, all);
    if constexpr (op == Op::LayerNorm) Reg::Muls(to, to, factor, all);
}

template <Op op>
__simd_callee__ inline void Shift(Floats& value, Floats& centre, Reg::MaskReg& all) {
    if constexpr (op == Op::Softmax) Reg::ExpSub(value, value, centre, all);
    if constexpr (op == Op::LayerNorm) Reg::Sub(value, value, centre, all);
}

// `starts` holds where each of 64 interleaved rows starts.
template <Layout layout>
__simd_callee__ inline void FindStarts(Reg::RegTensor<int32_t>& starts, uint32_t length, Reg::MaskReg& all) {
    if constexpr (layout == Layout::Interleaved) {
        Reg::Arange(starts, 0);
        Reg::Muls(starts, starts, static_cast<int32_t>(length), all);
    }
}

template <Layout layout, typename T>
__simd_callee__ inline void LoadStep(Floats& to, __ubuf__ T* x, uint32_t at, Reg::RegTensor<int32_t>& starts,
                                     Reg::MaskReg& all) {
    if constexpr (layout == Layout::Interleaved) {
        Reg::RegTensor<int32_t> places;
        Reg::Adds(places, starts, static_cast<int32_t>(at), all);
        Reg::Gather(to, x, reinterpret_cast<Reg::RegTensor<uint32_t>&>(places), all);
    } else {
        Load(to, x + at, all);
    }
}

// Adds one step to `total`. With `keeps`, the shifted values are saved for the map.
template <Op op, Pass pass, Layout layout, bool keeps, bool isTail, typename T>
__simd_callee__ inline void Take(Floats& total, __ubuf__ T* x, __ubuf__ float* kept, uint32_t at, Floats& centre,
                                 Reg::RegTensor<int32_t>& starts, Reg::MaskReg& mask, Reg::MaskReg& all) {
    Floats value;
    LoadStep<layout>(value, x, at, starts, all);
    if constexpr (pass == Pass::Spread) Shift<op>(value, centre, all);
    if constexpr (keeps) Reg::StoreAlign(kept + at, value, mask);
    if constexpr (isTail && layout == Layout::Rows) {
        Floats neutral;
        Reg::Duplicate(neutral, kNeutral<op, pass>);
        Reg::Select(value, value, neutral, mask);
    }
    if constexpr (pass == Pass::Spread && op != Op::Softmax) {
        Reg::MulAddDst(total, value, value, all);
    } else {
        Merge<op, pass>(total, value, all);
    }
}

// One pass over a tile. Four totals hide the latency of each addition. With `resumes`, it adds to `results`.
template <Op op, Pass pass, Layout layout, bool resumes, bool keeps, typename T>
__simd_vf__ inline void Fold(__ubuf__ float* results, __ubuf__ float* centres, __ubuf__ float* kept, __ubuf__ T* x,
                             uint16_t groups, uint32_t groupStride, uint16_t quads, uint16_t rest, uint32_t stepStride,
                             uint32_t length, float factor) {
    Reg::MaskReg all = Reg::CreateMask<float>();
    Reg::RegTensor<int32_t> starts;
    Floats centre, a, b, c, d;
    FindStarts<layout>(starts, length, all);
    for (uint16_t group = 0; group < groups; ++group) {
        if constexpr (pass == Pass::Spread) LoadCentre<op, layout>(centre, centres, group, factor, all);
        Reg::Duplicate(a, kNeutral<op, pass>);
        Reg::Duplicate(b, kNeutral<op, pass>);
        Reg::Duplicate(c, kNeutral<op, pass>);
        Reg::Duplicate(d, kNeutral<op, pass>);
        for (uint16_t quad = 0; quad < quads; ++quad) {
            const uint32_t at = group * groupStride + 4 * quad * stepStride;
            Take<op, pass, layout, keeps, false>(a, x, kept, at, centre, starts, all, all);
            Take<op, pass, layout, keeps, false>(b, x, kept, at + stepStride, centre, starts, all, all);
            Take<op, pass, layout, keeps, false>(c, x, kept, at + 2 * stepStride, centre, starts, all, all);
            Take<op, pass, layout, keeps, false>(d, x, kept, at + 3 * stepStride, centre, starts, all, all);
        }
        Merge<op, pass>(b, c, all);
        Merge<op, pass>(b, d, all);
        uint32_t left = layout == Layout::Rows ? length - 4 * quads * kLanes : rest * kLanes;
        for (uint16_t step = 0; step < rest; ++step) {
            Reg::MaskReg mask = Reg::UpdateMask<float>(left);
            Take<op, pass, layout, keeps, true>(a, x, kept, group * groupStride + (4 * quads + step) * stepStride,
                                                centre, starts, mask, all);
        }
        Merge<op, pass>(a, b, all);
        if constexpr (layout == Layout::Rows) {
            using AscendC::Reg::ReduceType;
            Reg::Reduce<kFindsMax<op, pass>   ? ReduceType::MAX
                        : kFindsMin<op, pass> ? ReduceType::MIN
                                              : ReduceType::SUM>(a, a, all);
        }
        if constexpr (resumes) {
            LoadResult<layout>(b, results, group, all);
            Merge<op, pass>(a, b, all);
        }
        if constexpr (layout == Layout::Rows) {
            Reg::StoreAlign<float, Reg::StoreDist::DIST_FIRST_ELEMENT_B32>(results + group, a, all);
        } else {
            Reg::StoreAlign(results + group * kLanes, a, all);
        }
    }
}

template <Layout layout, typename W>
__simd_callee__ inline void LoadWeight(Floats& to, __ubuf__ W* weights, uint16_t step, Reg::MaskReg& all) {
    if constexpr (layout == Layout::Rows) {
        Load(to, weights + step * kLanes, all);
    } else {
        LoadOne(to, weights + step, all);
    }
}

// `weights` counts gamma and beta. With `shifted`, x holds what a fold kept.
template <Op op, Layout layout, uint32_t weights, bool shifted, typename Y, typename X, typename W>
__simd_vf__ inline void Map(__ubuf__ Y* y, __ubuf__ X* x, __ubuf__ float* centres, __ubuf__ float* spreads,
                            __ubuf__ W* gamma, __ubuf__ W* beta, uint16_t groups, uint32_t groupStride, uint16_t steps,
                            uint32_t stepStride, uint32_t length, float factor, float epsilon) {
    Reg::MaskReg all = Reg::CreateMask<float>();
    Reg::RegTensor<int32_t> starts;
    Floats one, centre, scale, value, weight;
    FindStarts<layout>(starts, length, all);
    Reg::Duplicate(one, 1.0f);
    for (uint16_t group = 0; group < groups; ++group) {
        if constexpr (!shifted) LoadCentre<op, layout>(centre, centres, group, factor, all);
        LoadResult<layout>(scale, spreads, group, all);
        if constexpr (op != Op::Softmax) {
            Reg::Muls(scale, scale, factor, all);
            Reg::Adds(scale, scale, epsilon, all);
            Reg::Sqrt(scale, scale, all);
        }
        Reg::Div(scale, one, scale, all);
        uint32_t left = layout == Layout::Rows ? length : steps * kLanes;
        for (uint16_t step = 0; step < steps; ++step) {
            const uint32_t at = group * groupStride + step * stepStride;
            Reg::MaskReg mask = Reg::UpdateMask<float>(left);
            LoadStep<layout>(value, x, at, starts, all);
            if constexpr (!shifted) Shift<op>(value, centre, all);
            Reg::Mul(value, value, scale, all);
            if constexpr (weights > 0) {
                LoadWeight<layout>(weight, gamma, step, all);
                Reg::Mul(value, value, weight, all);
            }
            if constexpr (weights > 1) {
                LoadWeight<layout>(weight, beta, step, all);
                Reg::Add(value, value, weight, all);
            }
            if constexpr (layout == Layout::Interleaved) {
                Reg::RegTensor<int32_t> places;
                Reg::Adds(places, starts, static_cast<int32_t>(at), all);
                Reg::Scatter(y, value, reinterpret_cast<Reg::RegTensor<uint32_t>&>(places), all);
            } else {
                Store(y + at, value, mask);
            }
        }
    }
}

// y = factor * x, between any of the float types.
template <typename Y, typename X>
__simd_vf__ inline void Scale(__ubuf__ Y* y, __ubuf__ X* x, uint32_t count, uint16_t steps, float factor) {
    Floats value;
    for (uint16_t step = 0; step < steps; ++step) {
        Reg::MaskReg mask = Reg::UpdateMask<float>(count);
        Load(value, x + step * kLanes, mask);
        Reg::Muls(value, value, factor, mask);
        Store(y + step * kLanes, value, mask);
    }
}

// Moves sums of exponentials from the maxima `before` to the maxima `now`, which then are the ones before.
__simd_vf__ inline void Recentre(__ubuf__ float* sums, __ubuf__ float* before, __ubuf__ float* now, uint16_t steps) {
    Reg::MaskReg all = Reg::CreateMask<float>();
    Floats sum, change, maximum;
    for (uint16_t step = 0; step < steps; ++step) {
        Reg::LoadAlign(sum, sums + step * kLanes);
        Reg::LoadAlign(change, before + step * kLanes);
        Reg::LoadAlign(maximum, now + step * kLanes);
        Reg::ExpSub(change, change, maximum, all);
        Reg::Mul(sum, sum, change, all);
        Reg::StoreAlign(sums + step * kLanes, sum, all);
        Reg::LocalMemBar<Reg::MemType::VEC_LOAD, Reg::MemType::VEC_STORE>();
        Reg::StoreAlign(before + step * kLanes, maximum, all);
    }
}

}  // namespace asctune_shelf
