// What can be known of a submission without a card: the benchmark's rules, and whether it compiles.
#pragma once

#include "src/evaluate/result.h"
#include "src/project/project.h"

namespace asctune {

struct SubmissionCheck {
    std::string id;
    Phrase subject;
    Precision status = Precision::not_checked;
    std::string evidence;
};

/// Looks at the tokens of the sources.
std::vector<SubmissionCheck> check_rules(const Sources& submission);
/// Compiles a copy of it, with the stand-in toolkit.
std::vector<SubmissionCheck> check_build(const Sources& submission, const Project& project);

}  // namespace asctune
