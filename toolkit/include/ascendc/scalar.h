// Scalar arithmetic helpers, conversions and limits.
#pragma once

#include "ascendc/vector/fill.h"

namespace AscendC {

template <int bit>
int64_t GetBitCount(uint64_t value) {
    return __builtin_popcountll(bit == 0 ? ~value : value);
}
/// The position of the lowest bit with this value, or -1.
template <int bit>
int64_t GetSFFValue(uint64_t value) {
    return __builtin_ffsll(static_cast<long long>(bit == 0 ? ~value : value)) - 1;
}
inline int64_t CountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }
inline int64_t CountBitsCntSameAsSignBit(int64_t value) {
    return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

template <int bit>
int64_t ScalarGetCountOfValue(uint64_t value) {
    return GetBitCount<bit>(value);
}
template <int bit>
int64_t ScalarGetSFFValue(uint64_t value) {
    return GetSFFValue<bit>(value);
}
inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

template <typename From, typename To, RoundMode mode>
To Cast(From value) {
    return Vnpu::from_bits<To>(Vnpu::convert_scalar(Vnpu::bits_of(value), Vnpu::type_of<From>(), Vnpu::type_of<To>(),
                                                    Vnpu::rounding_of(mode)));
}
template <typename From, typename To = float, typename = std::enable_if_t<!std::is_arithmetic_v<From>>>
To Cast(From value) {
    return static_cast<To>(static_cast<float>(value));
}
inline bfloat16_t Cast(float value) { return static_cast<bfloat16_t>(value); }

template <typename From, typename To, RoundMode mode>
To ScalarCast(From value) {
    return Cast<From, To, mode>(value);
}
template <typename From, typename To = float>
To ToFloat(const From& value) {
    return static_cast<To>(static_cast<float>(value));
}
inline bfloat16_t ToBfloat16(float value) { return Cast(value); }

template <typename From, typename To = uint64_t>
To GetScalarBitcodeValue(From value) {
    return Vnpu::from_bits<To>(Vnpu::bits_of(value));
}

/// For dividing by multiplication: n / divisor is (high half of n * magic, plus n) >> shift.
template <typename T>
void GetUintDivMagicAndShift(T& magic, T& shift, T divisor) {
    shift = divisor <= 1 ? 0 : static_cast<T>(64 - __builtin_clzll(divisor - 1));
    using Wide = unsigned __int128;
    magic = static_cast<T>((((Wide{1} << shift) - divisor) << (8 * sizeof(T))) / divisor + 1);
}

#define ASCTUNE_LIMIT(Name, integer, floating)                         \
    static constexpr T Name() {                                        \
        if constexpr (std::is_integral_v<T>)                           \
            return static_cast<T>(integer);                            \
        else                                                           \
            return __builtin_bit_cast(T, static_cast<Bits>(floating)); \
    }                                                                  \
    static void Name(const LocalTensor<T>& dst, uint32_t count) { Duplicate(dst, Name(), count); }

template <typename T>
class NumericLimits {
    using Bits = std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>;
    static constexpr uint64_t kSign = uint64_t{1} << (8 * sizeof(T) - 1);
    static constexpr uint64_t kHiddenBit = uint64_t{1} << (std::is_same_v<T, half> ? 10 : sizeof(T) == 2 ? 7 : 23);
    static constexpr uint64_t kInfinity = kSign - kHiddenBit;
    static constexpr uint64_t kLeast = std::is_signed_v<T> ? kSign : 0;

public:
    ASCTUNE_LIMIT(Max, kLeast - 1, kInfinity - 1)
    ASCTUNE_LIMIT(Lowest, kLeast, kSign | (kInfinity - 1))
    ASCTUNE_LIMIT(Min, kLeast, kHiddenBit)
    ASCTUNE_LIMIT(Infinity, 0, kInfinity)
    ASCTUNE_LIMIT(NegativeInfinity, 0, kSign | kInfinity)
    ASCTUNE_LIMIT(QuietNaN, 0, kInfinity | kHiddenBit / 2)
    ASCTUNE_LIMIT(SignalingNaN, 0, kInfinity | kHiddenBit / 4)
    ASCTUNE_LIMIT(DeNormMin, 0, 1)
};

#undef ASCTUNE_LIMIT

}  // namespace AscendC
