#include "src/optimise/search/plans.h"

#include "src/optimise/diagnosis/model_error.h"

namespace asctune {

size_t size_of_change(const std::string& diff) {
    return std::ranges::count_if(
        split(diff, "\n"), [](const std::string& line) { return line.starts_with('+') || line.starts_with('-'); });
}

Plan plan_of(const Attempt& attempt, size_t index, const Phrase& goal, const Project& project) {
    Plan plan{static_cast<const Version&>(attempt)};
    plan.id = std::string(1, static_cast<char>('A' + index));
    plan.goal = goal;
    plan.diff = unified_diff(project.snapshot.sources, attempt.candidate);
    plan.expected = attempt.results;
    plan.speedup = attempt.speedup;
    return plan;
}

std::vector<Plan> choose_plans(const std::vector<Attempt>& attempts, const Project& project) {
    std::vector<const Attempt*> gains;
    for (const Attempt& attempt : attempts) {
        if (attempt.failure == Failure::none && attempt.speedup > 1 + kLeastGain) gains.push_back(&attempt);
    }
    if (gains.empty()) return {};
    std::ranges::stable_sort(gains, std::greater(), &Attempt::speedup);
    const Attempt* fastest = gains.front();
    const auto distinct = std::ranges::find_if(
        gains, [&](const Attempt* attempt) { return attempt->speedup * (1 + kComparisonError) < fastest->speedup; });
    const Attempt* first = std::ranges::min(std::span(gains.begin(), distinct), {}, [&](const Attempt* attempt) {
        return std::pair(size_of_change(unified_diff(project.snapshot.sources, attempt->candidate)),
                         attempt->steps.size());
    });
    std::vector<Plan> plans = {plan_of(
        *first, 0,
        first == fastest
            ? Phrase{"the best geometric mean", "几何平均加速比最高"}
            : Phrase{"the smallest change within the model's error of the best", "与最优相差在模型误差内的最小改动"},
        project)};

    std::vector<std::pair<const Attempt*, Phrase>> others;
    const auto rival = std::ranges::find_if(gains, [&](const Attempt* attempt) {
        return (attempt->shelf_step() == nullptr) != (first->shelf_step() == nullptr);
    });
    if (rival != gains.end()) {
        others.emplace_back(*rival, first->shelf_step() == nullptr
                                        ? Phrase{"the best with a template", "使用模板的最优方案"}
                                        : Phrase{"the best that keeps your own kernel", "保留原 kernel 的最优方案"});
    }
    const Attempt* for_large = std::ranges::min(gains, {}, &Attempt::total_us);
    if (for_large->total_us * (1 + kComparisonError) < first->total_us && (others.empty() || for_large != *rival))
        others.push_back(
            {for_large, {"the least total time, which favours the large cases", "总耗时最短，偏向大 shape"}});
    std::ranges::stable_sort(others, std::greater(), [](const auto& entry) { return entry.first->speedup; });
    for (const auto& [attempt, goal] : others) plans.push_back(plan_of(*attempt, plans.size(), goal, project));
    return plans;
}

}  // namespace asctune
