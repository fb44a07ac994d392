// y = base ^ (scale * x + shift), for dav-3510. A base of 0 or less stands for e. The first draft is
// examples/exp_draft.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernel_operator.h"
#include "operator_call.h"

namespace exp_op {

using namespace AscendC;

constexpr uint32_t CORE_NUM = 64;
constexpr uint32_t TILE_BYTES = 32768;
constexpr uint32_t BUFFER_NUM = 3;
constexpr uint32_t STARTUP_BYTES = 512;  // What a core gets through while the next one starts.
constexpr uint64_t L2_BYTES = 128 << 20;
constexpr uint32_t LANES = 64;
constexpr uint32_t GRAIN = 256;  // Cores and tiles start at multiples of this, which keeps their copies aligned.

constexpr Reg::CastTrait WIDEN = {Reg::RegLayout::ZERO, Reg::SatMode::UNKNOWN, Reg::MaskMergeMode::ZEROING,
                                  RoundMode::UNKNOWN};
constexpr Reg::CastTrait NARROW = {Reg::RegLayout::ZERO, Reg::SatMode::NO_SAT, Reg::MaskMergeMode::ZEROING,
                                   RoundMode::CAST_RINT};

struct Tiling {
    uint64_t length;
    uint32_t tile;
    uint32_t bypassL2;
    float factor;
    float offset;
};

// One pass through registers. Half precision would lose too much in the exponent, so all types compute in float.
template <typename T>
__simd_vf__ inline void Raise(__ubuf__ T* y, __ubuf__ T* x, uint32_t count, uint16_t steps, float factor,
                              float offset) {
    Reg::RegTensor<float> wide;
    Reg::RegTensor<T> narrow;
    for (uint16_t i = 0; i < steps; ++i) {
        Reg::MaskReg mask = Reg::UpdateMask<float>(count);
        if constexpr (sizeof(T) < sizeof(float)) {
            Reg::LoadAlign<T, Reg::LoadDist::DIST_UNPACK_B16>(narrow, x + i * LANES);
            Reg::Cast<float, T, WIDEN>(wide, narrow, mask);
        } else {
            Reg::LoadAlign(wide, x + i * LANES);
        }
        Reg::Muls(wide, wide, factor, mask);
        Reg::Adds(wide, wide, offset, mask);
        Reg::Exp(wide, wide, mask);
        if constexpr (sizeof(T) < sizeof(float)) {
            Reg::Cast<T, float, NARROW>(narrow, wide, mask);
            Reg::StoreAlign<T, Reg::StoreDist::DIST_PACK_B32>(y + i * LANES, narrow, mask);
        } else {
            Reg::StoreAlign(y + i * LANES, wide, mask);
        }
    }
}

// It places its own tensors and sets its own flags: a TPipe would cost a short launch a tenth of its time.
template <typename T>
__global__ __vector__ void exp_custom(GM_ADDR x, GM_ADDR y, Tiling tiling) {
    InitSocState();
    GlobalTensor<T> source;
    GlobalTensor<T> target;
    source.SetGlobalBuffer((__gm__ T*)x);
    target.SetGlobalBuffer((__gm__ T*)y);
    if (tiling.bypassL2) source.SetL2CacheHint(CacheMode::CACHE_MODE_DISABLE);
    const uint64_t grains = (tiling.length + GRAIN - 1) / GRAIN;
    const uint64_t next = grains * (GetBlockIdx() + 1) / GetBlockNum() * GRAIN;
    const uint64_t end = next < tiling.length ? next : tiling.length;

    for (uint32_t slot = 0; slot < BUFFER_NUM; ++slot) {
        SetFlag<HardEvent::V_MTE2>(slot);
        SetFlag<HardEvent::MTE3_V>(slot);
    }
    uint32_t slot = 0;
    for (uint64_t first = grains * GetBlockIdx() / GetBlockNum() * GRAIN; first < end; first += tiling.tile) {
        const uint32_t count = end - first < tiling.tile ? end - first : tiling.tile;
        const LocalTensor<T> in(TPosition::VECCALC, 2 * slot * TILE_BYTES, TILE_BYTES / sizeof(T));
        const LocalTensor<T> out(TPosition::VECCALC, (2 * slot + 1) * TILE_BYTES, TILE_BYTES / sizeof(T));
        const DataCopyExtParams params{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};

        WaitFlag<HardEvent::V_MTE2>(slot);
        DataCopyPad(in, source[first], params, DataCopyPadExtParams<T>{});
        SetFlag<HardEvent::MTE2_V>(slot);

        WaitFlag<HardEvent::MTE2_V>(slot);
        WaitFlag<HardEvent::MTE3_V>(slot);
        asc_vf_call<Raise<T>>((__ubuf__ T*)out.GetPhyAddr(), (__ubuf__ T*)in.GetPhyAddr(), count,
                              static_cast<uint16_t>((count + LANES - 1) / LANES), tiling.factor, tiling.offset);
        SetFlag<HardEvent::V_MTE2>(slot);
        SetFlag<HardEvent::V_MTE3>(slot);

        WaitFlag<HardEvent::V_MTE3>(slot);
        DataCopyPad(target[first], out, params);
        SetFlag<HardEvent::MTE3_V>(slot);
        slot = slot + 1 == BUFFER_NUM ? 0 : slot + 1;
    }
    for (slot = 0; slot < BUFFER_NUM; ++slot) {
        WaitFlag<HardEvent::V_MTE2>(slot);
        WaitFlag<HardEvent::MTE3_V>(slot);
    }
    PipeBarrier<PIPE_ALL>();
}

template <typename T>
op::Launch plan(const op::Arguments& args) {
    const op::Tensor x = args.tensor(0);
    const op::Tensor y = args.output(x.shape, x.dtype);
    const uint64_t length = op::elements(x.shape);
    const uint64_t bytes = length * sizeof(T);
    const auto cores = std::clamp<uint32_t>(std::sqrt(bytes / STARTUP_BYTES), 1, CORE_NUM);
    // A core needs several tiles, or its copies and its arithmetic cannot overlap.
    const uint64_t tileBytes = std::min<uint64_t>(std::max<uint64_t>(bytes / cores / 4, 4096), TILE_BYTES);
    const double logBase = args.real("base") > 0 ? std::log(args.real("base")) : 1.0;
    // Where both do not fit, the input would only push the output out of L2.
    const Tiling tiling{length, static_cast<uint32_t>(tileBytes / sizeof(T) / GRAIN * GRAIN),
                        2 * bytes > L2_BYTES / 4 * 3, static_cast<float>(args.real("scale") * logBase),
                        static_cast<float>(args.real("shift") * logBase)};
    return [=](void* stream) { exp_custom<T><<<cores, nullptr, stream>>>((GM_ADDR)x.data, (GM_ADDR)y.data, tiling); };
}

}  // namespace exp_op

inline op::Launch plan_operator(const op::Arguments& args) {
    const std::string dtype = args.tensor(0).dtype;
    if (dtype == "float32") return exp_op::plan<float>(args);
    if (dtype == "float16") return exp_op::plan<half>(args);
    if (dtype == "bfloat16") return exp_op::plan<bfloat16_t>(args);
    return {};
}
