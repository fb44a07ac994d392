// Coding agents as further proposers.
#pragma once

#include "src/optimise/search/tuner.h"
#include "src/workflows/agents/agent_task.h"

namespace asctune {

/// Hands each of the study's plans, or else the baseline, to an agent. What passes and gains joins the plans.
/// Throws OperatorError if an agent changes the user's own project.
void delegate_plans(const AgentOptions& options, Tuner& tuner);

}  // namespace asctune
