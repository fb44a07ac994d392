#include "src/tuning/plans.h"

#include "src/analysis/model_error.h"

namespace asctune {

std::vector<Plan> choose_plans(const std::vector<Attempt>& attempts, const Space& space, const Project& project) {
    std::vector<const Attempt*> gains;
    for (const Attempt& attempt : attempts) {
        if (attempt.failure == Failure::none && attempt.speedup > 1 + kLeastGain) gains.push_back(&attempt);
    }
    if (gains.empty()) return {};
    // Of two equal times, the one with fewer changes wins.
    const auto rank = [](const Attempt* attempt) { return std::pair(-attempt->speedup, attempt->changes.size()); };
    std::ranges::stable_sort(gains, {}, rank);
    const Attempt* best = gains.front();
    std::vector<std::pair<const Attempt*, Phrase>> chosen = {{best, {"the best geometric mean", "几何平均加速比最高"}}};

    const Attempt* for_large = std::ranges::min(gains, {}, &Attempt::total_us);
    if (for_large->total_us * (1 + kLeastGain) < best->total_us) {
        chosen.push_back(
            {for_large, {"the least total time, which favours the large cases", "总耗时最短，偏向大 shape"}});
    }
    const double close = best->speedup / (1 + model_error(main_launch(best->results.front().launches)));
    std::erase_if(gains, [&](const Attempt* attempt) { return attempt->speedup < close; });
    const Attempt* smallest =
        std::ranges::min(gains, {}, [](const Attempt* attempt) { return attempt->changes.size(); });
    if (smallest != best && smallest != chosen.back().first) {
        chosen.push_back(
            {smallest,
             {"the smallest change within the model's error of the best", "与最优相差在模型误差内的最小改动"}});
    }

    std::ranges::stable_sort(chosen, {}, [&](const auto& entry) { return rank(entry.first); });
    std::vector<Plan> plans;
    for (const auto& [attempt, goal] : chosen) {
        const Candidate candidate = space.candidate(attempt->assignment);
        plans.push_back({.id = std::string(1, static_cast<char>('A' + plans.size())),
                         .goal = goal,
                         .changes = attempt->changes,
                         .candidate = candidate,
                         .diff = unified_diff(project.snapshot.sources, candidate),
                         .expected = attempt->results,
                         .speedup = attempt->speedup});
    }
    return plans;
}

}  // namespace asctune
