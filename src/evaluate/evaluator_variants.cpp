// The evaluator's work on variants, where the original is the reference.
#include "src/evaluate/evaluator.h"
#include "src/evaluate/output_checker.h"
#include "src/support/error.h"

namespace asctune {
namespace {

bool have_same_types(const Case& one, const Case& other) {
    return std::ranges::equal(one.inputs, other.inputs, {}, &TensorSpec::dtype, &TensorSpec::dtype);
}

}  // namespace

VariantCheck Evaluator::check_for(const Case& variant) {
    static const CaseResult kUnlike;
    const CheckConfig& rule = project_.config.check;
    const auto like =
        std::ranges::find_if(project_.cases, [&](const Case& listed) { return have_same_types(listed, variant); });
    VariantCheck check{variant, rule, {}, like == project_.cases.end() ? kUnlike : baseline_result(*like)};
    if (project_.output_checker || (rule.golden.empty() && rule.expected.empty())) return check;
    check.golden = [this, &variant]() -> std::optional<Reference> {
        try {
            return reference(variant);
        } catch (const InputError&) {
            return std::nullopt;
        }
    };
    return check;
}

const Outcome& Evaluator::original_on(const Case& variant, const Candidate& original) {
    return baseline_outcomes_.get(variant.key(), [&] {
        const WorkUnit unit{original, variant, Mode::full, baseline_unit(variant).timeout_s};
        try {
            Outcome outcome = run_work_unit(unit, project_, workspace_, target_);
            const Variation variation = variant.variation.value_or(Variation());
            if (project_.output_checker && outcome.result.ok() && variation.kind == Variation::Kind::sizes)
                project_.output_checker->check(outcome, variant, workspace_.stage(variant).inputs,
                                               project_.config.check);
            check_original(outcome, check_for(variant));
            return outcome;
        } catch (const InputError& error) {
            return Outcome{.result = {.id = variant.id, .failure = Failure::precision, .cause = error.what()}};
        }
    });
}

CaseResult Evaluator::carry_out_variant(const WorkUnit& unit) {
    const Case& variant = unit.test_case;
    if (unit.candidate.empty() || unit.candidate.contains(kSurveyFile))
        return original_on(variant, unit.candidate).result;
    const Outcome& original = original_on(variant, surveyed_);
    Outcome outcome = run_work_unit(unit, project_, workspace_, target_);
    CaseResult& result = outcome.result;
    const bool deceives_host = variant.variation && variant.variation->deceives_host();
    const VariantCheck check = check_for(variant);
    const bool is_comparable = check.rule.against_baseline || check.golden || deceives_host;
    if (!result.ok() || !original.result.ok() || original.outputs.empty() || !is_comparable) return result;
    result.precision = Precision::pass;
    const std::string difference = difference_from(original, outcome, check);
    if (difference.empty()) return result;
    if (project_.output_checker && !deceives_host) {
        Outcome examined = outcome;
        project_.output_checker->check(examined, variant, workspace_.stage(variant).inputs, check.rule);
        if (examined.result.ok()) return result;
    }
    // A program that draws new data in each run differs from itself.
    const auto again = [&] { return run_work_unit(baseline_unit(variant), project_, workspace_, target_); };
    if (project_.takes_our_inputs() || difference_from(original, again(), check).empty())
        result.fail(Failure::precision, difference);
    return result;
}

}  // namespace asctune
