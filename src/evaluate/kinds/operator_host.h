// A registered operator's own host code, built in a private copy, and the questions that it can answer.
#pragma once

#include "src/project/project.h"
#include "src/support/json.h"
#include "src/support/process.h"

namespace asctune {

/// toolkit/operator/main.cpp lists the questions, and its headers the answers.
class OperatorHost {
public:
    /// Also sets how `project` is built and run. Throws OperatorError if the host code does not build.
    OperatorHost(Project& project, const std::string& soc);

    [[nodiscard]] const Json& definition() const { return definition_; }
    /// "add_v2" for AddV2.
    [[nodiscard]] std::string snake_name() const;
    [[nodiscard]] Json plan(const Json& calls) const { return calls.empty() ? calls : ask("plan", calls); }
    [[nodiscard]] Json ask(const std::string& question, const Json& argument = {}) const;

private:
    void run(const Strings& arguments) const;

    ScratchFolder scratch_;
    fs::path user_root_;
    fs::path root_;
    Environment environment_;
    Json definition_;
};

/// Why a plan was not accepted, with the place in the source.
std::string refusal_of(const Json& plan);

}  // namespace asctune
