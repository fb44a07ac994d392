// Carrying out plans that were written down, with no search.
#pragma once

#include "src/optimise/search/plan_file.h"
#include "src/optimise/search/tuner.h"

namespace asctune {

/// Sets the study's plans. Each step is checked against the code that it left, before the plan is built.
/// Throws InputError, with the step's place, if one cannot be carried out.
void implement_plans(const std::vector<WrittenPlan>& written, Tuner& tuner);

/// What the code of a plan shows of each of its steps. Throws OperatorError if it lacks one.
std::vector<Phrase> check_conformity(const Plan& plan, Evaluator& evaluator);

}  // namespace asctune
