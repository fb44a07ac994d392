// From asctune's shelf (Apache-2.0): what its templates share. They place their own tensors and set their own flags,
// as a TPipe costs a short launch a tenth of its time.
#pragma once

#include "kernel_operator.h"

namespace asctune_shelf {

using AscendC::GlobalTensor;
using AscendC::HardEvent;
using AscendC::LocalTensor;

struct Settings {
    uint32_t cores;
    uint32_t ubBytes;
    uint64_t l2Bytes;
    uint32_t tileBytes;     // The most input for one step of a core.
    uint32_t slots;         // Tiles on their way in at once, from 2 to 6.
    uint32_t startupBytes;  // What one core gets through in the time that it takes to start another.
    uint32_t l0cBytes;
};

constexpr uint32_t kBlockBytes = 32;
constexpr uint32_t kRegisterBytes = 256;
constexpr uint32_t kLanes = kRegisterBytes / sizeof(float);

__host__ __aicore__ inline uint64_t Most(uint64_t a, uint64_t b) { return a > b ? a : b; }
__host__ __aicore__ inline uint64_t Least(uint64_t a, uint64_t b) { return a < b ? a : b; }
__host__ __aicore__ inline uint64_t Parts(uint64_t whole, uint64_t part) { return (whole + part - 1) / part; }
__host__ __aicore__ inline uint64_t RoundUp(uint64_t value, uint64_t unit) { return Parts(value, unit) * unit; }

#define ASCTUNE_SHELF_FUNCTION __host__ __aicore__ inline
#include "numbers.h"
#undef ASCTUNE_SHELF_FUNCTION

// Each further core starts a little later, so it must save more time than that.
inline uint32_t CoresFor(const Settings& settings, uint64_t bytes, uint64_t units) {
    uint64_t cores = 1;
    while (cores < Least(settings.cores, units) && cores * (cores + 1) * settings.startupBytes < bytes) ++cores;
    return cores;
}

// A core needs several tiles, or its copies and its arithmetic cannot overlap.
inline uint64_t TileBytesFor(const Settings& settings, uint64_t bytes) {
    return Least(settings.tileBytes, Most(bytes / settings.cores / 4, 4096));
}

// Data that is read once would only push the output out of L2, and on to the slower memory behind it.
inline bool OverflowsL2(const Settings& settings, uint64_t bytes) { return bytes > settings.l2Bytes / 4 * 3; }

// What a kernel without a TPipe must do first and last.
struct KernelScope {
    __aicore__ inline KernelScope() { AscendC::InitSocState(); }
    __aicore__ inline ~KernelScope() { AscendC::PipeBarrier<PIPE_ALL>(); }
};

// This core's part of `units`. No core has more than one unit more than another.
struct Share {
    __aicore__ inline explicit Share(uint64_t units)
        : begin(units * AscendC::GetBlockIdx() / AscendC::GetBlockNum()),
          end(units * (AscendC::GetBlockIdx() + 1) / AscendC::GetBlockNum()) {}

    uint64_t begin;
    uint64_t end;
};

// Slots that one pipe fills and another empties, in turn.
template <HardEvent kFilled, HardEvent kEmptied>
class Ring {
public:
    __aicore__ inline explicit Ring(uint32_t slots) : slots_(slots) {
        for (uint32_t slot = 0; slot < slots_; ++slot) AscendC::SetFlag<kEmptied>(slot);
    }
    __aicore__ inline uint32_t Acquire() {
        AscendC::WaitFlag<kEmptied>(slot_);
        return slot_;
    }
    __aicore__ inline void HandOver() {
        AscendC::SetFlag<kFilled>(slot_);
        AscendC::WaitFlag<kFilled>(slot_);
    }
    __aicore__ inline void Release() {
        AscendC::SetFlag<kEmptied>(slot_);
        slot_ = slot_ + 1 == slots_ ? 0 : slot_ + 1;
    }
    __aicore__ inline void Drain() {
        for (uint32_t slot = 0; slot < slots_; ++slot) AscendC::WaitFlag<kEmptied>(slot);
    }

private:
    uint32_t slots_;
    uint32_t slot_ = 0;
};
using Inbound = Ring<HardEvent::MTE2_V, HardEvent::V_MTE2>;
using Outbound = Ring<HardEvent::V_MTE3, HardEvent::MTE3_V>;

template <typename T>
__aicore__ inline GlobalTensor<T> GlobalAt(GM_ADDR address, uint64_t first) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address) + first);
    return tensor;
}

template <typename T>
__aicore__ inline __ubuf__ T* AddressOf(const LocalTensor<T>& tensor) {
    return reinterpret_cast<__ubuf__ T*>(tensor.GetPhyAddr());
}

template <typename A, typename B>
constexpr bool kSame = AscendC::IsSameType<A, B>::value;

}  // namespace asctune_shelf
