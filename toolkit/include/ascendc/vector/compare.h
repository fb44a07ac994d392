// Memory-based comparison and selection.
#pragma once

#include "ascendc/vector/forms.h"

namespace AscendC {

enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

}  // namespace AscendC

namespace asctune::api {

inline void compare_pair(const char* name, AscendC::CMPMODE mode, const Operand& dst, const SourcePair& sources,
                         const Extent& extent) {
    compare(name, static_cast<Comparison>(mode), dst, sources.a, sources.b, extent);
}

template <typename A, typename B>
constexpr const auto& tensor_among(const A& a, const B& b) {
    if constexpr (kIsTensor<A>) {
        return a;
    } else {
        return b;
    }
}

template <typename T>
SourcePair strided(const AscendC::LocalTensor<T>& a, const AscendC::LocalTensor<T>& b,
                   const AscendC::BinaryRepeatParams& steps) {
    return {vector(a, steps.src0BlkStride, steps.src0RepStride), vector(b, steps.src1BlkStride, steps.src1RepStride)};
}

template <int scalar_index, typename T, typename A, typename B>
void select_from(const AscendC::LocalTensor<T>& dst, const Operand& selector, const A& a, const B& b,
                 AscendC::SELMODE mode, const Extent& extent, const AscendC::BinaryRepeatParams& steps = {}) {
    const SourcePair sources = [&] {
        if constexpr (kIsTensor<A> && kIsTensor<B>) {
            if (mode != AscendC::SELMODE::VSEL_TENSOR_SCALAR_MODE) return strided(a, b, steps);
        }
        return with_scalar<scalar_index>("Select", a, b, steps.src0BlkStride, steps.src0RepStride);
    }();
    select("Select", vector(dst, steps.dstBlkStride, steps.dstRepStride), selector,
           mode == AscendC::SELMODE::VSEL_CMPMASK_SPR, sources.a, sources.b, extent);
}

}  // namespace asctune::api

namespace AscendC {

template <typename T, typename U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode, int32_t count) {
    ASCTUNE_REQUIRE("Compare", Compare, count, a);
    ASCTUNE_REQUIRE("the result of Compare", CompareResult, count, dst);
    Vnpu::compare_pair("Compare", mode, Vnpu::vector(dst), Vnpu::strided(a, b, {}), Vnpu::first_n(count));
}
template <typename T, typename U, bool isSetMask = true>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode, Vnpu::Mask mask,
             int64_t repeats, const BinaryRepeatParams& steps) {
    ASCTUNE_REQUIRE("Compare", Compare, repeats, a);
    ASCTUNE_REQUIRE("the result of Compare", CompareResult, repeats, dst);
    Vnpu::compare_pair("Compare", mode, Vnpu::vector(dst), Vnpu::strided(a, b, steps),
                       mask.over<isSetMask, T>(repeats));
}
template <typename T, bool isSetMask = true>
void Compare(const LocalTensor<T>& a, const LocalTensor<T>& b, CMPMODE mode, Vnpu::Mask mask,
             const BinaryRepeatParams& steps) {
    ASCTUNE_REQUIRE("Compare into the register", CompareIntoRegister, repeats, a);
    Vnpu::compare_pair("Compare", mode, {}, Vnpu::strided(a, b, steps), mask.over<isSetMask, T>(1));
}

// clang-format off
#define ASCTUNE_COMPARE_SCALAR(Name)                                                                                   \
    template <typename = BinaryDefaultType, typename = BinaryDefaultType, bool isSetMask = true,                       \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename A, typename B>                  \
    void Name(const LocalTensor<U>& dst, const A& a, const B& b, CMPMODE mode, int32_t count) {                        \
        ASCTUNE_REQUIRE(#Name, Compare, count, Vnpu::tensor_among(a, b));                                              \
        ASCTUNE_REQUIRE("the result of " #Name, ComparesResult, count, dst);                                           \
        Vnpu::compare_pair(#Name, mode, Vnpu::vector(dst), Vnpu::with_scalar<config.scalarTensorIndex>(#Name, a, b),   \
                           Vnpu::first_n(count));                                                                      \
    }                                                                                                                  \
    template <typename = BinaryDefaultType, typename = BinaryDefaultType, bool isSetMask = true,                       \
              const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename U, typename A, typename B>                  \
    void Name(const LocalTensor<U>& dst, const A& a, const B& b, CMPMODE mode, Vnpu::Mask mask, int64_t repeats,       \
              const UnaryRepeatParams& steps) {                                                                        \
        ASCTUNE_REQUIRE(#Name, Compare, repeats, Vnpu::tensor_among(a, b));                                            \
        ASCTUNE_REQUIRE("the result of " #Name, ComparesResult, repeats, dst);                                         \
        using Element = typename std::conditional_t<Vnpu::kIsTensor<A>, A, B>::PrimType;                               \
        Vnpu::compare_pair(#Name, mode, Vnpu::vector(dst),                                                             \
                           Vnpu::with_scalar<config.scalarTensorIndex>(#Name, a, b, steps.srcBlkStride, steps.srcRepStride), \
                           mask.over<isSetMask, Element>(repeats));                                                    \
    }
#define ASCTUNE_COMPARISON(symbol, MODE)                                                                               \
    template <typename T>                                                                                              \
    auto operator symbol(const LocalTensor<T>& a, const LocalTensor<T>& b) {                                           \
        const auto apply = [a, b](const auto& dst) { Compare(dst, a, b, CMPMODE::MODE, a.GetSize()); };                \
        return Vnpu::Expression<decltype(apply)>{apply};                                                               \
    }

ASCTUNE_COMPARE_SCALAR(Compares)
ASCTUNE_COMPARE_SCALAR(CompareScalar)
ASCTUNE_COMPARISON(<, LT)
ASCTUNE_COMPARISON(>, GT)
ASCTUNE_COMPARISON(<=, LE)
ASCTUNE_COMPARISON(>=, GE)
ASCTUNE_COMPARISON(==, EQ)
ASCTUNE_COMPARISON(!=, NE)
// clang-format on

#undef ASCTUNE_COMPARE_SCALAR
#undef ASCTUNE_COMPARISON

template <typename T>
void GetCmpMask(const LocalTensor<T>& dst) {
    Vnpu::store_compare_mask("GetCmpMask", dst.ref());
}
template <typename T>
void SetCmpMask(const LocalTensor<T>& src) {
    Vnpu::load_compare_mask("SetCmpMask", src.ref());
}

template <typename = BinaryDefaultType, typename = BinaryDefaultType,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename T, typename U, typename A, typename B>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selector, const A& a, const B& b, SELMODE mode,
            int32_t count) {
    ASCTUNE_REQUIRE("Select", Select, count, dst);
    ASCTUNE_REQUIRE("the selector of Select", Selector, count, selector);
    Vnpu::select_from<config.scalarTensorIndex>(dst, Vnpu::vector(selector), a, b, mode, Vnpu::first_n(count));
}
template <typename = BinaryDefaultType, typename = BinaryDefaultType, bool isSetMask = true,
          const BinaryConfig& config = DEFAULT_BINARY_CONFIG, typename T, typename U, typename A, typename B>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selector, const A& a, const B& b, SELMODE mode,
            Vnpu::Mask mask, int64_t repeats, const BinaryRepeatParams& steps) {
    ASCTUNE_REQUIRE("Select", Select, repeats, dst);
    ASCTUNE_REQUIRE("the selector of Select", Selector, repeats, selector);
    Vnpu::select_from<config.scalarTensorIndex>(dst, Vnpu::vector(selector), a, b, mode,
                                                mask.over<isSetMask, T>(repeats), steps);
}

/// The scalar is what SetCmpMask loaded.
template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selector, const LocalTensor<T>& a, int64_t repeats,
            const BinaryRepeatParams& steps) {
    ASCTUNE_REQUIRE("Select", Select, repeats, dst);
    ASCTUNE_REQUIRE("the selector of Select", Selector, repeats, selector);
    Vnpu::select_from<1>(dst, Vnpu::vector(selector), a, Vnpu::from_bits<T>(Vnpu::compare_mask().word[0]),
                         SELMODE::VSEL_TENSOR_SCALAR_MODE, Vnpu::Mask(0).over<false, T>(repeats), steps);
}
/// The selector's bits, or with a tensor for each repeat its address, are what SetCmpMask loaded.
template <typename T, SELMODE mode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& a, const LocalTensor<T>& b, int64_t repeats,
            const BinaryRepeatParams& steps) {
    ASCTUNE_REQUIRE("Select", Select, repeats, dst);
    Vnpu::Operand selector;
    if constexpr (mode != SELMODE::VSEL_CMPMASK_SPR)
        selector = Vnpu::vector(
            LocalTensor<uint8_t>(TPosition::VECCALC, static_cast<uint32_t>(Vnpu::compare_mask().word[0]), 0));
    Vnpu::select_from<1>(dst, selector, a, b, mode, Vnpu::Mask(0).over<false, T>(repeats), steps);
}

}  // namespace AscendC
