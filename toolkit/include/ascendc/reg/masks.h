// Making and combining masks.
#pragma once

#include "ascendc/reg/types.h"

namespace AscendC::Reg {

template <typename T, MaskPattern pattern = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
MaskReg CreateMask() {
    constexpr uint32_t kSize = sizeof(T) / regTrait.REG_NUM;
    constexpr uint32_t kAll = VECTOR_REG_WIDTH / kSize;
    constexpr uint32_t kLanes[] = {kAll, 1, 2, 3, 4, 8, 16, 32, 64, 128, kAll, kAll, kAll / 2, kAll / 4, 0, 0};
    MaskReg mask;
    Vnpu::reg::set_predicate(mask, kSize, kLanes[static_cast<int>(pattern)],
                             pattern == MaskPattern::M3   ? 3
                             : pattern == MaskPattern::M4 ? 4
                                                          : 1);
    return mask;
}

/// The first `remaining` lanes, which then goes down by a register's worth.
template <typename T, const RegTrait& regTrait = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& remaining) {
    MaskReg mask;
    Vnpu::reg::count_down_predicate(mask, sizeof(T) / regTrait.REG_NUM, remaining);
    return mask;
}

template <typename T>
MaskReg MoveMask() {
    MaskReg mask;
    Vnpu::reg::predicate_from_vector_mask(mask, sizeof(T));
    return mask;
}

template <typename T = DefaultType, int16_t piece, typename U>
void MaskGenWithRegTensor(MaskReg& dst, const U& src) {
    Vnpu::reg::predicate_from_register(dst, sizeof(Vnpu::ElementOf<T, U>), Vnpu::only_register(src), piece);
}

// Each also has an older name that starts with Mask.
// clang-format off
#define ASCTUNE_MASK_CALLS(Prefix, Select, Move)                                                                       \
    inline void Prefix##And(MaskReg& dst, MaskReg& a, MaskReg& b, MaskReg& mask) { Vnpu::reg::combine_predicates(Vnpu::Op::bit_and, dst, a, b, mask); } \
    inline void Prefix##Or(MaskReg& dst, MaskReg& a, MaskReg& b, MaskReg& mask) { Vnpu::reg::combine_predicates(Vnpu::Op::bit_or, dst, a, b, mask); } \
    inline void Prefix##Xor(MaskReg& dst, MaskReg& a, MaskReg& b, MaskReg& mask) { Vnpu::reg::combine_predicates(Vnpu::Op::bit_xor, dst, a, b, mask); } \
    inline void Prefix##Not(MaskReg& dst, MaskReg& src, MaskReg& mask) { Vnpu::reg::combine_predicates(Vnpu::Op::bit_not, dst, src, src, mask); } \
    inline void Move(MaskReg& dst, MaskReg& src, const MaskReg& mask = Vnpu::kEveryLane) { Vnpu::reg::combine_predicates(Vnpu::Op::copy, dst, src, src, mask); } \
    inline void Select(MaskReg& dst, MaskReg& a, MaskReg& b, MaskReg& mask) { Vnpu::reg::select_predicates(dst, a, b, mask); } \
    template <typename T>                                                                                              \
    void Prefix##Interleave(MaskReg& low, MaskReg& high, MaskReg& a, MaskReg& b) { Vnpu::reg::interleave_predicates(sizeof(T), low, high, a, b); } \
    template <typename T>                                                                                              \
    void Prefix##DeInterleave(MaskReg& even, MaskReg& odd, MaskReg& a, MaskReg& b) { Vnpu::reg::deinterleave_predicates(sizeof(T), even, odd, a, b); } \
    template <HighLowPart part = HighLowPart::LOWEST>                                                                  \
    void Prefix##Pack(MaskReg& dst, MaskReg& src) { Vnpu::reg::pack_predicate(dst, src, part == HighLowPart::HIGHEST); } \
    template <HighLowPart part = HighLowPart::LOWEST>                                                                  \
    void Prefix##UnPack(MaskReg& dst, MaskReg& src) { Vnpu::reg::unpack_predicate(dst, src, part == HighLowPart::HIGHEST); }
// clang-format on

ASCTUNE_MASK_CALLS(, Select, Move)
ASCTUNE_MASK_CALLS(Mask, MaskSel, MaskMov)
#undef ASCTUNE_MASK_CALLS

}  // namespace AscendC::Reg
