// How much temporary space to give each high-level call. The vendor does not publish its sizes, and our calls work in
// memory of their own, so these are nominal: at least one repeat, and at most one copy of the input.
#pragma once

#include <algorithm>

#include "ascendc/high_level/configs.h"
#include "graph/tensor.h"
#include "tiling/platform/platform_ascendc.h"

namespace asctune::tiling {

using Platform = platform_ascendc::PlatformAscendC;
using Shape = AscendC::TensorShape;

inline constexpr uint32_t kLeastBytes = 256;

/// Calls keep their intermediate values in registers on dav-3510, and in UB on dav-2201.
inline uint32_t copies_of_input() {
    return platform_ascendc::PlatformAscendCManager::GetInstance()->GetCurNpuArch() == NpuArch::DAV_3510 ? 0 : 1;
}

inline uint32_t most_bytes(const Shape& shape, uint32_t type_bytes) {
    const int64_t bytes =
        std::clamp<int64_t>(shape.GetShapeSize() * type_bytes * copies_of_input(), kLeastBytes, INT32_MAX);
    return static_cast<uint32_t>((bytes + kLeastBytes - 1) / kLeastBytes * kLeastBytes);
}

inline bool give_range(const Shape& shape, uint32_t type_bytes, uint32_t& most, uint32_t& least) {
    most = most_bytes(shape, type_bytes);
    least = kLeastBytes;
    return true;
}

/// Two lists of 8-byte records.
inline bool give_sort_range(int64_t count, uint32_t& most, uint32_t& least) {
    most = least = static_cast<uint32_t>((count + 31) / 32 * 32 * 16);
    return true;
}

}  // namespace asctune::tiling

namespace AscendC {

// Parameters that the sizes do not depend on have no names.
#define ASCTUNE_PLATFORM const asctune::tiling::Platform&
#define ASCTUNE_INPUT const TensorShape &shape, uint32_t typeSize
#define ASCTUNE_OUT uint32_t &maxValue, uint32_t &minValue
#define ASCTUNE_RANGE_OF(Name, shape, typeSize, ...)                             \
    inline bool Get##Name##MaxMinTmpSize(__VA_ARGS__) {                          \
        return asctune::tiling::give_range(shape, typeSize, maxValue, minValue); \
    }
#define ASCTUNE_RANGE(Name, ...) ASCTUNE_RANGE_OF(Name, shape, typeSize, __VA_ARGS__)
#define ASCTUNE_ENDS_OF(Name, typeSize, ...)                                                                    \
    inline uint32_t Get##Name##MaxTmpSize(__VA_ARGS__) { return asctune::tiling::most_bytes(shape, typeSize); } \
    inline uint32_t Get##Name##MinTmpSize(__VA_ARGS__) { return asctune::tiling::kLeastBytes; }
#define ASCTUNE_ENDS(Name, ...) ASCTUNE_ENDS_OF(Name, typeSize, __VA_ARGS__)
#define ASCTUNE_FACTOR(Name, ...)                                                                     \
    inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__ __VA_OPT__(, ) uint32_t& maxLiveNodeCount, \
                                               uint32_t& extraBuffer) {                               \
        maxLiveNodeCount = asctune::tiling::copies_of_input();                                        \
        extraBuffer = 0;                                                                              \
    }
#define ASCTUNE_USUAL(Name) ASCTUNE_RANGE(Name, ASCTUNE_INPUT, bool, ASCTUNE_OUT)
#define ASCTUNE_MATH(Name) ASCTUNE_USUAL(Name) ASCTUNE_FACTOR(Name, uint32_t)
#define ASCTUNE_NEWER_MATH(Name)                                            \
    ASCTUNE_RANGE(Name, ASCTUNE_PLATFORM, ASCTUNE_INPUT, bool, ASCTUNE_OUT) \
    ASCTUNE_FACTOR(Name, ASCTUNE_PLATFORM, uint32_t)
#define ASCTUNE_REDUCE(Name)                                                                                          \
    ASCTUNE_RANGE_OF(Name, shape, sizeof(float), const TensorShape& shape, TensorDataType, ReducePattern, bool, bool, \
                     ASCTUNE_OUT)
#define ASCTUNE_SELECT \
    const TensorShape &, const TensorShape &, uint32_t typeSize, const TensorShape &shape, uint32_t, bool
#define ASCTUNE_ANTIQUANT const TensorShape &shape, const TensorShape &, bool, TensorDataType, TensorDataType

// clang-format off
ASCTUNE_MATH(Acos) ASCTUNE_MATH(Acosh) ASCTUNE_MATH(Asin) ASCTUNE_MATH(Asinh) ASCTUNE_MATH(Atan) ASCTUNE_MATH(Atanh)
ASCTUNE_MATH(Axpy) ASCTUNE_MATH(Ceil) ASCTUNE_MATH(Clamp) ASCTUNE_MATH(Cos) ASCTUNE_MATH(Cosh) ASCTUNE_MATH(Digamma)
ASCTUNE_MATH(Erf) ASCTUNE_MATH(Erfc) ASCTUNE_MATH(Exp) ASCTUNE_MATH(Floor) ASCTUNE_MATH(Fmod) ASCTUNE_MATH(Frac)
ASCTUNE_MATH(GeGLU) ASCTUNE_MATH(Hypot) ASCTUNE_MATH(Lgamma) ASCTUNE_MATH(Log) ASCTUNE_MATH(Log10) ASCTUNE_MATH(Log2)
ASCTUNE_MATH(Sign) ASCTUNE_MATH(Sin) ASCTUNE_MATH(Sinh) ASCTUNE_MATH(Tan) ASCTUNE_MATH(Tanh) ASCTUNE_MATH(Trunc)
ASCTUNE_MATH(Xor)

ASCTUNE_NEWER_MATH(BitwiseAnd) ASCTUNE_NEWER_MATH(BitwiseNot) ASCTUNE_NEWER_MATH(BitwiseOr)
ASCTUNE_NEWER_MATH(BitwiseXor) ASCTUNE_NEWER_MATH(Fma) ASCTUNE_NEWER_MATH(IsInf) ASCTUNE_NEWER_MATH(IsNan)
ASCTUNE_NEWER_MATH(LogicalAnd) ASCTUNE_NEWER_MATH(LogicalAnds) ASCTUNE_NEWER_MATH(LogicalNot)
ASCTUNE_NEWER_MATH(LogicalOr) ASCTUNE_NEWER_MATH(LogicalOrs) ASCTUNE_NEWER_MATH(LogicalXor) ASCTUNE_NEWER_MATH(Rint)
ASCTUNE_NEWER_MATH(Round) ASCTUNE_NEWER_MATH(SinCos) ASCTUNE_NEWER_MATH(Where)

ASCTUNE_USUAL(DropOut) ASCTUNE_USUAL(LayerNorm) ASCTUNE_USUAL(LayerNormGrad) ASCTUNE_USUAL(LayerNormGradBeta)
ASCTUNE_USUAL(ReduceXorSum) ASCTUNE_USUAL(ReGlu) ASCTUNE_USUAL(Sigmoid) ASCTUNE_USUAL(WelfordFinalize)

ASCTUNE_REDUCE(ReduceAll) ASCTUNE_REDUCE(ReduceAny) ASCTUNE_REDUCE(ReduceMax) ASCTUNE_REDUCE(ReduceMean)
ASCTUNE_REDUCE(ReduceMin) ASCTUNE_REDUCE(ReduceProd) ASCTUNE_REDUCE(ReduceSum)

ASCTUNE_RANGE(Cos, const CosConfig&, ASCTUNE_INPUT, bool, ASCTUNE_OUT)
ASCTUNE_RANGE(Sin, const SinConfig&, ASCTUNE_INPUT, bool, ASCTUNE_OUT)
ASCTUNE_RANGE(CumSum, ASCTUNE_INPUT, bool, bool, ASCTUNE_OUT)
ASCTUNE_RANGE(Gelu, ASCTUNE_INPUT, ASCTUNE_OUT)
ASCTUNE_RANGE(SwiGLU, ASCTUNE_INPUT, ASCTUNE_OUT, bool)
ASCTUNE_RANGE(SoftMaxFlashV3, ASCTUNE_INPUT, uint32_t, ASCTUNE_OUT, bool, bool = false)
ASCTUNE_RANGE(BatchNorm, const TensorShape& shape, const TensorShape&, uint32_t typeSize, bool, ASCTUNE_OUT,
    bool = false)
ASCTUNE_RANGE(DeepNorm, ASCTUNE_INPUT, bool, bool, ASCTUNE_OUT)
ASCTUNE_RANGE(GroupNorm, ASCTUNE_INPUT, bool, uint32_t, ASCTUNE_OUT)
ASCTUNE_RANGE(LayerNorm, ASCTUNE_INPUT, bool, bool, bool, ASCTUNE_OUT)
ASCTUNE_RANGE(Normalize, ASCTUNE_INPUT, uint32_t, bool, bool, bool, ASCTUNE_OUT)
ASCTUNE_RANGE(RmsNorm, ASCTUNE_INPUT, ASCTUNE_OUT, bool = false)
ASCTUNE_RANGE(WelfordUpdate, ASCTUNE_INPUT, uint32_t, bool, bool, ASCTUNE_OUT)
ASCTUNE_RANGE(BroadCast, ASCTUNE_PLATFORM, const TensorShape&, ASCTUNE_INPUT, bool, ASCTUNE_OUT)
ASCTUNE_RANGE(Pad, ASCTUNE_INPUT, ASCTUNE_OUT)
ASCTUNE_RANGE(UnPad, ASCTUNE_PLATFORM, ASCTUNE_INPUT, ASCTUNE_OUT)
ASCTUNE_RANGE(Transpose, ASCTUNE_INPUT, uint32_t, ASCTUNE_OUT)
ASCTUNE_RANGE(ConfusionTranspose, ASCTUNE_INPUT, uint32_t, ASCTUNE_OUT)
ASCTUNE_RANGE(Select, ASCTUNE_SELECT, ASCTUNE_OUT)
ASCTUNE_RANGE(SelectWithBytesMask, ASCTUNE_SELECT, ASCTUNE_OUT)
ASCTUNE_RANGE(AscendQuant, ASCTUNE_INPUT, ASCTUNE_OUT)
ASCTUNE_RANGE(AscendDequant, ASCTUNE_INPUT, ASCTUNE_OUT)
ASCTUNE_RANGE(Quantize, ASCTUNE_INPUT, ASCTUNE_OUT)
ASCTUNE_RANGE(Dequantize, ASCTUNE_INPUT, ASCTUNE_OUT)
ASCTUNE_RANGE_OF(AscendAntiQuant, shape, 2, ASCTUNE_ANTIQUANT, ASCTUNE_OUT)
ASCTUNE_RANGE_OF(AntiQuantize, shape, 2, ASCTUNE_ANTIQUANT, ASCTUNE_OUT)
ASCTUNE_RANGE_OF(TransData, shape, 2, ASCTUNE_PLATFORM, const TensorShape& shape, const TensorShape&, TensorDataType,
    const TransDataConfig&, ASCTUNE_OUT)
ASCTUNE_RANGE_OF(Power, a.GetShapeSize() > b.GetShapeSize() ? a : b, typeSize, const TensorShape& a,
    const TensorShape& b, bool, uint32_t typeSize, bool, ASCTUNE_OUT)
ASCTUNE_RANGE_OF(Sum, {}, 0, uint32_t, uint32_t, bool, ASCTUNE_OUT)
ASCTUNE_RANGE_OF(Mean, {}, 0, uint32_t, uint32_t, uint32_t, bool, ASCTUNE_OUT)
ASCTUNE_RANGE_OF(Arange, {}, 0, ASCTUNE_OUT)
ASCTUNE_RANGE_OF(ArithProgression, {}, 0, ASCTUNE_OUT)

ASCTUNE_ENDS(DropOut, ASCTUNE_INPUT, bool)
ASCTUNE_ENDS(Gelu, ASCTUNE_INPUT)
ASCTUNE_ENDS(LogSoftMax, ASCTUNE_INPUT, bool)
ASCTUNE_ENDS(SoftMax, ASCTUNE_INPUT, bool)
ASCTUNE_ENDS(SoftMaxFlash, ASCTUNE_INPUT, bool, bool)
ASCTUNE_ENDS(SoftMaxFlashV2, ASCTUNE_INPUT, uint32_t, bool, bool = false, bool = false)
ASCTUNE_ENDS(SoftMaxGrad, ASCTUNE_INPUT, bool, bool)
ASCTUNE_ENDS(Select, ASCTUNE_SELECT)
ASCTUNE_ENDS(SelectWithBytesMask, ASCTUNE_SELECT)
ASCTUNE_ENDS_OF(AscendAntiQuant, 2, ASCTUNE_ANTIQUANT)

ASCTUNE_FACTOR(Cos, const CosConfig&, uint32_t)
ASCTUNE_FACTOR(Sin, const SinConfig&, uint32_t)
ASCTUNE_FACTOR(Power, bool, bool, bool, uint32_t)
ASCTUNE_FACTOR(Mean, uint32_t)
ASCTUNE_FACTOR(SwiGLU, uint32_t)
ASCTUNE_FACTOR(AscendQuant)
ASCTUNE_FACTOR(Quantize)
ASCTUNE_FACTOR(AscendDequant, const TensorShape&)
ASCTUNE_FACTOR(Dequantize, const TensorShape&)
ASCTUNE_FACTOR(AscendAntiQuant, ASCTUNE_ANTIQUANT)
ASCTUNE_FACTOR(AntiQuantize, const TensorShape&, const TensorShape&, TensorDataType, TensorDataType)
    // clang-format on

    // These calls have no form with a temporary buffer.
    inline void GetSiluTmpSize(const TensorShape&, uint32_t, bool, ASCTUNE_OUT) {
    maxValue = minValue = 0;
}
inline void GetSwishTmpSize(const TensorShape&, uint32_t, bool, ASCTUNE_OUT) { maxValue = minValue = 0; }
inline uint32_t GetConcatTmpSize(ASCTUNE_PLATFORM, uint32_t, uint32_t) { return 0; }

inline uint32_t GetSortTmpSize(ASCTUNE_PLATFORM, uint32_t count, uint32_t) { return 8 * count; }
inline void GetSortMaxMinTmpSize(const TensorShape& shape, TensorDataType, TensorDataType, bool, const SortConfig&,
                                 ASCTUNE_OUT) {
    asctune::tiling::give_sort_range(shape.GetShapeSize(), maxValue, minValue);
}
inline bool GetTopKMaxMinTmpSize(ASCTUNE_PLATFORM, int32_t inner, int32_t, bool, bool, TopKMode, bool, uint32_t,
                                 ASCTUNE_OUT) {
    return asctune::tiling::give_sort_range(inner, maxValue, minValue);
}
inline bool GetTopKMaxMinTmpSize(int32_t inner, int32_t, int32_t, bool, bool, TopKMode, bool, TensorDataType,
                                 const TopKConfig&, ASCTUNE_OUT) {
    return asctune::tiling::give_sort_range(inner, maxValue, minValue);
}

#undef ASCTUNE_ANTIQUANT
#undef ASCTUNE_ENDS
#undef ASCTUNE_ENDS_OF
#undef ASCTUNE_FACTOR
#undef ASCTUNE_INPUT
#undef ASCTUNE_MATH
#undef ASCTUNE_NEWER_MATH
#undef ASCTUNE_OUT
#undef ASCTUNE_PLATFORM
#undef ASCTUNE_RANGE
#undef ASCTUNE_RANGE_OF
#undef ASCTUNE_REDUCE
#undef ASCTUNE_SELECT
#undef ASCTUNE_USUAL

}  // namespace AscendC
