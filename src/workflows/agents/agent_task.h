// One agent at work on one plan, in a copy of its own.
#pragma once

#include "src/optimise/search/study.h"
#include "src/workflows/rounds/contract.h"

namespace asctune {

struct AgentOptions {
    Strings command;
    double timeout_s = 0;
    size_t repairs = 0;
};

/// Throws InputError if the program cannot be found. Words that name files here become absolute paths.
Strings agent_command(const std::string& text);

class AgentTask {
public:
    /// The copy gets the plan's editable sources and the templates, and nothing of the contract.
    AgentTask(Plan plan, const Project& project);

    /// Runs the agent once, with the last turn's failures in its task, and guards what it leaves. The version is
    /// empty unless the guards pass.
    std::optional<Version> take_turn(const AgentOptions& options, const Study& study);

    [[nodiscard]] const Plan& plan() const { return plan_; }

    Strings failures;  ///< Of the last turn, each as "kind: text".
    size_t turns = 0;
    bool is_over = false;

private:
    Sources collect(std::vector<Reason>& reasons) const;

    Plan plan_;
    const Project& project_;
    Sources start_;
    ScratchFolder copy_;
};

}  // namespace asctune
