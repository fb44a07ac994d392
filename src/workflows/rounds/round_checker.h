// Judging a round: the guards on its text, then the evaluator's build, checks and times.
#pragma once

#include "src/evaluate/evaluator.h"
#include "src/workflows/rounds/log.h"

namespace asctune {

/// Runs a candidate on every case of a variant of the project: on the virtual NPU, or else on the round's own target.
using SideRun = std::function<CaseResults(const Project&, bool on_model, const Candidate&)>;

class RoundChecker {
public:
    /// `source` is the editable files as they now stand.
    RoundChecker(RoundLog& log, const Claim& claim, Sources source);

    /// Logs the baseline and completes the contract. One that fails is returned without being logged.
    Round open_series(Evaluator& evaluator);
    /// Logs a round that cannot be run.
    Round refuse(std::vector<Reason> reasons);
    /// `evaluator` must be on the baseline.
    Round judge(Evaluator& evaluator, const SideRun& side_run);

private:
    void guard_text();
    void take_results(const CaseResults& baseline, const CaseResults& results, const Evaluator& evaluator);
    void compare(const CaseResults& results, const Evaluator& evaluator);
    [[nodiscard]] size_t timed(const CaseResults& results) const;
    Round finish();

    RoundLog& log_;
    Sources source_;
    Sources base_source_;
    Round round_;
};

}  // namespace asctune
