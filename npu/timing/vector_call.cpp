#include "npu/timing/vector_call.h"

#include <algorithm>

namespace asctune::npu {

VectorTime time_vector_call(const Chip& chip, const VectorWork& work) {
    const InstructionCost& cost = chip.cost(work.cost, work.is_half);
    const auto repeats = static_cast<double>(work.repeats);
    if (chip.arch == Arch::dav2201) {
        const double arithmetic = cost.interval * work.steps * repeats;
        return {.busy = chip.vector_call_cycles + arithmetic, .latency = cost.latency, .arithmetic = arithmetic};
    }
    const double ports = work.cost < CostClass::reduce_extreme ? 2 : 1;
    const double arithmetic = cost.interval * work.steps / ports;
    const double reads = (work.reads[0].blocks > 0 ? 1 : 0) + (work.reads[1].blocks > 0 ? 1 : 0);
    return {.busy = chip.vector_call_cycles + cost.latency + std::max({arithmetic, reads, 1.0}) * repeats,
            .arithmetic = arithmetic * repeats};
}

}  // namespace asctune::npu
