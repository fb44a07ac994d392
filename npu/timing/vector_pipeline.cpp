#include "npu/timing/vector_pipeline.h"

#include <algorithm>
#include <vector>

namespace asctune::npu {

VectorTime simulate_pipeline(const Chip& chip, std::span<const Step> steps) {
    constexpr size_t kWindow = 58;
    constexpr double kForwarding = 3;
    std::vector<double> ready(steps.size());
    std::array<double, 3> load{};
    VectorTime time;
    for (size_t i = 0; i < steps.size(); ++i) {
        const Step& step = steps[i];
        const InstructionCost& cost = chip.cost(step.cost, step.is_half);
        const size_t unit = step.cost < CostClass::load ? 0 : step.cost < CostClass::store ? 1 : 2;
        double start = std::max(load[unit], i >= kWindow ? ready[i - kWindow] : 0);
        load[unit] += cost.interval * step.repeats / (unit == 2 ? 1 : 2);
        for (const uint16_t back : step.sources) {
            if (back != 0 && back <= i) start = std::max(start, ready[i - back]);
        }
        ready[i] = start + cost.latency - kForwarding;
        time.busy = std::max(time.busy, ready[i]);
    }
    time.arithmetic = load[0];
    return time;
}

}  // namespace asctune::npu
