// Statements and figures that several reports share.
#pragma once

#include "src/optimise/diagnosis/time_source.h"
#include "src/optimise/search/study.h"

namespace asctune {

/// "-" for a missing value.
std::string format_us(double us);
std::string format_ratio(const std::optional<double>& ratio);
std::string format_share(const std::optional<double>& share);

Phrase short_name(TimeSource source);

/// A modelled gain that is smaller than the model's error.
[[nodiscard]] bool is_uncertain(const CaseResult& baseline, const CaseResult& result);
/// What to know about one case's result: that it got slower, is uncertain, or why nothing was gained.
Phrase remark(const Study& study, size_t index);
/// The outcome of tuning in one sentence.
Phrase tuning_summary(const Study& study);

}  // namespace asctune
