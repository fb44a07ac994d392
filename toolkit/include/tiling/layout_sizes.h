// Temporary sizes of the calls that move, select, quantise and sort elements.
#pragma once

#include "tiling/size_ranges.h"

namespace asctune::tiling {

inline Range broadcast_range(const Shape& from, const Shape& to, uint32_t size) {
    // Bytes are widened to halves first.
    const Range widened{size == 1 ? 2 * (whole(elements(from), 16) + whole(elements(to), 16)) : 0};
    if (elements(from) == elements(to) || elements(from) == 1) return widened + Range{size == 1 ? 32U : 0};
    if (is_3510()) return {};
    if (from_end(from, 0) == from_end(to, 0)) return widened + Range{32};
    const uint32_t block = per_block(max(size, 2U));
    const uint32_t rows = from_end(to, 1);
    const uint32_t row = from_end(to, 0) % block == 0 ? 0 : whole(from_end(to, 0) * max(size, 2U), 32);
    return widened + Range{block * (32 + row), 32 * whole(rows, 8) + rows * row};
}

inline Range transpose_range(const Shape& shape, uint32_t size, uint32_t type) {
    constexpr uint32_t kLastOfFourAxes = 2;
    constexpr uint32_t kLastOfThreeAxes = 6;
    if (type == 0 || type > kLastOfThreeAxes) return {};
    return type <= kLastOfFourAxes ? Range{256, 16 * whole(dim(shape, 2), 16)} * size : Range{512 * size};
}

inline Range select_range(const Shape& a, const Shape& b, const Shape& mask, uint32_t mask_size, bool reuses_mask) {
    const Shape& source = elements(a) >= elements(b) ? a : b;
    const auto bytes_for = [](uint32_t count) { return max(1024U, 2 * whole(count, 32) + 512); };
    const bool repacks = !reuses_mask && from_end(mask, 0) > 1 && from_end(mask, 0) != from_end(source, 0);
    return Range{bytes_for(min(elements(source), 4096U)), bytes_for(elements(source))} +
           Range{repacks ? whole(elements(source) * mask_size, 32) : 0};
}

inline Range quantize_range(const Shape& shape) { return {512, whole(max(2 * elements(shape), 512U), 32)}; }

inline Range dequantize_range(const Shape& shape) {
    const uint32_t row = from_end(shape, 0);
    return (Range{row, elements(shape)} + Range{72 + row}) * 4;
}

inline Range antiquantize_range(const Shape& shape, const Shape& scale, bool transposes, AscendC::TensorDataType from,
                                AscendC::TensorDataType to) {
    const uint32_t scales = elements(scale);
    if (from == ge::DT_FLOAT4_E2M1 || from == ge::DT_FLOAT4_E1M2) return {transposes ? 2 * whole(scales, 32) : 0};
    if (to == ge::DT_FLOAT16) return {};
    if (scales == 1) return {1024, 4 * elements(shape)};
    return {transposes ? 320 * scales : 8 * scales + 256 * dim(shape, 0)};
}

inline Range reformat_range(const Shape& from, const Shape& to, const AscendC::TransDataConfig& config) {
    using AscendC::DataFormat;
    const bool packs = config.srcFormat == DataFormat::NCDHW;
    const Shape& plain = packs ? from : to;
    const uint32_t n = whole(dim(plain, 0), 16);
    const uint32_t c = whole(dim(plain, 1), 16);
    const uint32_t d = dim(plain, 2);
    const uint32_t plane = dim(plain, 3) * dim(plain, 4);
    const uint32_t w = whole(plane, 16);
    if ((packs ? config.dstFormat : config.srcFormat) == DataFormat::NDC1HWC0)
        return {packs ? 2 * d * w * (1 + c) : 2 * d * c * w + 512};
    const uint32_t all = 2 * n * c * d * w;
    if (packs) return {all + 2 * d * max(dim(plain, 1) * w, plane * n)};
    return {n == dim(plain, 0) && c == dim(plain, 1) ? all : 2 * all};
}

inline uint32_t radix_sort_bytes(uint32_t count, uint32_t size, uint32_t index_size, bool reuses,
                                 const AscendC::SortConfig& config) {
    const uint32_t values = reuses ? 0 : size;
    const uint32_t indices = !config.hasSrcIndex ? (config.hasDstIndex ? 4 : 0) : reuses ? 0 : index_size;
    const uint32_t of_bytes = config.hasDstIndex && !config.hasSrcIndex ? 5 : 7;
    return 512 + whole(count, 32) * (size == 1 ? of_bytes : 7 + values + indices);
}

inline uint32_t top_k_bytes(uint32_t inner, uint32_t outer, bool has_indices, AscendC::TopKMode mode, bool largest) {
    if (mode == AscendC::TopKMode::TOPK_NORMAL) return inner * (has_indices ? 16 : 20);
    return inner * outer * ((has_indices ? 8 : 12) + (is_3510() || largest ? 0 : 4)) + (is_3510() ? 0 : 64);
}

inline uint32_t radix_top_k_bytes(uint32_t inner, uint32_t outer, uint32_t k, bool reuses, bool has_indices,
                                  AscendC::TopKMode mode, bool largest, AscendC::TensorDataType type, bool sorts) {
    const uint32_t size = bytes_of(type);
    const bool is_unsigned =
        type == ge::DT_UINT8 || type == ge::DT_UINT16 || type == ge::DT_UINT32 || type == ge::DT_UINT64;
    const uint32_t keys = size * (size == 8 ? max(inner, 256U) : inner);
    return keys + max(4 * inner, 512U) + (reuses || (is_unsigned && largest) ? 0 : size * inner) +
           (has_indices ? 0 : 4 * inner * (mode == AscendC::TopKMode::TOPK_NORMAL ? 1 : outer)) +
           (sorts ? radix_sort_bytes(k, size, 4, false, {{}, false, true, true}) : 0);
}

}  // namespace asctune::tiling

namespace AscendC {

#define ASCTUNE_SELECT(Name)                                                                             \
    ASCTUNE_RANGE(Name, (ASCTUNE_SELECTED, ASCTUNE_OUT), select_range(a, b, mask, maskSize, reusesMask)) \
    ASCTUNE_ENDS(Name, (ASCTUNE_SELECTED), select_range(a, b, mask, maskSize, reusesMask))
#define ASCTUNE_SELECTED \
    const TensorShape &a, const TensorShape &b, uint32_t, const TensorShape &mask, uint32_t maskSize, bool reusesMask
#define ASCTUNE_QUANTIZE(Name)                                                                    \
    ASCTUNE_RANGE(Name, (const TensorShape& shape, uint32_t, ASCTUNE_OUT), quantize_range(shape)) \
    ASCTUNE_FACTOR(Name, (ASCTUNE_FACTORS), 2, 0)
#define ASCTUNE_DEQUANTIZE(Name)                                                                      \
    ASCTUNE_RANGE(Name, (const TensorShape& shape, uint32_t, ASCTUNE_OUT), dequantize_range(shape))   \
    ASCTUNE_FACTOR(Name, (const TensorShape& shape, ASCTUNE_FACTORS), shape.GetDimNum() == 1 ? 2 : 1, \
                   72 + (shape.GetDimNum() == 1 ? 0 : from_end(shape, 0)))
#define ASCTUNE_SCALED \
    const TensorShape &shape, const TensorShape &scale, bool transposes, TensorDataType from, TensorDataType to
#define ASCTUNE_ANTIQUANTIZED antiquantize_range(shape, scale, transposes, from, to)

// clang-format off
ASCTUNE_RANGE(BroadCast, (ASCTUNE_PLATFORM, const TensorShape& from, ASCTUNE_INPUT, bool, ASCTUNE_OUT), broadcast_range(from, shape, size))
ASCTUNE_RANGE(Pad, (const TensorShape& shape, uint32_t, ASCTUNE_OUT), {1024, 64 * whole(elements(shape), 16)})
ASCTUNE_RANGE(UnPad, (ASCTUNE_PLATFORM, const TensorShape&, uint32_t, ASCTUNE_OUT), {})
ASCTUNE_RANGE(Transpose, (ASCTUNE_INPUT, uint32_t type, ASCTUNE_OUT), transpose_range(shape, size, type))
ASCTUNE_RANGE(ConfusionTranspose, (ASCTUNE_INPUT, uint32_t type, ASCTUNE_OUT), transpose_range(shape, size, type))
ASCTUNE_RANGE(TransData, (ASCTUNE_PLATFORM, const TensorShape& from, const TensorShape& to, TensorDataType, const TransDataConfig& config, ASCTUNE_OUT),
              reformat_range(from, to, config))
ASCTUNE_RANGE(Arange, (ASCTUNE_OUT), {})
ASCTUNE_RANGE(ArithProgression, (ASCTUNE_OUT), {})
ASCTUNE_SELECT(Select) ASCTUNE_SELECT(SelectWithBytesMask)

ASCTUNE_QUANTIZE(AscendQuant) ASCTUNE_QUANTIZE(Quantize) ASCTUNE_DEQUANTIZE(AscendDequant) ASCTUNE_DEQUANTIZE(Dequantize)
ASCTUNE_RANGE(AscendAntiQuant, (ASCTUNE_SCALED, ASCTUNE_OUT), ASCTUNE_ANTIQUANTIZED)
ASCTUNE_ENDS(AscendAntiQuant, (ASCTUNE_SCALED), ASCTUNE_ANTIQUANTIZED)
ASCTUNE_FACTOR(AscendAntiQuant, (ASCTUNE_SCALED, ASCTUNE_FACTORS), elements(scale) == 1 && ASCTUNE_ANTIQUANTIZED.least > 0 ? 1 : 0,
               elements(scale) == 1 ? 0 : ASCTUNE_ANTIQUANTIZED.least)
ASCTUNE_RANGE(AntiQuantize, (const TensorShape&, const TensorShape&, bool, TensorDataType, TensorDataType, ASCTUNE_OUT), {})
ASCTUNE_FACTOR(AntiQuantize, (const TensorShape&, const TensorShape&, TensorDataType, TensorDataType, ASCTUNE_FACTORS), 0, 0)

ASCTUNE_RANGE(Sort, (const TensorShape& shape, TensorDataType type, TensorDataType indexType, bool reuses, const SortConfig& config, ASCTUNE_OUT),
              {config.type == SortType::MERGE_SORT ? 8 * elements(shape)
                                                   : radix_sort_bytes(elements(shape), bytes_of(type), bytes_of(indexType), reuses, config)})
ASCTUNE_RANGE(TopK, (ASCTUNE_PLATFORM, int32_t inner, int32_t outer, bool, bool hasIndices, TopKMode mode, bool largest, uint32_t, ASCTUNE_OUT),
              {top_k_bytes(inner, outer, hasIndices, mode, largest)})
ASCTUNE_RANGE(TopK, (int32_t inner, int32_t outer, int32_t k, bool reuses, bool hasIndices, TopKMode mode, bool largest, TensorDataType type,
                     const TopKConfig& config, ASCTUNE_OUT),
              {radix_top_k_bytes(inner, outer, k, reuses, hasIndices, mode, largest, type, config.sorted)})
    // clang-format on

    inline uint32_t GetConcatTmpSize(ASCTUNE_PLATFORM, uint32_t, uint32_t) {
    return 0;
}
inline uint32_t GetSortTmpSize(ASCTUNE_PLATFORM, uint32_t count, uint32_t) { return 8 * count; }

#undef ASCTUNE_ANTIQUANTIZED
#undef ASCTUNE_DEQUANTIZE
#undef ASCTUNE_QUANTIZE
#undef ASCTUNE_SCALED
#undef ASCTUNE_SELECT
#undef ASCTUNE_SELECTED

}  // namespace AscendC
