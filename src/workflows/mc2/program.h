// The operator's program, built in a private copy and run on all ranks.
#pragma once

#include "src/evaluate/result.h"
#include "src/evaluate/workspace.h"
#include "src/workflows/mc2/project.h"

namespace asctune::mc2 {

struct Job {
    Sizes shape{};
    int64_t ranks = 0;
    int64_t tile_count = 1;
    int64_t launches = 10;  ///< For timing.
};

struct Run {
    CaseResult result;
    bool refused = false;        ///< The program does not take these sizes; the result's cause says why.
    std::vector<bool> is_right;  ///< By rank, after a run for precision.
    fs::path folder;             ///< Holds the target's own files, as long as the program lives.
};

/// Changes the build before it runs.
using BuildOptions = std::function<void(BuildConfig&)>;

class Program {
public:
    Program(const Operator& source, const std::string& soc, const BuildOptions& adjust, const Target& target,
            double timeout_s);

    /// Empty if it builds.
    const std::string& build_error();
    Run check(const Job& job, Target& target);
    Run time(const Job& job, Target& target);

    [[nodiscard]] bool is_fused(const Launch& launch) const;
    /// Whether each fused launch comes straight after one that sweeps L2. A profiler shows only that there is one.
    [[nodiscard]] bool is_flushed(const std::vector<Launch>& launches) const;

private:
    Run run(const Job& job, const char* mode, Mode detail, Target& target);

    const Config& config_;
    Project project_;
    Workspace workspace_;
    double timeout_s_;
    size_t runs_ = 0;
};

}  // namespace asctune::mc2
