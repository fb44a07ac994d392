#include "src/workflows/whitebox/coverage.h"

#include <bit>

#include "src/project/cases/call.h"

namespace asctune::whitebox {
namespace {

Json rate(size_t part, size_t whole) {
    return whole == 0 ? Json() : Json(std::round(1e4 * static_cast<double>(part) / static_cast<double>(whole)) / 1e4);
}

}  // namespace

Branch branch_of(const Json& row) { return {row[0], row[1], row[2], row[3], row[4], row[5]}; }

std::string line_of(const Project& project, const Branch& branch) {
    const auto source = project.snapshot.sources.find(branch.file);
    if (source == project.snapshot.sources.end()) return "";
    std::string_view rest = source->second;
    for (uint32_t line = 1; line < branch.line; ++line) rest.remove_prefix(rest.find('\n') + 1);
    return trim(rest.substr(0, rest.find('\n')));
}

void BranchCoverage::add(const Json& rows) {
    for (const Json& row : rows) {
        const Branch branch = branch_of(row);
        branches_.try_emplace({branch.file, branch.line, branch.column, branch.ordinal}, branch).first->second.taken |=
            branch.taken;
    }
}

Json BranchCoverage::json(const Project& project) const {
    size_t total = 0;
    size_t covered = 0;
    Json missed = Json::array();
    for (const auto& [place, branch] : branches_) {
        total += branch.arms;
        covered += std::popcount(branch.taken);
        Strings arms;
        for (uint32_t arm = 0; arm < branch.arms; ++arm) {
            if ((branch.taken >> arm & 1) != 0) continue;
            arms.push_back(branch.arms == 2 ? (arm == 1 ? "true" : "false")
                           : arm == 0       ? "default"
                                            : fmt::format("label {}", arm));
        }
        if (!arms.empty())
            missed.push_back(
                {{"file", branch.file}, {"line", branch.line}, {"source", line_of(project, branch)}, {"arms", arms}});
    }
    return {{"total", total}, {"covered", covered}, {"coverage_rate", rate(covered, total)}, {"not_reached", missed}};
}

Json key_coverage(const Json& declared, const Json& groups, const std::map<uint64_t, size_t>& runs,
                  const std::set<uint64_t>& reached) {
    const auto split_keys = [&](const std::set<uint64_t>& keys) {
        std::pair<std::vector<uint64_t>, std::vector<uint64_t>> parts;
        for (const uint64_t key : keys) (runs.contains(key) ? parts.first : parts.second).push_back(key);
        return parts;
    };
    const auto expected = declared.empty() ? reached : declared.get<std::set<uint64_t>>();
    const auto [covered, uncovered] = split_keys(expected);
    Json details = Json::array();
    for (const uint64_t key : expected) {
        const bool hit = runs.contains(key);
        details.push_back({{"key", key},
                           {"hit", hit},
                           {"case_count", hit ? runs.at(key) : 0},
                           {"status", hit                     ? "reached"
                                      : reached.contains(key) ? "reached, not run"
                                                              : "not reached"}});
    }
    Json per_group = Json::object();
    for (const Json& group : groups) {
        std::set<uint64_t> keys;
        for (const Json& entries : field(group, "per_dtype")) {
            for (const Json& entry : members_of(entries)) {
                if (field(entry, "key").is_number_unsigned()) keys.insert(entry["key"].get<uint64_t>());
            }
        }
        const auto [hit, missed] = split_keys(keys);
        per_group[attribute_of(field(group, "id")).argument] = {
            {"expected", keys}, {"covered", hit}, {"uncovered", missed}, {"rate", rate(hit.size(), keys.size())}};
    }
    size_t executed = 0;
    for (const auto& [key, count] : runs) executed += count;
    return {{"total_keys", expected.size()},
            {"expected_keys", expected},
            {"covered_keys", covered},
            {"uncovered_keys", uncovered},
            {"coverage_rate", rate(covered.size(), expected.size())},
            {"details", details},
            {"total_cases_executed", executed},
            {"per_group", per_group}};
}

}  // namespace asctune::whitebox
