#include "npu/timing/vector_program.h"

#include <algorithm>

#include "npu/abi/hooks.h"

namespace asctune::npu {
namespace {

/// `#pragma unroll` interleaves iterations instruction by instruction, so their chains overlap.
std::vector<Scheduled> interleave_unrolled(std::span<const Step> steps) {
    std::vector<Scheduled> order(steps.size());
    const auto alike = [](const Step& a, const Step& b) { return a.cost == b.cost; };
    for (size_t begin = 0; begin < steps.size();) {
        const uint32_t unroll = steps[begin].loop_mark / 4;
        size_t length = 1;
        while (begin + length < steps.size() && steps[begin + length].loop_mark == 0) ++length;
        size_t copies = 1;
        for (size_t next = begin + length; copies < unroll && next + length <= steps.size(); next += length, ++copies) {
            const bool same_loop = steps[next].loop_mark == 4 * unroll + kNextIteration;
            if (!same_loop || !std::ranges::equal(steps.subspan(begin, length), steps.subspan(next, length), alike))
                break;
        }
        order[begin] = {static_cast<uint32_t>(begin), steps[begin].loop_mark};
        // A value that one iteration hands to the next must still be made before it is used.
        bool independent = true;
        for (size_t i = length; i < copies * length; ++i) {
            for_each_source(steps, begin + i, [&](size_t source) {
                independent &= source < begin || (source - begin) % length <= i % length;
            });
        }
        for (size_t i = 1; i < copies * length; ++i) {
            order[begin + i] = {
                .step = static_cast<uint32_t>(begin + (independent ? i % copies * length + i / copies : i))};
        }
        begin += copies * length;
    }
    return order;
}

}  // namespace

VectorProgram::VectorProgram(std::span<const Step> steps)
    : order(interleave_unrolled(steps)), uses(steps.size()), spilled(steps.size()) {
    constexpr uint32_t kVectorRegisters = 32;
    for (size_t i = 0; i < steps.size(); ++i) for_each_source(steps, i, [&](size_t source) { ++uses[source]; });
    std::vector<uint16_t> left = uses;
    uint32_t live = 0;
    for (const Scheduled& next : order) {
        for_each_source(steps, next.step, [&](size_t source) {
            if (--left[source] == 0 && writes_vector_register(steps[source].cost) && !spilled[source]) --live;
        });
        if (uses[next.step] == 0 || !writes_vector_register(steps[next.step].cost)) continue;
        spilled[next.step] = live == kVectorRegisters;
        if (live < kVectorRegisters) ++live;
    }
}

}  // namespace asctune::npu
