// From asctune's shelf (Apache-2.0): cutting tensors into tiles, and going through them. A tile has `lines` lines of
// `width` lanes. In UB, its lines start `pitch` elements apart.
// The host's pass does not know the chip, so registers.h or calls.h defines ASCTUNE_SHELF_ARCH and then includes this.
#pragma once

#include "common.h"

namespace asctune_shelf {

struct Shape {
    uint32_t lines;
    uint32_t width;
    uint32_t pitch;

    __host__ __aicore__ inline uint32_t Elements() const { return lines * pitch; }
    // The same elements and the gaps between them, as one line.
    __aicore__ inline Shape Flat() const { return {1, (lines - 1) * pitch + width, lines * pitch}; }
};

// Along which direction of a tile a kernel reduces, scans or sorts.
enum class Fold { None, Lanes, Lines };

struct Grid {
    int64_t outer;
    int64_t lines;
    int64_t width;
    int64_t ranks = 0;  // How many results a sort keeps of each line.

    // Fit() chooses the rest.
    uint32_t tileLines = 0;
    uint32_t pitch = 0;
    uint32_t rankPitch = 0;
    uint32_t lineGrain = 1;  // Cores share the lines in multiples of this.
    uint32_t slots = 0;
    uint32_t outSlots = 0;
    uint32_t bypassL2 = 0;

    // The largest of each shape that a tile has.
    __host__ __aicore__ inline Shape Full() const { return {tileLines, pitch, pitch}; }
    __host__ __aicore__ inline Shape Lines() const { return {1, tileLines, tileLines}; }
    __host__ __aicore__ inline Shape Lanes() const { return {1, pitch, pitch}; }
    __host__ __aicore__ inline Shape Ranked() const { return {tileLines, rankPitch, rankPitch}; }

    __host__ __aicore__ inline uint64_t Units(Fold fold) const {
        return outer * (fold == Fold::Lines ? 1 : Parts(lines, lineGrain)) *
               (fold == Fold::Lanes ? 1 : Parts(width, pitch));
    }
};

// What Fit() needs to know of a kernel.
struct Form {
    Fold fold;
    bool isStreamed;    // A tile need not hold all of the folded direction.
    bool transposes;    // Some tensor is contiguous along the lines.
    uint32_t grain;     // The elements of its narrowest type in a block.
    uint32_t inBytes;   // Read for each element.
    uint32_t outBytes;  // Written for each element.
    uint32_t reservedBytes = 0;
};

inline uint64_t WholeRegisters(uint64_t elements) { return Most(elements / kLanes, 1) * kLanes; }

// The lanes of a tile are columns that it reduces.
inline void ShapeColumns(Grid& grid, const Form& form, uint64_t wanted, uint32_t cores) {
    const uint64_t widest =
        Least(RoundUp(grid.width, form.grain), RoundUp(Parts(grid.width, Parts(cores, grid.outer)), kLanes));
    const uint64_t run = form.transposes || wanted < 1024 ? kLanes : form.isStreamed ? 8 * kLanes : 2 * kLanes;
    grid.pitch = Least(widest, Most(run, WholeRegisters(wanted / grid.lines)));
    const uint64_t lineGrain = form.transposes ? 16 : 1;
    grid.tileLines =
        form.isStreamed ? Least(grid.lines, Most(wanted / grid.pitch / lineGrain, 1) * lineGrain) : grid.lines;
}

// Both sides of a tile that is turned must make long runs in global memory.
inline void ShapeSquares(Grid& grid, const Form& form, uint64_t wanted) {
    const uint64_t side = Least(grid.lines, Least(2 * kLanes, Most(wanted / kLanes / 16, 1) * 16));
    grid.pitch = Least(RoundUp(grid.width, form.grain), WholeRegisters(wanted / side));
    grid.tileLines = Least(grid.lines, Most(side, wanted / grid.pitch / 32 * 32));
}

inline void ShapeRows(Grid& grid, const Form& form, uint64_t wanted, uint32_t cores) {
    constexpr uint64_t kMostLines = 2040;  // What one Brcb spreads.
    const uint64_t rows = grid.outer * grid.lines;
    grid.pitch = RoundUp(grid.width, form.grain);
    if (grid.ranks > 0) {
        for (grid.pitch = 32; grid.pitch < grid.width;) grid.pitch *= 2;
        grid.rankPitch = RoundUp(grid.ranks, form.grain);
    } else if (uint64_t(grid.width) > wanted && (form.fold == Fold::None || form.isStreamed)) {
        uint64_t pieces = Parts(grid.width, wanted);
        if (form.fold == Fold::None && rows < cores) pieces = Most(RoundUp(pieces * rows, cores) / rows, pieces);
        grid.pitch = RoundUp(Parts(grid.width, pieces), wanted < 2048 ? kLanes : 4 * kLanes);
    }
    const uint64_t share = Least(Parts(rows, cores), grid.lines);
    grid.tileLines = Parts(share, Parts(share, Least(Most(wanted / grid.pitch, 1), kMostLines)));
}

// Chooses the largest tiles whose `Buffers` fit UB, and returns how many cores to use. That is 0 if there is no work.
template <typename Buffers, typename Tiling>
inline uint32_t Fit(const Settings& settings, Tiling& tiling, const Form& form) {
    Grid& grid = tiling.grid;
    const uint64_t elements = grid.outer * grid.lines * grid.width;
    if (elements == 0) return 0;
    const uint32_t elementBytes = Most(Most(form.inBytes, form.outBytes / 2), 1);
    const uint64_t work = elements * elementBytes * (grid.ranks > 0 ? 16 : form.fold == Fold::None ? 1 : 2);
    const uint32_t cores = CoresFor(settings, work, elements);
    uint64_t wanted = TileBytesFor(settings, elements * elementBytes) / elementBytes;
    grid.slots = settings.slots;
    grid.outSlots = 2;
    grid.bypassL2 = !form.isStreamed && OverflowsL2(settings, elements * (form.inBytes + form.outBytes));
    for (;;) {
        if (form.fold == Fold::Lines) {
            ShapeColumns(grid, form, wanted, cores);
        } else if (form.fold == Fold::None && form.transposes) {
            ShapeSquares(grid, form, wanted);
        } else {
            ShapeRows(grid, form, wanted, cores);
        }
        grid.lineGrain = form.transposes ? grid.tileLines : 1;
        if (Buffers(tiling).bytes + form.reservedBytes <= settings.ubBytes || grid.outSlots == 1) break;
        if (grid.slots > 3 || (wanted == kLanes && grid.slots > 2)) {
            --grid.slots;
        } else if (wanted > kLanes) {
            wanted = Most(wanted * 7 / 8, kLanes);
        } else {
            grid.outSlots = 1;
        }
    }
    return Least(cores, grid.Units(form.fold));
}

// Goes through this core's tiles, and through the pieces of each along the folded direction.
template <Fold fold>
class Tile {
public:
    __aicore__ inline explicit Tile(const Grid& grid) : grid_(grid), share_(grid.Units(fold)), next_(share_.begin) {}

    __aicore__ inline bool Next() {
        if (next_ >= share_.end) return false;
        const uint64_t down = fold == Fold::Lines ? 1 : Parts(grid_.lines, grid_.lineGrain);
        const uint64_t across = fold == Fold::Lanes ? 1 : Parts(grid_.width, grid_.pitch);
        outer = next_ / down / across;
        column = next_ / down % across * grid_.pitch;
        line = next_ % down * grid_.lineGrain;
        width = Least(grid_.pitch, grid_.width - column);
        lines = Least(grid_.tileLines, grid_.lines - line);
        if constexpr (fold != Fold::Lines) lines = Least(lines, (share_.end - next_) * grid_.lineGrain);
        next_ += fold == Fold::Lines ? 1 : Parts(lines, grid_.lineGrain);
        length_ = fold == Fold::Lines ? grid_.lines : grid_.width;
        return true;
    }

    // This tile's folded direction is shorter than that of the others.
    __aicore__ inline void Shorten(int64_t length) {
        length_ = length;
        MoveTo(0);
    }

    __aicore__ inline void FirstPiece() { MoveTo(0); }
    __aicore__ inline bool HasPiece() const { return Start() < length_; }
    __aicore__ inline void NextPiece() { MoveTo(Start() + (fold == Fold::Lines ? lines : width)); }
    __aicore__ inline bool Resumes() const { return Start() > 0; }

    __aicore__ inline Shape Full() const { return {lines, width, grid_.pitch}; }
    __aicore__ inline Shape Lines() const { return {1, lines, lines}; }
    __aicore__ inline Shape Lanes() const { return {1, width, width}; }
    __aicore__ inline Shape Ranked() const { return {lines, static_cast<uint32_t>(grid_.ranks), grid_.rankPitch}; }

    int64_t outer = 0;
    int64_t line = 0;
    int64_t column = 0;
    uint32_t lines = 0;
    uint32_t width = 0;

private:
    __aicore__ inline int64_t Start() const { return fold == Fold::Lines ? line : column; }
    __aicore__ inline void MoveTo(int64_t start) {
        (fold == Fold::Lines ? line : column) = start;
        (fold == Fold::Lines ? lines : width) =
            Least(fold == Fold::Lines ? grid_.tileLines : grid_.pitch, length_ - start);
    }

    const Grid& grid_;
    Share share_;
    uint64_t next_;
    int64_t length_ = 0;
};

// Equal buffers in UB. The host makes them too, to see how much they take.
template <typename T>
class Slots {
public:
    // Takes them at `next`, and moves that on. Each has a register to spare, as the last load of a loop may read that
    // far. An odd number of registers puts neighbours into different groups of banks.
    __host__ __aicore__ inline Slots(uint32_t& next, uint32_t count, uint32_t elements)
        : address_(next),
          bytes_(((Parts(RoundUp(elements, kLanes) * sizeof(T), kRegisterBytes) + 1) | 1) * kRegisterBytes) {
        next += count * bytes_;
    }
    __aicore__ inline LocalTensor<T> operator[](uint32_t slot) const {
        return LocalTensor<T>(AscendC::TPosition::VECCALC, address_ + slot * bytes_, bytes_ / sizeof(T));
    }

private:
    uint32_t address_;
    uint32_t bytes_;
};

template <typename U, typename T>
__aicore__ inline LocalTensor<U> As(const LocalTensor<T>& tensor) {
    return tensor.template ReinterpretCast<U>();
}

// dav-3510 keeps the calls of its vector unit in order by itself.
__aicore__ inline void AwaitVector() {
    if constexpr (ASCTUNE_SHELF_ARCH == 2201) AscendC::PipeBarrier<PIPE_V>();
}

// The numbers from 0, and as many again to compute with.
class Ramp {
public:
    __host__ __aicore__ inline Ramp(uint32_t& next, uint32_t count) : count_(count), slots_(next, 2, count) {}

    __aicore__ inline void Fill() const {
        constexpr int32_t kBlock = kBlockBytes / sizeof(int32_t);
        for (int32_t i = 0; i < kBlock; ++i) Values().SetValue(i, i);
        AscendC::SetFlag<HardEvent::S_V>(0);
        AscendC::WaitFlag<HardEvent::S_V>(0);
        for (int32_t have = kBlock; have < count_; have *= 2) {
            AscendC::Adds(Values()[have], Values(), have, Lesser(have, count_ - have));
            AwaitVector();
        }
    }
    __aicore__ inline LocalTensor<int32_t> Values() const { return slots_[0]; }
    __aicore__ inline LocalTensor<uint32_t> Times(int32_t factor, int32_t count) const {
        AscendC::Muls(slots_[1], Values(), factor, count);
        AwaitVector();
        return As<uint32_t>(slots_[1]);
    }

private:
    int32_t count_;
    Slots<int32_t> slots_;
};

enum class Op { Sum, Product, Min, Max };

template <Op op, typename T>
constexpr T kNeutral = op == Op::Sum       ? 0
                       : op == Op::Product ? 1
                       : op == Op::Min     ? INT32_MAX
                                           : INT32_MIN;
template <Op op>
constexpr float kNeutral<op, float> = op == Op::Sum       ? 0.0f
                                      : op == Op::Product ? 1.0f
                                      : op == Op::Min     ? __builtin_inff()
                                                          : -__builtin_inff();

}  // namespace asctune_shelf
