// Whole reports.
#pragma once

#include "src/optimise/search/study.h"
#include "src/support/document/document.h"

namespace asctune {

Document profile_report(const Study& study, Language language);
/// The bottlenecks, the knobs, and the plans with what they should gain.
Document plan_report(const Study& study, Language language);
/// What the plans gained, case by case, and the evidence.
Document tuning_report(const Study& study, Language language);

/// Short forms for the terminal.
Document verify_summary(const Study& study, Language language);
Document profile_summary(const Study& study, Language language);
Document tuning_digest(const Study& study, Language language);

}  // namespace asctune
