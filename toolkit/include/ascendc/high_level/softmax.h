// SoftMax and its relatives.
#pragma once

#include "ascendc/high_level/call.h"
#include "kernel_tiling/kernel_tiling.h"

namespace AscendC {

struct SoftMaxShapeInfo {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
};
struct SoftMaxParams {
    uint32_t srcM = 0;
    uint32_t srcK = 0;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    uint32_t loopCnt = 1;
    uint32_t splitMeanCnt = 8;
    float alpha = 0.9375F;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };
struct SoftmaxConfig {
    bool isCheckTiling = true;
    uint32_t oriSrcM = 0;
    uint32_t oriSrcK = 0;
    SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG{};

constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t /*dataTypeSize1*/,
                                                 uint32_t dataTypeSize2, uint32_t /*localWorkSpaceSize*/,
                                                 bool /*isUpdate*/ = false, bool /*isBasicBlock*/ = false,
                                                 bool /*isDataFormatNZ*/ = false, bool /*isFlashOutputBrc*/ = false) {
    return asctune::tiling::softmax_tiling(shape.srcM, shape.srcK, dataTypeSize2);
}

}  // namespace AscendC

namespace asctune::api::library {

/// How the operands of one softmax call lie in UB.
class SoftmaxLayout {
public:
    /// Without `info`, the shape is the tensor's own, or else that of the tiling.
    template <typename T>
    SoftmaxLayout(const Local<T>& src, const SoftMaxTiling& tiling, AscendC::SoftMaxShapeInfo info, bool is_nz,
                  const AscendC::SoftmaxConfig& config = {})
        : is_nz_(is_nz), fills_blocks_(config.mode == AscendC::SoftmaxMode::SOFTMAX_NORMAL) {
        if (info.srcM == 0 || info.srcK == 0) info = shape_of(src.GetShapeInfo(), tiling);
        const auto first_given = [](uint32_t a, uint32_t b, uint32_t c) { return a != 0 ? a : b != 0 ? b : c; };
        shape = {first_given(info.oriSrcM, config.oriSrcM, info.srcM),
                 first_given(info.oriSrcK, config.oriSrcK, info.srcK), info.srcM, info.srcK};
    }

    template <typename T>
    Matrix rows(const Local<T>& tensor) const {
        constexpr int64_t kFractal = AscendC::BLOCK_CUBE;
        return is_nz_ ? Matrix{vector(tensor), {kFractal}, {1, kFractal, kFractal * shape.stored_rows}}
                      : matrix(tensor, shape.stored_columns);
    }
    template <typename T>
    Matrix statistic(const Local<T>& tensor) const {
        return per_row(tensor, fills_blocks_ ? padded<T>(1) : 1);
    }

    template <typename T, typename U>
    Softmax operands(Softmax::Result result, const Local<T>& dst, const Local<U>& sum, const Local<U>& max,
                     const Local<T>& src) const {
        return {result, shape, rows(dst), rows(src), statistic(sum), statistic(max)};
    }

    /// Makes the call continue from earlier columns, if `updates`.
    template <typename T, typename U>
    Softmax continuing(Softmax operands, bool updates, const Local<T>& correction, const Local<U>& sum,
                       const Local<U>& max) const {
        operands.correction = statistic(correction);
        if (!updates) return operands;
        operands.earlier_sum = statistic(sum);
        operands.earlier_max = statistic(max);
        return operands;
    }

    Shape shape;

private:
    static AscendC::SoftMaxShapeInfo shape_of(const AscendC::ShapeInfo& own, const SoftMaxTiling& tiling) {
        if (own.shapeDim == 0) return {tiling.srcM, tiling.srcK};
        AscendC::SoftMaxShapeInfo info{1, own.shape[own.shapeDim - 1]};
        for (int axis = 0; axis + 1 < own.shapeDim; ++axis) info.srcM *= own.shape[axis];
        if (own.originalShapeDim == 0) return info;
        info.oriSrcM = 1;
        info.oriSrcK = own.originalShape[own.originalShapeDim - 1];
        for (int axis = 0; axis + 1 < own.originalShapeDim; ++axis) info.oriSrcM *= own.originalShape[axis];
        return info;
    }

    bool is_nz_;
    bool fills_blocks_;
};

}  // namespace asctune::api::library

namespace AscendC {

// The sums and maxima, of type U, have the type of the data or are float.
#define ASCTUNE_OPTIONS \
    bool isBasicBlock = false, bool isDataFormatNZ = false, const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG
#define ASCTUNE_OPERANDS const LocalTensor<U>&sum, const LocalTensor<U>&max, const LocalTensor<T>&src
#define ASCTUNE_EARLIER const LocalTensor<T>&expMax, const LocalTensor<U>&inSum, const LocalTensor<U>&inMax
#define ASCTUNE_SHAPE const SoftMaxTiling &tiling, const SoftMaxShapeInfo &info = {}

ASCTUNE_HIGH_LEVEL(SoftMax, (typename T, bool isReuseSource = false, ASCTUNE_OPTIONS, typename U),
                   (const LocalTensor<T>& dst, ASCTUNE_OPERANDS), (ASCTUNE_SHAPE),
                   softmax(call, SoftmaxLayout(src, tiling, info, isDataFormatNZ, config)
                                     .operands(Softmax::Result::probabilities, dst, sum, max, src)))

ASCTUNE_HIGH_LEVEL(SoftMax,
                   (typename T, bool isReuseSource = false, bool isBasicBlock = false,
                    const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG),
                   (const LocalTensor<T>& dst, const LocalTensor<T>& src), (ASCTUNE_SHAPE), {
                       const SoftmaxLayout layout(src, tiling, info, false, config);
                       softmax(call,
                               {Softmax::Result::probabilities, layout.shape, layout.rows(dst), layout.rows(src)});
                   })

ASCTUNE_HIGH_LEVEL(SimpleSoftMax, (typename T, bool isReuseSource = false, ASCTUNE_OPTIONS, typename U),
                   (const LocalTensor<T>& dst, ASCTUNE_OPERANDS), (ASCTUNE_SHAPE),
                   simple_softmax(call, SoftmaxLayout(src, tiling, info, isDataFormatNZ, config)
                                            .operands(Softmax::Result::probabilities, dst, sum, max, src)))

ASCTUNE_HIGH_LEVEL_PLAIN(LogSoftMax, (typename T, bool isReuseSource = false, bool isDataFormatNZ = false, typename U),
                         (const LocalTensor<T>& dst, ASCTUNE_OPERANDS, const LocalTensor<uint8_t>& buffer,
                          const LogSoftMaxTiling& tiling, const SoftMaxShapeInfo& info = {}),
                         softmax(with_temporary(call, buffer),
                                 SoftmaxLayout(src, {tiling.srcM, tiling.srcK}, info, isDataFormatNZ)
                                     .operands(Softmax::Result::logarithms, dst, sum, max, src)))

ASCTUNE_HIGH_LEVEL(SoftmaxFlash, (typename T, bool isReuseSource = false, bool isBasicBlock = false, typename U),
                   (const LocalTensor<T>& dst, ASCTUNE_OPERANDS, ASCTUNE_EARLIER),
                   (const SoftMaxTiling& tiling, bool isUpdate = false, const SoftMaxShapeInfo& info = {}), {
                       const SoftmaxLayout layout(src, tiling, info, false);
                       softmax(call,
                               layout.continuing(layout.operands(Softmax::Result::probabilities, dst, sum, max, src),
                                                 isUpdate, expMax, inSum, inMax));
                   })

ASCTUNE_HIGH_LEVEL(SoftmaxFlashV2,
                   (typename T, bool isUpdate = false, bool isReuseSource = false, ASCTUNE_OPTIONS, typename U),
                   (const LocalTensor<T>& dst, ASCTUNE_OPERANDS, ASCTUNE_EARLIER), (ASCTUNE_SHAPE), {
                       const SoftmaxLayout layout(src, tiling, info, isDataFormatNZ, config);
                       softmax(call,
                               layout.continuing(layout.operands(Softmax::Result::exponentials, dst, sum, max, src),
                                                 isUpdate, expMax, inSum, inMax));
                   })

ASCTUNE_HIGH_LEVEL(SoftmaxFlashV2,
                   (typename T, bool isUpdate = false, bool isReuseSource = false, ASCTUNE_OPTIONS, typename U),
                   (const LocalTensor<T>& dst, const LocalTensor<U>& reduceMax, ASCTUNE_OPERANDS, ASCTUNE_EARLIER),
                   (ASCTUNE_SHAPE), {
                       if (config.mode == SoftmaxMode::SOFTMAX_NORMAL) {
                           return Vnpu::report_misuse("SoftmaxFlashV2 with outReduceMax does nothing in this mode",
                                                      "set the mode SOFTMAX_OUTPUT_WITHOUT_BRC");
                       }
                       const SoftmaxLayout layout(src, tiling, info, false, config);
                       Softmax operands = layout.operands(Softmax::Result::exponentials, dst, sum, max, src);
                       operands.own_max = layout.statistic(reduceMax);
                       softmax(call, layout.continuing(operands, isUpdate, expMax, inSum, inMax));
                   })

ASCTUNE_HIGH_LEVEL(
    SoftmaxFlashV3, (typename T, typename U, bool isUpdate = false, bool isReuseSource = false, ASCTUNE_OPTIONS),
    (const LocalTensor<T>& dst, const LocalTensor<U>& mean, ASCTUNE_OPERANDS, const LocalTensor<T>& expMax,
     const LocalTensor<U>& inMean, const LocalTensor<U>& inSum, const LocalTensor<U>& inMax),
    (const SoftMaxTiling& tiling, const SoftMaxParams& params), {
        if (!Vnpu::check_range(call.name, "splitMeanCnt", params.splitMeanCnt, 8, 8)) return;
        const SoftmaxLayout layout(src, tiling, {params.srcM, params.srcK}, false);
        shifted_softmax(call,
                        layout.continuing(layout.operands(Softmax::Result::exponentials, dst, sum, max, src), isUpdate,
                                          expMax, inSum, inMax),
                        layout.statistic(mean), isUpdate ? layout.statistic(inMean) : Matrix{}, params.loopCnt,
                        params.alpha);
    })

ASCTUNE_HIGH_LEVEL(SoftmaxGrad, (typename T, bool isReuseSource = false, bool isDataFormatNZ = false),
                   (const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src),
                   (const SoftMaxTiling& tiling, bool isFront = false, const SoftMaxShapeInfo& info = {}), {
                       const SoftmaxLayout layout(src, tiling, info, isDataFormatNZ);
                       softmax_gradient(call, isFront ? layout.statistic(dst) : layout.rows(dst), layout.rows(grad),
                                        layout.rows(src), layout.shape);
                   })

ASCTUNE_HIGH_LEVEL(SoftmaxGradFront, (typename T, bool isBasicBlock = false, bool isDataFormatNZ = false),
                   (const LocalTensor<T>& dst, const LocalTensor<T>& grad, const LocalTensor<T>& src), (ASCTUNE_SHAPE),
                   {
                       const SoftmaxLayout layout(src, tiling, info, isDataFormatNZ);
                       softmax_gradient(call, layout.statistic(dst), layout.rows(grad), layout.rows(src), layout.shape);
                   })

#undef ASCTUNE_EARLIER
#undef ASCTUNE_OPERANDS
#undef ASCTUNE_OPTIONS
#undef ASCTUNE_SHAPE

template <typename T1, typename T2, bool isDataFormatNZ = false, uint8_t stepSizeMode = 0>
bool AdjustSoftMaxRes(const LocalTensor<T1>& result, const LocalTensor<T2>& max, uint32_t from, PrimT<T1> to,
                      const SoftMaxShapeInfo& info) {
    using namespace Vnpu::library;
    const SoftmaxLayout layout(result, {}, info, isDataFormatNZ);
    return replace_rows(begin_call("AdjustSoftMaxRes"), layout.rows(result),
                        stepSizeMode == 0 ? layout.statistic(max) : per_row(max), from, source<T1>(to), layout.shape);
}

}  // namespace AscendC
