// Weighs versions within a budget: each runs in full on a few cases, and is then timed on all.
#pragma once

#include "src/optimise/search/holding.h"

namespace asctune {

class Tuner {
public:
    Tuner(Evaluator& evaluator, Budget budget, Study& study, Progress& progress);

    [[nodiscard]] Attempt baseline() const;
    /// Enters each in the study. One that the budget does not cover comes back as skipped.
    std::vector<Attempt> weigh(std::vector<Version> versions);
    /// From now on every version must also pass the counterexample, in full, or do without the culprits. Returns false
    /// if that was so already.
    bool heed(const Rejection& rejection);
    /// The search for inputs, which runs when it is first needed.
    Exploration& exploration();
    /// A smaller gain is not a step forward.
    [[nodiscard]] bool is_better(const Attempt& attempt, const Attempt& than) const;
    [[nodiscard]] double least_gain() const;

    /// Without the guards.
    [[nodiscard]] std::span<const Case> screen() const { return std::span(screen_).first(typical_); }
    [[nodiscard]] std::span<const Case> timed() const { return timed_; }

    Evaluator& evaluator;
    Budget budget;
    Study& study;
    Progress& progress;

private:
    /// A search that runs again meets most versions again.
    void say_once(const std::string& line);
    void check_on_made_up_data(const Version& version, CaseResult& result);

    std::span<const Case> timed_;
    std::vector<Case> screen_;
    size_t typical_;
    std::set<std::string> said_;
    std::map<std::string, Phrase> banned_;  ///< Measures, each with the reason.
    std::unique_ptr<Exploration> exploration_;
};

}  // namespace asctune
