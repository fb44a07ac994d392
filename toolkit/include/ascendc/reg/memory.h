// Loads and stores between registers and UB. Each also has an older name that starts with DataCopy.
#pragma once

#include "ascendc/reg/types.h"

namespace asctune::api {

// A distribution's value holds the core's mode and the element size that its name gives; 0 is the pointer's.
template <typename Mode>
constexpr int distribution(Mode mode, int size) {
    return static_cast<int>(mode) * 16 + size;
}
inline constexpr int kTwoRegisters = 15;

}  // namespace asctune::api

namespace AscendC::Reg {

#define ASCTUNE_DIST(mode, size) Vnpu::distribution(Vnpu::reg::mode, size)
// clang-format off
enum class LoadDist {
    DIST_NORM, DIST_BLK = ASCTUNE_DIST(LoadMode::broadcast_block, 1),
    DIST_BRC_B8 = ASCTUNE_DIST(LoadMode::broadcast_element, 1), DIST_BRC_B16, DIST_BRC_B32 = DIST_BRC_B8 + 3,
    DIST_US_B8 = ASCTUNE_DIST(LoadMode::upsample, 1), DIST_US_B16,
    DIST_DS_B8 = ASCTUNE_DIST(LoadMode::downsample, 1), DIST_DS_B16,
    DIST_UNPACK_B8 = ASCTUNE_DIST(LoadMode::unpack, 1), DIST_UNPACK_B16, DIST_UNPACK_B32 = DIST_UNPACK_B8 + 3,
    DIST_UNPACK4_B8 = ASCTUNE_DIST(LoadMode::unpack4, 1),
    DIST_E2B_B16 = ASCTUNE_DIST(LoadMode::element_to_block, 2), DIST_E2B_B32 = DIST_E2B_B16 + 2,
    DIST_DINTLV_B8 = Vnpu::distribution(Vnpu::kTwoRegisters, 1), DIST_DINTLV_B16, DIST_DINTLV_B32 = DIST_DINTLV_B8 + 3,
};
enum class StoreDist {
    DIST_NORM, DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32 = 4,
    DIST_FIRST_ELEMENT_B8 = ASCTUNE_DIST(StoreMode::first_element, 1), DIST_FIRST_ELEMENT_B16, DIST_FIRST_ELEMENT_B32 = DIST_FIRST_ELEMENT_B8 + 3,
    DIST_PACK_B16 = ASCTUNE_DIST(StoreMode::pack, 2), DIST_PACK_B32 = DIST_PACK_B16 + 2, DIST_PACK_B64 = DIST_PACK_B16 + 6,
    DIST_PACK4_B32 = ASCTUNE_DIST(StoreMode::pack4, 4),
    DIST_INTLV_B8 = Vnpu::distribution(Vnpu::kTwoRegisters, 1), DIST_INTLV_B16, DIST_INTLV_B32 = DIST_INTLV_B8 + 3,
};
// clang-format on
#undef ASCTUNE_DIST

}  // namespace AscendC::Reg

namespace asctune::api {

template <typename T>
T* past(T* pointer, int64_t bytes) {
    return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(pointer) + bytes);
}

/// Returns the address to use, and moves the pointer on if the mode says so.
template <AscendC::Reg::PostLiteral mode, typename T>
T* step(T*& pointer, int64_t bytes) {
    T* const now = pointer;
    if constexpr (mode == AscendC::Reg::PostLiteral::POST_MODE_NORMAL) return past(now, bytes);
    pointer = past(now, bytes);
    return now;
}

template <auto dist, typename T>
inline constexpr uint32_t kDistSize = static_cast<int>(dist) % 16 != 0 ? static_cast<int>(dist) % 16 : sizeof(T);

template <AscendC::Reg::LoadDist dist, typename U, typename T>
void load_register(U& dst, __ubuf__ T* at) {
    static_assert(static_cast<int>(dist) / 16 != kTwoRegisters, "this LoadDist fills two registers");
    if constexpr (U::REG_NUM == 2)
        return reg::load_deinterleaved(dst.reg[0], dst.reg[U::REG_NUM - 1], at, sizeof(T) / 2);
    reg::load(dst.reg[0], at, kDistSize<dist, T>, static_cast<reg::LoadMode>(static_cast<int>(dist) / 16));
}

template <AscendC::Reg::StoreDist dist, typename T, typename U>
void store_register(__ubuf__ T* at, const U& src, const Predicate& mask) {
    static_assert(static_cast<int>(dist) / 16 != kTwoRegisters, "this StoreDist takes two registers");
    if constexpr (U::REG_NUM == 2) {
        const Halves halves(src);
        for (int half = 0; half < 2; ++half)
            reg::store(past(at, half * kVectorBytes), halves.part[half], U::kType, sizeof(T),
                       reg::half_of(mask, half == 1));
    } else {
        reg::store(at, src.reg[0], U::kType, kDistSize<dist, T>, mask,
                   static_cast<reg::StoreMode>(static_cast<int>(dist) / 16));
    }
}

template <typename U, typename T>
void load_unaligned(U& dst, __ubuf__ T* at) {
    int half = 0;
    on_registers([&](Register& to,
                     const Predicate&) { reg::load(to, past(at, kVectorBytes * half++), 1, reg::LoadMode::unaligned); },
                 dst, kEveryLane);
}

template <typename T, typename U>
void store_stream(__ubuf__ T* at, const U& src, uint32_t bytes, StoreStream& stream) {
    if constexpr (U::REG_NUM == 2) {
        const Halves halves(src);
        reg::store_unaligned(at, halves.part[0], min(bytes, kVectorBytes), stream);
        if (bytes > kVectorBytes)
            reg::store_unaligned(past(at, kVectorBytes), halves.part[1], bytes - kVectorBytes, stream);
    } else {
        reg::store_unaligned(at, src.reg[0], bytes, stream);
    }
}

constexpr reg::LoadMode mask_load_mode(AscendC::Reg::MaskDist dist) {
    using AscendC::Reg::MaskDist;
    return dist == MaskDist::DIST_US   ? reg::LoadMode::upsample
           : dist == MaskDist::DIST_DS ? reg::LoadMode::downsample
                                       : reg::LoadMode::normal;
}

/// The indices for one half of a pair of 64-bit registers. A single register of them holds both halves.
template <typename V>
Register indices_for(const V& indices, int half) {
    if constexpr (V::REG_NUM == 2) return Halves(indices).part[half];
    Register result = indices.reg[0];
    if (half == 1) {
        __builtin_memcpy(result.bytes, result.bytes + kVectorBytes / 2, kVectorBytes / 2);
        result.undefined = {{result.undefined.word[2], result.undefined.word[3]}};
    }
    return result;
}

template <typename U>
using IfRegister = std::enable_if_t<(U::REG_NUM > 0)>;

}  // namespace asctune::api

namespace AscendC::Reg {

template <typename T, typename... More>
AddrReg CreateAddrReg(uint16_t index, uint32_t stride, More... more) {
    AddrReg inner;
    if constexpr (sizeof...(more) > 0) inner = CreateAddrReg<T>(more...);
    return {inner.bytes + index * stride * static_cast<uint32_t>(sizeof(T))};
}

// clang-format off
#define ASCTUNE_ALIGNED_LOADS(Name)                                                                                    \
    template <typename T, LoadDist dist = LoadDist::DIST_NORM, typename U>                                             \
    Vnpu::IfRegister<U> Name(U& dst, __ubuf__ T* at, AddrReg offset = {}) { Vnpu::load_register<dist>(dst, Vnpu::past(at, offset.bytes)); } \
    template <typename T, PostLiteral post, LoadDist dist = LoadDist::DIST_NORM, typename U>                           \
    Vnpu::IfRegister<U> Name(U& dst, __ubuf__ T*& at, int32_t elements) { Vnpu::load_register<dist>(dst, Vnpu::step<post>(at, elements * int64_t{sizeof(T)})); } \
    template <typename T, LoadDist dist, typename U>                                                                   \
    void Name(U& even, U& odd, __ubuf__ T* at, AddrReg offset = {}) {                                                           \
        Vnpu::reg::load_deinterleaved(even.reg[0], odd.reg[0], Vnpu::past(at, offset.bytes), Vnpu::kDistSize<dist, T>); \
    }                                                                                                                  \
    template <typename T, PostLiteral post, LoadDist dist, typename U>                                                 \
    void Name(U& even, U& odd, __ubuf__ T*& at, int32_t elements) { Name<T, dist>(even, odd, Vnpu::step<post>(at, elements * int64_t{sizeof(T)})); } \
    template <typename T, DataCopyMode mode, typename U>                                                               \
    void Name(U& dst, __ubuf__ T* at, uint32_t blockStride, const MaskReg& mask) { Vnpu::reg::load_blocks(Vnpu::only_register(dst), at, blockStride, mask); } \
    template <typename T, DataCopyMode mode, PostLiteral post, typename U>                                             \
    void Name(U& dst, __ubuf__ T*& at, uint32_t blockStride, uint32_t blocks, const MaskReg& mask) {                            \
        Name<T, mode>(dst, Vnpu::step<post>(at, static_cast<int16_t>(blocks) * ONE_BLK_SIZE), blockStride, mask);      \
    }                                                                                                                  \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                         \
    void Name(MaskReg& dst, __ubuf__ T* at, AddrReg offset = {}) { Vnpu::reg::load_predicate(dst, Vnpu::past(at, offset.bytes), Vnpu::mask_load_mode(dist)); } \
    template <typename T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                                       \
    void Name(MaskReg& dst, __ubuf__ T*& at, int32_t bytes) { Name<T, dist>(dst, Vnpu::step<post>(at, bytes)); }

#define ASCTUNE_ALIGNED_STORES(Name)                                                                                   \
    template <typename T, StoreDist dist = StoreDist::DIST_NORM, typename U>                                           \
    Vnpu::IfRegister<U> Name(__ubuf__ T* at, const U& src, const MaskReg& mask) { Vnpu::store_register<dist>(at, src, mask); }  \
    template <typename T, StoreDist dist = StoreDist::DIST_NORM, typename U>                                           \
    void Name(__ubuf__ T* at, const U& src, AddrReg offset, const MaskReg& mask) { Vnpu::store_register<dist>(Vnpu::past(at, offset.bytes), src, mask); } \
    template <typename T, PostLiteral post, StoreDist dist = StoreDist::DIST_NORM, typename U>                         \
    void Name(__ubuf__ T*& at, const U& src, int32_t elements, const MaskReg& mask) {                                           \
        Vnpu::store_register<dist>(Vnpu::step<post>(at, elements * int64_t{sizeof(T)}), src, mask);                    \
    }                                                                                                                  \
    template <typename T, StoreDist dist, typename U>                                                                  \
    void Name(__ubuf__ T* at, const U& even, const U& odd, const MaskReg& /*mask*/) {                                           \
        Vnpu::reg::store_interleaved(at, even.reg[0], odd.reg[0], U::kType, Vnpu::kDistSize<dist, T>);                 \
    }                                                                                                                  \
    template <typename T, StoreDist dist, typename U>                                                                  \
    void Name(__ubuf__ T* at, const U& even, const U& odd, AddrReg offset, const MaskReg& mask) { Name<T, dist>(Vnpu::past(at, offset.bytes), even, odd, mask); } \
    template <typename T, DataCopyMode mode, typename U>                                                               \
    void Name(__ubuf__ T* at, const U& src, uint32_t blockStride, const MaskReg& mask) { Vnpu::reg::store_blocks(at, Vnpu::only_register(src), U::kType, blockStride, mask); } \
    template <typename T, DataCopyMode mode, PostLiteral post, typename U>                                             \
    void Name(__ubuf__ T*& at, const U& src, uint32_t blockStride, uint32_t blocks, const MaskReg& mask) {                      \
        Name<T, mode>(Vnpu::step<post>(at, static_cast<int16_t>(blocks) * ONE_BLK_SIZE), src, blockStride, mask);      \
    }                                                                                                                  \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM>                                                         \
    void Name(__ubuf__ T* at, const MaskReg& src, AddrReg offset = {}) { Vnpu::reg::store_predicate(Vnpu::past(at, offset.bytes), src, dist == MaskDist::DIST_PACK); } \
    template <typename T, PostLiteral post, MaskDist dist = MaskDist::DIST_NORM>                                       \
    void Name(__ubuf__ T*& at, const MaskReg& src, int32_t bytes) { Name<T, dist>(Vnpu::step<post>(at, bytes), src); }

#define ASCTUNE_UNALIGNED_LOADS(Name)                                                                                  \
    template <typename T>                                                                                              \
    void Name##Pre(UnalignReg& /*stream*/, __ubuf__ T* at, AddrReg /*offset*/ = {}) { Vnpu::reg::prime_unaligned(at); }         \
    template <typename T, typename U>                                                                                  \
    Vnpu::IfRegister<U> Name(U& dst, UnalignReg& /*stream*/, __ubuf__ T* at) { Vnpu::load_unaligned(dst, at); }                 \
    template <typename T, PostLiteral post = PostLiteral::POST_MODE_UPDATE, typename U>                                \
    Vnpu::IfRegister<U> Name(U& dst, UnalignReg& /*stream*/, __ubuf__ T*& at, uint32_t elements) {                              \
        Vnpu::load_unaligned(dst, Vnpu::step<post>(at, elements * int64_t{sizeof(T)}));                                \
    }                                                                                                                  \
    template <typename T, typename U>                                                                                  \
    void Name(U& dst, UnalignReg& /*stream*/, __ubuf__ T* at, AddrReg offset, uint32_t /*unused*/) { Vnpu::load_unaligned(dst, Vnpu::past(at, offset.bytes)); }

#define ASCTUNE_UNALIGNED_STORES(Name)                                                                                 \
    template <typename T, PostLiteral post = PostLiteral::POST_MODE_UPDATE, typename U>                                \
    Vnpu::IfRegister<U> Name(__ubuf__ T*& at, const U& src, UnalignReg& stream, uint32_t elements) {                            \
        Vnpu::store_stream(at, src, elements * sizeof(T), stream);                                                     \
        Vnpu::step<post>(at, elements * int64_t{sizeof(T)});                                                           \
    }                                                                                                                  \
    template <typename T, PostLiteral post = PostLiteral::POST_MODE_UPDATE, typename U>                                \
    void Name(__ubuf__ T*& at, const U& src, UnalignReg& stream, AddrReg& length) {                                             \
        Name<T, post>(at, src, stream, length.bytes / static_cast<uint32_t>(sizeof(T)));                               \
    }                                                                                                                  \
    template <typename T, PostLiteral post = PostLiteral::POST_MODE_UPDATE, typename U>                                \
    Vnpu::IfRegister<U> Name(__ubuf__ T* base, const U& src, UnalignReg& stream) { Vnpu::reg::store_squeezed(base, src.reg[0], stream); } \
    template <typename T>                                                                                              \
    void Name(__ubuf__ T*& at, const MaskReg& src, UnalignReg& stream) {                                                        \
        Vnpu::reg::store_unaligned(Vnpu::step<PostLiteral::POST_MODE_UPDATE>(at, ONE_BLK_SIZE / sizeof(T)), src, sizeof(T), stream); \
    }                                                                                                                  \
    template <typename T, PostLiteral post = PostLiteral::POST_MODE_UPDATE>                                            \
    void Name##Post(__ubuf__ T*& at, UnalignReg& stream, int32_t elements) {                                                    \
        Vnpu::reg::finish_stream(stream);                                                                              \
        Vnpu::step<post>(at, elements * int64_t{sizeof(T)});                                                           \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    void Name##Post(T* /*base*/, UnalignReg& stream, AddrReg /*offset*/ = {}) { Vnpu::reg::finish_stream(stream); }

#define ASCTUNE_INDEXED(Gather, Scatter)                                                                               \
    template <typename = DefaultType, typename T, typename = DefaultType, typename U, typename V>                      \
    void Gather(U& dst, __ubuf__ T* table, const V& indices, const MaskReg& mask) {                                             \
        int half = 0;                                                                                                  \
        Vnpu::on_registers([&](Vnpu::Register& to, const MaskReg& lanes) {                                             \
            Vnpu::reg::gather(to, sizeof(typename U::ActualT), table, sizeof(T), Vnpu::indices_for(indices, half++), sizeof(typename V::ActualT), lanes); \
        }, dst, mask);                                                                                                 \
    }                                                                                                                  \
    template <typename T, typename U, typename V>                                                                      \
    void Gather##B(U& dst, __ubuf__ T* table, const V& offsets, const MaskReg& mask) { Vnpu::reg::gather_blocks(Vnpu::only_register(dst), table, offsets.reg[0], mask); } \
    template <typename T, typename = DefaultType, typename U, typename V>                                              \
    void Scatter(__ubuf__ T* table, U& src, const V& indices, const MaskReg& mask) {                                            \
        int half = 0;                                                                                                  \
        Vnpu::on_registers([&](const Vnpu::Register& from, const MaskReg& lanes) {                                     \
            Vnpu::reg::scatter(table, from, Vnpu::type_of<T>(), Vnpu::indices_for(indices, half++), sizeof(typename V::ActualT), lanes); \
        }, src, mask);                                                                                                 \
    }

ASCTUNE_ALIGNED_LOADS(LoadAlign)
ASCTUNE_ALIGNED_LOADS(DataCopy)
ASCTUNE_ALIGNED_STORES(StoreAlign)
ASCTUNE_ALIGNED_STORES(DataCopy)
ASCTUNE_UNALIGNED_LOADS(LoadUnAlign)
ASCTUNE_UNALIGNED_LOADS(DataCopyUnAlign)
ASCTUNE_UNALIGNED_STORES(StoreUnAlign)
ASCTUNE_UNALIGNED_STORES(DataCopyUnAlign)
ASCTUNE_INDEXED(Gather, Scatter)
ASCTUNE_INDEXED(DataCopyGather, DataCopyScatter)
// clang-format on

#undef ASCTUNE_ALIGNED_LOADS
#undef ASCTUNE_ALIGNED_STORES
#undef ASCTUNE_UNALIGNED_LOADS
#undef ASCTUNE_UNALIGNED_STORES
#undef ASCTUNE_INDEXED

template <typename T, typename U>
void Load(U& dst, __ubuf__ T* at) {
    Vnpu::reg::prime_unaligned(at);
    Vnpu::load_unaligned(dst, at);
}

template <typename T, typename U>
void Store(__ubuf__ T* at, const U& src, uint32_t elements = U::REG_NUM * VECTOR_REG_WIDTH / sizeof(T)) {
    UnalignReg stream;
    Vnpu::store_stream(at, src, elements * sizeof(T), stream);
    Vnpu::reg::finish_stream(stream);
}

template <MemType earlier, MemType later>
void LocalMemBar() {
    Vnpu::reg::memory_barrier(earlier == MemType::VEC_STORE || earlier == MemType::VEC_ALL,
                              later == MemType::VEC_LOAD || later == MemType::VEC_ALL);
}

}  // namespace AscendC::Reg
