#include "src/optimise/diagnosis/vector_bottleneck.h"

#include "src/support/error.h"

namespace asctune {
namespace {

void strongest_first(std::vector<Bottleneck>& found) {
    constexpr double kNegligible = 0.02;
    std::erase_if(found, [](const Bottleneck& item) { return item.share < kNegligible; });
    std::ranges::stable_sort(found, std::greater(), &Bottleneck::share);
}

}  // namespace

std::span<const BottleneckClass> bottleneck_classes() {
    static const std::vector<BottleneckClass> kClasses = {
        {"data-movement",
         {"data movement", "数据搬运"},
         {"fuse stages so that values stay in registers; batch copies and overlap them with compute",
          "融合各阶段，使中间值留在寄存器；合并搬运并与计算重叠"}},
        {"dispatch",
         {"VF dispatch", "VF 下发"},
         {"fuse vector functions, or move the outer loop inside one", "融合 VF，或把外层循环移入 VF"}},
        {"long-instructions",
         {"long instructions", "长延迟指令"},
         {"hoist invariant exp, ln, sqrt and div; replace a division by one reciprocal and multiplications",
          "外提不变的 exp、ln、sqrt、div；用一次倒数加乘法代替除法"}},
        {"reduction",
         {"reduction (first port only)", "规约（仅 EXU0）"},
         {"accumulate in whole registers and reduce once", "先按整个寄存器累加，最后只规约一次"}},
        {"dependency-chain",
         {"dependency chain", "依赖链"},
         {"give one function independent work to overlap: several accumulators, or several rows",
          "让同一个 VF 内有可重叠的独立计算：多个累加器，或多行"}},
        {"register-pressure",
         {"register pressure", "寄存器压力"},
         {"unroll less, end values' lives sooner, or split the stage", "减小展开因子、尽早释放变量，或拆分阶段"}},
        {"ub-pressure",
         {"UB pressure", "UB 压力"},
         {"reuse dead regions of UB, and recompute cheap values", "复用已失效的 UB 区域，廉价的值改为重算"}},
        {"barriers",
         {"barriers", "内存屏障"},
         {"group the stores of many iterations under one mem_bar(VST_VLD)",
          "把多次迭代的 store 合并到一个 mem_bar(VST_VLD) 之前"}},
        {"loop-structure",
         {"loop structure", "循环结构"},
         {"flatten short inner loops into one zero-based loop with step 1",
          "把短的内层循环展平为从 0 开始、步长为 1 的循环"}},
        {"issue-limit",
         {"issue limit", "发射瓶颈"},
         {"remove redundant arithmetic, and use fused instructions such as vmula and vexpdif",
          "去掉冗余计算，改用 vmula、vexpdif 等融合指令"}},
    };
    return kClasses;
}

const BottleneckClass& bottleneck_class(std::string_view id) {
    Strings ids;
    for (const BottleneckClass& entry : bottleneck_classes()) {
        if (entry.id == id) return entry;
        ids.emplace_back(entry.id);
    }
    throw InputError("`{}` is not a bottleneck class; they are {}", id, join(ids, ", "));
}

std::vector<Bottleneck> rank_bottlenecks(const npu::VectorDemand& demand) {
    const double total = demand.busy + demand.dispatch;
    if (demand.functions == 0 || total <= 0) return {};
    std::vector<Bottleneck> found;
    const auto add = [&](const char* id, double cycles, const Phrase& what) {
        const double share = std::min(1.0, cycles / total);
        found.push_back({id,
                         share,
                         {fmt::format("{}: {:.0f}% of the vector functions' cycles", what.en, 100 * share),
                          fmt::format("{}：占 VF 周期的 {:.0f}%", what.zh, 100 * share)}});
    };
    add("data-movement", demand.ub, {"loads and stores", "load 与 store"});
    add("dispatch", demand.dispatch,
        phrase("starts, ends and gaps ({:.0f} in all)", "VF 的启动、结束与间隙（共 {:.0f} 个）", demand.functions));
    add("long-instructions", demand.slow_units, {"exp, ln, sqrt and div", "exp、ln、sqrt、div"});
    add("reduction", demand.first_port, {"reductions and lane moves on one port", "单端口上的规约与通道重排"});
    add("dependency-chain", demand.chain, {"the longest chain of dependent instructions", "最长依赖链"});
    add("register-pressure", demand.spills, {"values that find no register", "溢出到 UB 的值"});
    add("barriers", demand.fenced_chain - demand.chain, {"waits at memory barriers", "内存屏障处的等待"});
    add("loop-structure", demand.loops, {"entering hardware loops", "进入硬件循环"});
    add("issue-limit", demand.ports, {"arithmetic on the two ports", "两个端口上的计算"});
    strongest_first(found);
    return found;
}

std::vector<Bottleneck> rank_bottlenecks(const Launch& launch, uint32_t ub_bytes) {
    const auto share_of = [&](const char* pipe) {
        return launch.pipe_share.contains(pipe) ? launch.pipe_share.at(pipe) : 0;
    };
    std::vector<Bottleneck> found = rank_bottlenecks(launch.counters.vector_demand);
    for (Bottleneck& item : found) item.share *= share_of("vec");
    const double copies = std::max(share_of("mte2"), share_of("mte3"));
    const auto movement = std::ranges::find(found, "data-movement", &Bottleneck::id);
    if (movement == found.end() || movement->share < copies) {
        if (movement != found.end()) found.erase(movement);
        found.push_back({"data-movement", copies,
                         phrase("copies: {:.0f}% of the core's time", "搬运：占核上时间的 {:.0f}%", 100 * copies)});
    }
    // A full UB costs nothing by itself, but it leaves no room for the buffers that would hide the copies.
    constexpr double kFull = 0.9;
    const double filled = ub_bytes == 0 ? 0 : static_cast<double>(launch.counters.ub_bytes) / ub_bytes;
    if (filled > kFull && launch.counters.queue_buffers < 2) {
        found.push_back(
            {"ub-pressure", std::min(copies, share_of("vec")),
             phrase("UB is {:.0f}% full, without double buffering", "UB 已用 {:.0f}%，且没有双缓冲", 100 * filled)});
    }
    strongest_first(found);
    // The busiest pipe comes first, even if its time is spread over several limits.
    const bool copies_lead = found.size() > 1 && found.front().share == copies;
    if (copies_lead && share_of("vec") > copies) std::swap(found[0], found[1]);
    return found;
}

}  // namespace asctune
