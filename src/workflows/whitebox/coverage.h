// Which tiling keys, tiling branches and kernel branches the cases have reached.
#pragma once

#include "src/project/project.h"
#include "src/support/json.h"

namespace asctune::whitebox {

struct Branch {
    std::string file;
    uint32_t line = 0;
    uint32_t column = 0;
    uint32_t ordinal = 0;
    uint32_t arms = 0;
    uint32_t taken = 0;  ///< A bit for each arm.
};

Branch branch_of(const Json& row);
/// The source line, trimmed.
std::string line_of(const Project& project, const Branch& branch);

/// The instances of a template, and the builds of a kernel, count as one piece of code.
class BranchCoverage {
public:
    void add(const Json& rows);
    /// {total, covered, coverage_rate, not_reached [{file, line, source, arms}]}
    [[nodiscard]] Json json(const Project& project) const;

private:
    std::map<std::tuple<std::string, uint32_t, uint32_t, uint32_t>, Branch> branches_;
};

/// The body of S6_tilingkey_coverage.json. `runs` counts the cases that ran for each key, and `reached` has the keys
/// that the tiling function has set for any case.
Json key_coverage(const Json& declared, const Json& groups, const std::map<uint64_t, size_t>& runs,
                  const std::set<uint64_t>& reached);

}  // namespace asctune::whitebox
