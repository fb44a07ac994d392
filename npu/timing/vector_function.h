// The time of a vector function on dav-3510, from the instructions that it executed.
#pragma once

#include <array>
#include <mutex>
#include <span>
#include <unordered_map>

#include "npu/timing/vector_call.h"

namespace asctune::npu {

/// One executed instruction. It holds no address or count, so equal loops give equal bytes.
struct Step {
    int32_t site = 0;  ///< In bytes from the function's first site.
    CostClass cost = CostClass::move;
    bool is_half = false;
    uint8_t repeats = 1;  ///< Passes through the port: bank conflicts, or a sequence that stands for one call.
    uint8_t unroll = 0;
    std::array<uint16_t, 4> sources{};  ///< How many steps back each operand was produced; 0 for none.
};

class VectorFunctionModel {
public:
    explicit VectorFunctionModel(const Chip& chip) : chip_(chip) {}

    /// Without the cost of starting the function. Threads may call it at the same time.
    VectorTime time(std::span<const Step> steps);

private:
    const Chip& chip_;
    std::mutex mutex_;
    std::unordered_map<uint64_t, VectorTime> by_hash_;
};

}  // namespace asctune::npu
