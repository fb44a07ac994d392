// Memory-based conversion and quantisation.
#pragma once

#include "ascendc/vector/forms.h"

namespace AscendC {

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, int32_t count) {
    ASCTUNE_REQUIRE("Cast", Cast, count, dst);
    ASCTUNE_REQUIRE("Cast", Cast, count, src);
    Vnpu::cast("Cast", Vnpu::vector(dst), Vnpu::vector(src), Vnpu::first_n(count), {Vnpu::rounding_of(mode)});
}
template <typename T, typename U, bool isSetMask = true>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, RoundMode mode, Vnpu::Mask mask, int64_t repeats,
          const UnaryRepeatParams& steps) {
    ASCTUNE_REQUIRE("Cast", Cast, repeats, dst);
    ASCTUNE_REQUIRE("Cast", Cast, repeats, src);
    Vnpu::cast("Cast", Vnpu::vector(dst, steps.dstBlkStride, steps.dstRepStride),
               Vnpu::vector(src, steps.srcBlkStride, steps.srcRepStride),
               mask.over<isSetMask, Vnpu::Wider<T, U>>(repeats), {Vnpu::rounding_of(mode)});
}

template <typename T, RoundMode mode>
void Truncate(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {
    Vnpu::require_arch("Truncate", Vnpu::Arch::dav3510);
    Vnpu::cast("Truncate", Vnpu::vector(dst), Vnpu::vector(src), Vnpu::first_n(count),
               {Vnpu::rounding_of(mode), false, true});
}

inline constexpr uint8_t VDEQ_TENSOR_SIZE = 16;

struct VdeqInfo {
    VdeqInfo() = default;
    VdeqInfo(const float scales[], const int16_t offsets[], const bool signs[]) {
        for (int i = 0; i < VDEQ_TENSOR_SIZE; ++i) {
            vdeqScale[i] = scales[i];
            vdeqOffset[i] = offsets[i];
            vdeqSignMode[i] = signs[i];
        }
    }

    float vdeqScale[VDEQ_TENSOR_SIZE] = {};
    int16_t vdeqOffset[VDEQ_TENSOR_SIZE] = {};
    bool vdeqSignMode[VDEQ_TENSOR_SIZE] = {};
};

}  // namespace AscendC

namespace asctune::api {

inline uint64_t dequantization_word(float scale, int16_t offset, bool is_signed) {
    return bits_of(scale) | (static_cast<uint64_t>(offset) & 0x1ff) << 37 | uint64_t{is_signed} << 46;
}

template <bool per_lane, bool high_half>
void cast_dequant(const Operand& dst, const Operand& src, const Extent& extent) {
    if (src.type == DType::i32) return cast("CastDequant", dst, src, extent, {});
    dequantize("CastDequant", dst, src, extent, per_lane, high_half);
}

}  // namespace asctune::api

namespace AscendC {

inline void SetDeqScale(half scale) { Vnpu::set_dequantization(Vnpu::bits_of(scale)); }
inline void SetDeqScale(float scale, int16_t offset, bool isSigned) {
    Vnpu::set_dequantization(Vnpu::dequantization_word(scale, offset, isSigned));
}
template <typename T>
void SetDeqScale(const LocalTensor<T>& table, const VdeqInfo& info) {
    for (int i = 0; i < VDEQ_TENSOR_SIZE; ++i)
        table.SetValue(i, Vnpu::dequantization_word(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]));
    Vnpu::order(Vnpu::Pipe::scalar, Vnpu::Pipe::vec);
    Vnpu::set_dequantization(static_cast<uint32_t>(table.GetPhyAddr()) / ONE_BLK_SIZE);
}

#define ASCTUNE_CAST_DEQUANT(Name)                                                                           \
    template <typename T, typename U, bool isVecDeq = true, bool halfBlock = true>                           \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, int32_t count) {                         \
        Vnpu::cast_dequant<isVecDeq, halfBlock>(Vnpu::vector(dst), Vnpu::vector(src), Vnpu::first_n(count)); \
    }                                                                                                        \
    template <typename T, typename U, bool isSetMask = true, bool isVecDeq = true, bool halfBlock = true>    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, Vnpu::Mask mask, int64_t repeats,        \
              const UnaryRepeatParams& steps) {                                                              \
        Vnpu::cast_dequant<isVecDeq, halfBlock>(Vnpu::vector(dst, steps.dstBlkStride, steps.dstRepStride),   \
                                                Vnpu::vector(src, steps.srcBlkStride, steps.srcRepStride),   \
                                                mask.over<isSetMask, U>(repeats));                           \
    }
ASCTUNE_CAST_DEQUANT(CastDequant)
ASCTUNE_CAST_DEQUANT(CastDeq)
#undef ASCTUNE_CAST_DEQUANT

}  // namespace AscendC
