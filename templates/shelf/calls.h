// From asctune's shelf (Apache-2.0): calls on whole tiles, for dav-2201. Each ends with a barrier of the vector pipe.
#pragma once

#define ASCTUNE_SHELF_ARCH 2201
#include "copies.h"

namespace asctune_shelf {

using AscendC::CMPMODE;
using AscendC::RoundMode;

constexpr uint32_t kBlockLanes = kBlockBytes / sizeof(float);
constexpr uint32_t kMostRepeats = 255;

// Calls take the gaps between the lines along, and whole repeats, which comparisons need.
__aicore__ inline int32_t Count(const Shape& shape) { return RoundUp(shape.Flat().width, kLanes); }

// An operand that may be the same in all lines, or in all lanes.
template <typename T>
struct Spread {
    using Operand = Spread;
    static constexpr int32_t kPitch = -1;

    __aicore__ inline Spread(const LocalTensor<T>& whole, int32_t down = kPitch, uint32_t across = 1)
        : tensor(whole), lineStep(down), laneStep(across) {}

    LocalTensor<T> tensor;
    int32_t lineStep;
    uint32_t laneStep;
};

template <typename T>
__aicore__ inline Spread<T> PerLane(const LocalTensor<T>& values) {
    return {values, 0, 1};
}

// `blocks` gets a block of each value.
template <typename T>
__aicore__ inline Spread<T> PerLine(const LocalTensor<T>& values, const Slots<float>& blocks, const Shape& shape) {
    AscendC::Brcb(As<T>(blocks[0]), values, static_cast<uint8_t>(Parts(shape.lines, kBlockLanes)), {1, kBlockLanes});
    AwaitVector();
    return {As<T>(blocks[0]), kBlockLanes, 0};
}

// Covers a tile with few calls, whose repeats go either down its lines or along its lanes.
class Sweep {
public:
    __aicore__ inline explicit Sweep(const Shape& shape)
        : shape_(shape),
          goesDown_(shape.pitch / kBlockLanes <= kMostRepeats &&
                    Parts(shape.width, kLanes) <= shape.lines * (shape.width % kLanes == 0 ? 1 : 2)) {}

    __aicore__ inline bool Next() {
        if (goesDown_ && (line_ += repeats) == shape_.lines) line_ = 0, lane_ += mask;
        if (!goesDown_ && (lane_ += repeats * mask) == shape_.width) lane_ = 0, ++line_;
        if (line_ >= shape_.lines || lane_ >= shape_.width) return false;
        mask = Least(kLanes, shape_.width - lane_);
        repeats = Least(kMostRepeats, goesDown_ ? shape_.lines - line_ : (shape_.width - lane_) / mask);
        return true;
    }
    template <typename T>
    __aicore__ inline LocalTensor<T> At(const Spread<T>& operand) const {
        return operand.tensor[line_ * LineStep(operand) + lane_ * operand.laneStep];
    }
    template <typename T>
    __aicore__ inline uint8_t RepeatStride(const Spread<T>& operand) const {
        return goesDown_ ? LineStep(operand) / kBlockLanes : operand.laneStep * kLanes / kBlockLanes;
    }

    uint64_t mask = 0;
    uint8_t repeats = 0;

private:
    template <typename T>
    __aicore__ inline uint32_t LineStep(const Spread<T>& operand) const {
        return operand.lineStep < 0 ? shape_.pitch : operand.lineStep;
    }

    Shape shape_;
    bool goesDown_;
    uint32_t line_ = 0;
    uint32_t lane_ = 0;
};

// clang-format off
#define ASCTUNE_SHELF_UNARY(Name)                                                                                      \
    __aicore__ inline void Name(const LocalTensor<float>& to, const LocalTensor<float>& a, const Shape& shape) {       \
        AscendC::Name(to, a, Count(shape));                                                                            \
        AwaitVector();                                                                                                 \
    }
#define ASCTUNE_SHELF_SCALAR(Name)                                                                                     \
    template <typename T>                                                                                              \
    __aicore__ inline void Name(const LocalTensor<T>& to, const LocalTensor<T>& a, T b, const Shape& shape) {          \
        AscendC::Name(to, a, b, Count(shape));                                                                         \
        AwaitVector();                                                                                                 \
    }
#define ASCTUNE_SHELF_BINARY(Name)                                                                                     \
    template <typename T>                                                                                              \
    __aicore__ inline void Name(const LocalTensor<T>& to, const LocalTensor<T>& a, const LocalTensor<T>& b, const Shape& shape) { \
        AscendC::Name(to, a, b, Count(shape));                                                                         \
        AwaitVector();                                                                                                 \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    __aicore__ inline void Name(const LocalTensor<T>& to, const typename Spread<T>::Operand& a,                        \
                                const typename Spread<T>::Operand& b, const Shape& shape) {                            \
        for (Sweep sweep(shape); sweep.Next();) {                                                                      \
            const AscendC::BinaryRepeatParams steps(1, a.laneStep, b.laneStep, sweep.RepeatStride<T>(to),              \
                                                    sweep.RepeatStride(a), sweep.RepeatStride(b));                     \
            AscendC::Name(sweep.At<T>(to), sweep.At(a), sweep.At(b), sweep.mask, sweep.repeats, steps);                \
        }                                                                                                              \
        AwaitVector();                                                                                                 \
    }
ASCTUNE_SHELF_UNARY(Abs) ASCTUNE_SHELF_UNARY(Exp) ASCTUNE_SHELF_UNARY(Ln) ASCTUNE_SHELF_UNARY(Sqrt)
ASCTUNE_SHELF_SCALAR(Adds) ASCTUNE_SHELF_SCALAR(Muls) ASCTUNE_SHELF_SCALAR(Mins) ASCTUNE_SHELF_SCALAR(Maxs)
ASCTUNE_SHELF_BINARY(Add) ASCTUNE_SHELF_BINARY(Sub) ASCTUNE_SHELF_BINARY(Mul) ASCTUNE_SHELF_BINARY(Div)
ASCTUNE_SHELF_BINARY(Min) ASCTUNE_SHELF_BINARY(Max)
#undef ASCTUNE_SHELF_UNARY
#undef ASCTUNE_SHELF_SCALAR
#undef ASCTUNE_SHELF_BINARY
    // clang-format on

    template <typename T>
    __aicore__
    inline void Expand(const LocalTensor<T>& to, const typename Spread<T>::Operand& from, const Shape& shape) {
    for (Sweep sweep(shape); sweep.Next();) {
        const AscendC::CopyRepeatParams steps(1, from.laneStep, sweep.RepeatStride<T>(to), sweep.RepeatStride(from));
        AscendC::Copy(sweep.At<T>(to), sweep.At(from), sweep.mask, sweep.repeats, steps);
    }
    AwaitVector();
}

template <typename T>
__aicore__ inline void Expand(const LocalTensor<T>& to, T value, const Shape& shape) {
    AscendC::Duplicate(to, value, Count(shape));
    AwaitVector();
}

// Each lane gets its index, from `first`.
__aicore__ inline void CountFrom(const LocalTensor<int32_t>& to, const Ramp& ramp, int32_t first, const Shape& shape) {
    if (shape.lines > 1) Expand(to, PerLane(ramp.Values()), shape);
    Adds(to, shape.lines > 1 ? to : ramp.Values(), first, shape);
}

template <RoundMode mode, typename To, typename From>
__aicore__ inline void Round(const LocalTensor<To>& to, const LocalTensor<From>& from, const Shape& shape) {
    AscendC::Cast(to, from, mode, Count(shape));
    AwaitVector();
}

// A mask has a bit for each element.
using Mask = LocalTensor<uint8_t>;

template <CMPMODE mode, typename T>
__aicore__ inline void Compare(const Mask& to, const LocalTensor<T>& a, const LocalTensor<T>& b, const Shape& shape) {
    AscendC::Compare(to, a, b, mode, Count(shape));
    AwaitVector();
}

template <CMPMODE mode>
__aicore__ inline void Compares(const Mask& to, const LocalTensor<float>& a, float b, const Shape& shape) {
    AscendC::Compares(to, a, b, mode, Count(shape));
    AwaitVector();
}

__aicore__ inline void And(const Mask& to, const Mask& a, const Mask& b, const Shape& shape) {
    AscendC::And(As<uint16_t>(to), As<uint16_t>(a), As<uint16_t>(b), Count(shape) / 16);
    AwaitVector();
}

__aicore__ inline void Or(const Mask& to, const Mask& a, const Mask& b, const Shape& shape) {
    AscendC::Or(As<uint16_t>(to), As<uint16_t>(a), As<uint16_t>(b), Count(shape) / 16);
    AwaitVector();
}

__aicore__ inline void Not(const Mask& to, const Mask& a, const Shape& shape) {
    AscendC::Not(As<uint16_t>(to), As<uint16_t>(a), Count(shape) / 16);
    AwaitVector();
}

template <typename T>
__aicore__ inline void Select(const LocalTensor<T>& to, const Mask& mask, const LocalTensor<T>& a,
                              const LocalTensor<T>& b, const Shape& shape) {
    AscendC::Select(As<float>(to), mask, As<float>(a), As<float>(b), AscendC::SELMODE::VSEL_TENSOR_TENSOR_MODE,
                    Count(shape));
    AwaitVector();
}

// Bytes go by way of `halves`.
template <typename Work, typename T>
__aicore__ inline void Widen(const LocalTensor<Work>& to, const LocalTensor<T>& from, const Shape& shape,
                             const LocalTensor<half>& halves = {}) {
    if constexpr (sizeof(T) == 1) {
        Round<RoundMode::CAST_NONE>(halves, from, shape);
        Round<RoundMode::CAST_NONE>(to, halves, shape);
    } else {
        Round<RoundMode::CAST_NONE>(to, from, shape);
    }
}

template <typename Work, typename T>
__aicore__ inline void Narrow(const LocalTensor<T>& to, const LocalTensor<Work>& from, const Shape& shape,
                              const LocalTensor<half>& halves = {}) {
    if constexpr (kSame<T, Work>) {
        Expand(to, from, shape.Flat());
    } else if constexpr (sizeof(T) == 1) {
        Round<RoundMode::CAST_RINT>(halves, from, shape);
        Round<RoundMode::CAST_RINT>(to, halves, shape);
    } else {
        Round<sizeof(T) == 8 ? RoundMode::CAST_NONE : RoundMode::CAST_RINT>(to, from, shape);
    }
}

template <typename Work, typename T>
__aicore__ inline void Widen(const LocalTensor<Work>& to, const StagedSlots<T>& from, uint32_t slot,
                             const Staging& staging, const Shape& shape, const Ramp& ramp) {
    const LocalTensor<Work> wide = sizeof(T) == 4 ? As<Work>(from[slot]) : As<Work>(from.wide[0]);
    if constexpr (sizeof(T) == 1) Widen(wide, from[slot], staging.window.shape, from.halves[0]);
    if constexpr (sizeof(T) == 2) Widen(wide, from[slot], staging.window.shape);
    const LocalTensor<uint32_t> offsets = ramp.Times(staging.laneStep * sizeof(Work), shape.width);
    for (uint32_t line = 0; line < shape.lines; ++line)
        AscendC::Gather(to[line * shape.pitch], wide, offsets, line * staging.lineStep * sizeof(Work), shape.width);
    AwaitVector();
}

template <typename Work, typename T>
__aicore__ inline void Narrow(const StagedSlots<T>& to, uint32_t slot, const LocalTensor<Work>& from,
                              const Staging& staging, const Shape& shape, const Ramp& ramp) {
    const LocalTensor<Work> wide = sizeof(T) == 4 ? As<Work>(to[slot]) : As<Work>(to.wide[0]);
    const LocalTensor<uint32_t> offsets = ramp.Times(shape.pitch * sizeof(Work), shape.lines);
    for (uint32_t lane = 0; lane < shape.width; ++lane)
        AscendC::Gather(wide[lane * staging.laneStep], from, offsets, lane * sizeof(Work), shape.lines);
    AwaitVector();
    if constexpr (sizeof(T) == 1) Narrow(to[slot], wide, staging.window.shape, to.halves[0]);
    if constexpr (sizeof(T) == 2 || sizeof(T) == 8) Narrow(to[slot], wide, staging.window.shape);
}

}  // namespace asctune_shelf

#include "call_folds.h"
