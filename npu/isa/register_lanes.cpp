// Register instructions that move lanes, and those on predicates.
#include "npu/abi/vector.h"
#include "npu/isa/register_common.h"
#include "npu/numerics/lanes.h"

namespace asctune::npu::reg {
namespace {

constexpr StepCost kShuffle{CostClass::shuffle};
constexpr StepCost kPredicate{CostClass::predicate};
constexpr size_t kHalfBytes = kVectorBytes / 2;

template <class Visit>
void with_widths(uint32_t narrow, uint32_t wide, Visit visit) {
    if (narrow == 4) return visit(uint32_t{}, uint64_t{});
    if (narrow == 2) return wide == 4 ? visit(uint16_t{}, uint32_t{}) : visit(uint16_t{}, uint64_t{});
    return wide == 2 ? visit(uint8_t{}, uint16_t{}) : visit(uint8_t{}, uint32_t{});
}

/// Calls `take(high, to, second, from)` for each element, in bytes of registers or bits of predicates.
template <class Take>
void for_each_interleaved(uint32_t size, Take take) {
    for (size_t at = 0; at < size_t{2} * kVectorBytes; at += size) {
        take(at / kVectorBytes, at % kVectorBytes, at / size % 2, at / size / 2 * size);
    }
}

void shuffle(bool inverse, uint32_t size, Register& first, Register& second, const Register& a, const Register& b,
             uint32_t producer) {
    std::array results{Assembly(size), Assembly(size)};
    for_each_interleaved(size, [&](size_t half, size_t mixed, size_t which, size_t plain) {
        if (inverse) return results[which].take(plain, half == 0 ? a : b, mixed);
        results[half].take(mixed, which == 0 ? a : b, plain);
    });
    results[0].finish(first, producer);
    results[1].finish(second, producer);
}

void shuffle(bool inverse, uint32_t size, Predicate& first, Predicate& second, const Predicate& a, const Predicate& b) {
    std::array<Predicate, 2> results;
    const auto take = [&](Predicate& to, size_t to_bit, const Predicate& from, size_t from_bit) {
        for (size_t i = 0; i < size; ++i) {
            if (test(from.bits, from_bit + i)) set(to.bits, to_bit + i);
            if (test(from.undefined, from_bit + i)) set(to.undefined, to_bit + i);
        }
    };
    for_each_interleaved(size, [&](size_t half, size_t mixed, size_t which, size_t plain) {
        if (inverse) return take(results[which], plain, half == 0 ? a : b, mixed);
        take(results[half], mixed, which == 0 ? a : b, plain);
    });
    results[0].producer = results[1].producer = record(kShuffle, a.producer, b.producer);
    first = results[0];
    second = results[1];
}

const Bits& leading_of(uint32_t size) {
    constexpr auto kWords = [](uint32_t of) {
        return Bits{{leading_bits(of), leading_bits(of), leading_bits(of), leading_bits(of)}};
    };
    static constexpr std::array kBySize{kWords(1), kWords(2), kWords(4), kWords(8)};
    return kBySize[std::countr_zero(size)];
}

Bits one_half(const Bits& bits, bool high) {
    return high ? Bits{{bits.word[2], bits.word[3]}} : Bits{{bits.word[0], bits.word[1]}};
}
Bits into_half(const Bits& bits, bool high) { return high ? Bits{{0, 0, bits.word[0], bits.word[1]}} : bits; }

}  // namespace

void widen_lanes(std::byte* lanes, const std::byte* packed, uint32_t narrow, uint32_t wide) {
    with_widths(narrow, wide, [&]<class Narrow, class Wide>(Narrow, Wide) {
        constexpr size_t kLanes = kVectorBytes / sizeof(Wide);
        store_as(lanes, lanes_as<Vector<Wide, kLanes>>(load_as<Vector<Narrow, kLanes>>(packed)));
    });
}

void narrow_lanes(std::byte* packed, const std::byte* lanes, uint32_t narrow, uint32_t wide) {
    with_widths(narrow, wide, [&]<class Narrow, class Wide>(Narrow, Wide) {
        constexpr size_t kLanes = kVectorBytes / sizeof(Wide);
        store_as(packed, lanes_as<Vector<Narrow, kLanes>>(load_as<Vector<Wide, kLanes>>(lanes)));
    });
}

void interleave(uint32_t size, Register& low, Register& high, const Register& a, const Register& b) {
    shuffle(false, size, low, high, a, b, record(kShuffle, a.producer, b.producer));
}
void deinterleave(uint32_t size, Register& even, Register& odd, const Register& a, const Register& b) {
    shuffle(true, size, even, odd, a, b, record(kShuffle, a.producer, b.producer));
}

void join_halves(uint32_t half_size, Register& first, Register& second) {
    shuffle(false, half_size, first, second, first, second, second.producer);
}
void split_halves(uint32_t half_size, Register& first, Register& second) {
    shuffle(true, half_size, first, second, first, second, second.producer);
}

Predicate half_of(const Predicate& mask, bool second) {
    constexpr uint64_t kEven = leading_bits(2);
    const auto widen = [&](const Bits& bits) {
        return bytes_of(one_half(bits, second), 2) & Bits{{kEven, kEven, kEven, kEven}};
    };
    return {widen(mask.bits), widen(mask.undefined), mask.producer};
}

void pack(uint32_t size, Register& dst, const Register& src, bool high_half) {
    Register result;
    clear(result);
    narrow_lanes(bytes(result) + (high_half ? kHalfBytes : 0), bytes(src), size, 2 * size);
    result.undefined = into_half(bytes_of(lanes_of(src.undefined, 2 * size), size), high_half);
    result.origin = origin_of(src);
    result.producer = record(kShuffle, src.producer);
    dst = result;
}

void unpack(uint32_t size, Register& dst, const Register& src, bool high_half, bool sign_extend) {
    Register result;
    widen_lanes(bytes(result), bytes(src) + (high_half ? kHalfBytes : 0), size, 2 * size);
    for (size_t at = 0; sign_extend && at < kVectorBytes; at += size_t{2} * size) {
        if (result.bytes[at + size - 1] >= 0x80) store_bits(bytes(result) + at + size, size, ~uint64_t{0});
    }
    result.undefined = bytes_of(lanes_of(one_half(src.undefined, high_half), size), 2 * size);
    result.origin = origin_of(src);
    result.producer = record(kShuffle, src.producer);
    dst = result;
}

void permute(uint32_t size, Register& dst, const Register& src, const Register& indices) {
    Assembly result(size);
    for (size_t at = 0; at < kVectorBytes; at += size)
        result.take(at, src, load_bits(bytes(indices) + at, size) * size % kVectorBytes);
    const Bits unsure = smear(indices.undefined, size);
    const Site* const origin = origin_of(src, indices);
    result.finish(dst, record(kShuffle, src.producer, indices.producer));
    dst.undefined = dst.undefined | unsure;
    dst.origin = origin;
}

void squeeze(uint32_t size, Register& dst, const Register& src, const Predicate& mask, bool count_bytes) {
    Core& core = Core::current();
    if (count_bytes && any(mask.undefined)) core.report_undefined("the mask of Squeeze", Core::site());
    Assembly result(size);
    uint32_t kept = 0;
    for (size_t at = 0; at < kVectorBytes; at += size) {
        if (test(mask.bits, at)) result.take(std::exchange(kept, kept + size), src, at);
    }
    if (count_bytes) core.registers.last_squeeze_bytes = kept;
    result.finish(dst, record({CostClass::shuffle, false, 2}, src.producer, mask.producer));
}

void count_preceding(uint32_t size, Register& dst, const Predicate& mask) {
    uint64_t count = 0;
    for (size_t at = 0; at < kVectorBytes; at += size) {
        store_bits(bytes(dst) + at, size, count);
        if (test(mask.bits, at)) ++count;
    }
    dst.undefined = any(mask.undefined) ? ~first_bits(first_set(mask.undefined) + size) : kNoBits;
    dst.producer = record({CostClass::shuffle, false, 2}, mask.producer);
}

void clear_squeezed_bytes() {
    Core::current().registers.results[static_cast<size_t>(VectorResult::squeezed_bytes)] = 0;
}

void set_predicate(Predicate& dst, uint32_t size, uint32_t lanes, uint32_t every) {
    Bits bits = leading_of(size);
    const bool whole = every == 1 && uint64_t{lanes} * size >= kVectorBytes;
    if (every > 1) {
        bits = {};
        for (size_t at = 0; at < kVectorBytes; at += size_t{size} * every) set(bits, at);
    }
    if (uint64_t{lanes} * size < kVectorBytes) bits = bits & first_bits(uint64_t{lanes} * size);
    dst = {bits, kNoBits, record(kPredicate), whole ? size : 0};
}

void count_down_predicate(Predicate& dst, uint32_t size, uint32_t& remaining) {
    const uint32_t lanes = kVectorBytes >> std::countr_zero(size);
    if (remaining < lanes) return set_predicate(dst, size, std::exchange(remaining, 0));
    remaining -= lanes;
    const uint64_t producer = record(kPredicate);
    dst.bits = leading_of(size);
    dst.undefined = kNoBits;
    // In one store, because the caller copies both fields with one load.
    store_as(&dst.producer, producer | uint64_t{size} << 32);
}

void combine_predicates(Op op, Predicate& dst, const Predicate& a, const Predicate& b, const Predicate& mask) {
    const Bits bits = op == Op::copy      ? a.bits
                      : op == Op::bit_not ? ~a.bits
                      : op == Op::bit_and ? a.bits & b.bits
                      : op == Op::bit_or  ? a.bits | b.bits
                                          : a.bits ^ b.bits;
    Bits undefined = a.undefined | b.undefined;
    // A lane that is surely off stays off, whatever the other holds.
    if (op == Op::bit_and) undefined = undefined & (a.bits | a.undefined) & (b.bits | b.undefined);
    dst = {bits & mask.bits, undefined & mask.bits, record(kPredicate, a.producer, b.producer, mask.producer)};
}

void select_predicates(Predicate& dst, const Predicate& a, const Predicate& b, const Predicate& mask) {
    dst = {choose(mask.bits, a.bits, b.bits), choose(mask.bits, a.undefined, b.undefined) | mask.undefined,
           record(kPredicate, a.producer, b.producer, mask.producer)};
}

void interleave_predicates(uint32_t size, Predicate& low, Predicate& high, const Predicate& a, const Predicate& b) {
    shuffle(false, size, low, high, a, b);
}
void deinterleave_predicates(uint32_t size, Predicate& even, Predicate& odd, const Predicate& a, const Predicate& b) {
    shuffle(true, size, even, odd, a, b);
}

void pack_predicate(Predicate& dst, const Predicate& src, bool high_half) {
    dst = {into_half(lanes_of(src.bits, 2), high_half), into_half(lanes_of(src.undefined, 2), high_half),
           record(kShuffle, src.producer)};
}

void unpack_predicate(Predicate& dst, const Predicate& src, bool high_half) {
    dst = half_of(src, high_half);
    dst.producer = record(kShuffle, dst.producer);
}

void predicate_from_register(Predicate& dst, uint32_t size, const Register& src, uint32_t piece) {
    const uint32_t piece_bytes = kVectorBytes / size / 8;
    if (!check_range("MaskGenWithRegTensor", "offset", piece, 0, kVectorBytes / piece_bytes - 1)) return;
    Bits lanes{};
    std::memcpy(&lanes, bytes(src) + size_t{piece} * piece_bytes, piece_bytes);
    dst = {bytes_of(lanes, size), test(src.undefined, size_t{piece} * piece_bytes) ? kAllBits : kNoBits,
           record({CostClass::shuffle, false, 2}, src.producer)};
}

void predicate_from_vector_mask(Predicate& dst, uint32_t size) {
    const CoreRegisters& registers = Core::current().registers;
    dst = {bytes_of({{registers.mask_low, registers.mask_high}}, size), kNoBits, record(kPredicate)};
}

}  // namespace asctune::npu::reg
