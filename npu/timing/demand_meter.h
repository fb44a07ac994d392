// What a run of register instructions asks of each unit. The model and the reader of simulator dumps share it.
#pragma once

#include <algorithm>

#include "npu/chips/cost_class.h"
#include "npu/record/record.h"

namespace asctune::npu {

/// The cycle at which a value would be ready if only dependencies counted, without and with the memory barriers.
struct Depth {
    double free = 0;
    double fenced = 0;

    void follow(const Depth& source) { *this = {std::max(free, source.free), std::max(fenced, source.fenced)}; }
};

/// Results are forwarded three cycles before they are written, and those of short instructions four.
constexpr double forwarding_cycles(const InstructionCost& cost) { return cost.latency > 8 ? 3 : 4; }

class DemandMeter {
public:
    /// Counts one instruction, in program order, and returns the depth of its result.
    Depth add(CostClass of, const InstructionCost& cost, double repeats, Depth sources) {
        const double cycles = cost.interval * repeats;
        ++demand.instructions;
        if (of == CostClass::memory_barrier) {
            loads_from_ = stores_done_ + cost.latency;
            return {};
        }
        if (of >= CostClass::store) {
            demand.ub += cycles;
            stores_done_ = std::max(stores_done_, sources.fenced + cost.latency);
        } else if (of >= CostClass::load) {
            demand.ub += of == CostClass::gather ? cycles : cycles / 2;
            sources.fenced = std::max(sources.fenced, loads_from_);
        } else if (of >= CostClass::reduce_extreme) {
            demand.first_port += cycles;
            demand.ports += 0.5;
        } else if (of >= CostClass::exp && of <= CostClass::estimate) {
            demand.slow_units += cycles / 2;
            demand.ports += 0.5;
        } else if (of != CostClass::predicate) {
            demand.ports += cycles / 2;
        }
        const double step = std::max(2.0, cost.latency - forwarding_cycles(cost));
        const Depth result{sources.free + step, sources.fenced + step};
        demand.chain = std::max(demand.chain, result.free);
        demand.fenced_chain = std::max(demand.fenced_chain, result.fenced);
        return result;
    }

    VectorDemand demand;

private:
    double stores_done_ = 0;
    double loads_from_ = 0;
};

}  // namespace asctune::npu
