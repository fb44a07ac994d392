#include "src/workflows/mc2/runs.h"

#include "src/support/error.h"

namespace asctune::mc2 {

CaseResults Runs::run(std::span<const Mc2Case> cases, bool are_timed) {
    std::vector<Case> all;
    for (Mc2Case each : cases) {
        each.is_timed = are_timed;
        each.command = config_.command;
        all.push_back(each.to_case());
    }
    // A command that is not told the mode checks its results in every run, so it needs them.
    const bool skips_results = are_timed && (config_.command.empty() || contains(config_.command, "{mode}"));
    CaseResults results = evaluator_.run_baseline(runs_of(all, skips_results ? Mode::timing : Mode::full));
    for (const CaseResult& result : results) {
        if (result.failure == Failure::build) throw OperatorError("the build failed: " + result.cause);
    }
    return results;
}

bool Runs::is_fused(const Launch& launch) const {
    return config_.kernel.empty() ? launch.aic_us > 0 : contains(launch.kernel, config_.kernel);
}

bool Runs::is_flushed(const std::vector<Launch>& launches) const {
    for (size_t i = 0; i < launches.size(); ++i) {
        if (!is_fused(launches[i])) continue;
        if (i == 0 || launches[i - 1].rank != launches[i].rank || is_fused(launches[i - 1])) return false;
        uint64_t swept = 0;
        for (const npu::BufferUse& use : launches[i - 1].buffers) swept += std::max(use.bytes_read, use.bytes_written);
        const bool is_modelled = !launches[i - 1].soc.empty();
        if (is_modelled && swept < evaluator_.project().chip.l2_bytes) return false;
    }
    return true;
}

}  // namespace asctune::mc2
