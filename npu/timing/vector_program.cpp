#include "npu/timing/vector_program.h"

#include <algorithm>
#include <unordered_map>

namespace asctune::npu {
namespace {

/// The trace has no branches, so loops show as sites that come back. Sites are numbered by first appearance: a jump
/// back starts an iteration, and a jump other than the last one taken from that site enters another loop.
std::vector<Scheduled> mark_loops(std::span<const Step> steps) {
    std::unordered_map<int32_t, uint32_t> numbers;
    std::vector<uint32_t> successors;
    std::vector<bool> closes_loop;
    std::vector<Scheduled> order(steps.size());
    uint32_t previous = 0;
    for (uint32_t i = 0; i < steps.size(); ++i) {
        const auto [entry, is_new] = numbers.try_emplace(steps[i].site, static_cast<uint32_t>(numbers.size()));
        const uint32_t number = entry->second;
        if (is_new) {
            successors.push_back(UINT32_MAX);
            closes_loop.push_back(false);
        }
        order[i] = {.step = i, .starts_iteration = i > 0 && number < previous};
        if (i > 0) {
            const bool leaves_innermost = closes_loop[previous] && successors[previous] != number;
            order[i].starts_loop = leaves_innermost;
            if (order[i].starts_iteration && !closes_loop[previous]) {
                closes_loop[previous] = true;
                successors[previous] = number;
            }
        }
        previous = number;
    }
    return order;
}

/// `#pragma unroll` interleaves iterations instruction by instruction, so their chains overlap.
void interleave_unrolled(std::span<const Step> steps, std::vector<Scheduled>& order) {
    constexpr size_t kMostUnrolled = 8;
    const auto same_site = [](const Step& a, const Step& b) { return a.site == b.site; };
    for (size_t begin = 0; begin < steps.size();) {
        size_t length = 1;
        const uint8_t unroll = steps[begin].unroll;
        while (unroll > 1 && begin + length < steps.size() && steps[begin + length].unroll == unroll && !order[begin + length].starts_iteration) ++length;
        const auto body = steps.subspan(begin, length);
        size_t copies = 1;
        while (copies < std::min<size_t>(unroll, kMostUnrolled) && begin + (copies + 1) * length <= steps.size() &&
               std::ranges::equal(body, steps.subspan(begin + copies * length, length), same_site)) {
            ++copies;
        }
        // A value that one iteration hands to the next must still be made before it is used.
        bool independent = true;
        for (size_t i = length; i < copies * length; ++i) {
            for_each_source(steps, begin + i, [&](size_t source) { independent &= source < begin || (source - begin) % length <= i % length; });
        }
        for (size_t i = 1; i < copies * length; ++i) {
            order[begin + i] = {.step = static_cast<uint32_t>(begin + (independent ? i % copies * length + i / copies : i))};
        }
        begin += copies * length;
    }
}

}  // namespace

VectorProgram::VectorProgram(std::span<const Step> steps) : order(mark_loops(steps)), uses(steps.size()), spilled(steps.size()) {
    constexpr uint32_t kVectorRegisters = 32;
    interleave_unrolled(steps, order);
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
