// From asctune's shelf (Apache-2.0): copies between global memory and tiles.
#pragma once

#include "tiles.h"

namespace asctune_shelf {

constexpr bool kCanScatter = ASCTUNE_SHELF_ARCH == 3510;

// A run of elements for each line of `shape`. They start `stride` apart in global memory.
struct Window {
    int64_t first;
    Shape shape;
    int64_t stride = 0;
};

// The window in as few bursts as a copy's parameters can describe.
template <typename T>
class Bursts {
public:
    __aicore__ inline explicit Bursts(const Window& window) : window_(window) {
        const Shape& shape = window.shape;
        if (window.stride == shape.width && shape.pitch == shape.width) window_.shape = shape.Flat();
        const int64_t gap = (window.stride - shape.width) * static_cast<int64_t>(sizeof(T));
        most_ = window_.shape.lines == 1 || gap < 0 || gap > UINT32_MAX ? 1 : 4095;
        globalGap_ = most_ == 1 ? 0 : gap;
        localGap_ = most_ == 1 ? 0 : (shape.pitch - shape.width) * sizeof(T) / kBlockBytes;
    }
    __aicore__ inline bool Next() {
        line_ += count_;
        count_ = Least(most_, window_.shape.lines - line_);
        return count_ > 0;
    }
    __aicore__ inline int64_t Global() const { return window_.first + line_ * window_.stride; }
    __aicore__ inline uint32_t Local() const { return line_ * window_.shape.pitch; }
    __aicore__ inline AscendC::DataCopyExtParams Params(bool inward) const {
        return {static_cast<uint16_t>(count_), static_cast<uint32_t>(window_.shape.width * sizeof(T)),
                inward ? globalGap_ : localGap_, inward ? localGap_ : globalGap_, 0};
    }

private:
    Window window_;
    uint32_t most_;
    uint32_t globalGap_;
    uint32_t localGap_;
    uint32_t line_ = 0;
    uint32_t count_ = 0;
};

template <typename T>
__aicore__ inline void CopyIn(const LocalTensor<T>& to, GM_ADDR from, const Window& window, bool bypassL2 = false) {
    for (Bursts<T> bursts(window); bursts.Next();) {
        GlobalTensor<T> source = GlobalAt<T>(from, bursts.Global());
        if (bypassL2) source.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
        AscendC::DataCopyPad(to[bursts.Local()], source, bursts.Params(true), AscendC::DataCopyPadExtParams<T>());
    }
}

template <typename T>
__aicore__ inline void CopyOut(GM_ADDR to, const LocalTensor<T>& from, const Window& window) {
    for (Bursts<T> bursts(window); bursts.Next();)
        AscendC::DataCopyPad(GlobalAt<T>(to, bursts.Global()), from[bursts.Local()], bursts.Params(false));
}

// One element, for the scalar unit. Short types come as floats.
template <typename T>
__aicore__ inline auto Read(GM_ADDR tensor, int64_t offset) {
    const T value = GlobalAt<T>(tensor, offset).GetValue(0);
    if constexpr (kSame<T, bfloat16_t>) {
        return AscendC::ToFloat(value);
    } else if constexpr (kSame<T, half>) {
        return static_cast<float>(value);
    } else if constexpr (sizeof(T) < sizeof(float)) {
        return static_cast<float>(static_cast<int32_t>(value));
    } else {
        return value;
    }
}

// A tile whose lanes are not contiguous in global memory. It is copied as it lies there, and rearranged in UB.
struct Staging {
    Window window;
    uint32_t lineStep;  // From one line to the next, in the copy.
    uint32_t laneStep;
    uint32_t elements;
};

// The lines are contiguous. With `isStored`, the copy holds no elements but the tile's.
template <typename T>
__host__ __aicore__ inline Staging Transposed(int64_t first, Shape shape, int64_t laneStride, bool isStored = false) {
    // An odd number of blocks keeps the lanes of a gather in different banks.
    const uint32_t block = Most(kBlockBytes / sizeof(T), 8);
    const uint32_t padded = (Parts(shape.lines, block) | 1) * block;
    const uint32_t step = static_cast<uint32_t>(laneStride);
    if (isStored ? kCanScatter && laneStride == shape.lines : laneStride <= padded) {
        const uint32_t span = (shape.width - 1) * step + shape.lines;
        return {{first, {1, span, span}}, 1, step, span + padded};
    }
    return {{first, {shape.width, shape.lines, padded}, laneStride}, 1, padded, shape.width * padded};
}

// The lanes are a few elements apart.
template <typename T>
__host__ __aicore__ inline Staging Stepped(int64_t first, Shape shape, int64_t lineStride, uint32_t laneStride) {
    const uint32_t run = (shape.width - 1) * laneStride + 1;
    const uint32_t pitch = RoundUp(run, Most(kBlockBytes / sizeof(T), 8));
    return {{first, {shape.lines, run, pitch}, lineStride}, pitch, laneStride, shape.lines * pitch};
}

// The slots of such copies, and room for one of them in 32-bit elements, and in halves.
template <typename T>
struct StagedSlots : Slots<T> {
    __host__ __aicore__ inline StagedSlots(uint32_t& next, uint32_t count, const Staging& largest)
        : Slots<T>(next, count, largest.elements),
          wide(next, sizeof(T) != 4, largest.elements),
          halves(next, sizeof(T) == 1 && !kCanScatter, largest.elements) {}

    Slots<float> wide;
    Slots<half> halves;
};

}  // namespace asctune_shelf
