#include "src/optimise/search/try_rewrites.h"

#include "src/optimise/diagnosis/model_error.h"

namespace asctune {
namespace {

bool has_bound(const CaseResults& results, const std::vector<Bound>& bounds) {
    return bounds.empty() || std::ranges::any_of(results, [&](const CaseResult& result) {
               return std::ranges::find(bounds, diagnose(main_launch(result.launches), 0).bound) != bounds.end();
           });
}

Phrase outcome_of(const Attempt& attempt, const Attempt& start) {
    if (attempt.failure == Failure::skipped) return {"not tried: the budget was spent", "未尝试：预算已用尽"};
    if (attempt.failure != Failure::none) return phrase("refused: {}", "被否决：{}", first_error(attempt.cause));
    return phrase("tried: {:.2f}x", "已尝试：{:.2f}x", attempt.speedup / start.speedup);
}

Attempt with_enablers(const Rewrite& rewrite, Attempt start, Tuner& tuner) {
    for (const std::string& name : rewrite.enablers) {
        const Rewrite& enabler = *std::ranges::find(rewrites(), name, &Rewrite::name);
        const Offer offer = ask(enabler, start.candidate, start.results, tuner.evaluator);
        if (offer.proposals.empty()) continue;
        Attempt next = tuner.weigh({rewritten(start, enabler, offer.proposals.front(), tuner.evaluator)}).front();
        if (next.failure == Failure::none) start = std::move(next);
    }
    return start;
}

/// Takes the best of the rewrite's proposals, and asks for more while they gain.
Attempt try_rewrite(const Rewrite& rewrite, Attempt best, Tuner& tuner) {
    if (!has_bound(best.results, rewrite.relieves)) {
        tuner.study.consider(rewrite.title,
                             {"no case has a bottleneck that it relieves", "没有 case 的瓶颈适合此手段"});
        return best;
    }
    std::set<std::string> spent;
    for (bool is_first = true;; is_first = false) {
        Offer offer = ask(rewrite, best.candidate, best.results, tuner.evaluator);
        if (is_first && offer.proposals.empty()) tuner.study.consider(rewrite.title, offer.why_not);
        const Attempt start = is_first && !offer.proposals.empty() ? with_enablers(rewrite, best, tuner) : best;
        if (start.candidate != best.candidate) offer = ask(rewrite, start.candidate, start.results, tuner.evaluator);
        std::vector<Version> versions;
        for (const Proposal& proposal : offer.proposals) {
            if (!spent.contains(proposal.target))
                versions.push_back(rewritten(start, rewrite, proposal, tuner.evaluator));
        }
        std::vector<Attempt> attempts = tuner.weigh(std::move(versions));
        if (attempts.empty()) return best;
        Attempt& top = *std::ranges::max_element(attempts, {}, &Attempt::speedup);
        if (!tuner.is_better(top, best)) {
            if (is_first) tuner.study.consider(rewrite.title, outcome_of(top, best));
            return best;
        }
        if (!is_carried_out(rewrite, top, top.results, tuner.evaluator)) {
            tuner.study.consider(rewrite.title,
                                 {"refused: its code does not do what it says", "被否决：代码与方案不符"});
            std::erase_if(tuner.study.attempts, [&](const Attempt& each) { return each.candidate == top.candidate; });
            return best;
        }
        tuner.study.consider(rewrite.title, phrase("used: {:.2f}x", "已采用：{:.2f}x", top.speedup / best.speedup),
                             true);
        for (const PlanStep& enabler : std::span(start.steps).subspan(best.steps.size()))
            tuner.study.consider(enabler.title, phrase("used with {}", "与 {} 一同采用", rewrite.name), true);
        for (const Attempt& attempt : attempts) {
            if (&attempt == &top || !tuner.is_better(attempt, best)) spent.insert(attempt.steps.back().target);
        }
        best = std::move(top);
    }
}

Attempt try_in_order(std::span<const Rewrite> left, Attempt start, Rewrite::Turn turn, Tuner& tuner) {
    while (!left.empty()) {
        const Rewrite& rewrite = left.front();
        left = left.subspan(1);
        if (rewrite.turn > turn) continue;
        auto considered = tuner.study.considered;
        Attempt with = try_rewrite(rewrite, start, tuner);
        if (!rewrite.shuts_out_others || with.candidate == start.candidate) {
            start = std::move(with);
            continue;
        }
        with = try_in_order(left, std::move(with), turn, tuner);
        std::swap(considered, tuner.study.considered);
        Attempt without = try_in_order(left, std::move(start), turn, tuner);
        // Its change is the larger one, which no plan takes for a gain that the model cannot vouch for.
        if (with.speedup <= without.speedup * (1 + kComparisonError)) {
            tuner.study.consider(rewrite.title, outcome_of(with, without));
            return without;
        }
        tuner.study.considered = std::move(considered);
        return with;
    }
    return start;
}

}  // namespace

Offer ask(const Rewrite& rewrite, const Candidate& candidate, const CaseResults& results, Evaluator& evaluator) {
    const Syntax& syntax = evaluator.syntax(candidate);
    if (syntax.root().children.empty()) return {.why_not = {"clang could not read the sources", "clang 无法解析源码"}};
    const Project& project = evaluator.project();
    try {
        return rewrite.propose({syntax, results, project.snapshot.root, project.chip});
    } catch (const std::out_of_range& error) {
        // Code of a form that one rewrite did not expect must not cost the user the others.
        return {.why_not = phrase("the analysis failed on this code: {}", "分析此代码时出错：{}", error.what())};
    }
}

bool is_carried_out(const Rewrite& rewrite, const Version& version, const CaseResults& results, Evaluator& evaluator) {
    const Offer offer = ask(rewrite, version.candidate, results, evaluator);
    return std::ranges::count(offer.proposals, version.steps.back().target, &Proposal::target) == 0;
}

Version rewritten(const Version& start, const Rewrite& rewrite, const Proposal& proposal, Evaluator& evaluator) {
    return start.then(apply_edits(evaluator.syntax(start.candidate).sources(), proposal.edits),
                      {.kind = PlanStep::Kind::rewrite,
                       .name = rewrite.name,
                       .target = proposal.target,
                       .title = rewrite.title,
                       .what = proposal.what,
                       .argument = proposal.argument,
                       .needs_separate_buffers = proposal.needs_separate_buffers,
                       .ignores_paths = rewrite.ignores_paths});
}

Attempt try_rewrites(Attempt start, Rewrite::Turn turn, Tuner& tuner) {
    tuner.progress.say("Trying rewrites");
    return try_in_order(rewrites(), std::move(start), turn, tuner);
}

}  // namespace asctune
