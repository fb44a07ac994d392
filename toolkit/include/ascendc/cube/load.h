// LoadData in its forms, and the other ways to fill L1, L0A and L0B.
#pragma once

#include "ascendc/copy_reshaping.h"

namespace AscendC {

struct Dn2NzParams {
    constexpr Dn2NzParams() {}
    constexpr Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t srcMatrixStep,
                          uint64_t srcColumnStep, uint16_t dstColumnStep, uint16_t dstRowStep, uint32_t dstMatrixStep)
        : dnNum(matrices),
          nValue(rows),
          dValue(columns),
          srcDnMatrixStride(srcMatrixStep),
          srcDValue(srcColumnStep),
          dstNzC0Stride(dstColumnStep),
          dstNzNStride(dstRowStep),
          dstNzMatrixStride(dstMatrixStep) {}

    uint16_t dnNum = 0;
    uint16_t nValue = 0;
    uint32_t dValue = 0;
    uint64_t srcDnMatrixStride = 0;
    uint64_t srcDValue = 0;
    uint16_t dstNzC0Stride = 0;
    uint16_t dstNzNStride = 0;
    uint32_t dstNzMatrixStride = 0;
};

/// A braced list is not deduced, so it means Nd2NzParams.
template <typename T, bool enableSmallC0 = false, typename Params,
          std::enable_if_t<std::is_same_v<Params, Dn2NzParams>, bool> = true>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params) {
    if constexpr (enableSmallC0) Vnpu::report_unsupported("DataCopy with enableSmallC0");
    Vnpu::copy_matrices(dst, src, params, true, params.dnNum, params.srcDnMatrixStride);
}

template <typename T>
void DataCopy(const LocalTensor<T>& /*dst*/, const LocalTensor<T>& /*src*/, const Nd2NzParams& /*params*/) {
    Vnpu::report_unsupported("DataCopy from UB to L1 with Nd2NzParams");
}

template <typename T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
    Vnpu::use_gaps(params);
    const uint32_t bytes = params.blockLen * ONE_BLK_SIZE;
    Vnpu::copy_l1_to_ub("DataCopyL1ToUB",
                        {dst.ref(), src.ref(), dst.kElementType, params.blockCount, bytes,
                         bytes + params.dstStride * ONE_BLK_SIZE, bytes + params.srcStride * ONE_BLK_SIZE},
                        subBlockId);
}
template <typename T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    const uint64_t blocks = Vnpu::whole_blocks("DataCopyL1ToUB", Vnpu::bytes_of<PrimT<T>>(count)) / ONE_BLK_SIZE;
    DataCopyL1ToUB<T, subBlockId>(dst, src, DataCopyParams(1, blocks, 0, 0));
}

template <typename T>
struct InitConstValueParams {
    constexpr InitConstValueParams() {}
    constexpr InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
        : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}

    uint16_t repeatTimes = 0;
    uint16_t blockNum = 0;
    uint16_t dstGap = 0;
    T initValue{};
};

template <typename T, typename U = PrimT<T>>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
    if (!Vnpu::check_range("Fill", Vnpu::range::kFillCounts,
                           max(max(params.repeatTimes, params.blockNum), params.dstGap)))
        return;
    Vnpu::fill_matrix("Fill", dst.ref(), dst.kElementType, params.repeatTimes, params.blockNum, params.dstGap,
                      Vnpu::bits_of(params.initValue));
}
template <typename T, typename U = PrimT<T>>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
    Fill(dst, params);
}

struct LoadData2DParams {
    constexpr LoadData2DParams() {}
    constexpr LoadData2DParams(uint16_t first, uint8_t repeats, uint16_t srcStep, uint8_t stream, uint16_t gap,
                               bool transposes, uint8_t backwards)
        : startIndex(first),
          repeatTimes(repeats),
          srcStride(srcStep),
          sid(stream),
          dstGap(gap),
          ifTranspose(transposes),
          addrMode(backwards) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint8_t sid = 0;
    uint16_t dstGap = 0;
    bool ifTranspose = false;
    uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

template <typename T, Vnpu::Space from>
void LoadData(const LocalTensor<T>& dst, const Vnpu::Tensor<T, from>& src, const LoadData2DParams& params) {
    if (!(from == Vnpu::Space::gm ? ASCTUNE_REQUIRE("LoadData from global memory", LoadDataFromGlobal, repeats, dst)
                                  : ASCTUNE_REQUIRE("LoadData with LoadData2DParams", LoadDataInRepeats, repeats, dst)))
        return;
    if (params.ifTranspose && sizeof(PrimT<T>) != 2)
        return Vnpu::report_misuse("LoadData2DParams transposes only 16-bit elements", "use LoadDataWithTranspose");
    Vnpu::load_fractals("LoadData", {dst.ref(),
                                     src.ref() + params.startIndex * Vnpu::kFractalBytes,
                                     dst.kElementType,
                                     from == Vnpu::Space::gm,
                                     {},
                                     {params.repeatTimes, params.dstGap + 1,
                                      params.addrMode != 0 ? -params.srcStride : params.srcStride},
                                     params.ifTranspose});
}

struct LoadData2DParamsV2 {
    constexpr LoadData2DParamsV2() {}
    constexpr LoadData2DParamsV2(uint32_t firstRow, uint32_t firstColumn, uint16_t rows, uint16_t columns,
                                 int32_t srcStep, uint16_t dstStep, bool transposes, uint8_t stream)
        : mStartPosition(firstRow),
          kStartPosition(firstColumn),
          mStep(rows),
          kStep(columns),
          srcStride(srcStep),
          dstStride(dstStep),
          ifTranspose(transposes),
          sid(stream) {}

    uint32_t mStartPosition = 0;
    uint32_t kStartPosition = 0;
    uint16_t mStep = 0;
    uint16_t kStep = 0;
    int32_t srcStride = 0;
    uint16_t dstStride = 0;
    bool ifTranspose = false;
    uint8_t sid = 0;
};

template <typename T, typename U, Vnpu::Space from>
void LoadData(const LocalTensor<T>& dst, const Vnpu::Tensor<U, from>& src, const LoadData2DParamsV2& params) {
    static_assert(sizeof(PrimT<T>) == sizeof(PrimT<U>), "LoadData does not convert elements");
    if (!Vnpu::require_arch("LoadData with LoadData2DParamsV2", Vnpu::Arch::dav3510) ||
        !ASCTUNE_REQUIRE("LoadData with LoadData2DParamsV2", LoadDataOfMatrix, repeats, src))
        return;
    const int64_t first = params.kStartPosition * __builtin_llabs(params.srcStride) + params.mStartPosition;
    Vnpu::FractalLoad load{
        dst.ref(),         src.ref() + first * Vnpu::kFractalBytes, src.kElementType, from == Vnpu::Space::gm, {}, {},
        params.ifTranspose};
    Vnpu::describe_matrix(load, params.mStep, params.kStep, params.dstStride, params.srcStride);
    Vnpu::load_fractals("LoadData", load);
}

struct LoadData2DMxParams {
    uint16_t xStartPosition = 0;
    uint16_t yStartPosition = 0;
    uint8_t xStep = 0;
    uint8_t yStep = 0;
    uint16_t srcStride = 0;
    uint16_t dstStride = 0;
};

template <typename T, typename U>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& scales,
              const LoadData2DParamsV2& params, const LoadData2DMxParams& mx) {
    constexpr int64_t kBlock = ONE_BLK_SIZE;
    LoadData(dst, src, params);
    Vnpu::load_scales(dst.ref(),
                      scales.ref() + (int64_t{mx.xStartPosition} * mx.srcStride + mx.yStartPosition) * kBlock, mx.yStep,
                      {mx.xStep, mx.dstStride * kBlock, mx.srcStride * kBlock});
}

template <typename T, typename U>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& indices,
                        const LoadData2DParams& params) {
    if (!Vnpu::require_arch("LoadDataWithSparse", Vnpu::Arch::dav2201) ||
        !ASCTUNE_REQUIRE("LoadDataWithSparse", LoadDataWithSparse, repeats, dst))
        return;
    const int64_t skipped = params.startIndex * Vnpu::kFractalBytes;
    Vnpu::load_fractals("LoadDataWithSparse",
                        {dst.ref(), src.ref() + skipped, dst.kElementType, false, {}, {params.repeatTimes, 1, 1}});
    Vnpu::load_sparse_indices(dst.ref(), indices.ref() + skipped / 4, params.repeatTimes);
}

struct LoadData2dTransposeParams {
    constexpr LoadData2dTransposeParams() {}
    constexpr LoadData2dTransposeParams(uint16_t first, uint8_t repeats, uint16_t srcStep, uint16_t gap,
                                        uint16_t partGap, uint8_t backwards = 0)
        : startIndex(first),
          repeatTimes(repeats),
          srcStride(srcStep),
          dstGap(gap),
          dstFracGap(partGap),
          addrMode(backwards) {}

    uint16_t startIndex = 0;
    uint8_t repeatTimes = 0;
    uint16_t srcStride = 0;
    uint16_t dstGap = 0;
    uint16_t dstFracGap = 0;
    uint8_t addrMode = 0;
};

/// Its source counts squares of elements.
template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params) {
    const bool to_left = Vnpu::local_space(dst.ref().address) == Vnpu::Space::l0a;
    if (!(to_left ? ASCTUNE_REQUIRE("LoadDataWithTranspose to L0A", LoadDataWithTransposeToLeft, repeats, dst)
                  : ASCTUNE_REQUIRE("LoadDataWithTranspose", LoadDataWithTranspose, repeats, dst)))
        return;
    const int64_t square = Vnpu::square_fractals(dst.kElementType);
    Vnpu::load_fractals("LoadDataWithTranspose", {dst.ref(),
                                                  src.ref() + params.startIndex * square * Vnpu::kFractalBytes,
                                                  dst.kElementType,
                                                  false,
                                                  {},
                                                  {params.repeatTimes, params.dstGap + 1,
                                                   params.srcStride * (params.addrMode != 0 ? -square : square)},
                                                  true,
                                                  params.dstFracGap + 1});
}

inline constexpr uint8_t PAD_SIZE = 4;
enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

inline void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pad[PAD_SIZE], const FmatrixMode& mode) {
    Vnpu::check_range("SetFmatrix", Vnpu::range::kImageSide, max(height, width));
    Vnpu::cube_registers().images[static_cast<size_t>(mode)] = {height, width, {pad[0], pad[1], pad[2], pad[3]}};
}
template <typename T>
void SetLoadDataPaddingValue(T value) {
    Vnpu::cube_registers().pad_bits = Vnpu::bits_of(value);
}
inline void SetLoadDataBoundary(uint32_t bytes) {
    if (Vnpu::require_arch("SetLoadDataBoundary", Vnpu::Arch::dav2201)) Vnpu::cube_registers().boundary = bytes;
}

struct LoadDataRepeatParam {
    constexpr LoadDataRepeatParam() {}
    constexpr LoadDataRepeatParam(uint16_t step, uint8_t repeats, uint8_t mode, uint16_t dstStep = 0)
        : repeatStride(step), repeatTime(repeats), repeatMode(mode), dstStride(dstStep) {}

    uint16_t repeatStride = 0;
    uint8_t repeatTime = 1;
    uint8_t repeatMode = 0;
    uint16_t dstStride = 0;
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

inline void SetLoadDataRepeat(const LoadDataRepeatParam& params) {
    Vnpu::check_range("SetLoadDataRepeat", Vnpu::range::kRepeatMode, params.repeatMode);
    Vnpu::cube_registers().window_repeats = params.repeatTime;
    Vnpu::cube_registers().window_stride = params.dstStride;
}
inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params) {
    if (Vnpu::require_arch("SetLoadDataRepeatWithStride", Vnpu::Arch::dav3510)) SetLoadDataRepeat(params);
}

struct IsResetLoad3dConfig {
    bool isSetFMatrix = true;
    bool isSetPadding = true;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {true, true};

template <typename T>
struct LoadData3DParamsV2 {
    constexpr LoadData3DParamsV2() {}
    constexpr LoadData3DParamsV2(const uint8_t pad[PAD_SIZE], uint16_t height, uint16_t width, uint16_t channels,
                                 uint16_t columns, uint16_t rows, uint16_t firstColumn, uint16_t firstRow,
                                 uint8_t stepW, uint8_t stepH, uint8_t tapsW, uint8_t tapsH, uint8_t gapW, uint8_t gapH,
                                 bool transposes, bool smallK, T value, bool wideFilter = false,
                                 bool tallFilter = false, bool rightImage = false)
        : padList{pad[0], pad[1], pad[2], pad[3]},
          l1H(height),
          l1W(width),
          channelSize(channels),
          kExtension(columns),
          mExtension(rows),
          kStartPt(firstColumn),
          mStartPt(firstRow),
          strideW(stepW),
          strideH(stepH),
          filterW(tapsW),
          filterH(tapsH),
          dilationFilterW(gapW),
          dilationFilterH(gapH),
          enTranspose(transposes),
          enSmallK(smallK),
          padValue(value),
          filterSizeW(wideFilter),
          filterSizeH(tallFilter),
          fMatrixCtrl(rightImage) {}

    uint8_t padList[PAD_SIZE] = {};
    uint16_t l1H = 0, l1W = 0;
    uint16_t channelSize = 0;
    uint16_t kExtension = 0, mExtension = 0;
    uint16_t kStartPt = 0, mStartPt = 0;
    uint8_t strideW = 1, strideH = 1;
    uint8_t filterW = 1, filterH = 1;
    uint8_t dilationFilterW = 1, dilationFilterH = 1;
    bool enTranspose = false;
    bool enSmallK = false;
    T padValue{};
    bool filterSizeW = false, filterSizeH = false;
    bool fMatrixCtrl = false;
};

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params) {
    if (params.enSmallK) Vnpu::report_unsupported("LoadData with enSmallK");
    if (!ASCTUNE_REQUIRE("a 3D LoadData", LoadDataOfWindows, repeats, dst) ||
        !Vnpu::check_range("LoadData", Vnpu::range::kWindowStride, params.strideW) ||
        !Vnpu::check_range("LoadData", Vnpu::range::kWindowStride, params.strideH) ||
        !Vnpu::check_range("LoadData", Vnpu::range::kDilation, min(params.dilationFilterW, params.dilationFilterH)) ||
        !Vnpu::check_range("LoadData", Vnpu::range::kFirstWindow, params.mStartPt))
        return;
    if (config.isSetFMatrix)
        SetFmatrix(params.l1H, params.l1W, params.padList, static_cast<FmatrixMode>(params.fMatrixCtrl));
    if (config.isSetPadding) SetLoadDataPaddingValue(params.padValue);
    Vnpu::load_windows("LoadData", {dst.ref(),
                                    src.ref(),
                                    dst.kElementType,
                                    params.channelSize,
                                    params.mStartPt,
                                    params.mExtension,
                                    params.kStartPt,
                                    params.kExtension,
                                    {params.strideW, params.filterW + 256 * params.filterSizeW, params.dilationFilterW},
                                    {params.strideH, params.filterH + 256 * params.filterSizeH, params.dilationFilterH},
                                    params.enTranspose,
                                    params.fMatrixCtrl});
}

/// The same with its sizes packed into two words. The image and the padding come from their own calls.
struct LoadData3DParamsV2Pro {
    uint16_t channelSize = 0;
    bool enTranspose = false;
    bool enSmallK = false;
    bool filterSizeW = false, filterSizeH = false;
    bool fMatrixCtrl = false;
    uint64_t extConfig = 0;
    uint64_t filterConfig = 0x10101010101;
};

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params) {
    static constexpr IsResetLoad3dConfig kKeep = {false, false};
    const uint8_t pad[PAD_SIZE] = {};
    const uint64_t sizes = params.extConfig;
    const uint64_t filter = params.filterConfig;
    LoadData<T, kKeep>(dst, src,
                       LoadData3DParamsV2<uint8_t>(pad, 0, 0, params.channelSize, sizes, sizes >> 16, sizes >> 32,
                                                   sizes >> 48, filter, filter >> 8, filter >> 16, filter >> 24,
                                                   filter >> 32, filter >> 40, params.enTranspose, params.enSmallK, 0,
                                                   params.filterSizeW, params.filterSizeH, params.fMatrixCtrl));
}

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params) {
    if (Vnpu::require_arch("LoadDataWithStride", Vnpu::Arch::dav3510)) LoadData<T, config>(dst, src, params);
}
template <typename T>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params) {
    if (Vnpu::require_arch("LoadDataWithStride", Vnpu::Arch::dav3510)) LoadData(dst, src, params);
}

}  // namespace AscendC
