// The time of one vector instruction whose operands are in UB.
#pragma once

#include <array>

#include "npu/chips/chip.h"

namespace asctune::npu {

/// Where one operand's blocks lie, for bank conflicts.
struct BankUse {
    uint32_t offset = 0;
    uint32_t block_stride = 1;
    uint32_t blocks = 0;  ///< In each repeat; 0 if there is no such operand.
};

struct VectorWork {
    CostClass cost = CostClass::move;
    bool is_half = false;
    uint32_t steps = 1;  ///< Instructions for each repeat.
    uint64_t repeats = 0;
    uint32_t passes = 1;       ///< Each further one is a short instruction that waits for the one before.
    bool elementwise = false;  ///< Contiguous and lane by lane, so the compiler may fuse it with its neighbours.
    BankUse write;
    std::array<BankUse, 2> reads{};
};

struct VectorTime {
    double busy = 0;
    double latency = 0;
    double arithmetic = 0;  ///< The least that the compute ports need.
};

/// Adjacent calls on dav-3510 of which each reads the result of the one before. The compiler makes them one loop.
struct FusedChain {
    uint64_t repeats = 0;
    uint32_t result = 0;        ///< The UB offset that the last call wrote.
    double compute_cycles = 0;  ///< For each repeat, so far.
    double ub_cycles = 0;
};

/// Continues `chain`, or starts it anew.
VectorTime time_vector_call(const Chip& chip, const VectorWork& work, FusedChain& chain);

}  // namespace asctune::npu
