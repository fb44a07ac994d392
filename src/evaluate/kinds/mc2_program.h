// A fused operator's program, which runs on several cards and checks its own results. See docs/mc2.md.
#pragma once

#include <array>

#include "src/evaluate/kinds/program.h"

namespace asctune {

inline constexpr auto kMc2ConfigFile = "mc2.toml";

/// What one run of the program is told.
struct Mc2Case {
    std::array<int64_t, 3> shape{};  ///< m, k and n.
    int64_t ranks = 0;
    int64_t tile_count = 1;
    int64_t launches = 10;     ///< For timing.
    bool is_timed = false;     ///< Else it checks its results.
    double link_gb_per_s = 0;  ///< In place of the chip's, for a target that models its chip.
    std::string command;       ///< For the shell, if the program is not started as the base projects are.

    [[nodiscard]] Case to_case() const;
};

/// A result has an OutputCheck for each rank. It is `refused` if the program does not take the sizes.
class Mc2Program final : public Program {
public:
    std::string configure(Project& project) override;
    /// The commands of `mc2` make up the cases as they go.
    void load_cases(Project& project) override { project.cases = {Case{}}; }
    void invoke(const Project& project, const Bindings& bindings, RunRequest& request) const override;
    void read_verdict(const Exit& exit, const Case& test_case, CaseResult& result) const override;
};

}  // namespace asctune
