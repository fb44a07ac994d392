// CANN-Bench's score of one version of an operator.
#pragma once

#include "src/evaluate/result.h"
#include "src/workflows/cann_bench/baselines.h"

namespace asctune {

struct CaseScore {
    Case test_case;
    Baseline baseline;
    CaseResult result;
    bool ran = false;       ///< It built and ran to its end, whatever its precision.
    bool passed = false;    ///< By the official verdict.
    double elapsed_us = 0;  ///< 0 unless it passed.

    [[nodiscard]] std::optional<double> perf_score() const;
    /// The vendor's time over ours.
    [[nodiscard]] std::optional<double> speedup() const;
    [[nodiscard]] bool passes_only_officially() const { return passed && !result.ok(); }
};

struct Scorecard {
    std::string label;  ///< Names its files.
    fs::path project;
    std::vector<CaseScore> cases;
    TimeSource source = TimeSource::model;
    Phrase timing;       ///< Where the times come from.
    Phrase reference;    ///< What the outputs were compared with.
    std::string voided;  ///< Why the benchmark's evaluator gave the whole operator 0, if it did.
    fs::path result_file;

    [[nodiscard]] size_t passed() const;
    [[nodiscard]] double compilation_score() const;
    [[nodiscard]] double function_score() const;
    [[nodiscard]] double performance_score() const;
    [[nodiscard]] double score() const { return compilation_score() + function_score() + performance_score(); }
    [[nodiscard]] bool is_estimate() const { return source != TimeSource::board; }
    [[nodiscard]] bool ok() const { return passed() == cases.size() && voided.empty(); }
};

/// The hardware-anchored performance: 0.5 at the vendor's time, 1 at the floor, and not capped.
std::optional<double> hap(const Baseline& baseline, double elapsed_us);

CaseScore score_case(const Case& test_case, const Baseline& baseline, const CaseResult& result);

}  // namespace asctune
