// Register instructions: one for each register's worth of a tile, in a vector function.
#pragma once

#include "measure.h"

template <typename T>
struct Registers {
    using Index = std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>;

    Reg::RegTensor<T> a, b, c, d;
    Reg::RegTensor<Index> indices, strides;
    Reg::MaskReg all, some, bits, more_bits;
    Reg::UnalignReg stream;
    T* in;
    T* out;
};

template <typename T, typename Instruction>
__simd_vf__ inline void EachRegister(Instruction instruction, T* out, T* in, uint32_t* random) {
    constexpr uint32_t kLanes = 256 / sizeof(T);
    Registers<T> r;
    r.all = Reg::CreateMask<uint8_t>();
    Reg::LoadAlign(r.a, in), Reg::LoadAlign(r.b, in + kLanes), Reg::LoadAlign(r.c, in), Reg::LoadAlign(r.some, random);
    Reg::LoadAlign(r.indices, reinterpret_cast<typename Registers<T>::Index*>(random));
    Reg::ShiftRights(r.indices, r.indices, int16_t{8 * sizeof(typename Registers<T>::Index) - 12}, r.all);
    Reg::Arange(r.strides, 0), Reg::Muls(r.strides, r.strides, 17, r.all);
    for (uint16_t i = 0; i < kCount / kLanes; ++i) {
        r.in = in + i * kLanes;
        r.out = out + i * kLanes;
        instruction(r);
    }
}

#define MEASURE_REGISTER(name, ...)                                                                          \
    MEASURE(                                                                                                 \
        "register: " name, T,                                                                                \
        const auto instruction =                                                                             \
            [](Registers<T>& r) {                                                                            \
                using namespace Reg;                                                                         \
                __VA_ARGS__;                                                                                 \
            };                                                                                               \
        (asc_vf_call<EachRegister<T, decltype(instruction)>>(instruction, (T*)Tile<T>(kResult).GetPhyAddr(), \
                                                             (T*)Tile<T>(kFirst).GetPhyAddr(),               \
                                                             (uint32_t*)Tile<uint32_t>(kRandomBits).GetPhyAddr())))

template <typename T>
void measure_registers(Table& table) {
    using Reg::LoadDist, Reg::StoreDist;
    static constexpr auto kPick = [](auto first, auto second) { return sizeof(T) == 2 ? first : second; };
    MEASURE_REGISTER("Add", Add(r.c, r.a, r.b, r.all));
    MEASURE_REGISTER("Add under a mask", Add(r.c, r.a, r.b, r.some));
    MEASURE_REGISTER("Adds", Adds(r.c, r.a, T(1), r.all));
    MEASURE_REGISTER("Exp", Exp(r.c, r.a, r.all));
    MEASURE_REGISTER("Duplicate", Duplicate(r.c, T(1)));
    MEASURE_REGISTER("Duplicate of a lane", Duplicate(r.c, r.a, r.all));
    MEASURE_REGISTER("Arange", Arange(r.c, T(1)));
    MEASURE_REGISTER("Compare", Compare<T, CMPMODE::LT>(r.bits, r.a, r.b, r.all));
    MEASURE_REGISTER("Select", Select(r.c, r.a, r.b, r.some));
    MEASURE_REGISTER("Cast", static constexpr CastTrait kTrait{RegLayout::ZERO, SatMode::NO_SAT, MaskMergeMode::ZEROING,
                                                               RoundMode::CAST_RINT};
                     using Other = std::conditional_t < sizeof(T) == 2, float, half > ; RegTensor<Other> other;
                     Cast<Other, T, kTrait>(other, r.a, r.all));
    MEASURE_REGISTER("ReduceSum", Reduce<ReduceType::SUM>(r.c, r.a, r.all));
    MEASURE_REGISTER("ReduceMax", Reduce<ReduceType::MAX>(r.c, r.a, r.all));
    MEASURE_REGISTER("ReduceDataBlock", ReduceDataBlock<ReduceType::MAX>(r.c, r.a, r.all));
    MEASURE_REGISTER("Interleave", Interleave(r.c, r.d, r.a, r.b));
    MEASURE_REGISTER("DeInterleave", DeInterleave(r.c, r.d, r.a, r.b));
    MEASURE_REGISTER("Interleave of masks", Interleave<T>(r.bits, r.more_bits, r.some, r.all));
    MEASURE_REGISTER("Pack", RegTensor<std::conditional_t<sizeof(T) == 2, uint8_t, uint16_t>> narrow;
                     Pack(narrow, r.indices));
    MEASURE_REGISTER("UnPack", RegTensor<int32_t> wide; UnPack(wide, reinterpret_cast<RegTensor<int16_t>&>(r.a)));
    MEASURE_REGISTER("Gather of lanes", Gather(r.c, r.a, r.indices));
    MEASURE_REGISTER("Squeeze", Squeeze(r.c, r.a, r.some));
    MEASURE_REGISTER("Unsqueeze", Unsqueeze(r.indices, r.some));
    MEASURE_REGISTER("LoadAlign", LoadAlign(r.c, r.in));
    MEASURE_REGISTER("LoadAlign of one element",
                     LoadAlign<T, kPick(LoadDist::DIST_BRC_B16, LoadDist::DIST_BRC_B32)>(r.c, r.in));
    MEASURE_REGISTER("LoadAlign of one block", LoadAlign<T, LoadDist::DIST_BLK>(r.c, r.in));
    MEASURE_REGISTER("LoadAlign into blocks",
                     LoadAlign<T, kPick(LoadDist::DIST_E2B_B16, LoadDist::DIST_E2B_B32)>(r.c, r.in));
    MEASURE_REGISTER("LoadAlign, unpacked",
                     LoadAlign<T, kPick(LoadDist::DIST_UNPACK_B16, LoadDist::DIST_UNPACK_B32)>(r.c, r.in));
    MEASURE_REGISTER("LoadAlign, deinterleaved",
                     LoadAlign<T, kPick(LoadDist::DIST_DINTLV_B16, LoadDist::DIST_DINTLV_B32)>(r.c, r.d, r.in));
    MEASURE_REGISTER("LoadAlign with a block stride", LoadAlign<T, DataCopyMode::DATA_BLOCK_COPY>(r.c, r.in, 2, r.all));
    MEASURE_REGISTER("LoadUnAlign", Load(r.c, r.in + 1));
    MEASURE_REGISTER("Gather", Gather(r.c, r.in, r.indices, r.all));
    MEASURE_REGISTER("StoreAlign", StoreAlign(r.out, r.a, r.all));
    MEASURE_REGISTER("StoreAlign under a mask", StoreAlign(r.out, r.a, r.some));
    MEASURE_REGISTER("StoreAlign, packed",
                     StoreAlign<T, kPick(StoreDist::DIST_PACK_B16, StoreDist::DIST_PACK_B32)>(r.out, r.a, r.all));
    MEASURE_REGISTER(
        "StoreAlign, interleaved",
        StoreAlign<T, kPick(StoreDist::DIST_INTLV_B16, StoreDist::DIST_INTLV_B32)>(r.out, r.a, r.b, r.all));
    MEASURE_REGISTER("StoreAlign with a block stride",
                     StoreAlign<T, DataCopyMode::DATA_BLOCK_COPY>(r.out, r.a, 2, r.all));
    MEASURE_REGISTER("StoreUnAlign", Store(r.out + 1, r.a));
    MEASURE_REGISTER("Scatter", Scatter(r.out, r.a, r.indices, r.all));
    MEASURE_REGISTER("Scatter with a stride", Scatter(r.out, r.a, r.strides, r.all));
    if constexpr (sizeof(T) == 2) {
        MEASURE_REGISTER("LoadAlign, upsampled", LoadAlign<T, LoadDist::DIST_US_B16>(r.c, r.in));
        MEASURE_REGISTER("LoadAlign, downsampled", LoadAlign<T, LoadDist::DIST_DS_B16>(r.c, r.in));
        MEASURE_REGISTER("Histograms",
                         Histograms<uint8_t, uint16_t, HistogramsBinType::BIN0, HistogramsType::ACCUMULATE>(
                             r.indices, reinterpret_cast<RegTensor<uint8_t>&>(r.a), r.all));
    } else {
        MEASURE_REGISTER("Add with carry", Add(r.bits, r.indices, r.indices, r.indices, r.all));
    }
}

#undef MEASURE_REGISTER
