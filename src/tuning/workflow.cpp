#include "src/tuning/workflow.h"

#include "src/analysis/model_error.h"
#include "src/support/error.h"
#include "src/tuning/try_shelf.h"
#include "src/tuning/usable_neighbours.h"

namespace asctune {
namespace {

std::vector<Candidate> candidates_of(const Study& study) {
    std::vector<Candidate> candidates;
    candidates.reserve(study.plans.size());
    for (const Plan& plan : study.plans) candidates.push_back(plan.candidate);
    return candidates;
}

std::vector<double> times_of(const CaseResults& results) {
    std::vector<double> times;
    for (const CaseResult& result : results) times.push_back(result.time_us);
    return times;
}

/// A case on which one of the finalists is wrong, with the reason noted in the study.
std::optional<Case> counterexample(const Plan& plan, const CaseResults& results, std::span<const Case> cases,
                                   Study& study) {
    const CaseResult* failed = first_failure(results);
    if (failed == nullptr) return std::nullopt;
    study.notes.push_back(phrase("Rejected: {}. Case {}: {}", "被否决：{}。Case {}：{}", plan.describe(), failed->id,
                                 first_line(failed->cause)));
    return cases[failed - results.data()];
}

std::optional<Case> try_neighbours(const Plan& plan, Evaluator& evaluator, Study& study) {
    const std::vector<Case> neighbours = usable_neighbours(evaluator);
    study.neighbours = neighbours.size();
    return counterexample(plan, evaluator.evaluate({&plan.candidate, 1}, trials_of(neighbours, Mode::full)).front(),
                          neighbours, study);
}

}  // namespace

void study_baseline(Evaluator& evaluator, size_t max_cases, Study& study) {
    const Project& project = evaluator.project();
    study.project = &project;
    study.cache_state = evaluator.target().cache_state();
    study.timed_cases = max_cases == 0 ? project.cases.size() : std::min(max_cases, project.cases.size());
    study.baseline = evaluator.baseline(project.cases);
}

void require_sound_baseline(Evaluator& evaluator, const Study& study) {
    if (const CaseResult* failed = first_failure(study.baseline)) {
        throw OperatorError(
            fmt::format("the baseline fails on case {} ({}): {}", failed->id, name_of(failed->failure), failed->cause));
    }
    const CaseResult again =
        evaluator.rerun_baseline(*std::ranges::min_element(study.project->cases, {}, &Case::elements));
    if (!again.ok()) {
        throw OperatorError(
            fmt::format("two runs of the baseline disagree, so it cannot be the reference: {}\nSeed its data, or, if "
                        "its exit status "
                        "tells right from wrong, set check.against_baseline = false in asctune.toml.",
                        again.cause));
    }
}

void measure_plans(Evaluator& evaluator, Study& study) {
    std::vector<Candidate> candidates = candidates_of(study);
    std::vector<CaseResults> results = evaluator.evaluate(candidates, trials_of(study.project->cases, Mode::detail));
    std::vector<CaseResults*> all;
    for (size_t i = 0; i < results.size(); ++i) all.push_back(&(study.plans[i].results = std::move(results[i])));
    candidates.emplace_back();
    all.push_back(&study.baseline);
    evaluator.repeat_measurements(candidates, all, study.timed_cases);
    study.winner.reset();
    for (size_t i = 0; i < study.plans.size(); ++i) {
        Plan& plan = study.plans[i];
        plan.speedup = plan.passed() ? geomean_speedup(study.baseline, plan.results, study.timed_cases) : 1;
        // The plans come in the order of preference, which a difference that the model cannot vouch for leaves alone.
        const double margin = !study.winner ? kLeastGain : evaluator.measures() ? 0 : kComparisonError;
        if (plan.speedup > study.speedup() * (1 + margin)) study.winner = i;
    }
}

std::optional<Case> verify_plans(Evaluator& evaluator, Study& study, Progress& progress) {
    if (!study.plans.empty())
        progress.say(fmt::format("Verifying {} on every case", counted(study.plans.size(), "plan")));
    measure_plans(evaluator, study);
    const std::optional<size_t> winner = std::exchange(study.winner, std::nullopt);
    for (const Plan& plan : study.plans) {
        if (auto against = counterexample(plan, plan.results, study.project->cases, study)) return against;
    }
    if (!winner) return std::nullopt;
    progress.say("Verifying the winner on neighbouring shapes");
    std::optional<Case> against = try_neighbours(study.plans[*winner], evaluator, study);
    if (!against) study.winner = winner;
    return against;
}

namespace {

void run_round(const Attempt& start, Judge& judge) {
    Study& study = judge.study;
    const std::vector<Attempt> earlier = study.attempts;
    // Each counterexample screens all later candidates, so a wrong finalist cannot come back, and this ends.
    while (true) {
        study.winner.reset();
        make_plans(start, judge);
        const std::optional<Case> against = verify_plans(judge.evaluator, study, judge.progress);
        if (!against) return;
        judge.progress.say("  " + study.notes.back().en);
        if (!judge.add_guard(*against)) return;  // It passed there before, so the program is not repeatable.
        study.attempts.clear();
        judge.weigh({earlier.begin(), earlier.end()});
    }
}

}  // namespace

void find_winner(Judge& judge, const Rounds& rounds) {
    Study& study = judge.study;
    Attempt start = judge.baseline();
    while (true) {
        run_round(start, judge);
        study.rounds.push_back(study.speedup());
        const bool goal_is_met = rounds.goal > 0 && study.speedup() >= rounds.goal;
        if (goal_is_met) return;
        if (study.rounds.size() == rounds.most || study.speedup() < start.speedup * (1 + kLeastGain)) break;
        start = *std::ranges::find(study.attempts, study.best_plan()->candidate, &Attempt::candidate);
        judge.budget.renew();
        judge.progress.say(fmt::format("Round {}, from {:.2f}x", study.rounds.size() + 1, start.speedup));
    }
    if (rounds.goal > 0) study.note(phrase("The goal of {:.2f}x was not met.", "未达到 {:.2f}x 的目标。", rounds.goal));
}

void confirm_on(Evaluator& board, Study& study) {
    if (study.predicted_us.empty()) {
        study.predicted_us = times_of(study.baseline);
        for (Plan& plan : study.plans) plan.predicted_us = times_of(plan.results);
    }
    const std::optional<size_t> verified = std::exchange(study.winner, std::nullopt);
    study_baseline(board, study.timed_cases, study);
    require_sound_baseline(board, study);
    for (Plan& plan : study.plans) {
        if (repair_template(plan, board)) plan.diff = unified_diff(study.project->snapshot.sources, plan.candidate);
    }
    measure_plans(board, study);
    if (study.winner == verified || !study.winner) return;
    // The card prefers another plan, which has not seen the neighbouring shapes yet.
    if (try_neighbours(study.plans[*study.winner], board, study)) {
        study.winner = verified && study.plans[*verified].speedup > 1 + kLeastGain ? verified : std::nullopt;
    }
}

}  // namespace asctune
