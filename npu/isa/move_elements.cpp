// Memory-based instructions that move elements or blocks without changing them.
#include <fmt/core.h>

#include "npu/isa/stream.h"

namespace asctune::npu {
namespace {

constexpr LegalTypes kMovable{kShorts | kWords | kFloats, kEveryType};

struct Move {
    int64_t to = 0;
    int64_t from = 0;
};

/// Reads everything before it writes anything, so source and destination may overlap.
template <class Element>
void move_data(std::byte* ub, std::span<const Move> moves) {
    const auto held = std::make_unique_for_overwrite<Element[]>(moves.size());  // NOLINT(*-avoid-c-arrays)
    for (size_t i = 0; i < moves.size(); ++i) held[i] = load_as<Element>(ub + moves[i].from);
    for (size_t i = 0; i < moves.size(); ++i) store_as(ub + moves[i].to, held[i]);
}

ByteRange span_of(std::span<const Move> moves, int64_t Move::* side, uint32_t size) {
    ByteRange span{INT64_MAX, INT64_MIN};
    for (const Move& move : moves) span = {std::min(span.begin, move.*side), std::max(span.end, move.*side + size)};
    return span;
}

void move_all(Core& core, std::span<const Move> moves, uint32_t size) {
    if (moves.empty()) return;
    const auto any_undefined = [&](int64_t Move::* side) {
        const ByteRange span = span_of(moves, side, size);
        return core.shadow.any_undefined(span.begin, span.end - span.begin);
    };
    std::vector<std::pair<size_t, const Site*>> tainted;
    for (size_t i = any_undefined(&Move::from) ? 0 : moves.size(); i < moves.size(); ++i) {
        if (core.shadow.any_undefined(moves[i].from, size))
            tainted.emplace_back(i, core.shadow.origin(moves[i].from, Core::site()));
    }
    const auto mover = size == 1   ? move_data<uint8_t>
                       : size == 2 ? move_data<uint16_t>
                       : size == 4 ? move_data<uint32_t>
                       : size == 8 ? move_data<uint64_t>
                                   : move_data<Bits>;
    mover(core.ub(), moves);
    for (const Move& move : moves.first(any_undefined(&Move::to) ? moves.size() : 0)) core.shadow.define(move.to, size);
    for (const auto& [i, origin] : tainted) core.shadow.undefine(moves[i].to, size, origin);
}

/// Checks the span that one side of the moves covers, and turns its offsets from `at` into offsets in UB.
void place(Instruction& instruction, std::span<Move> moves, int64_t Move::* side, const Ref& at, uint32_t size,
           const Use& use) {
    if (moves.empty()) return;
    const ByteRange span = span_of(moves, side, size);
    const int64_t offset = instruction.local(at, {span.begin, span.end - span.begin}, use);
    for (Move& move : moves) move.*side += offset;
}

void place_and_move(Instruction& instruction, std::span<Move> moves, const Ref& dst, const Ref& src, uint32_t size,
                    uint32_t alignment = kBlockBytes) {
    place(instruction, moves, &Move::from, src, size, {"source", false, alignment});
    place(instruction, moves, &Move::to, dst, size, {"destination", true, alignment});
    if (instruction.allowed()) move_all(instruction.core, moves, size);
}

/// Reads a byte offset, which must be a multiple of `alignment`.
int64_t read_offset(Instruction& instruction, int64_t at, uint32_t alignment) {
    Core& core = instruction.core;
    const auto value = load_as<uint32_t>(core.ub(at));
    if (core.shadow.any_undefined(at, sizeof value)) {
        core.place_in_ub(core.report_undefined("an offset", core.shadow.origin(at, Core::site())), {at, at + 4});
    }
    if (value % alignment != 0) {
        core.fault(
            FindingKind::misaligned,
            fmt::format("{} is given the offset {}, which is not a multiple of {}", instruction.name, value, alignment),
            "offsets are in bytes: multiply each index by the size of what is moved");
    }
    return value;
}

/// `Move::to` runs over the strided operand, and `Move::from` is what the offsets say.
std::vector<Move> indexed_moves(Instruction& instruction, const Operand& strided, const Ref& offsets,
                                const Walk& walk) {
    const uint32_t size = size_of(strided.type);
    const uint64_t lanes = walk.repeats == 0 ? 0 : (walk.repeats - 1) * walk.lanes + end_of_set(walk.last_mask);
    const int64_t table = instruction.local(offsets, Footprint::run(4 * lanes), {"offset"});
    const uint64_t repeat_step = walk.contiguous ? kVectorBytes : strided.repeat_stride * kBlockBytes;
    std::vector<Move> moves;
    if (!instruction.allowed()) return moves;
    moves.reserve(lanes);
    const Core& core = instruction.core;
    const bool doubtful = core.shadow.any_undefined(table, 4 * lanes);
    for (uint64_t repeat = 0; repeat < walk.repeats; ++repeat) {
        const Bits& mask = walk.mask_at(repeat);
        for (uint64_t lane = 0, at = table + 4 * repeat * walk.lanes; lane < walk.lanes; ++lane, at += 4) {
            if (!test(mask, lane)) continue;
            const auto offset = load_as<uint32_t>(core.ub(static_cast<int64_t>(at)));
            if (doubtful || (offset & (size - 1)) != 0) read_offset(instruction, static_cast<int64_t>(at), size);
            moves.push_back({static_cast<int64_t>(repeat * repeat_step + lane * size), offset});
        }
    }
    return moves;
}

bool selects(const Core& core, const Operand& pattern, int64_t bits, uint64_t lane) {
    if (pattern.kind != Operand::Kind::immediate)
        return ((load_as<uint8_t>(core.ub(bits) + lane / 8) >> (lane % 8)) & 1) != 0;
    return pattern.bits == 7 || (pattern.bits <= 2 ? lane % 2 == pattern.bits - 1 : lane % 4 == pattern.bits - 3);
}

int64_t block_offset(const Operand& operand, int64_t repeat, int64_t block) {
    return (repeat * operand.repeat_stride + block * std::max(1U, operand.block_stride)) * kBlockBytes;
}

}  // namespace

void gather(const char* name, const Operand& dst, const Ref& table, const Ref& offsets, const Extent& extent) {
    Instruction instruction(name, Pipe::vec);
    instruction.require(check_type(instruction.core, name, dst.type, kMovable));
    const Walk walk(instruction, extent, kVectorBytes / size_of(dst.type));
    std::vector<Move> moves = indexed_moves(instruction, dst, offsets, walk);
    place_and_move(instruction, moves, dst.at, table, size_of(dst.type), size_of(dst.type));
    instruction.issue(VectorWork{.cost = CostClass::gather, .is_half = walk.lanes > 64, .repeats = walk.repeats});
}

void scatter(const char* name, const Ref& table, const Operand& src, const Ref& offsets, const Extent& extent) {
    Instruction instruction(name, Pipe::vec);
    instruction.require(check_type(instruction.core, name, src.type, {0, kEveryType}));
    const Walk walk(instruction, extent, kVectorBytes / size_of(src.type));
    std::vector<Move> moves = indexed_moves(instruction, src, offsets, walk);
    for (Move& move : moves) std::swap(move.to, move.from);
    place_and_move(instruction, moves, table, src.at, size_of(src.type), size_of(src.type));
    instruction.issue(VectorWork{.cost = CostClass::gather, .is_half = walk.lanes > 64, .repeats = walk.repeats});
}

void gather_blocks(const char* name, const Operand& dst, const Ref& table, const Ref& offsets, int64_t repeats) {
    Instruction instruction(name, Pipe::vec);
    if (!check_range(name, "repeat count", repeats, 0, UINT8_MAX)) return;
    const int64_t at = instruction.local(offsets, Footprint::run(repeats * kBlockBytes), {"offset"});
    std::vector<Move> moves;
    for (int64_t i = 0; instruction.allowed() && i < 8 * repeats; ++i) {
        moves.push_back({block_offset(dst, i / 8, i % 8), read_offset(instruction, at + 4 * i, kBlockBytes)});
    }
    place_and_move(instruction, moves, dst.at, table, kBlockBytes);
    instruction.issue(VectorWork{.cost = CostClass::shuffle, .repeats = static_cast<uint64_t>(repeats)});
}

void broadcast_blocks(const char* name, const Operand& dst, const Ref& src, int64_t repeats) {
    Instruction instruction(name, Pipe::vec);
    Core& core = instruction.core;
    if (!check_type(core, name, dst.type, kMovable) || !check_range(name, "repeat count", repeats, 0, UINT8_MAX))
        return;
    const uint32_t size = size_of(dst.type);
    const int64_t from = instruction.local(src, Footprint::run(8 * repeats * size), kSource);
    int64_t to = 0;
    for (int64_t block = 0; block < 8; ++block) {
        to = instruction.local(
            dst.at, Footprint::bursts(block_offset(dst, 0, block), kBlockBytes, block_offset(dst, 1, 0), repeats),
            kDestination);
    }
    for (int64_t i = 0; instruction.allowed() && i < 8 * repeats; ++i) {
        const int64_t element = from + i * size;
        const int64_t block = to + block_offset(dst, i / 8, i % 8);
        const uint64_t word = repeat_in_word(load_bits(core.ub(element), size), size);
        store_as(core.ub(block), Bits{{word, word, word, word}});
        if (core.shadow.any_undefined(element, size)) {
            core.shadow.undefine(block, kBlockBytes, core.shadow.origin(element, Core::site()));
        } else {
            core.shadow.define(block, kBlockBytes);
        }
    }
    instruction.issue(VectorWork{.repeats = static_cast<uint64_t>(repeats)});
}

uint64_t compress(const char* name, const Ref& dst, const Operand& src, const Operand& pattern, uint32_t count,
                  int64_t repeats) {
    Instruction instruction(name, Pipe::vec);
    Core& core = instruction.core;
    const bool fixed = pattern.kind == Operand::Kind::immediate;
    if (!check_type(core, name, src.type, kMovable) ||
        (fixed && !check_range(name, "pattern", static_cast<int64_t>(pattern.bits), 1, 7)))
        return 0;
    const uint32_t size = size_of(src.type);
    const uint32_t lanes = count > 0 ? count : kVectorBytes / size;
    const int64_t bits_step = int64_t{pattern.repeat_stride} * kBlockBytes;
    const Footprint bits = Footprint::bursts(0, ceil_div(lanes, 8), bits_step, repeats);
    const int64_t bits_at = fixed ? 0 : instruction.local(pattern.at, bits, {"pattern"});
    if (!instruction.allowed() || !check_range(name, "count", lanes, 1, kLocalWindowBytes)) return 0;
    if (!fixed && core.shadow.any_undefined(bits.shifted(bits_at)))
        core.report_undefined("a pattern", core.shadow.origin(bits_at, Core::site()));

    std::vector<Move> moves;
    for (int64_t repeat = 0; repeat < repeats && moves.size() < kLocalWindowBytes; ++repeat) {
        for (int64_t lane = 0, byte = 0; lane < lanes; ++lane, byte += size) {
            if (!selects(core, pattern, bits_at + repeat * bits_step, lane)) continue;
            const int64_t block = repeat * src.repeat_stride + byte / kBlockBytes * src.block_stride;
            moves.push_back({static_cast<int64_t>(moves.size() * size), block * kBlockBytes + byte % kBlockBytes});
        }
    }
    place_and_move(instruction, moves, dst, src.at, size);
    if (instruction.allowed() && !moves.empty() && !core.timing_only())
        define_to_block_end(core, moves.back().to + size);
    core.registers.control &= ~control::kCounterMode;
    instruction.issue(VectorWork{.cost = CostClass::shuffle,
                                 .repeats = static_cast<uint64_t>(repeats) * ceil_div(lanes * size, kVectorBytes)});
    return core.registers.results[static_cast<size_t>(VectorResult::kept_count)] = moves.size();
}

void rearrange(const char* name, const Ref& dst, const Ref& src, DType type, const MoveAxis* axes, size_t axis_count) {
    Instruction instruction(name, Pipe::vec);
    const uint32_t size = size_of(type);
    std::vector<Move> moves{{}};
    for (const MoveAxis& axis : std::span(axes, axis_count)) {
        const size_t inner = moves.size();
        if (!check_range(name, "number of elements", static_cast<int64_t>(inner * axis.size), 0, kLocalWindowBytes))
            return;
        moves.resize(inner * axis.size);
        for (size_t i = inner; i < moves.size(); ++i) {
            moves[i] = {moves[i - inner].to + axis.dst_step * size, moves[i - inner].from + axis.src_step * size};
        }
    }
    place_and_move(instruction, moves, dst, src, size, size);
    instruction.issue(
        VectorWork{.cost = CostClass::shuffle, .repeats = ceil_div<uint64_t>(moves.size() * size, kVectorBytes)});
}

void transpose_blocks(const char* name, const BlockTranspose& transpose) {
    constexpr int64_t kRows = 16;
    Instruction instruction(name, Pipe::vec);
    const int64_t size = size_of(transpose.type);
    const int64_t repeats = transpose.repeats;
    // With one repeat, the hardware applies the strides before it starts.
    const int64_t first = repeats == 1 ? 1 : 0;
    const int64_t dst_step = int64_t{transpose.dst_repeat_stride} * kBlockBytes;
    const int64_t src_step = int64_t{transpose.src_repeat_stride} * kBlockBytes;
    std::array<Move, kRows> rows;
    for (size_t row = 0; row < kRows; ++row) {
        rows[row].from = instruction.local(
            transpose.src[row], Footprint::bursts(first * src_step, kBlockBytes, src_step, repeats), kSource);
        rows[row].to = instruction.local(
            transpose.dst[row], Footprint::bursts(first * dst_step, kBlockBytes, dst_step, repeats), kDestination);
    }
    const int64_t columns = size == 4 ? 8 : kRows;
    const int64_t src_half = size == 1 && transpose.src_high_half ? kRows : 0;
    const int64_t dst_half = size == 1 && transpose.dst_high_half ? kRows : 0;
    std::vector<Move> moves(kRows * columns);
    for (int64_t repeat = first; instruction.allowed() && repeat < first + repeats; ++repeat) {
        for (int64_t i = 0; i < kRows * columns; ++i) {
            // Sixteen 32-bit elements fill two destination blocks.
            const int64_t column = i / kRows;
            moves[i] = {rows[size == 4 ? i / 8 : column].to + repeat * dst_step + dst_half + (i & (columns - 1)) * size,
                        rows[i % kRows].from + repeat * src_step + src_half + column * size};
        }
        move_all(instruction.core, moves, static_cast<uint32_t>(size));
    }
    instruction.issue(VectorWork{.cost = CostClass::shuffle, .steps = 2, .repeats = transpose.repeats});
}

}  // namespace asctune::npu
