// A plan as text that users can edit: one TOML table for each step.
#pragma once

#include "src/optimise/search/study.h"

namespace asctune {

struct WrittenStep {
    PlanStep step;  ///< Of its changes, only the name, the new value and perhaps the place are known.
    std::string place;
};

struct WrittenPlan {
    Phrase goal;
    std::vector<WrittenStep> steps;
};

std::string plan_text(const Plan& plan);

/// Reads a TOML file as one plan, and a Markdown file as one plan for each of its `toml` blocks. Throws InputError.
std::vector<WrittenPlan> read_plans(const fs::path& file);

}  // namespace asctune
