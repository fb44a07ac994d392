// Gathers, scatters, transposes and interleaves within UB.
#pragma once

#include "ascendc/vector/arithmetic.h"
#include "ascendc/vector/fill.h"

namespace asctune::api {

template <typename T, size_t count>
void move_axes(const char* name, const AscendC::LocalTensor<T>& dst, const AscendC::LocalTensor<T>& src,
               const MoveAxis (&axes)[count]) {
    rearrange(name, dst.ref(), src.ref(), dst.kElementType, axes, count);
}

}  // namespace asctune::api

namespace AscendC {

template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
            int32_t count) {
    ASCTUNE_REQUIRE("Gather", Gather, count, dst);
    Vnpu::gather("Gather", Vnpu::vector(dst), src.ref() + base, offsets.ref(), Vnpu::first_n(count));
}
template <typename T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
            Vnpu::Mask mask, int64_t repeats, uint16_t repeatStride) {
    ASCTUNE_REQUIRE("Gather", Gather, repeats, dst);
    Vnpu::gather("Gather", Vnpu::vector(dst, 1, repeatStride), src.ref() + base, offsets.ref(),
                 mask.over<true, T>(repeats));
}
template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
             int32_t count) {
    ASCTUNE_REQUIRE("Scatter", Scatter, count, dst);
    Vnpu::scatter("Scatter", dst.ref() + base, Vnpu::vector(src), offsets.ref(), Vnpu::first_n(count));
}
template <typename T>
void Scatter(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets, uint32_t base,
             Vnpu::Mask mask, int64_t repeats, uint8_t repeatStride) {
    ASCTUNE_REQUIRE("Scatter", Scatter, repeats, dst);
    Vnpu::scatter("Scatter", dst.ref() + base, Vnpu::vector(src, 1, repeatStride), offsets.ref(),
                  mask.over<true, T>(repeats));
}

using GatherRepeatParams = BrcbRepeatParams;

template <typename T>
void Gatherb(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& offsets,
             int64_t repeats, const GatherRepeatParams& steps) {
    Vnpu::gather_blocks("Gatherb", Vnpu::vector(dst, steps.dstBlkStride, steps.dstRepStride), src.ref(), offsets.ref(),
                        repeats);
}

enum class GatherMaskMode : uint8_t { VERSION_V1, VERSION_V2 };
inline constexpr GatherMaskMode defaultGatherMaskMode = GatherMaskMode::VERSION_V2;

struct GatherMaskParams {
    constexpr GatherMaskParams() {}
    constexpr GatherMaskParams(uint8_t blockStride, uint16_t repeats, uint16_t repeatStride, uint8_t patternStride)
        : src0BlockStride(blockStride),
          repeatTimes(repeats),
          src0RepeatStride(repeatStride),
          src1RepeatStride(patternStride) {}

    uint8_t src0BlockStride = DEFAULT_BLK_STRIDE;
    uint16_t repeatTimes = 0;
    uint16_t src0RepeatStride = DEFAULT_REPEAT_STRIDE;
    uint8_t src1RepeatStride = DEFAULT_REPEAT_STRIDE;
};

template <typename T, typename U, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern, bool counts,
                uint32_t count, const GatherMaskParams& params, uint64_t& kept) {
    ASCTUNE_REQUIRE("GatherMask", GatherMask, count, dst);
    kept = Vnpu::compress("GatherMask", dst.ref(), Vnpu::vector(src, params.src0BlockStride, params.src0RepeatStride),
                          Vnpu::vector(pattern, 1, params.src1RepeatStride), counts ? count : 0,
                          counts && count == 0 ? 0 : params.repeatTimes);
}
template <typename T, GatherMaskMode mode = defaultGatherMaskMode>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint8_t pattern, bool counts, uint32_t count,
                const GatherMaskParams& params, uint64_t& kept) {
    ASCTUNE_REQUIRE("GatherMask", GatherMask, count, dst);
    kept = Vnpu::compress("GatherMask", dst.ref(), Vnpu::vector(src, params.src0BlockStride, params.src0RepeatStride),
                          Vnpu::immediate<uint8_t>(pattern), counts ? count : 0,
                          counts && count == 0 ? 0 : params.repeatTimes);
}

template <typename T>
void Interleave(const LocalTensor<T>& low, const LocalTensor<T>& high, const LocalTensor<T>& a, const LocalTensor<T>& b,
                int32_t count) {
    ASCTUNE_REQUIRE("Interleave", Interleave, count, low);
    const uint64_t pairs = static_cast<uint32_t>(count) / 2;
    Vnpu::move_axes("Interleave", low, a, {{pairs, 2, 1}});
    Vnpu::move_axes("Interleave", low[1], b, {{pairs, 2, 1}});
    Vnpu::move_axes("Interleave", high, a[pairs], {{pairs, 2, 1}});
    Vnpu::move_axes("Interleave", high[1], b[pairs], {{pairs, 2, 1}});
}
template <typename T>
void DeInterleave(const LocalTensor<T>& even, const LocalTensor<T>& odd, const LocalTensor<T>& src, int32_t count) {
    ASCTUNE_REQUIRE("DeInterleave", DeInterleave, count, src);
    const uint64_t pairs = static_cast<uint32_t>(count) / 2;
    // A destination that is also the source is written last.
    const bool oddFirst = even.GetPhyAddr() == src.GetPhyAddr();
    Vnpu::move_axes("DeInterleave", oddFirst ? odd : even, src[oddFirst ? 1 : 0], {{pairs, 1, 2}});
    Vnpu::move_axes("DeInterleave", oddFirst ? even : odd, src[oddFirst ? 0 : 1], {{pairs, 1, 2}});
}
template <typename T>
void DeInterleave(const LocalTensor<T>& even, const LocalTensor<T>& odd, const LocalTensor<T>& a,
                  const LocalTensor<T>& b, int32_t count) {
    DeInterleave(even, odd, a, count);
    DeInterleave(even[count / 2], odd[count / 2], b, count);
}

// clang-format off
enum class TransposeType : uint8_t {
    TRANSPOSE_TYPE_NONE, TRANSPOSE_NZ2ND_0213, TRANSPOSE_NZ2NZ_0213, TRANSPOSE_NZ2NZ_012_WITH_N, TRANSPOSE_NZ2ND_012_WITH_N,
    TRANSPOSE_NZ2ND_012_WITHOUT_N, TRANSPOSE_NZ2NZ_012_WITHOUT_N, TRANSPOSE_ND2ND_ONLY, TRANSPOSE_ND_UB_GM,
    TRANSPOSE_GRAD_ND_UB_GM, TRANSPOSE_ND2ND_B16, TRANSPOSE_NCHW2NHWC, TRANSPOSE_NHWC2NCHW,
    TRANSPOSE_ND2ND_021, TRANSPOSE_ND2ND_102, TRANSPOSE_ND2ND_210, TRANSPOSE_ND2NZ_WITH_INTLV
};
// clang-format on

struct TransposeParamsExt {
    uint16_t nSize = 0;
    uint16_t cSize = 0;
    uint16_t hSize = 0;
    uint16_t wSize = 0;
    TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src) {
    if (sizeof(PrimT<T>) != 2)
        return Vnpu::report_misuse("Transpose of a 16 x 16 block takes only 16-bit elements", "use TransDataTo5HD");
    Vnpu::move_axes("Transpose", dst, src, {{16, 1, 16}, {16, 16, 1}});
}
template <typename T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& /*scratch*/,
               const TransposeParamsExt& params) {
    const uint32_t channels = params.cSize;
    const uint32_t pixels = uint32_t{params.hSize} * params.wSize;
    const Vnpu::MoveAxis images{params.nSize, int64_t{channels} * pixels, int64_t{channels} * pixels};
    switch (params.transposeType) {
        case TransposeType::TRANSPOSE_TYPE_NONE: return;
        case TransposeType::TRANSPOSE_ND2ND_B16: return Transpose(dst, src);
        case TransposeType::TRANSPOSE_NCHW2NHWC:
            return Vnpu::move_axes("Transpose", dst, src, {{channels, 1, pixels}, {pixels, channels, 1}, images});
        case TransposeType::TRANSPOSE_NHWC2NCHW:
            return Vnpu::move_axes("Transpose", dst, src, {{pixels, 1, channels}, {channels, pixels, 1}, images});
        default:
            Vnpu::report_misuse("this Transpose does not take that transposeType",
                                "use ND2ND_B16, NCHW2NHWC or NHWC2NCHW");
    }
}

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;

struct TransDataTo5HDParams {
    constexpr TransDataTo5HDParams() {}
    constexpr TransDataTo5HDParams(bool dstHigh, bool srcHigh, uint8_t repeats, uint16_t dstStep, uint16_t srcStep)
        : dstHighHalf(dstHigh),
          srcHighHalf(srcHigh),
          repeatTimes(repeats),
          dstRepStride(dstStep),
          srcRepStride(srcStep) {}

    bool dstHighHalf = false;
    bool srcHighHalf = false;
    uint8_t repeatTimes = 1;
    uint16_t dstRepStride = 0;
    uint16_t srcRepStride = 0;
};

}  // namespace AscendC

namespace asctune::api {

/// `place(is_dst, row)` gives each of the 32 addresses.
template <typename T, typename Place>
void transpose_rows(const AscendC::TransDataTo5HDParams& params, Place place) {
    require_type_of<Form::repeats>("TransDataTo5HD", type_of<AscendC::PrimT<T>>(), legal::TransDataTo5HD);
    BlockTranspose transpose{{},
                             {},
                             type_of<AscendC::PrimT<T>>(),
                             params.dstHighHalf,
                             params.srcHighHalf,
                             params.repeatTimes,
                             params.dstRepStride,
                             params.srcRepStride};
    for (int row = 0; row < AscendC::NCHW_CONV_ADDR_LIST_SIZE; ++row) {
        transpose.dst[row] = place(true, row);
        transpose.src[row] = place(false, row);
    }
    transpose_blocks("TransDataTo5HD", transpose);
}

}  // namespace asctune::api

namespace AscendC {

template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&dst)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&src)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& params) {
    Vnpu::transpose_rows<T>(params, [&](bool isDst, int row) { return (isDst ? dst : src)[row].ref(); });
}
template <typename T>
void TransDataTo5HD(const uint64_t dst[], const uint64_t src[], const TransDataTo5HDParams& params) {
    Vnpu::transpose_rows<T>(
        params, [&](bool isDst, int row) { return Vnpu::local_tensor(Vnpu::Space::ub, (isDst ? dst : src)[row], 0); });
}
template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& dst, const LocalTensor<uint64_t>& src,
                    const TransDataTo5HDParams& params) {
    Vnpu::transpose_rows<T>(params, [&](bool isDst, int row) {
        return Vnpu::local_tensor(Vnpu::Space::ub, (isDst ? dst : src).GetValue(row), 0);
    });
}

/// For each output row, sums `horizontal` gathered repeats, each weighted by one value or by one for each block.
template <typename T>
void BilinearInterpolation(const LocalTensor<T>& dst, const LocalTensor<T>& table, const LocalTensor<uint32_t>& offsets,
                           const LocalTensor<T>& weights, Vnpu::Mask mask, uint8_t horizontal, bool weightPerBlock,
                           uint16_t blockStride, uint16_t rowStep, uint8_t rows,
                           const LocalTensor<uint8_t>& /*scratch*/) {
    Vnpu::estimated_call("BilinearInterpolation");
    const LocalTensor<T> gathered(Vnpu::library_scratch(), TPosition::VECCALC);
    for (uint32_t step = 0; step < uint32_t{rows} * horizontal; ++step) {
        const LocalTensor<T> out = dst[step / horizontal * rowStep];
        if (step % horizontal == 0) Duplicate(out, 0, mask, 1, blockStride, DEFAULT_REPEAT_STRIDE);
        Gatherb(gathered, table, offsets[8 * step], 1, {});
        for (uint32_t block = 0; block < 8; ++block) {
            Muls(gathered[16 * block], gathered[16 * block], weights.GetValue(weightPerBlock ? 8 * step + block : step),
                 16);
        }
        Vnpu::elementwise("BilinearInterpolation", Vnpu::Op::add, Vnpu::vector(out, blockStride),
                          Vnpu::vector(out, blockStride), Vnpu::vector(gathered), mask.over<true, T>(1));
    }
}

}  // namespace AscendC
