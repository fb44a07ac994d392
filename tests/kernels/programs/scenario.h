// A scenario is a kernel that runs as written or, with `faulty`, with one planted bug. A comment of the form
//     // finds KIND "part of the message or of the fix"
// marks each line at which the faulty run must give a finding, and `// other` the line that the finding must point
// to. The repaired run must give none, and neither may a scenario without marks. `warns` in place of `finds`
// asks for a warning, and `// origin` marks the line at which undefined data must be said to begin.
#pragma once

#include <map>
#include <string>

#include "../../toolkit/programs/harness.h"
#include "kernel_operator.h"

using namespace AscendC;

#ifndef SCENARIO_CORES
#define SCENARIO_CORES __vector__
#endif

/// Whether each scenario gets the first and the last call that a kernel without a TPipe needs.
#ifndef SCENARIO_IS_FRAMED
#define SCENARIO_IS_FRAMED true
#endif

inline constexpr uint32_t kElements = 16384;
inline constexpr uint32_t kTile = 256;
inline constexpr uint32_t kTileBytes = kTile * sizeof(float);

/// `x` counts from 0, `y` is zero and is read back, `flags` is zero, and nothing has written `workspace`.
struct Memory {
    GlobalTensor<float> x, y, workspace;
    GlobalTensor<int32_t> flags;
};

template <HardEvent kEvent>
__aicore__ inline void Handshake() {
    SetFlag<kEvent>(EVENT_ID0);
    WaitFlag<kEvent>(EVENT_ID0);
}

/// The `index`th tile of UB, for kernels that lay it out themselves.
template <typename T = float>
__aicore__ inline LocalTensor<T> Tile(uint32_t index) {
    return LocalTensor<T>(TPosition::VECCALC, index * kTileBytes, kTileBytes / sizeof(T));
}

__aicore__ inline LocalTensor<float> Loaded(uint32_t index, const GlobalTensor<float>& from) {
    DataCopy(Tile(index), from, kTile);
    PipeBarrier<PIPE_ALL>();
    return Tile(index);
}

__aicore__ inline DataCopyExtParams Floats(uint32_t count) { return {1, count * 4, 0, 0, 0}; }

template <typename Scenario>
__global__ SCENARIO_CORES void scenario_kernel(__gm__ float* x, __gm__ float* y, __gm__ float* workspace,
                                               __gm__ int32_t* flags, bool faulty) {
    Memory gm;
    gm.x.SetGlobalBuffer(x);
    gm.y.SetGlobalBuffer(y);
    gm.workspace.SetGlobalBuffer(workspace);
    gm.flags.SetGlobalBuffer(flags);
    if (SCENARIO_IS_FRAMED) InitSocState();
    Scenario::run(gm, faulty);
    if (SCENARIO_IS_FRAMED) PipeBarrier<PIPE_ALL>();
}

/// Prints a checksum of the output.
template <typename Scenario>
void launch_with(void* workspace, uint32_t blocks, bool faulty) {
    const Buffer<float> x(tabulate<float>(kElements, [](int i) { return i; })), y(kElements);
    const Buffer<int32_t> flags(kElements);
    scenario_kernel<Scenario><<<blocks, nullptr, nullptr>>>(x, y, static_cast<float*>(workspace), flags, faulty);
    double sum = 0;
    for (const float value : y.read()) sum += value;
    std::printf("%.17g\n", sum);
}

template <typename Scenario>
void launch(uint32_t blocks, bool faulty) {
    void* workspace = nullptr;
    aclrtSetDevice(0);
    aclrtMalloc(&workspace, kElements * sizeof(float), ACL_MEM_MALLOC_HUGE_FIRST);
    launch_with<Scenario>(workspace, blocks, faulty);
    aclrtFree(workspace);
}

#ifndef SCENARIO_LAUNCH
#define SCENARIO_LAUNCH launch
#endif

struct Entry {
    int line;
    uint32_t blocks;
    void (*launch)(uint32_t, bool);
};

inline std::map<std::string, Entry>& scenarios() {
    static std::map<std::string, Entry> all;
    return all;
}

#define SCENARIO_ON(blocks, name)                                                                                \
    struct name {                                                                                                \
        __aicore__ static inline void run(Memory& gm, bool faulty);                                              \
    };                                                                                                           \
    const bool name##_is_listed = scenarios().insert({#name, {__LINE__, blocks, SCENARIO_LAUNCH<name>}}).second; \
    __aicore__ inline void name::run(Memory& gm, bool faulty)
#define SCENARIO(name) SCENARIO_ON(1, name)

/// `NAME faulty` or `NAME repaired` runs a scenario. Without arguments it lists the names and lines.
int main(int argc, char** argv) {
    for (const auto& [name, entry] : scenarios()) {
        if (argc < 3) std::printf("%s %d\n", name.c_str(), entry.line);
        if (argc == 3 && name == argv[1]) entry.launch(entry.blocks, argv[2] == std::string("faulty"));
    }
}
