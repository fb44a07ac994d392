// Finding out, by experiment, whether a template does what a program's main kernel does.
#pragma once

#include "src/optimise/generate/dispatch_code.h"

namespace asctune {

/// `cases` are all on which the baseline is known to be right. The sites belong to the evaluator's syntax of `version`.
Recognition recognise(const Candidate& version, std::span<const Case> cases, const ArgumentBindings& declared,
                      Evaluator& evaluator);

/// A program that makes its own data may make it too plain to show a fault. This runs the first launch of each kernel
/// on made-up data, and returns how the candidate then differs from the baseline, if it does.
std::optional<std::string> difference_on_probes(const Candidate& candidate, const Case& test_case,
                                                Evaluator& evaluator);

/// Whether that comparison can tell anything: the baseline takes made-up data, and always gives the same on it.
bool is_repeatable_on_probes(const Case& test_case, Evaluator& evaluator);

}  // namespace asctune
