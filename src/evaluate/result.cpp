#include "src/evaluate/result.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

namespace asctune {

std::string_view name_of(Failure failure) {
    constexpr std::array kNames = {"none",      "build",     "run",       "timeout", "finding",
                                   "no-kernel", "precision", "less-work", "skipped", "refused"};
    return kNames.at(static_cast<size_t>(failure));
}

std::string_view name_of(Precision precision) {
    constexpr std::array kNames = {"not-checked", "pass", "fail"};
    return kNames.at(static_cast<size_t>(precision));
}

void CaseResult::fail(Failure kind, std::string why) {
    if (kind == Failure::precision) precision = Precision::fail;
    if (!ok()) return;
    failure = kind;
    cause = std::move(why);
    time_us = 0;
}

const CaseResult* first_failure(const CaseResults& results) {
    const auto found = std::ranges::find_if(
        results, [](const CaseResult& result) { return !result.ok() && result.failure != Failure::skipped; });
    return found == results.end() ? nullptr : &*found;
}

std::vector<npu::Finding> each_once(const CaseResults& results, std::vector<npu::Finding> CaseResult::* list) {
    std::set<std::pair<npu::FindingKind, npu::Location>> seen;
    std::vector<npu::Finding> all;
    for (const CaseResult& result : results) {
        std::ranges::copy_if(result.*list, std::back_inserter(all), [&](const npu::Finding& finding) {
            return seen.emplace(finding.kind, finding.where).second;
        });
    }
    return all;
}

bool is_checked(const CaseResults& results) {
    return std::ranges::any_of(results,
                               [](const CaseResult& result) { return result.precision != Precision::not_checked; });
}

double speedup(const CaseResult& baseline, const CaseResult& result) {
    if (baseline.time_us <= 0 || result.time_us <= 0) return 1;
    const double ratio = baseline.time_us / result.time_us;
    return std::abs(ratio - 1) <= baseline.noise + result.noise ? 1 : ratio;
}

double geomean_speedup(const CaseResults& baseline, const CaseResults& results, size_t count) {
    double logarithms = 0;
    for (size_t i = 0; i < count; ++i) logarithms += std::log(speedup(baseline[i], results[i]));
    return count == 0 ? 1 : std::exp(logarithms / static_cast<double>(count));
}

}  // namespace asctune
