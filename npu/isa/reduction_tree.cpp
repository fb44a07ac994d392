#include <cmath>

#include "npu/isa/compute.h"
#include "npu/numerics/lanes.h"

namespace asctune::npu {
namespace {

template <class V, class Combine>
void combine_neighbours(std::byte* out, const std::byte* in, size_t pairs, Combine combine) {
    constexpr size_t kLanes = sizeof(V) / sizeof(ElementOf<V>);
    for (size_t i = 0; i * kLanes < pairs; ++i) {
        const auto both = load_as<Vector<ElementOf<V>, 2 * kLanes>>(in + 2 * i * sizeof(V));
        store_as(out + i * sizeof(V), combine(V(both.even), V(both.odd)));
    }
}

using Eight = Vector<float, 8>;

/// Eight sums of 2^kLevels neighbours each.
template <int kLevels>
Eight sum_levels(const std::byte* data) {
    if constexpr (kLevels == 0) {
        return load_as<Eight>(data);
    } else {
        const Eight low = sum_levels<kLevels - 1>(data);
        const Eight high = sum_levels<kLevels - 1>(data + (sizeof(Eight) << (kLevels - 1)));
        return __builtin_shufflevector(low, high, 0, 2, 4, 6, 8, 10, 12, 14) +
               __builtin_shufflevector(low, high, 1, 3, 5, 7, 9, 11, 13, 15);
    }
}

/// Order does not matter for an extreme, unless it is NaN or a zero of either sign. Those are left to the tree.
std::optional<float> plain_extreme(bool largest, const std::byte* data, size_t count) {
    const uint32_t flip = largest ? 0 : 0x80000000;
    Floats best = -HUGE_VALF;
    Floats probe = 0;
    for (size_t i = 0; i < count; i += kFloatLanes) {
        const Floats next = floats_of(load_as<FloatBits>(data + 4 * i) ^ flip);
        best = next > best ? next : best;
        probe += next;
    }
    float most = best[0];
    for (size_t lane = 1; lane < kFloatLanes; ++lane) most = std::max(most, best[lane]);
    if (most == 0 || __builtin_reduce_or(is_nan(probe)) != 0) return std::nullopt;
    return largest ? most : -most;
}

/// Works on whole vectors, so it reads up to 128 bytes past the data; what it makes of them is never used.
template <class V, class Combine>
void climb(std::byte* work, const std::byte* data, size_t count, size_t group, Combine combine) {
    constexpr size_t kSize = sizeof(ElementOf<V>);
    for (; group > 1; group /= 2, count = ceil_div<size_t>(count, 2), data = work) {
        const auto last = load_as<ElementOf<V>>(data + (count - 1) * kSize);
        combine_neighbours<V>(work, data, count / 2, combine);
        if (count % 2 == 1) store_as(work + count / 2 * kSize, last);
    }
    if (data != work) std::memcpy(work, data, count * kSize);
}

template <class V>
void climb(Reduction reduction, bool in_half, std::byte* work, const std::byte* data, size_t count, size_t group) {
    if (reduction == Reduction::max) return climb<V>(work, data, count, group, [](V a, V b) { return maximum(a, b); });
    if (reduction == Reduction::min) return climb<V>(work, data, count, group, [](V a, V b) { return minimum(a, b); });
    if constexpr (std::is_same_v<V, Floats>) {
        if (in_half)
            return climb<V>(work, data, count, group,
                            [](V a, V b) { return lanes_as<V>(lanes_as<HalfFormat::Stored>(a + b)); });
    }
    climb<V>(work, data, count, group, [](V a, V b) { return a + b; });
}

}  // namespace

uint64_t identity_of(Reduction reduction, DType type) {
    if (reduction == Reduction::sum) return 0;
    return from_double(reduction == Reduction::max ? -HUGE_VAL : HUGE_VAL, type);
}

void reduce_groups(Reduction reduction, DType to, DType from, std::byte* results, const std::byte* data, size_t count,
                   size_t group) {
    const DType wide = !is_integer(from) ? DType::f32 : is_signed_integer(from) ? DType::i64 : DType::u64;
    thread_local std::vector<std::byte> scratch;
    if (scratch.size() < count * size_of(wide) + kVectorBytes) scratch.resize(count * size_of(wide) + kVectorBytes);
    std::byte* const work = scratch.data();
    if (from != wide) {
        convert(work, wide, data, from, count);
        data = work;
    }
    if (wide == DType::f32 && reduction != Reduction::sum && group >= count && count % kFloatLanes == 0) {
        if (const auto extreme = plain_extreme(reduction == Reduction::max, data, count)) {
            store_as(work, *extreme);
            data = work;
            count = group = 1;
        }
    }
    for (; to == DType::f32 && reduction == Reduction::sum && group >= 8 && count % 64 == 0;
         group /= 8, count /= 8, data = work) {
        for (size_t i = 0; i < count / 64; ++i)
            store_as(work + i * sizeof(Eight), sum_levels<3>(data + i * kVectorBytes));
    }
    switch (wide) {
        case DType::f32: climb<Floats>(reduction, to == DType::f16, work, data, count, group); break;
        case DType::i64: climb<Vector<int64_t, 8>>(reduction, false, work, data, count, group); break;
        default: climb<Vector<uint64_t, 8>>(reduction, false, work, data, count, group);
    }
    const size_t result_count = ceil_div(count, group);
    if (to == wide) {
        std::memcpy(results, work, result_count * size_of(wide));
    } else {
        convert(results, to, work, wide, result_count);
    }
}

uint64_t index_of_extreme(DType type, const std::byte* data, size_t count, const std::byte* extreme) {
    const uint32_t size = size_of(type);
    Lanes wanted;
    splat(wanted.data(), load_bits(extreme, size), size);
    const bool is_nan = test(compare_lanes(Comparison::ne, type, wanted.data(), wanted.data()), 0);
    for (size_t lane = 0; lane < count; lane += kVectorBytes / size) {
        const std::byte* const at = data + lane * size;
        const Bits found = is_nan ? compare_lanes(Comparison::ne, type, at, at)
                                  : compare_lanes(Comparison::eq, type, at, wanted.data());
        if (any(found)) return lane + first_set(found);
    }
    return 0;
}

}  // namespace asctune::npu
