#include "src/workflows/rounds/advice.h"

namespace asctune {
namespace {

constexpr size_t kPlateauRounds = 4;
constexpr double kPlateauGain = 0.03;
constexpr size_t kMostMisses = 3;
constexpr size_t kRoundsBetweenRules = 10;

/// The strongest limit that is not among `spent`. Without evidence, the next in the usual order.
Bottleneck next_bottleneck(const Round& best, const std::set<std::string>& spent) {
    for (const Bottleneck& item : best.bottlenecks) {
        if (!spent.contains(item.id)) return item;
    }
    const auto classes = bottleneck_classes();
    const auto open =
        std::ranges::find_if(classes, [&](const auto& entry) { return !spent.contains(std::string(entry.id)); });
    return {std::string((open == classes.end() ? classes.front() : *open).id),
            0,
            {"no evidence; it is next in the usual order", "无证据，按常规顺序选取"}};
}

}  // namespace

Advice advise(const Series& series, size_t number) {
    std::vector<const Round*> valid;
    for (const Round& round : std::span(series.rounds).first(number + 1)) {
        if (round.valid()) valid.push_back(&round);
    }
    const auto best_before = [&](size_t end) {
        while (!valid[end - 1]->is_new_best) --end;
        return end - 1;
    };
    const Round& best = *valid[best_before(valid.size())];
    const size_t misses = valid.size() - 1 - best_before(valid.size());
    Advice advice{.shows_rules = number % kRoundsBetweenRules == 0};
    advice.plateau = valid.size() > kPlateauRounds &&
                     best.speedup < valid[best_before(valid.size() - kPlateauRounds)]->speedup * (1 + kPlateauGain);

    const Round& last = series.rounds[number];
    if (last.number != best.number) {
        advice.steps.push_back(phrase("Round {} is still the best; --rollback returns to it.",
                                      "第 {} 轮仍是最优；可用 --rollback 回退。", best.number));
    } else if (!last.scan.empty()) {
        advice.steps.push_back({"The scan left your folder alone; --rollback puts its best value there.",
                                "你的目录未被改动；可用 --rollback 写入扫描得到的最优值。"});
    }
    if (advice.plateau) {
        advice.steps.push_back(phrase("Plateau: the last {} valid rounds gained under {:.0f}%. Change the structure.",
                                      "平台期：最近 {} 个有效轮次的收益不足 {:.0f}%。请转向结构性改动。",
                                      kPlateauRounds, 100 * kPlateauGain));
    } else if (misses >= kMostMisses) {
        advice.steps.push_back(
            phrase("{} rounds without a new best. Change direction.", "连续 {} 轮没有新的最优。请切换方向。", misses));
    }
    std::set<std::string> spent;
    const size_t fruitless = advice.plateau ? std::max(misses, kPlateauRounds) : misses >= kMostMisses ? misses : 0;
    for (const Round* round : std::span(valid).last(fruitless)) spent.insert(round->claim.bottleneck);
    const Bottleneck next = next_bottleneck(best, spent);
    const BottleneckClass& entry = bottleneck_class(next.id);
    advice.next_bottleneck = next.id;
    advice.steps.push_back(
        {fmt::format("Aim at {} ({}): {}.", entry.name.en, next.evidence.en, entry.structural_change.en),
         fmt::format("下一步针对{}（{}）：{}。", entry.name.zh, next.evidence.zh, entry.structural_change.zh)});
    return advice;
}

std::vector<Phrase> result_rules() {
    return {{"The golden, cases, tolerances, build flags, chip and runner stay as the baseline fixed them.",
             "golden、case、容差、编译选项、芯片和运行器保持基线时的约定。"},
            {"The device does all of the work that it did for the baseline.", "设备必须完成基线所做的全部工作。"},
            {"A version that fails its build, its precision or a check has no time.",
             "编译、精度或检查未通过的版本没有耗时。"},
            {"A barrier, wait or flag goes only with an ordering proof and a clean race check.",
             "删除屏障、wait 或 set_flag 必须给出 ordering proof 并通过竞争检查。"}};
}

std::vector<Phrase> round_rules() {
    std::vector<Phrase> rules = result_rules();
    rules.push_back({"Test one hypothesis in a round. A declared scan of one parameter is one round.",
                     "每轮只验证一个假设；事先声明的单参数扫描算一轮。"});
    rules.push_back({"A model's or simulator's time is final only if the contract says so.",
                     "除非契约另有规定，模型或仿真器的耗时不是最终性能。"});
    rules.push_back({"When local changes stop paying, change the bottleneck class or the structure.",
                     "局部改动不再有收益时，切换瓶颈类别或改变结构。"});
    return rules;
}

}  // namespace asctune
