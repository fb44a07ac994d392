#include "npu/isa/strided_copy.h"

#include <algorithm>

#include "npu/numerics/transpose.h"

namespace asctune::npu {
namespace {

template <class T>
void copy_line(std::byte* to, const std::byte* from, MoveAxis axis) {
    constexpr int64_t kSize = sizeof(T);
    constexpr int64_t kLanes = kBlockBytes / kSize;
    using Block = Vector<T, kLanes>;
    using Pairs = Vector<T, 2 * kLanes>;
    auto left = static_cast<int64_t>(axis.size);
    // With `spare`, vectors that also touch the gap behind their last element stay inside the line.
    const auto in_blocks = [&](int64_t spare, auto copy) {
        for (; left >= kLanes + spare;
             left -= kLanes, to += kLanes * kSize * axis.dst_step, from += kLanes * kSize * axis.src_step)
            copy();
    };
    if (axis.dst_step == 1 && axis.src_step == 1) {
        in_blocks(0, [&] { store_as(to, load_as<Block>(from)); });
    } else if (axis.dst_step == 1 && axis.src_step == 0) {
        in_blocks(0, [&] { store_as(to, Block(load_as<T>(from))); });
    } else if (axis.dst_step == 1 && axis.src_step == 2) {
        in_blocks(1, [&] { store_as(to, Block(load_as<Pairs>(from).even)); });
    } else if (axis.dst_step == 1 && axis.src_step == 4) {
        in_blocks(1, [&] { store_as(to, Block(load_as<Vector<T, 4 * kLanes>>(from).even.even)); });
    } else if (axis.dst_step == 2 && axis.src_step == 1) {
        in_blocks(1, [&] {
            auto pairs = load_as<Pairs>(to);
            pairs.even = load_as<Block>(from);
            store_as(to, pairs);
        });
    }
    for (; left > 0; --left, to += kSize * axis.dst_step, from += kSize * axis.src_step) store_as(to, load_as<T>(from));
}

/// The destination's elements lie together along `across`, and the source's along `down`.
template <class T>
void transpose_plane(std::byte* to, const std::byte* from, MoveAxis across, MoveAxis down) {
    constexpr int64_t kSize = sizeof(T);
    constexpr int64_t kSide = std::min<int64_t>(16, kBlockBytes / kSize);
    const int64_t to_step = down.dst_step * kSize;
    const int64_t from_step = across.src_step * kSize;
    const auto rows = static_cast<int64_t>(down.size);
    const auto columns = static_cast<int64_t>(across.size);
    const int64_t tiled_rows = rows / kSide * kSide;
    const int64_t tiled_columns = columns / kSide * kSide;
    for (int64_t row = 0; row < tiled_rows; row += kSide) {
        for (int64_t column = 0; column < tiled_columns; column += kSide)
            transpose_tile<T, kSide>(to + row * to_step + column * kSize, to_step,
                                     from + column * from_step + row * kSize, from_step);
    }
    for (int64_t row = tiled_columns == columns ? tiled_rows : 0; row < rows; ++row) {
        const int64_t first = row < tiled_rows ? tiled_columns : 0;
        copy_line<T>(to + row * to_step + first * kSize, from + first * from_step + row * kSize,
                     {static_cast<uint64_t>(columns - first), 1, across.src_step});
    }
}

/// Rows that overlap would have to be written in order.
bool is_transposed(const MoveAxis& across, const MoveAxis& down) {
    return across.dst_step == 1 && across.src_step > 1 && down.src_step == 1 &&
           down.dst_step >= static_cast<int64_t>(across.size);
}

template <class T>
void copy_as(std::byte* to, const std::byte* from, std::span<MoveAxis> axes) {
    constexpr int64_t kSize = sizeof(T);
    if (axes.size() > 1 && is_transposed(axes[1], axes[0])) std::swap(axes[0], axes[1]);
    if (axes.size() > 1 && is_transposed(axes[0], axes[1])) {
        return for_each_position(axes.subspan(2), [&](int64_t target, int64_t source) {
            transpose_plane<T>(to + target * kSize, from + source * kSize, axes[0], axes[1]);
        });
    }
    for_each_position(axes.subspan(1), [&, line = axes[0]](int64_t target, int64_t source) {
        copy_line<T>(to + target * kSize, from + source * kSize, line);
    });
}

}  // namespace

void copy_strided(std::byte* to, const std::byte* from, uint32_t size, std::span<const MoveAxis> axes) {
    // Axes that continue each other become one, which makes the lines as long as they can be.
    std::array<MoveAxis, kMostAxes> merged;
    size_t last = 0;
    for (const MoveAxis& axis : axes) {
        MoveAxis& inner = merged[last];
        const auto count = static_cast<int64_t>(inner.size);
        if (count == 1) {
            inner = axis;
        } else if (axis.size == 1 ||
                   (axis.dst_step == count * inner.dst_step && axis.src_step == count * inner.src_step)) {
            inner.size *= axis.size;
        } else {
            merged[++last] = axis;
        }
    }
    with_unsigned(size, [&]<class T>(T) { copy_as<T>(to, from, std::span(merged).first(last + 1)); });
}

}  // namespace asctune::npu
