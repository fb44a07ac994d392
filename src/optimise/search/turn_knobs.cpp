#include "src/optimise/search/turn_knobs.h"

#include "src/optimise/search/ladder.h"
#include "src/optimise/search/search.h"

namespace asctune {

Attempt turn_knobs(const Space& space, const Attempt& start, Judge& judge) {
    std::map<Assignment, Attempt> known = {{{}, start}};
    const auto score = [&](const std::vector<Setting>& settings) {
        std::vector<Assignment> fresh;
        std::vector<Version> versions;
        for (const Setting& setting : settings) {
            const auto assignment = space.assignment(setting);
            if (!assignment || !known.try_emplace(*assignment).second) continue;
            fresh.push_back(*assignment);
            versions.push_back(start.then(space.candidate(*assignment), {.changes = space.changes(*assignment)}));
        }
        std::vector<Attempt> attempts = judge.weigh(std::move(versions));
        for (size_t i = 0; i < fresh.size(); ++i) known[fresh[i]] = std::move(attempts[i]);
        std::vector<Score> scores;
        for (const Setting& setting : settings) {
            const auto assignment = space.assignment(setting);
            const Attempt& attempt = assignment ? known.at(*assignment) : Attempt{};
            scores.push_back({attempt.speedup / start.speedup, ub_bytes_used(attempt.results)});
        }
        return scores;
    };
    judge.progress.say("Searching " + counted(space.knobs().size(), "knob"));
    const Setting best = search({.knobs = space.knobs(),
                                 .ub_bytes = ub_bytes_used(start.results),
                                 .ub_capacity = static_cast<double>(judge.evaluator.project().chip.ub_bytes),
                                 .least_gain = judge.least_gain(),
                                 .budget = judge.budget.left(),
                                 .judge = score});
    return known.at(space.assignment(best).value_or(Assignment{}));
}

Attempt find_and_turn_knobs(const Attempt& start, Judge& judge) {
    const Project& project = judge.evaluator.project();
    Space space(project, start.candidate);
    space.declare(project.config.tune.knobs);
    if (project.config.tune.discover && judge.study.can_tell_less_work()) {
        judge.progress.say("Probing constants");
        for (const Probe& probe :
             discover_knobs(space, judge.evaluator, judge.screen(), judge.timed(), start.results, judge.budget)) {
            if (std::ranges::find(judge.study.probes, probe.name, &Probe::name) != judge.study.probes.end()) continue;
            judge.study.probes.push_back(probe);
            judge.progress.say(fmt::format("  {}:{}: {} = {}: {}", probe.place.file, probe.place.line, probe.name,
                                           probe.value, describe(probe.effect).en));
        }
    }
    return turn_knobs(space, start, judge);
}

}  // namespace asctune
