// From asctune's shelf (Apache-2.0): loads and stores that convert on the way, for dav-3510.
#pragma once

#include "common.h"

namespace asctune_shelf {

namespace Reg = AscendC::Reg;
using Floats = Reg::RegTensor<float>;

constexpr Reg::CastTrait kExact = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING,
                                   AscendC::RoundMode::UNKNOWN};
constexpr Reg::CastTrait kNearest = {Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                     AscendC::RoundMode::CAST_RINT};

// `Work` is T, or float for the 16-bit floats, int32_t and the 8-bit integers.
template <typename Work, typename T>
__simd_callee__ inline void Load(Reg::RegTensor<Work>& to, __ubuf__ T* from, Reg::MaskReg& mask) {
    if constexpr (kSame<Work, T>) {
        Reg::LoadAlign(to, from);
    } else if constexpr (sizeof(T) == 4) {
        Reg::RegTensor<T> whole;
        Reg::LoadAlign(whole, from);
        Reg::Cast<float, T, kNearest>(to, whole, mask);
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
__simd_callee__ inline void LoadOne(Floats& to, __ubuf__ T* from, Reg::MaskReg& mask) {
    if constexpr (kSame<T, float>) {
        Reg::LoadAlign<float, Reg::LoadDist::DIST_BRC_B32>(to, from);
    } else {
        Reg::RegTensor<T> narrow;
        Reg::LoadAlign<T, Reg::LoadDist::DIST_BRC_B16>(narrow, from);
        Reg::Cast<float, T, kExact>(to, narrow, mask);
    }
}

template <typename Work, typename T>
__simd_callee__ inline void Store(__ubuf__ T* to, Reg::RegTensor<Work>& from, Reg::MaskReg& mask) {
    if constexpr (kSame<Work, T>) {
        Reg::StoreAlign(to, from, mask);
    } else {
        Reg::RegTensor<T> narrow;
        Reg::Cast<T, float, kNearest>(narrow, from, mask);
        Reg::StoreAlign<T, Reg::StoreDist::DIST_PACK_B32>(to, narrow, mask);
    }
}

}  // namespace asctune_shelf
