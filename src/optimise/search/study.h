// The one result model. The terminal, JSON, Markdown and HTML all show this.
#pragma once

#include "src/optimise/search/discovery.h"
#include "src/optimise/search/version.h"

namespace asctune {

/// What a plan was held to, beyond the listed cases.
struct Comparison {
    size_t inputs = 0;           ///< On which the plan's own code gave what the original gave.
    size_t shapes = 0;           ///< Among those, that no case has.
    std::vector<Phrase> varied;  ///< What they span.
    Strings conditions;          ///< Under which a launch takes the plan's code. None if all always do.
    std::vector<Phrase> remarks;
};

struct Plan : Version {
    std::string id;  ///< "A", "B" or "C".
    Phrase goal;
    std::string diff;
    std::vector<Phrase> conformity;  ///< What was checked of each step, before the plan was built.
    Comparison comparison;
    Candidate unguarded;               ///< As the search left it, once `candidate` has been held to the original.
    CaseResults expected;              ///< From the search, for the timed cases.
    CaseResults results;               ///< From verifying every case. Empty until then.
    double speedup = 1;                ///< The geometric mean of `results`, or else of `expected`.
    std::vector<double> predicted_us;  ///< The model's times, where `results` are a card's.

    [[nodiscard]] bool passed() const { return !results.empty() && first_failure(results) == nullptr; }
    [[nodiscard]] const CaseResults& latest() const { return results.empty() ? expected : results; }
};

/// What became of a rewrite or of the shelf.
struct Consideration {
    Phrase measure;
    Phrase outcome;
    bool used = false;
};

struct Study {
    const Project* project = nullptr;
    Phrase cache_state;
    size_t timed_cases = 0;  ///< The first ones. The rest are only verified.
    CaseResults baseline;
    std::vector<double> predicted_us;  ///< The model's times, where `baseline` is a card's.

    bool follows_plan = false;  ///< The plans come from a file, which is then the user's.
    std::vector<Probe> probes;
    std::vector<Consideration> considered;
    std::vector<Attempt> attempts;
    std::vector<double> rounds;  ///< The winner's speed-up after each round.
    std::vector<Plan> plans;     ///< Best first.
    std::optional<size_t> winner;
    std::optional<Strings> unreached;  ///< The branches that no run took, where that can be seen.
    std::vector<Phrase> notes;
    std::string failure;  ///< Why the study stopped early.

    /// Adds a note, unless it is there already.
    void note(const Phrase& text);
    /// The last word on a measure counts, unless it was used before.
    void consider(const Phrase& measure, const Phrase& outcome, bool used = false);
    /// Whether anything would show that a candidate computes less than the baseline.
    [[nodiscard]] bool can_tell_less_work() const;

    /// The baseline's findings that were tuned in spite of, each once.
    [[nodiscard]] std::vector<npu::Finding> standing() const;
    [[nodiscard]] bool ok() const { return failure.empty() && first_failure(baseline) == nullptr; }
    [[nodiscard]] TimeSource source() const { return baseline.empty() ? TimeSource::model : baseline.front().source; }
    [[nodiscard]] const Plan* best_plan() const { return winner ? &plans[*winner] : nullptr; }
    [[nodiscard]] const CaseResults& best() const { return winner ? plans[*winner].results : baseline; }
    [[nodiscard]] double speedup() const { return winner ? plans[*winner].speedup : 1; }
    /// Relative to the output folder.
    [[nodiscard]] std::string folder_of(const Plan* plan) const {
        return file_name_for(project->config.name) + (plan == nullptr ? "_baseline" : "_optimized_" + plan->id);
    }
};

/// A gain below this share is not worth a change.
inline constexpr double kLeastGain = 0.01;

}  // namespace asctune
