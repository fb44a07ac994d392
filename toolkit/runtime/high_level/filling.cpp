// Calls that give memory values without reading more than a pattern: copies, broadcasts, sequences, random numbers.
#include <algorithm>

#include "npu/abi/copy.h"
#include "npu/abi/sync.h"
#include "toolkit/runtime/high_level/formula.h"

namespace asctune::api::library {
namespace {

using npu::Pipe;
using Counter = unsigned __int128;

Matrix word(uint32_t bits) { return {{.kind = Operand::Kind::immediate, .type = DType::u32, .bits = bits}}; }

/// The four words for each of `part.columns` counters, whose low words must not wrap (Salmon et al., 2011).
std::array<Tile, 4> philox_words(Tiles& tiles, const Region& part, Counter counter, const uint32_t* key,
                                 uint32_t rounds) {
    constexpr std::array<uint32_t, 2> kMultipliers{0xD2511F53, 0xCD9E8D57};
    constexpr std::array<uint32_t, 2> kKeySteps{0x9E3779B9, 0xBB67AE85};
    const auto number = [&](Counter bits) { return tiles.load(word(static_cast<uint32_t>(bits)), part); };
    std::array<Tile, 4> words{tiles.count_from(static_cast<uint32_t>(counter), part), number(counter >> 32),
                              number(counter >> 64), number(counter >> 96)};
    for (uint32_t round = 0; round < rounds; ++round) {
        std::array<Tile, 4> next;
        for (size_t half = 0; half < 2; ++half) {
            const Tile& source = words[2 - 2 * half];
            const Tile multiplier = number(kMultipliers[1 - half]);
            const Tile high = tiles.apply(Op::mul_high, Tile(source), multiplier, part);
            next[2 * half] = tiles.apply(Op::bit_xor, tiles.apply(Op::bit_xor, high, words[2 * half + 1], part),
                                         number(key[half] + round * kKeySteps[half]), part);
            next[2 * half + 1] = tiles.apply(Op::mul, source, multiplier, part);
        }
        words = next;
    }
    return words;
}

}  // namespace

void assign(const Call& call, const Matrix& dst, const Matrix& src, const Shape& shape, int64_t first_column) {
    evaluate(call, shape, {{dst, src}}, {.work = dst.data.type, .first_column = first_column});
}

void broadcast(const Call& call, const Operand& dst, const Operand& src, const uint32_t* dst_shape,
               const uint32_t* src_shape, uint32_t rank, bool rows_are_padded) {
    if (!npu::check_range(call.name, "rank", rank, 1, 9)) return;
    std::vector<npu::MoveAxis> axes;
    int64_t dst_step = 1;
    int64_t src_step = 1;
    for (uint32_t axis = rank; axis-- > 0;) {
        if (src_shape[axis] != 1 && src_shape[axis] != dst_shape[axis]) {
            npu::report_misuse(
                "Broadcast is given an axis whose source length is neither 1 nor that of the destination",
                "check the order of the shapes: the destination's comes first");
            return;
        }
        axes.push_back({dst_shape[axis], dst_step, src_shape[axis] == 1 ? 0 : src_step});
        const int64_t unit = rows_are_padded && axis + 1 == rank ? per_block(dst.type) : 1;
        dst_step *= round_up(dst_shape[axis], unit);
        src_step *= src_shape[axis] == 1 ? 1 : round_up(src_shape[axis], unit);
    }
    if (rank > 2) {
        npu::rearrange(call.name, dst.at, src.at, dst.type, axes.data(), axes.size());
        return;
    }
    axes.resize(2);
    assign(call, {dst, {axes[1].dst_step}}, {src, {axes[1].src_step}, {axes[0].src_step}},
           {static_cast<int64_t>(axes[1].size), static_cast<int64_t>(axes[0].size)});
}

void progression(const Call& call, const Operand& dst, const Operand& first, const Operand& step, int64_t count) {
    npu::iota(call.name, dst, {}, library::first(count));
    evaluate(call, {1, count}, {{{dst}, Formula(Matrix{dst}) * Matrix{step} + Matrix{first}}}, {.work = dst.type});
}

void fill_global(const Call& call, const Ref& dst, const Operand& value, int64_t count) {
    const Ref scratch = npu::library_scratch();
    const int64_t size = npu::size_of(value.type);
    const int64_t piece = std::min(count, static_cast<int64_t>(scratch.end - scratch.begin) / size);
    next_step(call);
    npu::elementwise(call.name, Op::copy, in_memory(scratch, value.type), value, {}, first(piece), {.any_type = true});
    npu::order(Pipe::vec, Pipe::mte3);
    for (int64_t done = 0; done < count; done += piece) {
        npu::copy_out(call.name, {dst + done * size, scratch, value.type, 1,
                                  static_cast<uint64_t>(std::min(piece, count - done) * size)});
    }
    npu::drain_pipes();
}

void philox(const Call& call, const Operand& dst, const uint32_t* key, const uint32_t* counter, uint32_t rounds,
            const Shape& shape, int64_t stride) {
    if (!accepts(call, {dst}, {0, npu::kWords | npu::types(DType::f32)}) || !is_plausible(call, shape)) return;
    Counter start = 0;
    for (int index = 3; index >= 0; --index) start = start << 32 | counter[index];
    const bool wants_floats = dst.type == DType::f32;
    const Matrix bits{in_memory(dst.at, DType::u32), {shape.columns}};
    for (int64_t row = 0; row < shape.rows; ++row, start += stride / 4) {
        Tiles tiles(call, DType::u32, 10);
        for (int64_t done = 0, groups = round_up(shape.columns, 4) / 4; done < groups;) {
            const int64_t until_carry = (int64_t{1} << 32) - static_cast<uint32_t>(start + done);
            const Region part{0, 1, done, std::min(tiles.largest(groups - done).columns, until_carry)};
            std::array<Tile, 4> words = philox_words(tiles, part, start + done, key, rounds);
            for (int64_t lane = 0; lane < 4; ++lane) {
                const int64_t count = std::min(part.columns, (shape.columns - lane + 3) / 4 - done);
                if (count > 0) tiles.store({from(bits, row, lane).data, {}, {4}}, {0, 1, done, count}, words[lane]);
            }
            done += part.columns;
        }
    }
    if (!wants_floats) return;
    // The low 23 bits become the fraction of a float from 1 to 2.
    const Shape all{1, shape.rows * shape.columns};
    const Formula from_one = compute(Op::bit_or, compute(Op::bit_and, bits, word(0x7fffff)), word(0x3f800000));
    evaluate(call, all, {{bits, from_one}}, {.work = DType::u32});
    evaluate(call, all, {{{dst}, Formula(Matrix{dst}) - 1.0}});
}

}  // namespace asctune::api::library
