// Calls on tensors. Arithmetic and casts come from the instruction table, so a new row is measured by itself.
#pragma once

#include "measure.h"

inline void measure_arithmetic(Table& table) {
    for (const Row& row : kInstructionTable) {
        for_each_type(row.legal.on_3510, [&, op = row.op, unary = row.inputs == Row::Inputs::one](DType type) {
            table.measure(std::string("arithmetic: ") + row.name, type, [=](uint8_t*) {
                elementwise("call", op, Typed(kResult, type), Typed(kFirst, type),
                            unary ? Operand{} : Typed(kSecond, type), {.low = kCount});
            });
        });
    }
}

inline void measure_casts(Table& table) {
    for (const CastRow& row : cast_table()) {
        for_each_type(row.to, [&, from = row.from](DType to) {
            // The first mode that the chip has, and rounding down for the directed ones.
            for (const char mode : row.on_3510) {
                if (mode != row.on_3510.front() && mode != 'F') continue;
                const auto rounding = static_cast<Rounding>(kRoundingLetters.find(mode));
                table.measure("cast: " + std::string(mode == 'F' ? "down to " : "to ") + std::string(name_of(to)), from,
                              [=](uint8_t*) {
                                  cast("Cast", Typed(kResult, to), Typed(kFirst, from), {.low = kCount}, {rounding});
                              });
            }
        });
    }
    MEASURE("cast: CastDequant", int16_t, SetDeqScale(0.5F, 1, true);
            (CastDequant<int8_t, int16_t, false>(Tile<int8_t>(kResult), Tile<int16_t>(kFirst), kCount)));
}

template <typename T>
void measure_any_width(Table& table) {
    constexpr uint32_t kLanes = 256 / sizeof(T);
    constexpr uint32_t kRepeats = kCount / kLanes;
#define OUT Tile<T>(kResult)
#define X Tile<T>(kFirst)
#define Y Tile<T>(kSecond)
    MEASURE("forms: Adds", T, Adds(OUT, X, T(1), kCount));
    MEASURE("fill: Duplicate", T, Duplicate(OUT, T(1), kCount));
    MEASURE("fill: CreateVecIndex", T, CreateVecIndex(OUT, T(0), kCount));
    MEASURE("fill: Brcb", T, Brcb(OUT, X, kRepeats, {1, 8}));
    MEASURE("compare: Compare", T, Compare(Tile<uint8_t>(kResult), X, Y, CMPMODE::LT, kCount));
    MEASURE("compare: Compares", T, Compares(Tile<uint8_t>(kResult), X, T(2), CMPMODE::GE, kCount));
    MEASURE("compare: Select", T,
            Select(OUT, Tile<uint8_t>(kRandomBits), X, Y, SELMODE::VSEL_TENSOR_TENSOR_MODE, kCount));
    MEASURE("move: Gather", T, Gather(OUT, X, Tile<uint32_t>(kOffsets), 0, kCount));
    MEASURE("move: Scatter", T, Scatter(OUT, X, Tile<uint32_t>(kOffsets), 0, kCount));
    MEASURE("move: GatherMask of odd lanes", T, uint64_t kept;
            GatherMask(OUT, X, 2, false, 0, {1, kRepeats, 8, 0}, kept));
    MEASURE("move: GatherMask by bits", T, uint64_t kept;
            GatherMask(OUT, X, Tile<uint32_t>(kRandomBits), true, kCount, {1, 1, 8, 0}, kept));
    MEASURE("move: Interleave", T, Interleave(OUT, OUT[kCount / 2], X, Y, kCount / 2));
    MEASURE("move: DeInterleave", T, DeInterleave(OUT, OUT[kCount / 2], X, kCount));
    MEASURE("move: Transpose of channels", T,
            Transpose(OUT, X, Tile<uint8_t>(kSpare), {1, 32, 8, 16, TransposeType::TRANSPOSE_NCHW2NHWC}));
    if constexpr (sizeof(T) <= 4) {
        MEASURE("move: TransDataTo5HD", T, constexpr uint32_t kColumns = sizeof(T) == 4 ? 8 : 16;
                LocalTensor<T> to[16], from[16];
                for (uint32_t row = 0; row < 16; ++row) to[row] = OUT[row * 32 / sizeof(T)],
                from[row] = X[row * 32 / sizeof(T)];
                TransDataTo5HD(to, from, {false, false, kCount / 16 / kColumns, 16, 16}));
    }
}

template <typename T>
void measure_reductions(Table& table) {
    constexpr uint32_t kLanes = 256 / sizeof(T);
    constexpr uint32_t kRepeats = kCount / kLanes;
    MEASURE("forms: Add by repeats", T, Add(OUT, X, Y, kLanes, kRepeats, {1, 1, 1, 8, 8, 8}));
    MEASURE("forms: Add with a repeat stride", T, Add(OUT, X, Y, kLanes, kRepeats, {1, 1, 1, 16, 16, 0}));
    MEASURE("forms: Add with a block stride", T, Add(OUT, X, Y, kLanes, kRepeats, {1, 1, 0, 8, 8, 1}));
    MEASURE("forms: Add with a mask", T, Add(OUT, X, Y, kLanes - 3, kRepeats, {1, 1, 1, 8, 8, 8}));
    MEASURE("forms: Add that saturates", T, (SetCtrlSpr<48, 48>(0), SetCtrlSpr<53, 53>(1)); Add(OUT, X, Y, kCount));
    MEASURE("reduce: ReduceSum", T, ReduceSum(OUT, X, Tile<T>(kSpare), kCount));
    MEASURE("reduce: ReduceMax with index", T, ReduceMax(OUT, X, Tile<T>(kSpare), kCount, true));
    MEASURE("reduce: WholeReduceSum", T, WholeReduceSum(OUT, X, kLanes, kRepeats, 1, 1, 8));
    MEASURE("reduce: WholeReduceMax", T, WholeReduceMax(OUT, X, kLanes, kRepeats, 1, 1, 8));
    MEASURE("reduce: BlockReduceSum", T, BlockReduceSum(OUT, X, kRepeats, kLanes, 1, 1, 8));
    MEASURE("reduce: BlockReduceMax", T, BlockReduceMax(OUT, X, kRepeats, kLanes, 1, 1, 8));
    MEASURE("reduce: PairReduceSum", T, PairReduceSum(OUT, X, kRepeats, kLanes, 1, 1, 8));
}

template <typename T>
void measure_sorting(Table& table) {
    MEASURE("sort: Sort32", T, Sort32(OUT, X, Tile<uint32_t>(kOffsets), kCount / 32));
    MEASURE("sort: Sort32 and MrgSort", T, constexpr uint32_t kList = GetSortLen<T>(32);
            Sort32(OUT, X, Tile<uint32_t>(kOffsets), kCount / 32); const uint16_t lengths[]{32, 32, 32, 32};
            MrgSort(Tile<T>(kSpare), {OUT, OUT[kList], OUT[2 * kList], OUT[3 * kList]},
                    {lengths, false, 15, kCount / 128}));
    MEASURE("sort: Extract", T, Extract(OUT, Tile<uint32_t>(kSpare), X, kCount / 32));
}

/// Each copy is followed by a barrier, as the next one writes the same bytes.
inline void measure_copies(Table& table) {
    using T = float;
#define MEASURE_COPY(name, ...)                                                                            \
    MEASURE("copy: " name, T, const auto in = Global<T>(memory, kFirst), out = Global<T>(memory, kResult); \
            __VA_ARGS__; PipeBarrier<PIPE_ALL>())
    MEASURE_COPY("in", DataCopy(OUT, in, kCount));
    MEASURE_COPY("out", DataCopy(out, X, kCount));
    MEASURE_COPY("out, atomic", SetAtomicAdd<T>(); DataCopy(out, X, kCount); SetAtomicNone());
    MEASURE_COPY("within UB", DataCopy(OUT, X, kCount));
    MEASURE_COPY("in, single blocks", DataCopy(OUT, in, DataCopyParams(kCount / 8, 1, 1, 0)));
    MEASURE_COPY("out, single blocks", DataCopy(out, X, DataCopyParams(kCount / 8, 1, 0, 1)));
    MEASURE_COPY("in, padded rows of 61",
                 DataCopyPad(OUT, in, DataCopyExtParams(kCount / 64, 244, 0, 0, 0), {true, 0, 3, 0}));
    MEASURE_COPY("out, rows of 61", DataCopyPad(out, X, DataCopyExtParams(kCount / 64, 244, 0, 0, 0)));
    MEASURE_COPY("in, transposed", DataCopy(OUT, in, NdDmaParams<T, 2>{{{64, 1}, {1, 64}, {64, 64}}, 0}));
    MEASURE_COPY("in, ND to NZ", DataCopy(OUT, in, Nd2NzParams(1, 64, 64, 0, 64, 64, 1, 0)));
#undef MEASURE_COPY
}

template <typename T>
void measure_high_level(Table& table) {
    constexpr uint32_t kRows = 16;
    constexpr uint32_t kColumns = kCount / kRows;
#define SPARE Tile<uint8_t>(kSpare)
    MEASURE("high level: Sigmoid", T, Sigmoid(OUT, X, kCount));
    MEASURE("high level: Gelu", T, Gelu(OUT, X, kCount));
    MEASURE("high level: SwiGLU", T, SwiGLU(OUT, X, Y, 1.0F, SPARE, kCount));
    MEASURE("high level: Tanh", T, Tanh(OUT, X, kCount));
    MEASURE("high level: Clamp", T, Clamp(OUT, X, T(2), Y, kCount));
    MEASURE("high level: IsNan", T, IsNan(OUT, X, kCount));
    MEASURE("high level: SoftMax", T, SoftMax(OUT, X, SoftMaxTiling{}, {kRows, kColumns, kRows, kColumns}));
    MEASURE("high level: RmsNorm", T, RmsNormTiling tiling; tiling.bLength = 1; tiling.sLength = kRows;
            tiling.hLength = kColumns; RmsNorm(OUT, X, Y, SPARE, T(0.001), tiling));
    MEASURE("high level: ReduceMax of columns", T, const uint32_t shape[]{kRows, kColumns};
            (ReduceMax<T, Pattern::Reduce::RA>(OUT, X, SPARE, shape, true)));
    MEASURE("high level: CumSum", T, auto last = Tile<T>(kSpare), out = OUT; CumSum(out, last, X, {kRows, kColumns}));
    MEASURE("high level: AscendQuant", T, AscendQuant(Tile<int8_t>(kResult), X, 2.0F, 1.0F, kCount));
    MEASURE("high level: Broadcast", T, const uint32_t to[]{kRows, kColumns}, from[]{kRows, 1};
            (Broadcast<T, 2, 1>(OUT, X, to, from)));
    MEASURE("high level: Sort", T, (Sort<T, true>(OUT, X, Tile<uint32_t>(kOffsets), Tile<T>(kSpare), kCount / 32)));
    if constexpr (sizeof(T) == 4)
        MEASURE("high level: PhiloxRandom", T, PhiloxRandom<10>(OUT, {1, 2}, {0, 0, 0, 0}, kCount));
#undef SPARE
}

inline void measure_tensors(Table& table) {
    measure_arithmetic(table);
    measure_casts(table);
    measure_any_width<int8_t>(table), measure_any_width<half>(table);
    measure_any_width<float>(table), measure_any_width<int64_t>(table);
    measure_reductions<half>(table), measure_reductions<float>(table), measure_reductions<int32_t>(table);
    measure_sorting<half>(table), measure_sorting<float>(table);
    MEASURE("move: Transpose of 16 x 16", half,
            for (uint32_t at = 0; at < kCount; at += 256) Transpose(Tile<half>(kResult)[at], Tile<half>(kFirst)[at]));
    // Offsets of elements of 8 bytes become those of blocks.
    MEASURE("move: Gatherb", int64_t, Ands(Tile<int32_t>(kSpare), Tile<int32_t>(kOffsets), -32, kCount / 4);
            Gatherb(Tile<int64_t>(kResult), Tile<int64_t>(kFirst), Tile<uint32_t>(kSpare), kCount / 32, {1, 8}));
    measure_copies(table);
    measure_high_level<half>(table), measure_high_level<float>(table);
}

#undef OUT
#undef X
#undef Y
