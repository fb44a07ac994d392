// Filling and copying within UB.
#pragma once

#include "ascendc/vector/forms.h"
#include "npu/abi/sync.h"

namespace asctune::api {

/// On dav-2201 the scalar unit writes the first elements of a sequence, and the vector unit waits for them.
inline void begin_with_scalar_stores(const char* name) {
    if (kArch != Arch::dav2201) return;
    need_pipe(name);
    imply_order(Pipe::scalar, Pipe::vec);
}

}  // namespace asctune::api

namespace AscendC {

template <typename T, bool isSetMask = true, typename Value>
void Duplicate(const LocalTensor<T>& dst, const Value& value, int32_t count) {
    ASCTUNE_REQUIRE("Duplicate", Duplicate, count, dst);
    Vnpu::Operand source;
    if constexpr (Vnpu::kIsTensor<Value>) {
        source = Vnpu::with_scalar<0>("Duplicate", value, dst).a;
    } else {
        source = Vnpu::immediate<T>(value);
    }
    Vnpu::elementwise("Duplicate", Vnpu::Op::copy, Vnpu::vector(dst), source, {}, Vnpu::first_n(count));
}
template <typename T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, PrimT<T> value, Vnpu::Mask mask, int64_t repeats, uint16_t blockStride,
               uint8_t repeatStride) {
    ASCTUNE_REQUIRE("Duplicate", Duplicate, repeats, dst);
    Vnpu::elementwise("Duplicate", Vnpu::Op::copy, Vnpu::vector(dst, blockStride, repeatStride),
                      Vnpu::immediate<T>(value), {}, mask.over<isSetMask, T>(repeats));
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, PrimT<T> first, int32_t count) {
    ASCTUNE_REQUIRE("CreateVecIndex", CreateVecIndex, count, dst);
    Vnpu::begin_with_scalar_stores("CreateVecIndex");
    Vnpu::iota("CreateVecIndex", Vnpu::vector(dst), Vnpu::immediate<T>(first), Vnpu::first_n(count));
}
template <typename T>
void CreateVecIndex(const LocalTensor<T>& dst, PrimT<T> first, Vnpu::Mask mask, int64_t repeats, uint16_t blockStride,
                    uint8_t repeatStride) {
    ASCTUNE_REQUIRE("CreateVecIndex", CreateVecIndex, repeats, dst);
    Vnpu::begin_with_scalar_stores("CreateVecIndex");
    Vnpu::iota("CreateVecIndex", Vnpu::vector(dst, blockStride, repeatStride), Vnpu::immediate<T>(first),
               mask.over<true, T>(repeats));
}

struct BrcbRepeatParams {
    constexpr BrcbRepeatParams() {}
    constexpr BrcbRepeatParams(uint16_t blockStride, uint16_t repeatStride)
        : dstBlkStride(blockStride), dstRepStride(repeatStride) {}

    uint16_t dstBlkStride = DEFAULT_BLK_STRIDE;
    uint16_t dstRepStride = DEFAULT_REPEAT_STRIDE;
};

template <typename T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeats, const BrcbRepeatParams& steps) {
    Vnpu::check_range("Brcb", Vnpu::range::kBlockStride, steps.dstBlkStride);
    Vnpu::broadcast_blocks("Brcb", Vnpu::vector(dst, steps.dstBlkStride, steps.dstRepStride), src.ref(), repeats);
}

struct CopyRepeatParams {
    constexpr CopyRepeatParams() {}
    constexpr CopyRepeatParams(uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat)
        : dstStride(dstBlock), srcStride(srcBlock), dstRepeatSize(dstRepeat), srcRepeatSize(srcRepeat) {}

    uint16_t dstStride = 0;
    uint16_t srcStride = 0;
    uint16_t dstRepeatSize = DEFAULT_REPEAT_STRIDE;
    uint16_t srcRepeatSize = DEFAULT_REPEAT_STRIDE;
};

template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t count) {
    ASCTUNE_REQUIRE("Copy", Copy, count, dst);
    Vnpu::require_arch("Copy with a count", Vnpu::Arch::dav3510);
    Vnpu::elementwise("Copy", Vnpu::Op::copy, Vnpu::vector(dst), Vnpu::vector(src), {}, Vnpu::first_n(count));
}
template <typename T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, Vnpu::Mask mask, int64_t repeats,
          const CopyRepeatParams& steps) {
    ASCTUNE_REQUIRE("Copy", Copy, repeats, dst);
    Vnpu::check_range("Copy", Vnpu::range::kCopyRepeatStride, max(steps.dstRepeatSize, steps.srcRepeatSize));
    Vnpu::copy_repeats("Copy", Vnpu::vector(dst, steps.dstStride, steps.dstRepeatSize),
                       Vnpu::vector(src, steps.srcStride, steps.srcRepeatSize), mask.over<isSetMask, T>(repeats));
}

}  // namespace AscendC
