// The C API's register types, and its calls that compute on them.
#pragma once

#include "cce/intrinsics.h"

namespace asctune::cce::names {

using vector_int8_t = vector_s8;
using vector_uint8_t = vector_u8;
using vector_int16_t = vector_s16;
using vector_uint16_t = vector_u16;
using vector_int32_t = vector_s32;
using vector_uint32_t = vector_u32;
using vector_int64_t = vector_s64;
using vector_uint64_t = vector_u64;
using vector_half = vector_f16;
using vector_bfloat16_t = vector_bf16;
using vector_float = vector_f32;
using vector_int4x2_t = vector_s4x2;
using vector_hifloat8_t = vector_hif8;
using vector_fp8_e4m3fn_t = vector_f8e4m3;
using vector_fp8_e5m2_t = vector_f8e5m2;
using vector_fp8_e8m0_t = vector_f8e8m0;
using vector_fp4x2_e2m1_t = vector_f4e2m1x2;
using vector_fp4x2_e1m2_t = vector_f4e1m2x2;

/// Like ASCTUNE_SPELL, but only for calls whose result is a register: the same names also have forms on UB.
#define ASCTUNE_ON_REGISTERS(name, target, ...)           \
    template <typename T, typename... Arguments>          \
    void name(Vector<T>& dst, Arguments&&... arguments) { \
        target(dst, arguments..., ##__VA_ARGS__);         \
    }
#define ASCTUNE_ON_PREDICATES(name, target, ...)            \
    template <typename... Arguments>                        \
    void name(vector_bool& dst, Arguments&&... arguments) { \
        target(dst, arguments..., ##__VA_ARGS__);           \
    }

ASCTUNE_ON_REGISTERS(asc_abs, vabs)
ASCTUNE_ON_REGISTERS(asc_neg, vneg)
ASCTUNE_ON_REGISTERS(asc_relu, vrelu)
ASCTUNE_ON_REGISTERS(asc_exp, vexp)
ASCTUNE_ON_REGISTERS(asc_ln, vln)
ASCTUNE_ON_REGISTERS(asc_sqrt, vsqrt)
ASCTUNE_ON_REGISTERS(asc_add, vadd)
ASCTUNE_ON_REGISTERS(asc_sub, vsub)
ASCTUNE_ON_REGISTERS(asc_mul, vmul)
ASCTUNE_ON_REGISTERS(asc_div, vdiv)
ASCTUNE_ON_REGISTERS(asc_max, vmax)
ASCTUNE_ON_REGISTERS(asc_min, vmin)
ASCTUNE_ON_REGISTERS(asc_mull, vmull)
ASCTUNE_ON_REGISTERS(asc_prelu, vprelu)
ASCTUNE_ON_REGISTERS(asc_add_scalar, vadds)
ASCTUNE_ON_REGISTERS(asc_mul_scalar, vmuls)
ASCTUNE_ON_REGISTERS(asc_max_scalar, vmaxs)
ASCTUNE_ON_REGISTERS(asc_min_scalar, vmins)
ASCTUNE_ON_REGISTERS(asc_leakyrelu, vlrelu)
ASCTUNE_ON_PREDICATES(asc_add, vaddc)
ASCTUNE_ON_PREDICATES(asc_sub, vsubc)
ASCTUNE_ON_PREDICATES(asc_addc, vaddcs)
ASCTUNE_ON_PREDICATES(asc_subc, vsubcs)

ASCTUNE_ON_REGISTERS(asc_abs_sub, vabsdif)
ASCTUNE_ON_REGISTERS(asc_axpy, vaxpy)
ASCTUNE_ON_REGISTERS(asc_madd, vmadd)
ASCTUNE_ON_REGISTERS(asc_exp_sub, vexpdif, PART_EVEN)
ASCTUNE_ON_REGISTERS(asc_exp_sub_v2, vexpdif, PART_ODD)
ASCTUNE_ON_REGISTERS(asc_muls, vmulscvt, PART_EVEN)
ASCTUNE_ON_REGISTERS(asc_muls_v2, vmulscvt, PART_ODD)

ASCTUNE_ON_REGISTERS(asc_not, vnot)
ASCTUNE_ON_REGISTERS(asc_and, vand)
ASCTUNE_ON_REGISTERS(asc_or, vor)
ASCTUNE_ON_REGISTERS(asc_xor, vxor)
ASCTUNE_ON_PREDICATES(asc_not, pnot)
ASCTUNE_ON_PREDICATES(asc_and, pand)
ASCTUNE_ON_PREDICATES(asc_or, por)
ASCTUNE_ON_PREDICATES(asc_xor, pxor)
ASCTUNE_ON_REGISTERS(asc_shiftleft, vshl)
ASCTUNE_ON_REGISTERS(asc_shiftright, vshr)
ASCTUNE_ON_REGISTERS(asc_shiftleft_scalar, vshls)
ASCTUNE_ON_REGISTERS(asc_shiftright_scalar, vshrs)

#define ASCTUNE_COMPARE(how) \
    ASCTUNE_ON_PREDICATES(asc_##how, vcmp_##how) ASCTUNE_ON_PREDICATES(asc_##how##_scalar, vcmps_##how)
ASCTUNE_FOR_COMPARISONS(ASCTUNE_COMPARE)
#undef ASCTUNE_COMPARE
ASCTUNE_ON_REGISTERS(asc_select, vsel)
ASCTUNE_ON_PREDICATES(asc_select, psel)

ASCTUNE_ON_REGISTERS(asc_reduce_sum, vcadd)
ASCTUNE_ON_REGISTERS(asc_reduce_max, vcmax)
ASCTUNE_ON_REGISTERS(asc_reduce_min, vcmin)
ASCTUNE_ON_REGISTERS(asc_reduce_sum_datablock, vcgadd)
ASCTUNE_ON_REGISTERS(asc_reduce_max_datablock, vcgmax)
ASCTUNE_ON_REGISTERS(asc_reduce_min_datablock, vcgmin)
ASCTUNE_ON_REGISTERS(asc_pair_reduce_sum, vcpadd)
ASCTUNE_SPELL(asc_frequency_histogram_bin0, dhistv2, Bin_N0)
ASCTUNE_SPELL(asc_frequency_histogram_bin1, dhistv2, Bin_N1)
ASCTUNE_SPELL(asc_cumulative_histogram_bin0, chistv2, Bin_N0)
ASCTUNE_SPELL(asc_cumulative_histogram_bin1, chistv2, Bin_N1)

ASCTUNE_ON_REGISTERS(asc_duplicate, vdup)
ASCTUNE_ON_REGISTERS(asc_arange, vci, INC_ORDER)
ASCTUNE_ON_REGISTERS(asc_arange_descend, vci, DEC_ORDER)
ASCTUNE_ON_REGISTERS(asc_copy, vmov, MODE_MERGING)
ASCTUNE_ON_PREDICATES(asc_copy, pmov)

template <typename T>
void asc_copy(vector_bool& dst, Vector<T> src, int16_t piece) {
    movvp(dst, src, piece);
}
template <typename T>
void asc_duplicate_scalar(Vector<T>& dst, Scalar<T> value, const vector_bool& mask = kEveryLane) {
    vdup(dst, value, mask);
}

ASCTUNE_ON_REGISTERS(asc_intlv, vintlv)
ASCTUNE_ON_REGISTERS(asc_deintlv, vdintlv)
ASCTUNE_ON_REGISTERS(asc_squeeze, vsqz, MODE_NO_STORED)
ASCTUNE_ON_REGISTERS(asc_squeeze_v2, vsqz, MODE_STORED)
ASCTUNE_ON_REGISTERS(asc_squeeze_with_status, vsqz, MODE_STORED)
ASCTUNE_ON_REGISTERS(asc_unsqueeze, vusqz)

#define ASCTUNE_HALVES(name, verb, part) \
    ASCTUNE_ON_REGISTERS(name, v##verb, part) ASCTUNE_ON_PREDICATES(name, p##verb, part)
ASCTUNE_HALVES(asc_pack, pack, LOWER)
ASCTUNE_HALVES(asc_pack_v2, pack, HIGHER)
ASCTUNE_HALVES(asc_pack_to_low, pack, LOWER)
ASCTUNE_HALVES(asc_pack_to_high, pack, HIGHER)
ASCTUNE_HALVES(asc_unpack_lower, unpack, LOWER)
ASCTUNE_HALVES(asc_unpack_upper, unpack, HIGHER)
#undef ASCTUNE_HALVES

#define ASCTUNE_PREDICATES(width)                         \
    ASCTUNE_SPELL(asc_create_mask_##width, pset_##width)  \
    ASCTUNE_SPELL(asc_update_mask_##width, plt_##width)   \
    ASCTUNE_SPELL(asc_get_mask_spr_##width, movp_##width) \
    ASCTUNE_SPELL(asc_intlv_##width, pintlv_##width)      \
    ASCTUNE_SPELL(asc_deintlv_##width, pdintlv_##width)
ASCTUNE_PREDICATES(b8)
ASCTUNE_PREDICATES(b16)
ASCTUNE_PREDICATES(b32)
#undef ASCTUNE_PREDICATES
#undef ASCTUNE_ON_REGISTERS
#undef ASCTUNE_ON_PREDICATES

}  // namespace asctune::cce::names
