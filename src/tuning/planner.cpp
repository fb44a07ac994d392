#include "src/tuning/planner.h"

#include "src/tuning/ladder.h"
#include "src/tuning/plans.h"
#include "src/tuning/search.h"

namespace asctune {
namespace {

/// For each dtype, the case nearest to a size that keeps many cores and tiles busy and is still quick.
std::vector<Case> screening_cases(std::span<const Case> cases) {
    constexpr double kPreferredElements = 1 << 19;
    const auto distance = [](const Case& item) {
        return std::abs(std::log((static_cast<double>(item.elements()) + 1) / kPreferredElements));
    };
    std::vector<Case> chosen;
    for (const Case& item : cases) {
        const auto same = std::ranges::find(chosen, item.dtype(), &Case::dtype);
        if (same == chosen.end()) {
            chosen.push_back(item);
        } else if (distance(item) < distance(*same)) {
            *same = item;
        }
    }
    return chosen;
}

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

}  // namespace

Planner::Planner(Evaluator& evaluator, Budget budget, Study& study, Progress& progress)
    : evaluator_(evaluator),
      budget_(std::move(budget)),
      study_(study),
      progress_(progress),
      space_(evaluator.project()),
      timed_(std::span(evaluator.project().cases).first(study.timed_cases)),
      screen_(screening_cases(timed_)) {}

void Planner::discover() {
    if (!evaluator_.project().config.tune.discover) return;
    const CaseResult& sample = study_.baseline.front();
    if (bytes_written(sample) == 0 && sample.output_bytes == 0 && sample.precision != Precision::pass) {
        study_.notes.push_back(
            {"No constants were probed, as nothing here could tell a faster kernel from one that does less. "
             "Declare knobs, or name the outputs or a check in asctune.toml.",
             "未探测常量：此处无法区分更快的 kernel 与少做了计算的 kernel。请在 asctune.toml "
             "中声明参数，或给出输出文件或校验命令。"});
        return;
    }
    progress_.say("Probing constants");
    study_.probes = discover_knobs(space_, evaluator_, screen_, timed_, budget_);
    for (const Probe& probe : study_.probes) {
        progress_.say(fmt::format("  {}:{}: {} = {}: {}", probe.place.file, probe.place.line, probe.name, probe.value,
                                  describe(probe.effect).en));
    }
}

bool Planner::add_guard(const Case& test_case) {
    const bool is_new = std::ranges::find(screen_, test_case.id, &Case::id) == screen_.end();
    if (is_new) screen_.push_back(test_case);
    return is_new;
}

std::vector<Attempt> Planner::attempt(const std::vector<Assignment>& assignments) {
    std::vector<Candidate> candidates;
    candidates.reserve(assignments.size());
    for (const Assignment& assignment : assignments) candidates.push_back(space_.candidate(assignment));
    std::vector<Trial> trials = trials_of(screen_, Mode::full);
    std::vector<size_t> trial_of_case;
    for (const Case& test_case : timed_) {
        const size_t screened = std::ranges::find(screen_, test_case.id, &Case::id) - screen_.begin();
        trial_of_case.push_back(screened < screen_.size() ? screened : trials.size());
        if (screened == screen_.size()) trials.push_back({&test_case, Mode::timing});
    }
    const CaseResults baseline = evaluator_.baseline(timed_);
    std::vector<CaseResults> results = evaluator_.evaluate(candidates, trials);
    std::vector<Attempt> attempts;
    for (size_t i = 0; i < assignments.size(); ++i) {
        Attempt& attempt = attempts.emplace_back(assignments[i], space_.changes(assignments[i]));
        if (const CaseResult* failed = first_failure(results[i])) {
            attempt.failure = failed->failure;
            attempt.cause = fmt::format("case {}: {}", failed->id, first_line(failed->cause));
            continue;
        }
        for (const size_t trial : trial_of_case) {
            attempt.total_us += results[i][trial].time_us;
            attempt.results.push_back(std::move(results[i][trial]));
        }
        attempt.speedup = geomean_speedup(baseline, attempt.results, timed_.size());
    }
    return attempts;
}

void Planner::plan() {
    constexpr double kLeastMeasuredStep = 0.03;
    study_.attempts.clear();
    std::map<Assignment, Score> known;
    const auto judge = [&](const std::vector<Setting>& settings) {
        std::vector<Assignment> fresh;
        for (const Setting& setting : settings) {
            const auto assignment = space_.assignment(setting);
            if (assignment && !known.contains(*assignment) && budget_.spend(*assignment)) {
                known[fresh.emplace_back(*assignment)] = {};
            }
        }
        for (Attempt& done : attempt(fresh)) {
            progress_.say(
                done.failure == Failure::none
                    ? fmt::format("  {:6.2f}x  {}", done.speedup, describe(done.changes))
                    : fmt::format("  {:>7}  {} ({})", "failed", describe(done.changes), name_of(done.failure)));
            known[done.assignment] = {done.speedup, ub_bytes_used(done.results)};
            study_.attempts.push_back(std::move(done));
        }
        std::vector<Score> scores;
        for (const Setting& setting : settings) {
            const auto assignment = space_.assignment(setting);
            scores.push_back(assignment && known.contains(*assignment) ? known.at(*assignment) : Score{});
        }
        return scores;
    };
    progress_.say("Searching " + counted(space_.knobs().size(), "knob"));
    search({.knobs = space_.knobs(),
            .ub_bytes = ub_bytes_used(evaluator_.baseline(timed_)),
            .ub_capacity = static_cast<double>(evaluator_.project().chip.ub_bytes),
            .least_gain = evaluator_.measures() ? kLeastMeasuredStep : kLeastGain,
            .budget = budget_.left(),
            .judge = judge});
    study_.plans = choose_plans(study_.attempts, space_, evaluator_.project());
    if (budget_.ran_out()) {
        study_.notes.push_back({"The search stopped at its budget; --budget and --time-limit raise it.",
                                "搜索因预算用尽而停止；可用 --budget 和 --time-limit 提高预算。"});
    }
}

}  // namespace asctune
