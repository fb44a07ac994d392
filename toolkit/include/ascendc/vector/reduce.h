// Memory-based reductions: of pairs, blocks, repeats and whole tensors.
#pragma once

#include "ascendc/vector/forms.h"

namespace AscendC {

enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

namespace asctune::api {

template <bool isSetMask, typename T, typename U>
void reduce_each(const char* name, AscendC::ReduceType type, ReduceScope scope, const AscendC::LocalTensor<T>& dst,
                 const AscendC::LocalTensor<U>& src, Mask mask, int64_t repeats, int32_t dst_step, int32_t block_stride,
                 int32_t repeat_stride, AscendC::ReduceOrder order = {}) {
    require_type_of<Form::repeats>(name, src.kElementType,
                                   scope == ReduceScope::repeat ? legal::ReduceRepeat : legal::ReduceDataBlock);
    // A sum of 16-bit integers has 32 bits.
    if (type == AscendC::ReduceType::SUM) require_type_of<Form::repeats>(name, dst.kElementType, legal::ReduceSum);
    reduce(name, static_cast<Reduction>(type), scope, static_cast<ReduceLayout>(order), vector(dst, 1, dst_step),
           vector(src, block_stride, repeat_stride), mask.over<isSetMask, U>(repeats));
}

}  // namespace asctune::api

namespace AscendC {

// clang-format off
#define ASCTUNE_REDUCE_EACH(Name, scope)                                                                               \
    template <ReduceType type, typename T, typename U, bool isSetMask = true>                                          \
    void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, Vnpu::Mask mask, int32_t repeats, int32_t dstStep, \
              int32_t blockStride, int32_t repeatStride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {         \
        Vnpu::reduce_each<isSetMask>(#Name, type, Vnpu::ReduceScope::scope, dst, src, mask, repeats, dstStep,          \
                                     blockStride, repeatStride, order);                                                \
    }

// The older names. Those of blocks and pairs take the repeats before the mask.
#define ASCTUNE_REDUCE_PARTS(Name, TYPE, scope)                                                                        \
    template <typename T, bool isSetMask = true>                                                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, Vnpu::Mask mask, int32_t dstStep, \
              int32_t blockStride, int32_t repeatStride) {                                                             \
        Vnpu::reduce_each<isSetMask>(#Name, ReduceType::TYPE, Vnpu::ReduceScope::scope, dst, src, mask, repeats,       \
                                     dstStep, blockStride, repeatStride);                                              \
    }
#define ASCTUNE_REDUCE_WHOLE(Name, TYPE)                                                                               \
    template <typename T, bool isSetMask = true, typename U = T>                                                       \
    void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, Vnpu::Mask mask, int32_t repeats, int32_t dstStep, \
              int32_t blockStride, int32_t repeatStride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {         \
        Vnpu::reduce_each<isSetMask>(#Name, ReduceType::TYPE, Vnpu::ReduceScope::repeat, dst, src, mask, repeats,      \
                                     dstStep, blockStride, repeatStride, order);                                       \
    }

#define ASCTUNE_REDUCE_ALL(Name, reduction)                                                                            \
    template <typename T, bool isSetMask = true>                                                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, int32_t count,         \
              bool withIndex = false) {                                                                                \
        ASCTUNE_REQUIRE(#Name, Name, count, src);                                                                      \
        Vnpu::reduce(#Name, Vnpu::Reduction::reduction, Vnpu::ReduceScope::all,                                        \
                     withIndex ? Vnpu::ReduceLayout::value_index : Vnpu::ReduceLayout::value, Vnpu::vector(dst),       \
                     Vnpu::vector(src), Vnpu::first_n<isSetMask>(count), Vnpu::vector(work));                          \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work, Vnpu::Mask mask,       \
              int32_t repeats, int32_t repeatStride, bool withIndex = false) {                                         \
        ASCTUNE_REQUIRE(#Name, Name, repeats, src);                                                                    \
        Vnpu::reduce(#Name, Vnpu::Reduction::reduction, Vnpu::ReduceScope::all,                                        \
                     withIndex ? Vnpu::ReduceLayout::value_index : Vnpu::ReduceLayout::value, Vnpu::vector(dst),       \
                     Vnpu::vector(src, 1, repeatStride), mask.over<true, T>(repeats, INT32_MAX), Vnpu::vector(work));  \
    }

ASCTUNE_REDUCE_EACH(ReducePairElem, pair)
ASCTUNE_REDUCE_EACH(ReduceDataBlock, block)
ASCTUNE_REDUCE_EACH(ReduceRepeat, repeat)
ASCTUNE_REDUCE_PARTS(PairReduceSum, SUM, pair)
ASCTUNE_REDUCE_PARTS(BlockReduceSum, SUM, block)
ASCTUNE_REDUCE_PARTS(BlockReduceMax, MAX, block)
ASCTUNE_REDUCE_PARTS(BlockReduceMin, MIN, block)
ASCTUNE_REDUCE_WHOLE(WholeReduceSum, SUM)
ASCTUNE_REDUCE_WHOLE(WholeReduceMax, MAX)
ASCTUNE_REDUCE_WHOLE(WholeReduceMin, MIN)
ASCTUNE_REDUCE_ALL(ReduceSum, sum)
ASCTUNE_REDUCE_ALL(ReduceMax, max)
ASCTUNE_REDUCE_ALL(ReduceMin, min)
// clang-format on

#undef ASCTUNE_REDUCE_EACH
#undef ASCTUNE_REDUCE_PARTS
#undef ASCTUNE_REDUCE_WHOLE
#undef ASCTUNE_REDUCE_ALL

template <typename T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, int32_t mask,
                     int32_t /*dstBlockStride*/, int32_t blockStride, int32_t dstStep, int32_t repeatStride) {
    WholeReduceSum<T, isSetMask>(dst, src, mask, repeats, dstStep, blockStride, repeatStride);
}

template <typename T>
T GetReduceRepeatSumSpr() {
    return Vnpu::from_bits<T>(Vnpu::vector_result(Vnpu::VectorResult::sum));
}
template <typename T>
void GetReduceRepeatMaxMinSpr(T& value) {
    value = Vnpu::from_bits<T>(Vnpu::vector_result(Vnpu::VectorResult::extreme));
}
template <typename T>
void GetReduceRepeatMaxMinSpr(T& value, T& index) {
    GetReduceRepeatMaxMinSpr(value);
    index = Vnpu::from_bits<T>(Vnpu::vector_result(Vnpu::VectorResult::extreme_index));
}
template <typename T>
T GetAccVal() {
    return GetReduceRepeatSumSpr<T>();
}
template <typename T, typename... Index>
void GetReduceMaxMinCount(T& value, Index&... index) {
    GetReduceRepeatMaxMinSpr<T>(value, index...);
}

}  // namespace AscendC
