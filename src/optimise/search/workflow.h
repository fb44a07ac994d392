// The steps of tuning. Each adds to a study, so that what is done so far can be reported at any time.
#pragma once

#include "src/optimise/search/planner.h"

namespace asctune {

/// Verifies and profiles every case. `max_cases` limits those that are timed; 0 is no limit.
void study_baseline(Evaluator& evaluator, size_t max_cases, Study& study);

/// Throws OperatorError, with the cause, unless the baseline passes and can serve as a reference.
void require_sound_baseline(Evaluator& evaluator, const Study& study);

/// Verifies and times the study's plans on every case, and picks the winner.
void measure_plans(Evaluator& evaluator, Study& study);

/// Holds each of the study's plans to the original, measures those that stand, and drops the others. If `gives_up`
/// says so of an objection, it drops them all, as the search will run again.
std::vector<Rejection> verify_plans(Study& study, Tuner& tuner,
                                    const std::function<bool(const Rejection&)>& gives_up = {});

struct Rounds {
    size_t most = 1;
    double goal = 0;  ///< A speed-up. 0: none.
};

/// Plans until a winner holds, and again from that winner until the goal is met or a round gains too little.
void find_winner(Tuner& tuner, const Rounds& rounds);

/// Takes the plans of a study on the model to a card, and keeps the predictions beside what is measured.
void confirm_on(Evaluator& board, Study& study);

}  // namespace asctune
