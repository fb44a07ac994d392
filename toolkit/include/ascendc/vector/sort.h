// Sorting and merging of (score, index) records.
#pragma once

#include "ascendc/high_level/library.h"
#include "ascendc/vector/rearrange.h"

namespace AscendC {

inline constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

template <typename T>
struct MrgSortSrcList {
    LocalTensor<T> src1;
    LocalTensor<T> src2;
    LocalTensor<T> src3;
    LocalTensor<T> src4;

    MrgSortSrcList() {}
    MrgSortSrcList(const LocalTensor<T>& a, const LocalTensor<T>& b, const LocalTensor<T>& c, const LocalTensor<T>& d)
        : src1(a), src2(b), src3(c), src4(d) {}
};

struct MrgSort4Info {
    MrgSort4Info() {}
    MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool stopWhenExhausted, uint16_t lists, uint16_t repeats)
        : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
          ifExhaustedSuspension(stopWhenExhausted),
          validBit(lists),
          repeatTimes(static_cast<uint8_t>(repeats)) {
        Vnpu::check_range("MrgSort4Info", Vnpu::range::kRepeats, repeats);
    }

    uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
    bool ifExhaustedSuspension = false;
    uint16_t validBit = 0;
    uint8_t repeatTimes = 1;
};

/// Elements of type T that hold this many records.
template <typename T>
constexpr uint32_t GetSortLen(uint32_t records) {
    return records * 8 / sizeof(PrimT<T>);
}
template <typename T>
constexpr uint32_t GetSortOffset(uint32_t records) {
    return GetSortLen<T>(records);
}

template <typename T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
            int32_t repeats) {
    Vnpu::sort32("Sort32", dst.ref(), scores.ref(), indices.ref(), dst.kElementType, repeats);
}

template <typename T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& params) {
    const uint16_t* const lengths = params.elementLengths;
    if (params.validBit != 3 && params.validBit != 7 && params.validBit != 15)
        return Vnpu::report_misuse("the validBit of MrgSort is not 3, 7 or 15", "merge the first 2, 3 or 4 lists");
    const auto lists = static_cast<uint32_t>(__builtin_popcount(params.validBit));
    for (uint32_t list = 0; list < lists; ++list) {
        if (!Vnpu::check_range("MrgSort", Vnpu::range::kListLength, lengths[list])) return;
    }
    Vnpu::merge_sorted("MrgSort", {dst.ref(),
                                   {src.src1.ref(), src.src2.ref(), src.src3.ref(), src.src4.ref()},
                                   {lengths[0], lengths[1], lengths[2], lengths[3]},
                                   lists,
                                   dst.kElementType,
                                   params.ifExhaustedSuspension,
                                   params.repeatTimes});
}

inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
    const uint64_t counts = Vnpu::vector_result(Vnpu::VectorResult::merged_counts);
    first = static_cast<uint16_t>(counts);
    second = static_cast<uint16_t>(counts >> 16);
    third = static_cast<uint16_t>(counts >> 32);
    fourth = static_cast<uint16_t>(counts >> 48);
}

template <typename T, bool stopWhenExhausted = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const uint16_t lengths[4], uint32_t merged[4],
             uint16_t validBit, int32_t repeats) {
    MrgSort(dst, src, {lengths, stopWhenExhausted, validBit, static_cast<uint16_t>(repeats)});
    if constexpr (stopWhenExhausted) {
        const uint64_t counts = Vnpu::vector_result(Vnpu::VectorResult::merged_counts);
        for (int list = 0; list < 4; ++list) merged[list] = static_cast<uint16_t>(counts >> (16 * list));
    }
}

/// On these chips scores need no packing, so `concat` only becomes another name of `src`.
template <typename T>
void Concat(LocalTensor<T>& concat, const LocalTensor<T>& src, const LocalTensor<T>& /*scratch*/, int32_t repeats) {
    ASCTUNE_REQUIRE("Concat", Concat, repeats, src);
    Vnpu::check_range("Concat", Vnpu::range::kAdvisedRepeats, repeats);
    concat = src;
}

template <typename T, bool isFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
          const LocalTensor<T>& scratch, int32_t repeats) {
    if constexpr (!isFullSort) return Sort32(dst, scores, indices, repeats);
    Vnpu::library::sort_records("Sort", dst.ref(), scores.ref(), indices.ref(), scratch.ref(), dst.kElementType,
                                repeats);
}

template <typename T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& records,
             int32_t repeats) {
    if (!ASCTUNE_REQUIRE("Extract", Extract, repeats, scores)) return;
    Vnpu::check_range("Extract", Vnpu::range::kAdvisedRepeats, repeats);
    const uint64_t count = uint64_t{32} * static_cast<uint32_t>(repeats);
    const auto extractScores = [&] { Vnpu::move_axes("Extract", scores, records, {{count, 1, GetSortLen<T>(1)}}); };
    const bool scoresLast = scores.GetPhyAddr() == records.GetPhyAddr();
    if (!scoresLast) extractScores();
    Vnpu::move_axes("Extract", indices, records.template ReinterpretCast<uint32_t>()[1], {{count, 1, 2}});
    if (scoresLast) extractScores();
}

}  // namespace AscendC
