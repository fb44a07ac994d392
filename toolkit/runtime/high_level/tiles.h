// Arithmetic on pieces of matrices that are small enough for the library's scratch memory.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "ascendc/high_level/library.h"
#include "npu/abi/scalar.h"
#include "npu/isa/instruction_table.h"

namespace asctune::api::library {

using npu::Comparison, npu::Reduction;

constexpr int64_t round_up(int64_t value, int64_t unit) { return (value + unit - 1) / unit * unit; }
constexpr int64_t per_block(DType type) { return npu::kBlockBytes / npu::size_of(type); }

constexpr Op combining(Reduction reduction) {
    return reduction == Reduction::sum ? Op::add : reduction == Reduction::max ? Op::max : Op::min;
}

inline bool accepts(const Call& call, const Matrix& matrix, const npu::LegalTypes& legal) {
    return npu::require_type(call.name, matrix.data.type, legal.on_2201, legal.on_3510);
}

inline Operand in_memory(const Ref& at, DType type) { return {.kind = Operand::Kind::vector, .type = type, .at = at}; }
inline npu::Extent first(int64_t count) { return {.low = static_cast<uint64_t>(count)}; }
Matrix constant(double value);
/// The part of a matrix from this row and column on, neither of which may lie inside a group.
Matrix from(Matrix matrix, int64_t row, int64_t column);
/// Makes the next vector instruction wait for the last, on a chip that does not do so itself.
void next_step(const Call& call);

struct Region {
    int64_t row = 0;
    int64_t rows = 1;
    int64_t column = 0;
    int64_t columns = 0;
};

/// Whether vector instructions can address the region as it lies. Single columns may lie anywhere.
bool is_aligned(const Matrix& matrix, const Region& region);

/// The elements of a region. One that does not vary along its rows fills a block for each.
struct Tile {
    Operand data;
    int64_t pitch = 0;  ///< Elements from row to row; 0 if all rows are the same.
    bool varies_by_column = false;
    std::shared_ptr<const Ref> slot;  ///< Keeps scratch memory taken.
};

/// Every tile has the type `work`. `apply` and `store` may overwrite a tile of which no other copy exists.
class Tiles {
public:
    /// `slots` is how many whole tiles may exist at once.
    Tiles(const Call& call, DType work, int64_t slots);
    ~Tiles();
    Tiles(const Tiles&) = delete;
    Tiles& operator=(const Tiles&) = delete;

    /// The largest region that a tile can hold, of a matrix with so many columns.
    [[nodiscard]] Region largest(int64_t columns) const;

    /// Splits one row into regions that a tile can hold.
    template <class Action>
    void for_each_piece(int64_t columns, const Action& action) const {
        const int64_t width = largest(columns).columns;
        for (int64_t column = 0; column < columns; column += width)
            action(Region{0, 1, column, std::min(width, columns - column)});
    }

    Tile load(const Matrix& matrix, const Region& region);
    Tile apply(Op op, const Tile& a, const Tile& b, const Region& region);
    /// Stores op(a, b).
    void store(const Matrix& matrix, const Region& region, const Tile& a, Op op = Op::copy, const Tile& b = {},
               Rounding rounding = Rounding::nearest_even);
    Tile choose(Comparison comparison, Tile a, Tile b, Tile if_true, Tile if_false, const Region& region);
    Tile reduce(Reduction reduction, const Tile& tile, const Region& region);
    /// One row that counts up from `start`.
    Tile count_from(uint32_t start, const Region& region);

private:
    Tile allocate(DType type, int64_t rows, int64_t columns);
    void run(Op op, const Tile& dst, const Tile& a, const Tile& b, const Region& size,
             Rounding rounding = Rounding::nearest_even) const;
    void move(const Matrix& matrix, const Region& region, const Tile& tile, bool into_tile) const;
    Tile packed(Tile tile, const Region& region);

    Call call_;
    DType work_;
    int64_t slot_bytes_;
    std::vector<std::shared_ptr<const Ref>> slots_;  ///< Smallest first.
};

}  // namespace asctune::api::library
