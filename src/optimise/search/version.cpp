#include "src/optimise/search/version.h"

namespace asctune {

std::set<std::string> PlanStep::measures() const {
    std::set<std::string> names;
    if (kind != Kind::constants) names.insert(name);
    for (const Change& change : changes) names.insert(change.name);
    return names;
}

std::set<std::string> Version::measures() const {
    std::set<std::string> names;
    for (const PlanStep& step : steps) names.merge(step.measures());
    return names;
}

Version Version::then(Candidate files, PlanStep step) const {
    Version next{std::move(files), steps};
    next.candidate.insert(candidate.begin(), candidate.end());
    if (step.kind != PlanStep::Kind::constants || !step.changes.empty()) next.steps.push_back(std::move(step));
    return next;
}

std::vector<Change> Version::changes() const {
    std::vector<Change> all;
    for (const PlanStep& step : steps) std::ranges::copy(step.changes, std::back_inserter(all));
    return all;
}

const PlanStep* Version::shelf_step() const {
    const auto found = std::ranges::find(steps, PlanStep::Kind::shelf, &PlanStep::kind);
    return found == steps.end() ? nullptr : &*found;
}

std::string Version::describe() const {
    Strings parts;
    for (const PlanStep& step : steps) {
        if (step.kind == PlanStep::Kind::constants) parts.push_back(asctune::describe(step.changes));
        if (step.kind == PlanStep::Kind::rewrite) parts.push_back(trim(step.name + " " + step.target));
        if (step.kind == PlanStep::Kind::shelf) parts.push_back("template " + step.name);
        if (step.kind == PlanStep::Kind::agent) parts.push_back("agent " + step.name);
    }
    return join(parts, ", ");
}

}  // namespace asctune
