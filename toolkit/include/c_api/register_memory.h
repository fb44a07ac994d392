// The C API's loads and stores between UB and registers.
#pragma once

#include "cce/intrinsics.h"

namespace asctune::cce {

constexpr uint32_t packed_strides(uint16_t block_stride, uint16_t offset) {
    return uint32_t{block_stride} << 16 | offset;
}

}  // namespace asctune::cce

namespace asctune::cce::names {

using addr_reg = vector_address;
using iter_reg = vector_address;
using vector_load_unalign = vector_align;
using vector_store_unalign = vector_align;

ASCTUNE_ADDRESS_REGISTERS(asc_update_addr_reg_b)
ASCTUNE_ADDRESS_REGISTERS(asc_create_iter_reg_b)
ASCTUNE_SPELL(asc_mem_bar, mem_bar)
inline void asc_clear_ar_spr() { sprclr(SPR_AR); }

#define ASCTUNE_LOAD(name, stepping_name, mode)                                 \
    template <typename T, typename Offset = int32_t>                            \
    void name(Vector<T>& dst, const __ubuf__ T* src, Offset offset = 0) {       \
        vlds(dst, src, offset, {sizeof(T), npu::reg::LoadMode::mode});          \
    }                                                                           \
    template <typename T, typename Memory>                                      \
    void stepping_name(Vector<T>& dst, __ubuf__ Memory*& src, int32_t offset) { \
        name(dst, step(src, src + offset));                                     \
    }
#define ASCTUNE_LOAD_MODE(suffix, mode) ASCTUNE_LOAD(asc_loadalign##suffix, asc_loadalign##suffix##_postupdate, mode)
ASCTUNE_LOAD_MODE(, normal)
ASCTUNE_LOAD_MODE(_brc, broadcast_element)
ASCTUNE_LOAD_MODE(_brc_elem, broadcast_element)
ASCTUNE_LOAD_MODE(_brc_datablock, broadcast_block)
ASCTUNE_LOAD_MODE(_brc_elem2datablock, element_to_block)
ASCTUNE_LOAD_MODE(_upsample, upsample)
ASCTUNE_LOAD_MODE(_downsample, downsample)
ASCTUNE_LOAD_MODE(_unpack, unpack)
ASCTUNE_LOAD_MODE(_unpack4, unpack4)
ASCTUNE_LOAD(asc_loadalign_brc_v2, asc_loadalign_brc_postupdate_v2, broadcast_block)
ASCTUNE_LOAD(asc_loadalign_brc_v3, asc_loadalign_brc_postupdate_v3, element_to_block)
ASCTUNE_LOAD(asc_loadalign_unpack_v2, asc_loadalign_unpack_postupdate_v2, unpack4)
#undef ASCTUNE_LOAD_MODE
#undef ASCTUNE_LOAD

template <typename T, typename Offset = int32_t>
void asc_loadalign_deintlv(Vector<T>& even, Vector<T>& odd, const __ubuf__ T* src, Offset offset = 0) {
    vlds(even, odd, src, offset, {sizeof(T)});
}
template <typename T, typename Memory>
void asc_loadalign_deintlv_postupdate(Vector<T>& even, Vector<T>& odd, __ubuf__ Memory*& src, int32_t offset) {
    asc_loadalign_deintlv(even, odd, step(src, src + offset));
}

#define ASCTUNE_STORE(name, stepping_name, mode)                                                          \
    template <typename T, typename Offset>                                                                \
    void name(__ubuf__ T* dst, const Vector<T>& src, Offset offset, const vector_bool& mask) {            \
        vsts(src, dst, offset, {sizeof(T), {}, npu::reg::StoreMode::mode}, mask);                         \
    }                                                                                                     \
    template <typename T>                                                                                 \
    void name(__ubuf__ T* dst, const Vector<T>& src, const vector_bool& mask) {                           \
        name(dst, src, 0, mask);                                                                          \
    }                                                                                                     \
    template <typename T>                                                                                 \
    void stepping_name(__ubuf__ T*& dst, const Vector<T>& src, int32_t offset, const vector_bool& mask) { \
        name(step(dst, dst + offset), src, mask);                                                         \
    }
ASCTUNE_STORE(asc_storealign, asc_storealign_postupdate, normal)
ASCTUNE_STORE(asc_storealign_pack, asc_storealign_pack_postupdate, pack)
ASCTUNE_STORE(asc_storealign_pack_quarter, asc_storealign_pack_quarter_postupdate, pack4)
ASCTUNE_STORE(asc_storealign_pack_v2, asc_storealign_pack_postupdate_v2, pack4)
#undef ASCTUNE_STORE

template <typename T, typename Offset = int32_t>
void asc_storealign_1st(__ubuf__ T* dst, const Vector<T>& src, Offset offset = 0) {
    vsts(src, dst, offset, {sizeof(T), {}, npu::reg::StoreMode::first_element}, kEveryLane);
}
template <typename T>
void asc_storealign_1st_postupdate(__ubuf__ T*& dst, const Vector<T>& src, int32_t offset) {
    asc_storealign_1st(step(dst, dst + offset), src);
}
template <typename T, typename Offset = int32_t>
void asc_storealign_intlv(__ubuf__ T* dst, const Vector<T>& even, const Vector<T>& odd, Offset offset = 0) {
    vsts(even, odd, dst, offset, {sizeof(T)}, kEveryLane);
}

// By blocks.
template <typename T>
void asc_loadalign(Vector<T>& dst, const __ubuf__ T* src, uint16_t block_stride, uint16_t offset,
                   const vector_bool& mask) {
    vsldb(dst, src, packed_strides(block_stride, offset), mask);
}
template <typename T, typename Memory>
void asc_loadalign_postupdate(Vector<T>& dst, __ubuf__ Memory*& src, uint16_t block_stride, uint16_t offset,
                              const vector_bool& mask) {
    vsldb(dst, src, packed_strides(block_stride, offset), mask, POST_UPDATE);
}
template <typename T>
void asc_storealign(__ubuf__ T* dst, const Vector<T>& src, uint16_t block_stride, uint16_t offset,
                    const vector_bool& mask) {
    vsstb(src, dst, packed_strides(block_stride, offset), mask);
}
template <typename T>
void asc_storealign_postupdate(__ubuf__ T*& dst, const Vector<T>& src, uint16_t block_stride, uint16_t offset,
                               const vector_bool& mask) {
    vsstb(src, dst, packed_strides(block_stride, offset), mask, POST_UPDATE);
}

// Predicates.
#define ASCTUNE_LOAD(name, how)                                                       \
    template <typename Offset = int32_t>                                              \
    void name(vector_bool& dst, const __ubuf__ void* src, Offset offset = 0) {        \
        plds(dst, src, offset, how);                                                  \
    }                                                                                 \
    template <typename Memory>                                                        \
    void name##_postupdate(vector_bool& dst, __ubuf__ Memory*& src, int32_t offset) { \
        plds(dst, src, offset, how, POST_UPDATE);                                     \
    }
ASCTUNE_LOAD(asc_loadalign, NORM)
ASCTUNE_LOAD(asc_loadalign_upsample, US)
ASCTUNE_LOAD(asc_loadalign_downsample, DS)
#undef ASCTUNE_LOAD

#define ASCTUNE_STORE(name, how)                                                            \
    template <typename Offset = int32_t>                                                    \
    void name(__ubuf__ void* dst, const vector_bool& src, Offset offset = 0) {              \
        psts(src, dst, offset, how);                                                        \
    }                                                                                       \
    template <typename Memory>                                                              \
    void name##_postupdate(__ubuf__ Memory*& dst, const vector_bool& src, int32_t offset) { \
        psts(src, dst, offset, how, POST_UPDATE);                                           \
    }
ASCTUNE_STORE(asc_storealign, NORM)
ASCTUNE_STORE(asc_storealign_pack, PK)
#undef ASCTUNE_STORE

// By indices.
ASCTUNE_SPELL(asc_gather_datablock, vgatherb)
template <typename T, typename Memory, typename Index>
void asc_gather(Vector<T>& dst, const __ubuf__ Memory* table, const Vector<Index>& indices, const vector_bool& mask) {
    vgather2(dst, table, indices, mask);
}
template <typename T, typename Index>
void asc_gather(Vector<T>& dst, const Vector<T>& src, const Vector<Index>& indices) {
    vselr(dst, src, indices);
}
template <typename T, typename Index>
void asc_scatter(__ubuf__ T* table, const Vector<T>& src, const Vector<Index>& indices, const vector_bool& mask) {
    vscatter(src, table, indices, mask);
}
template <typename T, typename Index>
void asc_scatter(const Vector<T>& src, __ubuf__ T* table, const Vector<Index>& indices, const vector_bool& mask) {
    vscatter(src, table, indices, mask);
}

// At any address.
ASCTUNE_SPELL(asc_loadunalign, vldus)
template <typename T, typename Offset = int32_t>
void asc_loadunalign_pre(vector_align& stream, const __ubuf__ T* src, Offset offset = 0) {
    vldas(stream, add_offset(src, offset));
}
template <typename T, typename Memory>
void asc_loadunalign_postupdate(Vector<T>& dst, vector_align& stream, __ubuf__ Memory*& src, uint32_t count) {
    vldus(dst, stream, src, count, POST_UPDATE);
}
template <typename T>
void asc_loadunalign_postupdate(Vector<T>& dst, vector_align& stream, const __ubuf__ T* src, addr_reg& offset,
                                uint32_t count) {
    vldus(dst, stream, add_offset(src, offset));
    offset.bytes += count * sizeof(T);
}
template <typename T>
void asc_load(Vector<T>& dst, const __ubuf__ T* src) {
    vector_align stream;
    vldas(stream, src);
    vldus(dst, stream, src);
}

template <typename T>
void asc_storeunalign(__ubuf__ T* dst, vector_align& stream, const Vector<T>& src, uint32_t count) {
    vstus(stream, count, src, dst);
}
template <typename T>
void asc_storeunalign_postupdate(__ubuf__ T*& dst, vector_align& stream, const Vector<T>& src, uint32_t count) {
    vstus(stream, count, src, dst, POST_UPDATE);
}
template <typename T>
void asc_storeunalign_postupdate(__ubuf__ T* dst, vector_align& stream, const Vector<T>& src) {
    vstur(stream, src, dst);
}
template <typename T>
void asc_storeunalign_postupdate(__ubuf__ T*& dst, vector_align& stream, const vector_bool& src) {
    pstu(stream, src, dst);
}
template <typename T>
void asc_storeunalign_postupdate(T* /*dst*/, vector_align& /*stream*/, const Vector<T>& /*src*/, addr_reg& /*count*/) {
    npu::report_unsupported("asc_storeunalign_postupdate with an address register");
}
template <typename Offset = int32_t>
void asc_storeunalign_post(__ubuf__ void* dst, vector_align& stream, Offset offset = 0) {
    vstas(stream, dst, offset);
}
template <typename T>
void asc_storeunalign_post_postupdate(__ubuf__ T*& dst, vector_align& stream, int32_t offset) {
    vstas(stream, dst, offset, POST_UPDATE);
}
template <typename T>
void asc_store(__ubuf__ T* dst, const Vector<T>& src, uint32_t count = npu::kVectorBytes / sizeof(T)) {
    vector_align stream;
    vstus(stream, count, src, dst);
    vstas(stream, dst, count);
}

}  // namespace asctune::cce::names
