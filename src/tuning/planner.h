// From a baseline to plans: discover the knobs, search them, and search again when a finalist proves wrong.
#pragma once

#include "src/tuning/study.h"

namespace asctune {

class Planner {
public:
    Planner(Evaluator& evaluator, Budget budget, Study& study, Progress& progress);

    void discover();
    /// Fills the study's attempts and plans.
    void plan();
    /// From now on every candidate must also pass `test_case`, in full. Returns false if that was so already.
    bool add_guard(const Case& test_case);

private:
    std::vector<Attempt> attempt(const std::vector<Assignment>& assignments);

    Evaluator& evaluator_;
    Budget budget_;
    Study& study_;
    Progress& progress_;
    Space space_;
    std::span<const Case> timed_;
    std::vector<Case> screen_;  ///< A few quick cases on which each candidate runs in full before it is timed.
};

}  // namespace asctune
