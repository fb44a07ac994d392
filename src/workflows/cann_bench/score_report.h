// The CANN-Bench report of the tuning workflow.
#pragma once

#include "src/support/document/document.h"
#include "src/workflows/cann_bench/score.h"

namespace asctune {

struct Scoring {
    Task task;
    std::string hardware;
    fs::path baselines;
    std::vector<Scorecard> cards;  ///< One project, or the baseline and then the winner of `tune`.
    std::string plan;              ///< What that winner changed.
    std::vector<Phrase> notes;
};

std::string score_report_name(Language language);
Document score_report(const Scoring& scoring, Language language);
/// For the terminal.
Document score_digest(const Scoring& scoring, Language language);

}  // namespace asctune
