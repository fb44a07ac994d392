// Quantisation and its two inverses.
#pragma once

#include "ascendc/high_level/call.h"

namespace AscendC {

#define ASCTUNE_POLICY(Name) enum class Name##Policy : int32_t{PER_TENSOR, PER_CHANNEL, PER_TOKEN, PER_GROUP};
#define ASCTUNE_PARAMS(Name, AscendName)        \
    ASCTUNE_POLICY(Name)                        \
    ASCTUNE_POLICY(AscendName)                  \
    struct Name##Params {                       \
        uint32_t m, n, groupSize = 0;           \
    };                                          \
    struct AscendName##Param {                  \
        uint32_t m, n, calCount, groupSize = 0; \
    };
ASCTUNE_PARAMS(Quantize, AscendQuant)
ASCTUNE_PARAMS(Dequantize, AscendDeQuant)
ASCTUNE_PARAMS(AntiQuantize, AscendAntiQuant)
#undef ASCTUNE_PARAMS
#undef ASCTUNE_POLICY

struct QuantizeConfig {
    QuantizePolicy policy;
    bool hasOffset;
    RoundMode roundMode = RoundMode::CAST_RINT;
    int32_t kDim = 1;
};
struct DequantizeConfig {
    DequantizePolicy policy;
    bool hasOffset = false;
    int32_t kDim = 1;
};
struct AntiQuantizeConfig {
    AntiQuantizePolicy policy;
    bool hasOffset;
    int32_t kDim = 1;
};
struct AscendDeQuantConfig {
    bool hasOffset;
    int32_t kDim = 1;
};
struct AscendAntiQuantConfig {
    bool hasOffset;
    bool isTranspose;
    int32_t kDim = 1;
};

/// One name serves the forms with counts and those with a policy.
struct AscendQuantConfig {
    constexpr AscendQuantConfig(uint32_t count, uint32_t offsets, uint32_t scales, uint32_t bytes)
        : calcCount(count), offsetCount(offsets), scaleCount(scales), workLocalSize(bytes) {}
    constexpr AscendQuantConfig(bool offset = false, int32_t k = 1, RoundMode mode = RoundMode::CAST_RINT)
        : hasOffset(offset), kDim(k), roundMode(mode) {}

    uint32_t calcCount = 0, offsetCount = 0, scaleCount = 0, workLocalSize = 0;
    bool hasOffset = false;
    int32_t kDim = 1;
    RoundMode roundMode = RoundMode::CAST_RINT;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG{0, 0, 0, 0};

enum class DeQuantMode { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };
struct DequantParams {
    uint32_t m, n, calCount;
};
struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0, offsetWidth = 0, scaleHeight = 0, scaleWidth = 0;
};

}  // namespace AscendC

namespace asctune::api::library {

/// Which element of a scale or offset tensor belongs to each element of an m by n matrix.
struct Spread {
    Axis rows;
    Axis columns{1};

    static Spread groups_down(int64_t size, int64_t n) { return {{0, size, n}}; }
    static Spread groups_across(int64_t size, int64_t n) {
        return {{size == 0 ? 0 : (n + size - 1) / size}, {0, size, 1}};
    }

    template <typename Policy, typename Params>
    static Spread of(Policy policy, bool groups_run_across, const Params& params) {
        if (policy == Policy::PER_TOKEN) return {{1}, {}};
        if (policy != Policy::PER_GROUP) return {};
        return groups_run_across ? groups_across(params.groupSize, params.n) : groups_down(params.groupSize, params.n);
    }

    template <typename Source>
    Matrix operator()(const Source& value) const {
        if constexpr (!kIsTensor<Source>) {
            return source<float>(value);
        } else if constexpr (Source::kElementType == DType::u64) {
            // The low half of each word is a float.
            return {vector(value.template ReinterpretCast<float>()),
                    {2 * rows.step, rows.group, 2 * rows.group_step},
                    {2 * columns.step, columns.group, 2 * columns.group_step}};
        } else {
            return {vector(value), rows, columns};
        }
    }
};

template <typename Dst, typename Src>
Scaling scaling_of(const Local<Dst>& dst, const Local<Src>& src, int64_t m, int64_t n, const Matrix& scale,
                   const Matrix& offset) {
    return {{m, n}, matrix(dst, n), matrix(src, n), scale, offset};
}

/// A mode that the result's type does not take falls back to its default.
inline void quantize(const Call& call, Scaling scaling, bool in_half,
                     AscendC::RoundMode mode = AscendC::RoundMode::CAST_RINT) {
    const DType type = scaling.dst.data.type;
    if (type == DType::hif8)
        scaling.rounding = mode == AscendC::RoundMode::CAST_HYBRID ? Rounding::hybrid : Rounding::nearest_away;
    if (type != DType::hif8 && type != DType::f8e4m3 && type != DType::f8e5m2) scaling.rounding = rounding_of(mode);
    if (in_half) scaling.work = DType::f16;
    rescale(call, scaling);
}

/// The forms without a policy compute in half if they give int8. `period` is the length of the scale tensor.
template <typename Dst, typename Src, typename Scale, typename Offset>
void quantize(const Call& call, const Local<Dst>& dst, const Local<Src>& src, const Scale& scale, const Offset& offset,
              int64_t period, int64_t count) {
    if (count == 0 || !check_range(call.name, "scaleCount", period, 1, count) ||
        !check_range(call.name, "remainder of calCount by scaleCount", count % period, 0, 0)) {
        return;
    }
    quantize(call, scaling_of(dst, src, count / period, period, Spread{}(scale), Spread{}(offset)),
             dst.kElementType == DType::i8 && src.kElementType != DType::bf16);
}

/// Integers that become halves are scaled in half, unless `in_float`. Everything else is scaled in float.
inline void antiquantize(const Call& call, Scaling scaling, bool in_float = false) {
    const DType from = scaling.src.data.type;
    scaling.offset_first = true;
    if (!in_float && scaling.dst.data.type == DType::f16 && (from == DType::i8 || from == DType::i4x2))
        scaling.work = DType::f16;
    rescale(call, scaling);
}

/// The source is [k, N], or [N, k] if it is transposed. Scales are shared by equal groups along k.
template <bool is_transposed, typename Dst, typename Src, typename Scale, typename Offset>
void antiquantize(const Call& call, const Local<Dst>& dst, const Local<Src>& src, const Scale& scale,
                  const Offset& offset, int64_t k, const AscendC::AntiQuantShapeInfo& info) {
    if (!check_range(call.name, "k", k, 1, src.GetSize())) return;
    int64_t other = src.GetSize() / k;
    Spread spread;
    if constexpr (kIsTensor<Scale>) {
        const AscendC::ShapeInfo own = scale.GetShapeInfo();
        const int64_t height = info.scaleHeight != 0 ? info.scaleHeight : own.shapeDim == 2 ? own.shape[0] : 0;
        const int64_t width = info.scaleWidth != 0 ? info.scaleWidth : own.shapeDim == 2 ? own.shape[1] : 0;
        if (height != 0 && width != 0) other = is_transposed ? height : width;
        const int64_t groups = max(int64_t{1}, height == 0 || width == 0 ? scale.GetSize() / other
                                               : is_transposed           ? width
                                                                         : height);
        const int64_t size = Scale::kElementType == DType::f8e8m0 ? 32 : (k + groups - 1) / groups;
        spread = is_transposed ? Spread::groups_across(size, k) : Spread::groups_down(size, other);
    }
    antiquantize(call, scaling_of(dst, src, is_transposed ? other : k, is_transposed ? k : other, spread(scale),
                                  spread(offset)));
}

template <AscendC::DeQuantMode mode, typename Dst, typename Scale>
void dequantize_rows(const Call& call, const Local<Dst>& dst, const Local<int32_t>& src, const Scale& scale,
                     AscendC::DequantParams params) {
    const uint32_t count = params.calCount;
    if (!check_range(call.name, "calCount", count, 1, params.n)) return;
    if (mode == AscendC::DeQuantMode::DEQUANT_WITH_SINGLE_ROW && params.m == 1 && padded<Dst>(count) == count &&
        params.n % count == 0) {
        params = {params.n / count, count, count};
    }
    rescale(call, {{params.m, count, params.m, padded<Dst>(count)},
                   matrix(dst, padded<Dst>(params.n)),
                   matrix(src, params.n),
                   Spread{}(scale)});
}

}  // namespace asctune::api::library

namespace AscendC {

#define ASCTUNE_TENSORS const LocalTensor<DstT>&dst, const LocalTensor<SrcT>&src
#define ASCTUNE_FACTORS const ScaleT &scale, const OffsetT &offset
#define ASCTUNE_TYPES typename DstT, typename SrcT, typename ScaleT, typename OffsetT
/// Ends the call on dav-2201, and defines `scaling`.
#define ASCTUNE_BY_POLICY(policy, groups_run_across)                     \
    if (!only_on_3510(call)) return;                                     \
    const Spread spread = Spread::of(policy, groups_run_across, params); \
    const Scaling scaling =                                              \
        scaling_of(dst, src, params.m, params.n, spread(scale), config.hasOffset ? spread(offset) : Matrix{})
#define ASCTUNE_QUANTIZE_BY_POLICY(policy)                                                                         \
    ASCTUNE_BY_POLICY(policy, config.kDim != 0);                                                                   \
    quantize(                                                                                                      \
        call, scaling,                                                                                             \
        std::is_same_v<SrcT, half> && (std::is_same_v<ScaleT, half> || std::is_same_v<ScaleT, LocalTensor<half>>), \
        config.roundMode)

ASCTUNE_HIGH_LEVEL(Quantize, (const QuantizeConfig& config, ASCTUNE_TYPES), (ASCTUNE_TENSORS),
                   (ASCTUNE_FACTORS, const QuantizeParams& params), ASCTUNE_QUANTIZE_BY_POLICY(config.policy))
ASCTUNE_HIGH_LEVEL(Dequantize, (const DequantizeConfig& config, ASCTUNE_TYPES), (ASCTUNE_TENSORS, ASCTUNE_FACTORS),
                   (const DequantizeParams& params), {
                       ASCTUNE_BY_POLICY(config.policy, config.kDim != 0);
                       rescale(call, {scaling.shape, matrix(dst, padded<DstT>(params.n)), scaling.src, scaling.scale});
                   })
ASCTUNE_HIGH_LEVEL(AntiQuantize, (const AntiQuantizeConfig& config, ASCTUNE_TYPES), (ASCTUNE_TENSORS, ASCTUNE_FACTORS),
                   (const AntiQuantizeParams& params), {
                       ASCTUNE_BY_POLICY(config.policy, config.kDim != 0);
                       antiquantize(call, scaling,
                                    config.policy == AntiQuantizePolicy::PER_TENSOR ||
                                        config.policy == AntiQuantizePolicy::PER_CHANNEL);
                   })

ASCTUNE_HIGH_LEVEL(AscendQuant,
                   (typename DstT, typename SrcT, typename ScaleT, bool isReuseSource = false,
                    const AscendQuantConfig& config, const AscendQuantPolicy& policy, typename OffsetT),
                   (ASCTUNE_TENSORS),
                   (const LocalTensor<ScaleT>& scale, const OffsetT& offset, const AscendQuantParam& params),
                   ASCTUNE_QUANTIZE_BY_POLICY(policy))
ASCTUNE_HIGH_LEVEL(AscendDequant,
                   (typename DstT, typename SrcT, typename ScaleT, const AscendDeQuantConfig& config,
                    const AscendDeQuantPolicy& policy),
                   (ASCTUNE_TENSORS, const LocalTensor<ScaleT>& scale, const LocalTensor<ScaleT>& offset),
                   (const AscendDeQuantParam& params), {
                       ASCTUNE_BY_POLICY(policy, config.kDim != 0);
                       rescale(call, {scaling.shape, scaling.dst, scaling.src, scaling.scale});
                   })
ASCTUNE_HIGH_LEVEL(AscendAntiQuant,
                   (typename DstT, typename SrcT, typename ScaleT, const AscendAntiQuantConfig& config,
                    const AscendAntiQuantPolicy& policy),
                   (ASCTUNE_TENSORS, const LocalTensor<ScaleT>& scale, const LocalTensor<ScaleT>& offset),
                   (const AscendAntiQuantParam& params), {
                       ASCTUNE_BY_POLICY(policy, (config.kDim != 0) != config.isTranspose);
                       antiquantize(call, scaling);
                   })

// AscendQuant without a policy: to int8, and to the other 8-bit types.
#define ASCTUNE_QUANT(types, Dst)                                                                                    \
    ASCTUNE_HIGH_LEVEL(AscendQuant, types, (const LocalTensor<Dst>& dst, const LocalTensor<T>& src),                 \
                       (float scale, float offset, Vnpu::library::Count count = {}),                                 \
                       quantize(call, dst, src, scale, offset, count.or_size_of(src), count.or_size_of(src)))        \
    ASCTUNE_HIGH_LEVEL(AscendQuant, types, (const LocalTensor<Dst>& dst, const LocalTensor<T>& src),                 \
                       (const LocalTensor<T>& scale, PrimT<T> offset, Vnpu::library::Count scales = {},              \
                        Vnpu::library::Count count = {}),                                                            \
                       quantize(call, dst, src, scale, offset, scales.or_size_of(scale), count.or_size_of(src)))     \
    ASCTUNE_HIGH_LEVEL(AscendQuant, types, (const LocalTensor<Dst>& dst, const LocalTensor<T>& src),                 \
                       (const LocalTensor<T>& scale, const LocalTensor<T>& offset, Vnpu::library::Count scales = {}, \
                        uint32_t = 0, Vnpu::library::Count count = {}),                                              \
                       quantize(call, dst, src, scale, offset, scales.or_size_of(scale), count.or_size_of(src)))
ASCTUNE_QUANT((typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG),
              int8_t)
ASCTUNE_QUANT((typename DstT, typename T, bool isReuseSource = false), DstT)

#define ASCTUNE_DEQUANT_TYPES typename DstT, typename ScaleT, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW
#define ASCTUNE_FROM_INT32 const LocalTensor<DstT>&dst, const LocalTensor<int32_t>&src
ASCTUNE_HIGH_LEVEL(AscendDequant, (ASCTUNE_DEQUANT_TYPES), (ASCTUNE_FROM_INT32, const LocalTensor<ScaleT>& scale),
                   (DequantParams params), dequantize_rows<mode>(call, dst, src, scale, params))
ASCTUNE_HIGH_LEVEL(AscendDequant, (ASCTUNE_DEQUANT_TYPES), (ASCTUNE_FROM_INT32, const ScaleT& scale),
                   (DequantParams params), dequantize_rows<mode>(call, dst, src, scale, params))
ASCTUNE_HIGH_LEVEL(AscendDequant, (ASCTUNE_DEQUANT_TYPES), (ASCTUNE_FROM_INT32, const LocalTensor<ScaleT>& scale),
                   (Vnpu::library::Count count = {}),
                   dequantize_rows<mode>(call, dst, src, scale,
                                         {1, src.GetSize(), static_cast<uint32_t>(count.or_size_of(scale))}))

#define ASCTUNE_ANTIQUANT(offset_value, ...)                                                              \
    ASCTUNE_HIGH_LEVEL(AscendAntiQuant, (typename SrcT, typename DstT, bool isTranspose),                 \
                       (ASCTUNE_TENSORS, __VA_ARGS__), (uint32_t k, const AntiQuantShapeInfo& info = {}), \
                       antiquantize<isTranspose>(call, dst, src, scale, offset_value, k, info))
ASCTUNE_ANTIQUANT(offset, const LocalTensor<DstT>& offset, const LocalTensor<DstT>& scale)
ASCTUNE_ANTIQUANT(offset, PrimT<DstT> offset, PrimT<DstT> scale)
ASCTUNE_ANTIQUANT(0.0F, const LocalTensor<DstT>& scale)
ASCTUNE_ANTIQUANT(0.0F, PrimT<DstT> scale)
ASCTUNE_ANTIQUANT(0.0F, const LocalTensor<fp8_e8m0_t>& scale)

#undef ASCTUNE_ANTIQUANT
#undef ASCTUNE_BY_POLICY
#undef ASCTUNE_DEQUANT_TYPES
#undef ASCTUNE_FACTORS
#undef ASCTUNE_FROM_INT32
#undef ASCTUNE_QUANT
#undef ASCTUNE_QUANTIZE_BY_POLICY
#undef ASCTUNE_TENSORS
#undef ASCTUNE_TYPES

}  // namespace AscendC
