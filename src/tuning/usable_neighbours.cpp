#include "src/tuning/usable_neighbours.h"

#include "src/cases/neighbours.h"
#include "src/support/error.h"
#include "src/tuning/ladder.h"

namespace asctune {
namespace {

/// The baseline's use of UB on a shape on which it is right.
std::optional<double> ub_use_if_right(const Case& test_case, Evaluator& evaluator) {
    try {
        const CaseResults results = evaluator.baseline({&test_case, 1});
        const CaseResult& result = results.front();
        const bool complete = result.precision == Precision::pass || evaluator.target().measures() ||
                              bytes_written(result) >= static_cast<double>(result.output_bytes);
        return result.ok() && complete ? std::optional(ub_bytes_used(results)) : std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;  // The golden function does not take this shape.
    }
}

/// Lengthens the rows for as long as that takes more of UB and the baseline stays right.
std::optional<Case> longest_rows_from(const Case& origin, double used, Evaluator& evaluator) {
    constexpr int64_t kLongest = 1 << 17;
    constexpr int64_t kUnit = 256;
    constexpr int kMostTries = 4;
    std::optional<Case> longest;
    int64_t length = origin.inputs.front().shape.back();
    double growth = evaluator.project().chip.ub_bytes / used;
    for (int tries = 0; tries < kMostTries; ++tries) {
        const int64_t longer =
            std::min(static_cast<int64_t>(static_cast<double>(length) * growth), kLongest) / kUnit * kUnit;
        if (longer <= length) break;
        const Case next = with_long_rows(origin, longer);
        const std::optional<double> next_used = ub_use_if_right(next, evaluator);
        if (next_used && *next_used <= used) break;
        growth = next_used ? evaluator.project().chip.ub_bytes / *next_used : std::sqrt(growth);
        if (next_used) std::tie(longest, length, used) = std::tuple(next, longer, *next_used);
    }
    return longest;
}

}  // namespace

std::vector<Case> longest_rows(Evaluator& evaluator) {
    const Project& project = evaluator.project();
    if (!project.takes_shapes() || project.builds_per_case() || evaluator.measures()) return {};
    std::map<std::string, const Case*> origins;
    for (const Case& test_case : project.cases) {
        if (test_case.inputs.empty() || test_case.inputs.front().shape.size() < 2) continue;
        const Case*& origin = origins[test_case.dtype()];
        if (origin == nullptr || test_case.inputs.front().shape.back() > origin->inputs.front().shape.back())
            origin = &test_case;
    }
    std::vector<Case> cases;
    for (const auto& [dtype, origin] : origins) {
        const double used = ub_use_if_right(*origin, evaluator).value_or(0);
        if (auto longest = used > 0 ? longest_rows_from(*origin, used, evaluator) : std::nullopt)
            cases.push_back(std::move(*longest));
    }
    return cases;
}

std::vector<Case> usable_neighbours(Evaluator& evaluator) {
    const Project& project = evaluator.project();
    if (!project.takes_shapes()) return {};
    std::vector<Case> usable = neighbouring_cases(project.cases, project.builds_per_case() ? 6 : 16);
    std::vector<char> passes(usable.size());
    parallel_for(usable.size(), evaluator.jobs(),
                 [&](size_t i) { passes[i] = static_cast<char>(ub_use_if_right(usable[i], evaluator).has_value()); });
    size_t index = 0;
    std::erase_if(usable, [&](const Case&) { return passes[index++] == 0; });
    std::ranges::move(longest_rows(evaluator), std::back_inserter(usable));
    return usable;
}

}  // namespace asctune
