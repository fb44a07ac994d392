#include "npu/timing/vector_call.h"

#include <algorithm>
#include <span>

namespace asctune::npu {
namespace {

/// The most blocks of one repeat that fall in the same one of `kGroups` groups. Each takes a cycle of that group.
template <size_t kGroups>
double conflict_passes(std::span<const BankUse> operands) {
    std::array<uint8_t, kGroups> blocks{};
    for (const BankUse& use : operands) {
        // The same block is read once, however often it is named.
        if (&use != operands.data() && use.offset == operands.front().offset) continue;
        for (uint32_t i = 0; i < (use.block_stride == 0 ? std::min(use.blocks, 1U) : use.blocks); ++i) {
            ++blocks[(use.offset / kBlockBytes + i * use.block_stride) % kGroups];
        }
    }
    return std::ranges::max(blocks);
}

VectorTime time_on_2201(const Chip& chip, const VectorWork& work) {
    const InstructionCost& cost = chip.cost(work.cost, work.is_half);
    const auto repeats = static_cast<double>(work.repeats);
    const double cycles =
        std::max({cost.interval, conflict_passes<16>(work.reads), conflict_passes<16>({&work.write, 1})});
    const double further = std::max(work.steps, work.passes) - 1;
    return {.busy = chip.vector_call_cycles + cycles * work.steps * repeats +
                    further * (chip.vector_call_cycles + cost.latency),
            .latency = cost.latency,
            .arithmetic = cost.interval * work.steps * repeats};
}

/// UB cycles of one repeat of an operand. A strided one moves at half the rate, and block by block where banks clash.
double ub_cycles(const BankUse& use, double contiguous, bool writes) {
    if (use.blocks == 0) return 0;
    if (use.block_stride == 1) return contiguous;
    return 2 * (writes ? conflict_passes<8>({&use, 1}) : conflict_passes<16>({&use, 1}));
}

/// Here every call is a small vector function: loads, the instruction, and a store.
VectorTime time_on_3510(const Chip& chip, const VectorWork& work, FusedChain& chain) {
    const InstructionCost& cost = chip.cost(work.cost, work.is_half);
    const auto repeats = static_cast<double>(work.repeats);
    const double arithmetic = cost.interval * work.steps * (work.cost < CostClass::reduce_extreme ? 0.5 : 1);
    const auto is_result = [&](const BankUse& use) { return use.blocks > 0 && use.offset == chain.result; };
    const bool fused = work.elementwise && chain.repeats == work.repeats && std::ranges::any_of(work.reads, is_result);

    double ub = fused && is_result(work.write) ? 0 : ub_cycles(work.write, chip.pipeline.store_cycles, true);
    for (const BankUse& read : work.reads) {
        const bool repeated =
            &read != work.reads.data() && read.offset == work.reads[0].offset && work.reads[0].blocks > 0;
        if (!repeated && !(fused && is_result(read))) ub += ub_cycles(read, 0.5, false);
    }
    if (!fused) chain = {};
    const double before = std::max(chain.compute_cycles, chain.ub_cycles);
    chain = {.repeats = work.elementwise ? work.repeats : 0,
             .result = work.write.offset,
             .compute_cycles = chain.compute_cycles + std::max(arithmetic, chip.pipeline.fused_call_cycles),
             .ub_cycles = chain.ub_cycles + ub};
    const double start =
        (fused ? 0 : chip.vector_call_cycles) + cost.latency - chip.cost(CostClass::move, false).latency;
    return {.busy = (std::max(chain.compute_cycles, chain.ub_cycles) - before) * repeats +
                    std::max(0.0, start) * work.passes,
            .latency = chip.vector_drain_cycles,
            .arithmetic = arithmetic * repeats};
}

}  // namespace

VectorTime time_vector_call(const Chip& chip, const VectorWork& work, FusedChain& chain) {
    return chip.arch == Arch::dav2201 ? time_on_2201(chip, work) : time_on_3510(chip, work, chain);
}

}  // namespace asctune::npu
