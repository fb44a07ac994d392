#include "npu/exec/warp_operations.h"

#include <fmt/core.h>

#include <cmath>

#include "npu/exec/core.h"

namespace asctune::npu {
namespace {

using LaneValues = std::array<uint64_t, kWarpLanes>;

bool has(uint32_t lanes, uint32_t lane) { return (lanes >> lane & 1) != 0; }

uint32_t source_of(uint32_t lane, const Exchange::Request& request) {
    const uint32_t first = lane & -uint32_t{request.width};
    const uint32_t rank = lane - first;
    switch (request.op) {
        case WarpOp::shuffle: return first + request.lane % request.width;
        case WarpOp::shuffle_up: return request.lane <= rank ? lane - request.lane : lane;
        case WarpOp::shuffle_down: return request.lane < request.width - rank ? lane + request.lane : lane;
        default: return (lane ^ request.lane) < first + request.width ? lane ^ request.lane : lane;
    }
}

uint64_t shuffle(Core& core, const LaneValues& values, uint32_t lanes, uint32_t lane, const Exchange::Request& request,
                 const Site* site) {
    if (!std::has_single_bit(request.width) || request.width > kWarpLanes) {
        core.report(FindingKind::api_misuse, fmt::format("a shuffle has the width {}", request.width),
                    "use a power of two up to 32", site);
        return 0;
    }
    const uint32_t source = source_of(lane, request);
    if (has(lanes, source)) return values[source];
    // Kernels often drop that value, so the passes make it a finding only where it is used.
    if (!core.run().warned.contains({FindingKind::uninitialized, site})) {
        core.warn(FindingKind::uninitialized,
                  fmt::format("lane {} takes the value of lane {}, which does not run this shuffle; it is undefined",
                              lane, source),
                  "let all lanes of the warp reach the shuffle, or do not use its result in this lane", site);
    }
    return kNoLaneValue;
}

template <class T>
T combine(WarpOp op, T a, T b) {
    if constexpr (std::is_integral_v<T>) {
        return op == WarpOp::add ? static_cast<T>(int64_t{a} + b) : op == WarpOp::max ? std::max(a, b) : std::min(a, b);
    } else {
        const auto x = static_cast<float>(a);
        const auto y = static_cast<float>(b);
        return static_cast<T>(op == WarpOp::add ? x + y : op == WarpOp::max ? std::fmax(x, y) : std::fmin(x, y));
    }
}

/// As a tree over neighbouring lanes, which decides how a sum rounds.
template <class T>
uint64_t reduce(WarpOp op, LaneValues values, uint32_t lanes) {
    for (uint32_t distance = 1; distance < kWarpLanes; distance *= 2) {
        for (uint32_t lane = 0; lane < kWarpLanes; lane += 2 * distance) {
            if (!has(lanes, lane + distance)) continue;
            const T other = load_as<T>(&values[lane + distance]);
            store_as(&values[lane], has(lanes, lane) ? combine(op, load_as<T>(&values[lane]), other) : other);
            lanes |= 1U << lane;
        }
    }
    return values[0];
}

uint64_t reduce(const Exchange::Request& request, const LaneValues& values, uint32_t lanes) {
    switch (request.type) {
        case DType::i32: return reduce<int32_t>(request.op, values, lanes);
        case DType::u32: return reduce<uint32_t>(request.op, values, lanes);
        case DType::f16: return reduce<_Float16>(request.op, values, lanes);
        default: return reduce<float>(request.op, values, lanes);
    }
}

}  // namespace

void run_warp_operation(Core& core, Exchange* warp, uint32_t lanes, const Site* site) {
    LaneValues values{};
    uint32_t votes = 0;
    for (uint32_t lane = 0; lane < kWarpLanes; ++lane) {
        values[lane] = warp[lane].value;
        votes |= (values[lane] != 0 ? 1U : 0U) << lane;
    }
    const Exchange::Request first = warp[std::countr_zero(lanes)].request;
    const bool shuffles = is_shuffle(first.op);
    const bool reduces = first.op >= WarpOp::add && first.op <= WarpOp::min;
    const uint64_t common = reduces ? reduce(first, values, lanes) : votes & lanes;
    for (uint32_t left = lanes; left != 0; left &= left - 1) {
        const auto lane = static_cast<uint32_t>(std::countr_zero(left));
        warp[lane].value = shuffles ? shuffle(core, values, lanes, lane, warp[lane].request, site) : common;
    }
}

}  // namespace asctune::npu
