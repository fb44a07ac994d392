// The C API's conversions. A name gives the two types, then the rounding, `_sat` to saturate, and `_v2` to `_v4` for
// the narrow elements other than the first that go with each wide one.
#pragma once

#include "c_api/memory_compute.h"

namespace asctune::cce::names {

#define ASCTUNE_FIVE_ROUNDINGS(define, name, ...)                                                      \
    define(name##_rn, __VA_ARGS__, nearest_even) define(name##_rna, __VA_ARGS__, nearest_away) define( \
        name##_rd, __VA_ARGS__, down) define(name##_ru, __VA_ARGS__, up) define(name##_rz, __VA_ARGS__, towards_zero)

// On UB.
#define ASCTUNE_ONE(name, To, From, rounding) ASCTUNE_MEMORY_CONVERT(name, To, From, rounding) ASCTUNE_WITH_SYNC(name)
#define ASCTUNE_PLAIN(types, To, From) ASCTUNE_ONE(asc_##types, To, From, none)
#define ASCTUNE_ROUNDED(types, To, From) ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_ONE, asc_##types, To, From)
#define ASCTUNE_BOTH(types, To, From) ASCTUNE_PLAIN(types, To, From) ASCTUNE_ROUNDED(types, To, From)
ASCTUNE_PLAIN(half2float, float, half)
ASCTUNE_PLAIN(bfloat162float, float, bfloat16_t)
ASCTUNE_PLAIN(int42half, half, int4b_t)
ASCTUNE_PLAIN(int82half, half, int8_t)
ASCTUNE_PLAIN(uint82half, half, uint8_t)
ASCTUNE_PLAIN(int162float, float, int16_t)
ASCTUNE_PLAIN(int322int16, int16_t, int32_t)
ASCTUNE_PLAIN(int322int64, int64_t, int32_t)
ASCTUNE_PLAIN(int642int32, int32_t, int64_t)
ASCTUNE_PLAIN(deq_int322half, half, int32_t)
ASCTUNE_ROUNDED(float2float, float, float)
ASCTUNE_ROUNDED(float2bfloat16, bfloat16_t, float)
ASCTUNE_ROUNDED(float2int16, int16_t, float)
ASCTUNE_ROUNDED(float2int32, int32_t, float)
ASCTUNE_ROUNDED(float2int64, int64_t, float)
ASCTUNE_ROUNDED(half2int16, int16_t, half)
ASCTUNE_ROUNDED(half2int32, int32_t, half)
ASCTUNE_ROUNDED(bfloat162int32, int32_t, bfloat16_t)
ASCTUNE_ROUNDED(int642float, float, int64_t)
ASCTUNE_BOTH(float2half, half, float)
ASCTUNE_BOTH(half2int4, int4b_t, half)
ASCTUNE_BOTH(half2int8, int8_t, half)
ASCTUNE_BOTH(half2uint8, uint8_t, half)
ASCTUNE_BOTH(int162half, half, int16_t)
ASCTUNE_BOTH(int322float, float, int32_t)
ASCTUNE_ONE(asc_float2half_ro, half, float, odd)
#undef ASCTUNE_ONE
#undef ASCTUNE_PLAIN
#undef ASCTUNE_ROUNDED
#undef ASCTUNE_BOTH

// On registers. `parts` is the ratio of the two widths.
#define ASCTUNE_PART(name, part, To, From, rounding, saturation)                                                    \
    inline void name(Vector<To>& dst, const Vector<From>& src, const vector_bool& mask) {                           \
        npu::reg::convert(                                                                                          \
            {type_of<To>(), type_of<From>(), part, npu::Rounding::rounding, npu::reg::Saturation::saturation}, dst, \
            src, mask);                                                                                             \
    }
#define ASCTUNE_PARTS_1(name, ...) ASCTUNE_PART(name, 0, __VA_ARGS__)
#define ASCTUNE_PARTS_2(name, ...) ASCTUNE_PARTS_1(name, __VA_ARGS__) ASCTUNE_PART(name##_v2, 1, __VA_ARGS__)
#define ASCTUNE_PARTS_4(name, ...) \
    ASCTUNE_PARTS_2(name, __VA_ARGS__) ASCTUNE_PART(name##_v3, 2, __VA_ARGS__) ASCTUNE_PART(name##_v4, 3, __VA_ARGS__)
#define ASCTUNE_PLAIN(name, parts, To, From, rounding) ASCTUNE_PARTS_##parts(name, To, From, rounding, unstated)
#define ASCTUNE_SATURABLE(name, parts, To, From, rounding) \
    ASCTUNE_PARTS_##parts(name, To, From, rounding, off) ASCTUNE_PARTS_##parts(name##_sat, To, From, rounding, on)

ASCTUNE_PLAIN(asc_half2float, 2, float, half, none)
ASCTUNE_PLAIN(asc_bfloat162float, 2, float, bfloat16_t, none)
ASCTUNE_PLAIN(asc_e4m32float, 4, float, fp8_e4m3fn_t, none)
ASCTUNE_PLAIN(asc_e5m22float, 4, float, fp8_e5m2_t, none)
ASCTUNE_PLAIN(asc_hif82float, 4, float, hifloat8_t, none)
ASCTUNE_PLAIN(asc_hif82half, 2, half, hifloat8_t, none)
ASCTUNE_PLAIN(asc_e1m2x22bfloat16, 4, bfloat16_t, fp4x2_e1m2_t, none)
ASCTUNE_PLAIN(asc_e2m1x22bfloat16, 4, bfloat16_t, fp4x2_e2m1_t, none)
ASCTUNE_PLAIN(asc_int4x22bfloat16, 4, bfloat16_t, int4b_t, none)
ASCTUNE_PLAIN(asc_int4x22half, 4, half, int4b_t, none)
ASCTUNE_PLAIN(asc_int4x22int16, 4, int16_t, int4b_t, none)
ASCTUNE_PLAIN(asc_int82half, 2, half, int8_t, none)
ASCTUNE_PLAIN(asc_int82int16, 2, int16_t, int8_t, none)
ASCTUNE_PLAIN(asc_int82int32, 4, int32_t, int8_t, none)
ASCTUNE_PLAIN(asc_uint82half, 2, half, uint8_t, none)
ASCTUNE_PLAIN(asc_uint82uint16, 2, uint16_t, uint8_t, none)
ASCTUNE_PLAIN(asc_uint82uint32, 4, uint32_t, uint8_t, none)
ASCTUNE_PLAIN(asc_int162float, 2, float, int16_t, none)
ASCTUNE_PLAIN(asc_int162int32, 2, int32_t, int16_t, none)
ASCTUNE_PLAIN(asc_int162uint32, 2, uint32_t, int16_t, none)
ASCTUNE_PLAIN(asc_uint162uint32, 2, uint32_t, uint16_t, none)
ASCTUNE_PLAIN(asc_int322int64, 2, int64_t, int32_t, none)

ASCTUNE_SATURABLE(asc_int162uint8, 2, uint8_t, int16_t, none)
ASCTUNE_SATURABLE(asc_uint162uint8, 2, uint8_t, uint16_t, none)
ASCTUNE_SATURABLE(asc_int322uint8, 4, uint8_t, int32_t, none)
ASCTUNE_SATURABLE(asc_int322int16, 2, int16_t, int32_t, none)
ASCTUNE_SATURABLE(asc_int322uint16, 2, uint16_t, int32_t, none)
ASCTUNE_SATURABLE(asc_uint322uint8, 4, uint8_t, uint32_t, none)
ASCTUNE_SATURABLE(asc_uint322int16, 2, int16_t, uint32_t, none)
ASCTUNE_SATURABLE(asc_uint322uint16, 2, uint16_t, uint32_t, none)
ASCTUNE_SATURABLE(asc_int642int32, 2, int32_t, int64_t, none)
ASCTUNE_SATURABLE(asc_float2half_ro, 2, half, float, odd)
ASCTUNE_SATURABLE(asc_float2e4m3_rn, 4, fp8_e4m3fn_t, float, nearest_even)
ASCTUNE_SATURABLE(asc_float2e5m2_rn, 4, fp8_e5m2_t, float, nearest_even)
ASCTUNE_SATURABLE(asc_float2hif8_rna, 4, hifloat8_t, float, nearest_away)
ASCTUNE_SATURABLE(asc_float2hif8_rh, 4, hifloat8_t, float, hybrid)
ASCTUNE_SATURABLE(asc_half2hif8_rna, 2, hifloat8_t, half, nearest_away)
ASCTUNE_SATURABLE(asc_half2hif8_rh, 2, hifloat8_t, half, hybrid)

ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_PLAIN, asc_half2bfloat16, 1, bfloat16_t, half)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_PLAIN, asc_half2int32, 2, int32_t, half)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_PLAIN, asc_bfloat162e1m2x2, 4, fp4x2_e1m2_t, bfloat16_t)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_PLAIN, asc_bfloat162e2m1x2, 4, fp4x2_e2m1_t, bfloat16_t)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_PLAIN, asc_int162half, 1, half, int16_t)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_PLAIN, asc_int322float, 1, float, int32_t)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_PLAIN, asc_int642float, 2, float, int64_t)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_SATURABLE, asc_float2half, 2, half, float)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_SATURABLE, asc_float2bfloat16, 2, bfloat16_t, float)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_SATURABLE, asc_float2int16, 2, int16_t, float)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_SATURABLE, asc_float2int32, 1, int32_t, float)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_SATURABLE, asc_float2int64, 2, int64_t, float)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_SATURABLE, asc_half2int4x2, 4, int4b_t, half)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_SATURABLE, asc_half2int8, 2, int8_t, half)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_SATURABLE, asc_half2uint8, 2, uint8_t, half)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_SATURABLE, asc_half2int16, 1, int16_t, half)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_SATURABLE, asc_bfloat162half, 1, half, bfloat16_t)
ASCTUNE_FIVE_ROUNDINGS(ASCTUNE_SATURABLE, asc_bfloat162int32, 2, int32_t, bfloat16_t)
#undef ASCTUNE_PART
#undef ASCTUNE_PARTS_1
#undef ASCTUNE_PARTS_2
#undef ASCTUNE_PARTS_4
#undef ASCTUNE_PLAIN
#undef ASCTUNE_SATURABLE
#undef ASCTUNE_FIVE_ROUNDINGS

// To a whole number: in a register, and in a scalar.
#define ASCTUNE_WHOLE(name, how)                                               \
    template <typename T>                                                      \
    void name(Vector<T>& dst, const Vector<T>& src, const vector_bool& mask) { \
        vtrc(dst, src, how, mask);                                             \
    }
ASCTUNE_WHOLE(asc_rint, ROUND_R)
ASCTUNE_WHOLE(asc_round, ROUND_A)
ASCTUNE_WHOLE(asc_floor, ROUND_F)
ASCTUNE_WHOLE(asc_ceil, ROUND_C)
ASCTUNE_WHOLE(asc_trunc, ROUND_Z)
#undef ASCTUNE_WHOLE

#define ASCTUNE_WHOLE(name, how)                                                           \
    inline int32_t name(float value) {                                                     \
        return npu::convert_scalar(bits_of(value), npu::DType::f32, npu::DType::i32, how); \
    }
ASCTUNE_WHOLE(asc_float2int32_rn, ROUND_R)
ASCTUNE_WHOLE(asc_float2int32_rna, ROUND_A)
ASCTUNE_WHOLE(asc_float2int32_rd, ROUND_F)
ASCTUNE_WHOLE(asc_float2int32_ru, ROUND_C)
#undef ASCTUNE_WHOLE

}  // namespace asctune::cce::names
