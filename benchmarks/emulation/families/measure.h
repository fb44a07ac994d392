// Times one call, repeated on one core with checks and timing on, against a float Add.
#pragma once

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "benchmarks/emulation/cpu_seconds.h"
#include "kernel_operator.h"
#include "npu/isa/instruction_table.h"
#include "npu/numerics/convert.h"

using namespace AscendC;
using namespace asctune::npu;

namespace asctune::npu {
std::string_view name_of(DType type);
}

/// The elements of one call.
constexpr uint32_t kCount = 4096;
constexpr uint32_t kTileBytes = 8 * kCount;

/// The start of block 0 is also reviewed for its barriers, which long kernels do not feel.
constexpr uint32_t kMeasuredBlock = 1;

/// kFirst and kSecond hold random numbers of the measured type, and kOffsets the byte offsets of all, shuffled.
enum Place : uint32_t { kResult, kFirst, kSecond, kOffsets, kRandomBits, kSpare };

template <typename T = float>
__aicore__ inline LocalTensor<T> Tile(Place place) {
    return LocalTensor<T>(TPosition::VECCALC, place * kTileBytes, kTileBytes / sizeof(T));
}

__aicore__ inline Operand Typed(Place place, DType type) {
    return {.kind = Operand::Kind::vector, .type = type, .at = Tile(place).ref()};
}

template <typename T>
__aicore__ inline GlobalTensor<T> Global(uint8_t* memory, Place place) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<T*>(memory + place * kTileBytes));
    return tensor;
}

template <typename Call>
__global__ __vector__ void OnVectorCore(Call call, uint8_t* memory, uint32_t rounds) {
    if (GetBlockIdx() != kMeasuredBlock) return;
    DataCopy(LocalTensor<uint8_t>(TPosition::VECCALC, 0, kSpare * kTileBytes), Global<uint8_t>(memory, kResult),
             kSpare * kTileBytes);
    PipeBarrier<PIPE_ALL>();
    SetDeqScale(half(0.5));
    for (uint32_t round = 0; round < rounds; ++round) call(memory);
}

class Table {
public:
    Table(std::string only, double least_seconds) : only_(std::move(only)), least_seconds_(least_seconds) {
        aclrtMalloc(reinterpret_cast<void**>(&memory_), kSpare * kTileBytes, ACL_MEM_MALLOC_HUGE_FIRST);
    }
    ~Table() { aclrtFree(memory_); }

    template <typename Call>
    void measure(const std::string& name, DType type, Call call) {
        time(name, type, kCount, [&](uint8_t* memory, uint32_t rounds) {
            OnVectorCore<<<kMeasuredBlock + 1, nullptr, nullptr>>>(call, memory, rounds);
        });
    }

    /// The first row is the yardstick of all others.
    void time(const std::string& name, DType type, double elements,
              const std::function<void(uint8_t* memory, uint32_t rounds)>& launch) {
        const std::string title = name + ", " + std::string(name_of(type));
        if (yardstick_ != 0 && title.find(only_) == std::string::npos) return;
        fill(type);
        const auto seconds = [&](uint32_t rounds, int runs) {
            return CpuSeconds([&] { launch(memory_, rounds), aclrtSynchronizeDevice(); }, runs);
        };
        uint32_t rounds = 8;
        while (seconds(rounds, 1) < (yardstick_ == 0 ? kYardstickSeconds : least_seconds_)) rounds *= 2;
        const double each = (seconds(rounds, 3) - seconds(0, 3)) / rounds / elements;
        if (yardstick_ == 0) yardstick_ = each;
        std::printf("%-56s %8.0f M elements/s %7.1fx\n", title.c_str(), 1e-6 / each, each / yardstick_);
    }

private:
    static constexpr double kYardstickSeconds = 0.01;

    void fill(DType type) {
        std::minstd_rand random;
        std::vector<std::byte> bytes(kSpare * kTileBytes);
        std::ranges::generate(bytes, [&] { return static_cast<std::byte>(random() >> 8); });
        std::vector<double> values(size_t{2} * kTileBytes / size_of(type));
        std::ranges::generate(values, [&] { return 1 + static_cast<double>(random() % 4096) / 1024; });
        const DType part = type == DType::c32 ? DType::f16 : type == DType::c64 ? DType::f32 : type;
        if (!is_four_bit(type)) round_doubles(&bytes[kFirst * kTileBytes], part, values);
        auto* const offsets = reinterpret_cast<uint32_t*>(&bytes[kOffsets * kTileBytes]);
        std::generate_n(offsets, kCount, [&, i = 0U]() mutable { return i++ * size_of(type); });
        std::shuffle(offsets, offsets + kCount, random);
        aclrtMemcpy(memory_, bytes.size(), bytes.data(), bytes.size(), ACL_MEMCPY_HOST_TO_DEVICE);
    }

    std::string only_;
    double least_seconds_;
    uint8_t* memory_ = nullptr;
    double yardstick_ = 0;
};

/// `memory` is the global copy of the tiles.
#define MEASURE(name, T, ...) table.measure(name, Vnpu::type_of<T>(), [=](uint8_t* memory) { __VA_ARGS__; })

template <typename Visit>
void for_each_type(TypeSet set, Visit visit) {
    for (size_t index = 0; index < kDTypeCount; ++index) {
        if (has(set, static_cast<DType>(index))) visit(static_cast<DType>(index));
    }
}
