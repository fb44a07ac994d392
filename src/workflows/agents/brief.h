// What a coding agent is told.
#pragma once

#include "src/optimise/search/study.h"

namespace asctune {

inline constexpr auto kTaskFile = "TASK.md";
inline constexpr auto kProofFile = "ORDERING_PROOF.md";
inline constexpr auto kTemplatesFolder = "templates";

/// The plan, the evidence, the rules, and after a failed turn its `failures`. It names no path of the user's.
std::string brief_for(const Plan& plan, const Study& study, const Strings& failures);

}  // namespace asctune
