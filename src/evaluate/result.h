// The verdict on one candidate for one case.
#pragma once

#include "src/evaluate/targets/target.h"
#include "src/support/text.h"

namespace asctune {

enum class Failure : uint8_t { none, build, run, timeout, finding, no_kernel, precision, less_work, skipped, refused };
enum class Precision : uint8_t { not_checked, pass, fail };

/// "build", "no-kernel", ...
std::string_view name_of(Failure failure);
/// "pass", "fail" or "not-checked"
std::string_view name_of(Precision precision);

struct OutputCheck {
    bool passed = false;
    bool passed_officially = false;  ///< By CANN-Bench's rule alone, which is the looser.
    std::string dtype;
    int64_t elements = 0;
    int64_t mismatches = 0;
    double mean_relative_error = 0;
    double max_relative_error = 0;
    double max_absolute_error = 0;
    double threshold = 0;  ///< On the mean relative error; ten times this on the largest. 0 under another rule.
    Phrase place;          ///< Of the mismatches, if it failed.
};

/// What the run of a surveyed program leaves, as text. src/equivalence reads it.
struct Trail {
    std::string notes;  ///< The host's values at each launch.
    std::string sites;  ///< Which ways its code took.
};

struct CaseResult {
    std::string id;
    Failure failure = Failure::none;
    std::string cause;
    Precision precision = Precision::not_checked;
    std::vector<OutputCheck> outputs;
    std::vector<npu::Finding> findings;
    std::vector<npu::Finding> warnings;  ///< What cannot go wrong on a card, and the findings that the user accepts.
    /// In `tune`, the findings of a run that is right all the same: the baseline's, and those that a plan inherits.
    std::vector<npu::Finding> standing;
    std::vector<Launch> launches;
    TimeSource source = TimeSource::model;
    double time_us = 0;  ///< The task durations of all launches. 0 after any failure.
    double noise = 0;    ///< Half the spread of repeated measurements, as a share of the time.
    double wall_seconds = 0;
    int64_t output_bytes = 0;
    std::map<std::string, std::string> raw_profile;
    /// The inputs and outputs, such as "input 0", whose data the host passes on as it is. See data_path.h.
    Strings passed_as_is;
    bool has_data_path = false;
    Trail trail;
    int64_t cycles = 0;  ///< Only from a simulator's dumps.
    npu::VectorDemand simulated_demand;

    [[nodiscard]] bool ok() const { return failure == Failure::none; }
    /// The first failure counts.
    void fail(Failure kind, std::string why);
};

using CaseResults = std::vector<CaseResult>;

/// The first result that failed for a reason of its own, or null.
const CaseResult* first_failure(const CaseResults& results);
/// The findings or warnings of all results, one of each kind and place.
std::vector<npu::Finding> each_once(const CaseResults& results, std::vector<npu::Finding> CaseResult::* list);
/// Whether any was compared with a reference.
bool is_checked(const CaseResults& results);
/// Baseline time over new time. 1 if the difference is within the noise, or a time is missing.
double speedup(const CaseResult& baseline, const CaseResult& result);
/// Over the first `count` cases.
double geomean_speedup(const CaseResults& baseline, const CaseResults& results, size_t count);

}  // namespace asctune
