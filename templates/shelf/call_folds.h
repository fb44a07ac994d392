// From asctune's shelf (Apache-2.0): reductions and scans of tiles, for dav-2201. calls.h includes it.
#pragma once

namespace asctune_shelf {

// Touches the lanes of `shape` and no others.
template <Op op, typename T>
__aicore__ inline void Merge(const LocalTensor<T>& to, const LocalTensor<T>& a, const LocalTensor<T>& b,
                             const Shape& shape) {
    if constexpr (op == Op::Sum) Add(to, Spread<T>(a), Spread<T>(b), shape);
    if constexpr (op == Op::Product) Mul(to, Spread<T>(a), Spread<T>(b), shape);
    if constexpr (op == Op::Min) Min(to, Spread<T>(a), Spread<T>(b), shape);
    if constexpr (op == Op::Max) Max(to, Spread<T>(a), Spread<T>(b), shape);
}

// A reduction takes seven cycles for a repeat, and an addition one or two. So halves are merged until one repeat is
// left.
template <Op op>
__aicore__ inline void FoldEachLine(const LocalTensor<float>& to, LocalTensor<float> from,
                                    const LocalTensor<float>& scratch, Shape shape) {
    while (shape.width > kLanes) {
        const uint32_t kept = RoundUp(Parts(shape.width, 2), kLanes);
        const uint32_t paired = shape.width - kept;
        const uint32_t alone = paired / kLanes * kLanes;
        if (alone < kept && from.GetPhyAddr() != scratch.GetPhyAddr())
            Expand(scratch[alone], from[alone], {shape.lines, kept - alone, shape.pitch});
        Merge<op>(scratch, from, from[kept], {shape.lines, paired, shape.pitch});
        from = scratch;
        shape.width = kept;
    }
    constexpr uint32_t kAligned = kMostRepeats / kBlockLanes * kBlockLanes;
    constexpr auto kOrder = AscendC::ReduceOrder::ORDER_ONLY_VALUE;
    const int32_t stride = shape.pitch / kBlockLanes;
    const int32_t mask = shape.width;
    for (uint32_t line = 0; line < shape.lines; line += kAligned) {
        const int32_t repeats = Least(kAligned, shape.lines - line);
        const LocalTensor<float> source = from[line * shape.pitch];
        if constexpr (op == Op::Sum) AscendC::WholeReduceSum(to[line], source, mask, repeats, 1, 1, stride);
        if constexpr (op == Op::Min) AscendC::WholeReduceMin(to[line], source, mask, repeats, 1, 1, stride, kOrder);
        if constexpr (op == Op::Max) AscendC::WholeReduceMax(to[line], source, mask, repeats, 1, 1, stride, kOrder);
    }
    AwaitVector();
}

// Leaves the result in the first line of the tensor that it returns.
template <Op op, typename T>
__aicore__ inline LocalTensor<T> FoldEachLane(LocalTensor<T> from, const LocalTensor<T>& scratch, Shape shape) {
    while (shape.lines > 1) {
        const uint32_t paired = shape.lines / 2;
        const uint32_t kept = shape.lines - paired;
        if (kept > paired && from.GetPhyAddr() != scratch.GetPhyAddr())
            Expand(scratch[paired * shape.pitch], from[paired * shape.pitch], {1, shape.width, shape.pitch});
        Merge<op>(scratch, from, from[kept * shape.pitch], Shape{paired, shape.width, shape.pitch}.Flat());
        from = scratch;
        shape.lines = kept;
    }
    return from;
}

// With `isStreamed`, a later piece adds to what `to` holds. `scratch` may be `from`.
template <Op op, bool isStreamed, typename T>
__aicore__ inline void Reduce(const LocalTensor<T>& to, const LocalTensor<T>& from, const Tile<Fold::Lines>& tile,
                              const LocalTensor<T>& scratch) {
    const LocalTensor<T> total = FoldEachLane<op>(from, scratch, tile.Full());
    isStreamed&& tile.Resumes() ? Merge<op>(to, to, total, tile.Lanes()) : Expand(to, total, tile.Lanes());
}

template <Op op, bool isStreamed>
__aicore__ inline void Reduce(const LocalTensor<float>& to, const LocalTensor<float>& from,
                              const Tile<Fold::Lanes>& tile, const LocalTensor<float>& scratch,
                              const Slots<float>& blocks) {
    const bool resumes = isStreamed && tile.Resumes();
    FoldEachLine<op>(resumes ? blocks[0] : to, from, scratch, tile.Full());
    if (resumes) Merge<op>(to, to, blocks[0], tile.Lines());
}

// Each line gets the total of those up to it. `carry` takes that from one piece to the next.
template <Op op, typename T>
__aicore__ inline void Scan(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<T>& carry,
                            const Tile<Fold::Lines>& tile) {
    const uint32_t pitch = tile.Full().pitch;
    if (!tile.Resumes()) Expand(carry, kNeutral<op, T>, tile.Lanes());
    for (uint32_t line = 0; line < tile.lines; ++line)
        Merge<op>(to[line * pitch], line == 0 ? carry : to[(line - 1) * pitch], from[line * pitch], tile.Lanes());
    Expand(carry, to[(tile.lines - 1) * pitch], tile.Lanes());
}

}  // namespace asctune_shelf
