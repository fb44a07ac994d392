// A version of the project, and the steps that lead to it from the baseline.
#pragma once

#include <set>

#include "src/evaluate/result.h"
#include "src/optimise/generate/template_use.h"
#include "src/optimise/search/space.h"

namespace asctune {

struct PlanStep {
    enum class Kind : uint8_t { constants, rewrite, shelf, agent };

    Kind kind = Kind::constants;
    std::string name;    ///< Of the rewrite, template or agent.
    std::string target;  ///< Of the rewrite.
    Phrase title;
    Phrase what;
    Phrase argument;  ///< Why the results stay the same.
    std::vector<Change> changes;
    TemplateUse use;
    bool needs_separate_buffers = false;  ///< As in Proposal.
    bool ignores_paths = false;           ///< As in Rewrite.

    /// What a search can do without: the names of its constants, or else its own.
    [[nodiscard]] std::set<std::string> measures() const;
};

struct Version {
    Candidate candidate;
    std::vector<PlanStep> steps;

    /// This version with `files` in place of its own, and one more step.
    [[nodiscard]] Version then(Candidate files, PlanStep step) const;
    [[nodiscard]] std::vector<Change> changes() const;
    [[nodiscard]] std::set<std::string> measures() const;
    /// Null if it uses no template.
    [[nodiscard]] const PlanStep* shelf_step() const;
    /// "spread-loop row, kTile 256 -> 4096"
    [[nodiscard]] std::string describe() const;
};

/// A version that the search tried.
struct Attempt : Version {
    Failure failure = Failure::none;
    std::string cause;
    double speedup = 0;
    double total_us = 0;  ///< Over the timed cases, so the largest ones weigh most.
    CaseResults results;  ///< For the timed cases.
};

}  // namespace asctune
