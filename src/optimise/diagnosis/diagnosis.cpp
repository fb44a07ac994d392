#include "src/optimise/diagnosis/diagnosis.h"

#include <algorithm>
#include <array>

#include "src/support/files.h"

namespace asctune {
namespace {

constexpr double kBoundShare = 0.5;
constexpr double kCopiesShare = 0.7;
constexpr double kNearFloor = 1.2;
constexpr double kPoorOverlap = 0.3;
constexpr double kSevereImbalance = 0.3;

constexpr double kBarrierGain = 0.05;
constexpr double kConflictShare = 0.05;
constexpr uint64_t kEfficientCopyBytes = 16384;

Bound bound_of(std::string_view pipe) {
    if (pipe == "vec") return Bound::vec;
    if (pipe == "scalar") return Bound::scalar;
    return pipe == "cube" ? Bound::cube : Bound::mem;
}

void classify(const Launch& launch, Diagnosis& diagnosis) {
    std::vector<std::pair<double, std::string>> shares;
    for (const auto& [pipe, share] : launch.pipe_share) {
        if (share > 0) shares.emplace_back(share, pipe);
    }
    if (shares.empty()) {
        diagnosis.evidence = {"the profile has no pipe times", "profile 中没有流水耗时"};
        return;
    }
    std::ranges::sort(shares, std::greater());
    Strings parts;
    double copies = 0;
    double others = -shares.front().first;
    for (const auto& [share, pipe] : shares) {
        if (share >= 0.005) parts.push_back(fmt::format("{} {:.0f}%", pipe, 100 * share));
        others += share;
        if (pipe == "mte2" || pipe == "mte3") copies += share;
    }
    const auto& [busiest, pipe] = shares.front();
    if (busiest >= kBoundShare) {
        diagnosis.bound = bound_of(pipe);
    } else if (copies >= kCopiesShare) {
        diagnosis.bound = Bound::mem;
    }
    diagnosis.evidence = phrase("busy: {}", "占用率：{}", join(parts, ", "));
    if (others > 0) diagnosis.overlap = std::clamp((busiest + others - 1) / others, 0.0, 1.0);
}

std::optional<Phrase> advice_for(Bound bound) {
    switch (bound) {
        case Bound::vec:
            return Phrase{"fuse vector calls, keep intermediates in registers and drop casts",
                          "融合向量计算，中间结果留在寄存器，减少 Cast"};
        case Bound::scalar:
            return Phrase{"do more for each call, and move per-element scalar work to the vector unit",
                          "增大每次调用的数据量，把逐元素标量计算改为向量计算"};
        case Bound::cube:
            return Phrase{"accumulate in L0C and keep the smaller matrix in L1", "在 L0C 中累加，小矩阵常驻 L1"};
        case Bound::mem:
            return Phrase{"use large, aligned, contiguous copies and keep reused data in UB",
                          "使用大块、对齐、连续的搬运，复用的数据常驻 UB"};
        default: return std::nullopt;
    }
}

std::vector<Phrase> advise(const Launch& launch, const Diagnosis& diagnosis, uint32_t cores) {
    if (diagnosis.distance.value_or(kNearFloor) < kNearFloor) {
        return {phrase("within {:.0f}% of its floor", "距理论下限不到 {:.0f}%", 100 * (kNearFloor - 1))};
    }
    std::vector<Phrase> advice;
    if (diagnosis.is_mostly_launch) {
        advice.push_back({"launch cost takes most of the time, so use fewer blocks or launches",
                          "启动开销占大部分耗时，可减少核数或启动次数"});
    } else if (launch.blocks < cores && launch.aic_us == 0 && launch.blocks > 0) {
        advice.push_back(
            phrase("use more than {} of the {} cores", "{1} 个核只用了 {0} 个，可增加核数", launch.blocks, cores));
    }
    const npu::Counters& counters = launch.counters;
    if (diagnosis.bound != Bound::vec && counters.copies_in > launch.blocks &&
        counters.bytes_in / counters.copies_in < kEfficientCopyBytes) {
        advice.push_back(phrase("enlarge the copies, which average {} B", "平均每次搬运仅 {} B，可增大 tile",
                                counters.bytes_in / counters.copies_in));
    }
    for (const npu::BarrierAdvice& barrier : launch.barriers) {
        if (barrier.gain < kBarrierGain) continue;
        const std::string place =
            fmt::format("{}:{}", fs::path(barrier.where.file).filename().string(), barrier.where.line);
        advice.push_back(barrier.needed.empty()
                             ? phrase("drop the full barrier at {}, which orders nothing in this run",
                                      "{} 处的全流水同步在本次运行中没有作用，可删除", place)
                             : phrase("narrow the full barrier at {} to {}", "把 {} 处的全流水同步改为 {}", place,
                                      join(barrier.needed, ", ")));
    }
    const auto busiest =
        std::ranges::max_element(launch.pipe_share, {}, [](const auto& entry) { return entry.second; });
    if (diagnosis.overlap.value_or(1) < kPoorOverlap && busiest->second < 1 / kNearFloor) {
        advice.push_back({"overlap the pipes with double buffering", "用 double buffer 让流水重叠"});
    }
    if (diagnosis.imbalance.value_or(0) > kSevereImbalance) {
        advice.push_back({"spread the work evenly over the cores", "把数据均匀分到各核"});
    }
    if (const auto conflicts = launch.metrics.find("ub_conflict_share");
        conflicts != launch.metrics.end() && conflicts->second > kConflictShare) {
        advice.push_back(phrase("pad the buffers: UB conflicts take {:.0f}%", "UB 冲突占 {:.0f}%，可错开 buffer 地址",
                                100 * conflicts->second));
    }
    if (const auto general = advice_for(diagnosis.bound)) advice.push_back(*general);
    return advice;
}

}  // namespace

std::string_view name_of(Bound bound) {
    constexpr std::array kNames = {"NONE", "VEC", "MEM", "SCALAR", "CUBE"};
    return kNames.at(static_cast<size_t>(bound));
}

Phrase bound_rule() {
    return phrase(
        "{} (a pipe that is busy for {:.0f}% of the core's time, or else copies in and out for {:.0f}% together)",
        "{}（最忙的流水占核时间达到 {:.0f}%；否则看搬入与搬出合计是否达到 {:.0f}%）", kBoundRuleName, 100 * kBoundShare,
        100 * kCopiesShare);
}

Diagnosis diagnose(const Launch& launch, uint32_t cores) {
    Diagnosis diagnosis;
    classify(launch, diagnosis);
    // Another version of a kernel may need far fewer vector instructions, but the same products.
    const double products_us = launch.pipe_us.contains("cube") ? launch.compute_floor_us : 0;
    if (const double floor_us = std::max(launch.memory_floor_us, products_us); floor_us > 0) {
        diagnosis.floor_us = floor_us;
        diagnosis.distance = launch.task_us / floor_us;
    }
    if (!launch.core_us.empty() && std::ranges::max(launch.core_us) > 0) {
        diagnosis.imbalance = 1 - std::ranges::min(launch.core_us) / std::ranges::max(launch.core_us);
    }
    const double slowest = launch.core_us.empty() ? launch.core_time_us() : std::ranges::max(launch.core_us);
    // Starting a core counts as its time, so a very short launch is all overhead however busy the cores look.
    constexpr double kShortLaunchUs = 4;
    const bool is_tiny = launch.task_us < kShortLaunchUs && diagnosis.distance.value_or(0) > 10;
    diagnosis.is_mostly_launch = is_tiny || (slowest > 0 && slowest < launch.task_us / 2);
    diagnosis.advice = advise(launch, diagnosis, cores);
    return diagnosis;
}

Phrase stall_reason(const npu::PathStep& step) {
    if (step.reason == "busy") return {"the pipe is working", "流水正在执行"};
    if (step.reason == "latency") return {"waits for memory to answer", "等待访存延迟"};
    if (step.reason == "bandwidth") return {"shares bandwidth with other cores", "与其他核争用带宽"};
    if (step.reason == "other-core") return {"waits for another core", "等待其他核"};
    return {step.reason, step.reason};
}

}  // namespace asctune
