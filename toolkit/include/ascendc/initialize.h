// High-level calls that give memory its first values.
#pragma once

#include "ascendc/vector/fill.h"
#include "npu/abi/copy.h"

namespace AscendC {

template <typename T, typename Count, typename Value>
void InitGlobalMemory(const GlobalTensor<T>& dst, Count count, Value value) {
    constexpr const char* kName = "InitGlobalMemory";
    const Vnpu::Ref scratch = Vnpu::library_scratch();
    const int64_t bytes = Vnpu::bytes_of<T>(count);
    const int64_t tile = min(bytes, static_cast<int64_t>(scratch.end - scratch.begin));
    Vnpu::estimated_call(kName);
    Vnpu::order(Vnpu::Pipe::mte3, Vnpu::Pipe::vec);
    Vnpu::elementwise(kName, Vnpu::Op::copy, {Vnpu::Operand::Kind::vector, Vnpu::type_of<T>(), 1, 8, scratch},
                      Vnpu::immediate<T>(value), {}, Vnpu::first_n(tile / sizeof(T)));
    Vnpu::order(Vnpu::Pipe::vec, Vnpu::Pipe::mte3);
    for (int64_t done = 0; done < bytes; done += tile) {
        const auto length = static_cast<uint64_t>(min(tile, bytes - done));
        Vnpu::copy_out(kName, {dst.ref() + done, scratch, Vnpu::type_of<T>(), 1, length});
    }
    Vnpu::barrier(Vnpu::Pipe::all);
}

template <typename T, typename First, typename Step>
void ArithProgression(const LocalTensor<T>& dst, First first, Step step, int32_t count) {
    constexpr const char* kName = "ArithProgression";
    const Vnpu::Operand values = Vnpu::vector(dst);
    Vnpu::estimated_call(kName);
    Vnpu::iota(kName, values, Vnpu::immediate<T>(0), Vnpu::first_n(count));
    Vnpu::barrier(Vnpu::Pipe::vec);
    Vnpu::elementwise(kName, Vnpu::Op::mul, values, values, Vnpu::immediate<T>(step), Vnpu::first_n(count));
    Vnpu::barrier(Vnpu::Pipe::vec);
    Vnpu::elementwise(kName, Vnpu::Op::add, values, values, Vnpu::immediate<T>(first), Vnpu::first_n(count));
}

}  // namespace AscendC
