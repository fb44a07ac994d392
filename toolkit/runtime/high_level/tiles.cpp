#include "toolkit/runtime/high_level/tiles.h"

#include <algorithm>
#include <bit>

#include "npu/abi/sync.h"

namespace asctune::api::library {
namespace {

using npu::Extent, npu::kBlockBytes, npu::kVectorBytes, npu::size_of;

constexpr int64_t kMostRows = 32;
/// Values that fill one block for each row have slots of their own.
constexpr int64_t kSmallSlots = 8;
constexpr int64_t kSmallSlotBytes = kMostRows * kBlockBytes;

constexpr int64_t bits_of(DType type) {
    return npu::has(npu::types(DType::i4x2, DType::f4e2m1x2, DType::f4e1m2x2), type) ? 4 : 8 * size_of(type);
}
constexpr int64_t bytes_of(DType type, int64_t count) { return count * bits_of(type) / 8; }
constexpr DType as_number(DType type) { return type == DType::boolean ? DType::u8 : type; }

bool is_in_memory(const Tile& tile) { return tile.data.kind == Operand::Kind::vector; }

Tile view(const Matrix& matrix, const Region& region) {
    return {in_memory(from(matrix, region.row, region.column).data.at, as_number(matrix.data.type)), matrix.rows.step,
            true};
}

/// The operand from this element on. Its repeats go down the rows if `lanes` is 0, and otherwise along one row.
Operand repeated(const Tile& tile, int64_t row, int64_t column, int64_t lanes) {
    Operand operand = tile.data;
    const int64_t along = tile.varies_by_column ? 1 : 0;
    operand.at = operand.at + bytes_of(operand.type, row * tile.pitch + column * along);
    operand.block_stride = along;
    operand.repeat_stride = bytes_of(operand.type, lanes == 0 ? tile.pitch : lanes * along) / kBlockBytes;
    return operand;
}

Extent each_row(int64_t columns, int64_t rows) {
    return {.kind = Extent::Kind::lanes, .low = static_cast<uint64_t>(columns), .repeats = rows};
}

/// Whole groups of an axis, or a part of one.
struct Piece {
    int64_t first = 0;
    int64_t length = 0;
    int64_t groups = 1;
};

std::vector<Piece> pieces_of(const Axis& axis, int64_t first, int64_t count) {
    if (axis.group == 0) return {{first, count}};
    std::vector<Piece> pieces;
    for (const int64_t end = first + count; first < end; first += pieces.back().length * pieces.back().groups) {
        const int64_t length = std::min(end - first, axis.group - first % axis.group);
        pieces.push_back({first, length, length == axis.group ? (end - first) / length : 1});
    }
    return pieces;
}

}  // namespace

Matrix constant(double value) {
    return {.data = {.kind = Operand::Kind::immediate, .type = DType::f64, .bits = std::bit_cast<uint64_t>(value)}};
}

Matrix from(Matrix matrix, int64_t row, int64_t column) {
    matrix.data.at =
        matrix.data.at + bytes_of(matrix.data.type, matrix.rows.offset(row) + matrix.columns.offset(column));
    return matrix;
}

bool is_aligned(const Matrix& matrix, const Region& region) {
    const auto whole_blocks = [&](int64_t count) { return count * bits_of(matrix.data.type) / 8 % kBlockBytes == 0; };
    return region.columns > 1 && matrix.columns.step == 1 && matrix.columns.group == 0 && matrix.rows.group == 0 &&
           whole_blocks(matrix.rows.offset(region.row) + region.column) &&
           (region.rows == 1 || whole_blocks(matrix.rows.step));
}

void next_step(const Call& call) {
    if (call.arch == Arch::dav2201) npu::order(npu::Pipe::vec, npu::Pipe::vec);
}

Tiles::Tiles(const Call& call, DType work, int64_t slots) : call_(call), work_(as_number(work)) {
    // Every operand, down to four bits an element, then continues at a whole block in the next tile.
    constexpr int64_t kUnit = int64_t{2} * kVectorBytes;
    Ref free = npu::library_scratch();
    slot_bytes_ = (static_cast<int64_t>(free.end - free.begin) - kSmallSlots * kSmallSlotBytes) / slots / kUnit * kUnit;
    for (int64_t slot = 0; slot < kSmallSlots + slots; ++slot) {
        slots_.push_back(std::make_shared<const Ref>(free));
        free = free + (slot < kSmallSlots ? kSmallSlotBytes : slot_bytes_);
    }
    npu::set_counter_mode(false);
}

Tiles::~Tiles() { npu::set_vector_mask(~uint64_t{0}, ~uint64_t{0}); }

Region Tiles::largest(int64_t columns) const {
    const int64_t elements = slot_bytes_ / std::max(4U, size_of(work_));
    const int64_t pitch = round_up(std::max<int64_t>(columns, 1), per_block(work_));
    return {.rows = std::clamp<int64_t>(elements / pitch, 1, kMostRows), .columns = std::min(columns, elements)};
}

Tile Tiles::allocate(DType type, int64_t rows, int64_t columns) {
    const int64_t pitch = round_up(columns, per_block(type));
    const int64_t skipped =
        bytes_of(type, rows * pitch) <= kSmallSlotBytes && pitch <= 2 * per_block(type) ? 0 : kSmallSlots;
    const auto slot =
        std::find_if(slots_.begin() + skipped, slots_.end(), [](const auto& at) { return at.use_count() == 1; });
    if (slot == slots_.end()) npu::report_unsupported(call_.name);
    return {in_memory(**slot, type), pitch, true, *slot};
}

void Tiles::run(Op op, const Tile& dst, const Tile& a, const Tile& b, const Region& size, Rounding rounding) const {
    const auto issue = [&](int64_t row, int64_t column, int64_t lanes, const Extent& extent) {
        npu::elementwise(call_.name, op, repeated(dst, row, column, lanes), repeated(a, row, column, lanes),
                         repeated(b, row, column, lanes), extent, {rounding, true, true, !call_.hasty});
    };
    const auto is_dense = [&](const Tile& tile) {
        return !is_in_memory(tile) ||
               (tile.varies_by_column == dst.varies_by_column && (size.rows == 1 || tile.pitch == size.columns));
    };
    const int64_t lanes = int64_t{8} * kVectorBytes / std::max(bits_of(dst.data.type), bits_of(a.data.type));
    next_step(call_);
    if (is_dense(dst) && is_dense(a) && is_dense(b)) {
        issue(0, 0, lanes, first(size.rows * size.columns));
    } else if (size.columns <= size.rows * lanes) {
        for (int64_t column = 0; column < size.columns; column += lanes) {
            issue(0, column, 0, each_row(std::min(lanes, size.columns - column), size.rows));
        }
    } else {
        const Extent one_row{Extent::Kind::strided_count, static_cast<uint64_t>(size.columns)};
        for (int64_t row = 0; row < size.rows; ++row) issue(row, 0, lanes, one_row);
    }
}

void Tiles::move(const Matrix& matrix, const Region& region, const Tile& tile, bool into_tile) const {
    const DType type = tile.data.type;
    if (bits_of(type) < 8)
        npu::report_unsupported("a high-level call on rows of four-bit elements that are not whole blocks");
    for (const Piece& rows : pieces_of(matrix.rows, region.row, region.rows)) {
        for (const Piece& columns : pieces_of(matrix.columns, region.column, region.columns)) {
            const auto axis = [&](uint64_t size, int64_t in_tile, int64_t in_matrix) {
                return into_tile ? npu::MoveAxis{size, in_tile, in_matrix} : npu::MoveAxis{size, in_matrix, in_tile};
            };
            const std::array axes{axis(columns.length, 1, matrix.columns.step),
                                  axis(columns.groups, columns.length, matrix.columns.group_step),
                                  axis(rows.length, tile.pitch, matrix.rows.step),
                                  axis(rows.groups, rows.length * tile.pitch, matrix.rows.group_step)};
            const Ref outside = from(matrix, rows.first, columns.first).data.at;
            const Ref inside = repeated(tile, rows.first - region.row, columns.first - region.column, 0).at;
            next_step(call_);
            npu::rearrange(call_.name, into_tile ? inside : outside, into_tile ? outside : inside, type, axes.data(),
                           axes.size());
        }
    }
}

Tile Tiles::load(const Matrix& matrix, const Region& region) {
    const DType type = as_number(matrix.data.type);
    if (matrix.data.kind != Operand::Kind::vector) {
        const uint64_t bits = type == work_ ? matrix.data.bits : npu::convert_scalar(matrix.data.bits, type, work_);
        return {{.kind = matrix.data.kind, .type = work_, .bits = bits}};
    }
    Region part = region;
    if (!matrix.rows.varies()) part.rows = 1;
    if (!matrix.columns.varies()) part.columns = per_block(work_);
    Tile tile = view(matrix, part);
    if (!is_aligned(matrix, part)) {
        tile = allocate(type, part.rows, part.columns);
        move(matrix, part, tile, true);
    }
    if (type != work_) {
        Tile converted = allocate(work_, part.rows, part.columns);
        run(Op::copy, converted, tile, {}, part);
        tile = std::move(converted);
    }
    if (!matrix.rows.varies()) tile.pitch = 0;
    tile.varies_by_column = matrix.columns.varies();
    return tile;
}

Tile Tiles::apply(Op op, const Tile& a, const Tile& b, const Region& region) {
    const bool by_row = a.pitch != 0 || b.pitch != 0;
    const bool by_column = a.varies_by_column || b.varies_by_column;
    const Region size{.rows = by_row ? region.rows : 1, .columns = by_column ? region.columns : per_block(work_)};
    const auto is_spare = [&](const Tile& tile) {
        return tile.slot.use_count() == 2 && (tile.pitch != 0) == by_row && tile.varies_by_column == by_column;
    };
    Tile result = is_spare(a) ? a : is_spare(b) ? b : allocate(work_, size.rows, size.columns);
    if (!by_row) result.pitch = 0;
    result.varies_by_column = by_column;
    run(op, result, a, b, size);
    return result;
}

void Tiles::store(const Matrix& matrix, const Region& region, const Tile& a, Op op, const Tile& b, Rounding rounding) {
    const DType type = as_number(matrix.data.type);
    const bool converts_first = op != Op::copy && type != work_;
    const Tile computed = converts_first ? apply(op, a, b, region) : Tile{};
    const bool aligned = is_aligned(matrix, region);
    const Tile target = aligned ? view(matrix, region) : allocate(type, region.rows, region.columns);
    if (converts_first) {
        run(Op::copy, target, computed, {}, region, rounding);
    } else {
        run(op, target, a, b, region, rounding);
    }
    if (!aligned) move(matrix, region, target, false);
}

Tile Tiles::packed(Tile tile, const Region& region) {
    if (!is_in_memory(tile) || (tile.slot && tile.varies_by_column && (tile.pitch != 0 || region.rows == 1)))
        return tile;
    Tile copy = allocate(work_, region.rows, region.columns);
    run(Op::copy, copy, tile, {}, region);
    return copy;
}

Tile Tiles::choose(Comparison comparison, Tile a, Tile b, Tile if_true, Tile if_false, const Region& region) {
    // dav-2201 compares only whole repeats, so this also covers the unused ends of the slots.
    const int64_t count = region.rows * round_up(region.columns, per_block(work_));
    const Tile bits = allocate(DType::u8, kMostRows, kBlockBytes);
    a = packed(std::move(a), region);
    b = packed(std::move(b), region);
    next_step(call_);
    npu::compare(call_.name, comparison, bits.data, a.data, b.data,
                 first(round_up(count, kVectorBytes / size_of(work_))));
    a = b = {};
    if_true = packed(std::move(if_true), region);
    if_false = packed(std::move(if_false), region);
    Tile result = allocate(work_, region.rows, region.columns);
    next_step(call_);
    npu::select(call_.name, result.data, bits.data, false, if_true.data, if_false.data, first(count));
    return result;
}

Tile Tiles::reduce(Reduction reduction, const Tile& tile, const Region& region) {
    const int64_t lanes = kVectorBytes / size_of(work_);
    const Tile results = allocate(work_, kMostRows, 1);
    const auto issue = [&](npu::ReduceScope scope, int64_t row, const Tile& source, const Extent& extent) {
        Operand to = in_memory(results.data.at + bytes_of(work_, row), work_);
        to.repeat_stride = 1;
        npu::reduce(call_.name, reduction, scope, npu::ReduceLayout::value, to, repeated(source, row, 0, 0), extent);
    };
    if (region.columns > region.rows * lanes) {
        next_step(call_);
        for (int64_t row = 0; row < region.rows; ++row) issue(npu::ReduceScope::all, row, tile, first(region.columns));
    } else {
        const Tile folded = region.columns > lanes ? allocate(work_, region.rows, lanes) : tile;
        if (region.columns > lanes) run(Op::copy, folded, tile, {}, {.rows = region.rows, .columns = lanes});
        for (int64_t column = lanes; column < region.columns; column += lanes) {
            const Tile next{repeated(tile, 0, column, 0), tile.pitch, true};
            run(combining(reduction), folded, folded, next,
                {.rows = region.rows, .columns = std::min(lanes, region.columns - column)});
        }
        next_step(call_);
        issue(npu::ReduceScope::repeat, 0, folded, each_row(std::min(lanes, region.columns), region.rows));
    }
    Tile blocks = allocate(work_, kMostRows, 1);
    blocks.varies_by_column = false;
    next_step(call_);
    npu::broadcast_blocks(call_.name, blocks.data, results.data.at, round_up(region.rows, 8) / 8);
    return blocks;
}

Tile Tiles::count_from(uint32_t start, const Region& region) {
    Tile tile = allocate(work_, 1, region.columns);
    tile.pitch = 0;
    next_step(call_);
    npu::iota(call_.name, in_memory(tile.data.at, DType::i32), {.bits = start}, first(region.columns));
    return tile;
}

}  // namespace asctune::api::library
