// The cube core's instructions, on square matrices. The elements of a product are its multiplications.
#pragma once

#include "measure.h"

constexpr int64_t kSide = 64;
static_assert(kSide * kSide == kCount);

__aicore__ inline Ref In(TPosition position) { return LocalTensor<uint8_t>(position, 0, kTileBytes).ref(); }

__aicore__ inline void CopyMatrix(uint8_t* memory, DType type, bool by_columns) {
    copy_to_fractals({In(TPosition::A1), Global<uint8_t>(memory, kFirst).ref(), type, by_columns, kSide, kSide,
                      kSide * size_of(type), 1, kSide});
}

__aicore__ inline void LoadMatrix(TPosition to, DType type, bool transposes) {
    FractalLoad load{.dst = In(to), .src = In(TPosition::A1), .type = type, .transposes = transposes};
    const int64_t columns = kSide * bits_per_element(type) / 256;
    describe_matrix(load, kSide / 16, columns, kSide / 16, kSide / 16);
    load_fractals("LoadData", load);
}

__aicore__ inline void Multiply(DType type) {
    multiply("Mmad", {In(TPosition::CO1),
                      In(TPosition::A2),
                      In(TPosition::B2),
                      {},
                      is_integer(type) ? DType::i32 : DType::f32,
                      type,
                      type,
                      kSide,
                      kSide,
                      kSide});
}

template <typename Call>
__global__ __cube__ void OnCubeCore(Call call, DType type, uint8_t* memory, uint32_t rounds) {
    if (GetBlockIdx() != kMeasuredBlock) return;
    CopyMatrix(memory, type, false);
    PipeBarrier<PIPE_ALL>();
    LoadMatrix(TPosition::A2, type, false), LoadMatrix(TPosition::B2, type, false);
    PipeBarrier<PIPE_ALL>();
    Multiply(type);
    for (uint32_t round = 0; round < rounds; ++round) PipeBarrier<PIPE_ALL>(), call(memory);
}

template <typename Call>
void measure_on_cube(Table& table, const std::string& name, DType type, Call call, double elements = kCount) {
    table.time("cube: " + name, type, elements, [&](uint8_t* memory, uint32_t rounds) {
        OnCubeCore<<<kMeasuredBlock + 1, nullptr, nullptr>>>(call, type, memory, rounds);
    });
}

inline void measure_fixpipe(Table& table, const char* name, DType type, DType to, ResultCopy::Layout layout,
                            ResultCopy::Scaling scaling = {}) {
    measure_on_cube(
        table, std::string("Fixpipe ") + name + " to " + std::string(name_of(to)), type, [=](uint8_t* memory) {
            copy_results("Fixpipe",
                         {.dst = Global<uint8_t>(memory, kResult).ref(),
                          .src = In(TPosition::CO1),
                          .dst_type = to,
                          .src_type = is_integer(type) ? DType::i32 : DType::f32,
                          .layout = layout,
                          .m = kSide,
                          .n = kSide,
                          .src_step = kSide * kResultRowBytes,
                          .dst_step = kSide * size_of(to) * (layout == ResultCopy::Layout::fractals ? 16 : 1),
                          .scaling = scaling,
                          .quantization = 0x3c000000});
        });
}

inline void measure_cube(Table& table) {
    for (const DType type : {DType::i8, DType::f16, DType::f32}) {
        measure_on_cube(table, "ND to NZ", type, [=](uint8_t* memory) { CopyMatrix(memory, type, false); });
        measure_on_cube(table, "DN to NZ", type, [=](uint8_t* memory) { CopyMatrix(memory, type, true); });
        measure_on_cube(table, "LoadData", type, [=](uint8_t*) { LoadMatrix(TPosition::A2, type, false); });
        measure_on_cube(table, "LoadData, transposed", type, [=](uint8_t*) { LoadMatrix(TPosition::B2, type, true); });
        measure_on_cube(table, "LoadData of 2 x 2 windows", type, [=](uint8_t*) {
            const uint8_t pads[PAD_SIZE] = {};
            SetFmatrix(9, 9, pads, FmatrixMode::FMATRIX_LEFT);
            load_windows("LoadData",
                         {In(TPosition::A2), In(TPosition::A1), type, 32, 0, kSide, 0, kSide, {1, 2}, {1, 2}});
        });
    }
    measure_on_cube(table, "Fill", DType::f16,
                    [](uint8_t*) { fill_matrix("Fill", In(TPosition::A1), DType::f16, 1, kCount / 16, 0, 0); });
    for_each_type(kFloats | types(DType::i8, DType::f8e4m3, DType::f8e5m2, DType::hif8), [&](DType type) {
        measure_on_cube(table, "Mmad", type, [=](uint8_t*) { Multiply(type); }, kSide * kCount);
    });
    using Layout = ResultCopy::Layout;
    for (const DType to : {DType::f32, DType::f16, DType::bf16})
        measure_fixpipe(table, "of rows", DType::f16, to, Layout::rows);
    measure_fixpipe(table, "of fractals", DType::f16, DType::f16, Layout::fractals);
    measure_fixpipe(table, "of columns", DType::f16, DType::f16, Layout::columns);
    for (const DType to : {DType::f16, DType::i8})
        measure_fixpipe(table, "with a scale", DType::i8, to, Layout::rows, ResultCopy::Scaling::scalar);
}
