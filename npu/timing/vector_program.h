// What the vendor's compiler would have made of an executed trace: its loops, their unrolling, and register spills.
#pragma once

#include <vector>

#include "npu/timing/vector_function.h"

namespace asctune::npu {

struct Scheduled {
    uint32_t step = 0;
    bool starts_iteration = false;
    bool starts_loop = false;
};

struct VectorProgram {
    explicit VectorProgram(std::span<const Step> steps);

    std::vector<Scheduled> order;
    /// By step: how many later steps use its result, and whether that result lives in UB for want of a register.
    std::vector<uint16_t> uses;
    std::vector<bool> spilled;
};

constexpr bool writes_vector_register(CostClass cost) { return cost != CostClass::predicate && cost < CostClass::store; }

/// Calls `visit` with the index of each step of the trace that step `index` reads.
template <class Visit>
void for_each_source(std::span<const Step> steps, size_t index, Visit visit) {
    for (const uint16_t back : steps[index].sources) {
        if (back != 0 && back <= index) visit(index - back);
    }
}

}  // namespace asctune::npu
