#include "src/optimise/search/try_shelf.h"

#include "src/optimise/diagnosis/model_error.h"
#include "src/optimise/generate/catalogue.h"
#include "src/optimise/generate/repairs.h"
#include "src/optimise/search/turn_knobs.h"

namespace asctune {
namespace {

const Phrase kShelf = {"a template from the shelf", "货架模板"};

PlanStep step_for(const Recognition& recognition, TemplateUse use) {
    const ShelfTemplate& chosen = *shelf_template(recognition.template_name());
    const std::string& kernel = recognition.sites.front().launch.kernel->name;
    return {.kind = PlanStep::Kind::shelf,
            .name = chosen.name,
            .title = kShelf,
            .what = {fmt::format("{} gives way to the template for {}", kernel, chosen.summary.en),
                     fmt::format("用模板（{}）替换 {}", chosen.summary.zh, kernel)},
            .argument = {"on made-up data the kernel gave the template's results; every argument of the launch is one "
                         "of the template's, follows from those, or is pinned by the branch condition",
                         "在构造数据上原 kernel "
                         "的结果与模板一致；启动的每个参数要么是模板的参数，要么由其推出，要么被分支条件固定"},
            .use = std::move(use)};
}

/// The size from which the template should take over, for the best geometric mean. 0 if it should take all.
int64_t best_threshold(const Attempt& own, const Attempt& shelf, std::span<const Case> cases) {
    int64_t best = 0;
    double most = 0;
    for (const Case& limit : cases) {
        double gain = 0;
        int64_t below = 0;
        for (size_t i = 0; i < cases.size(); ++i) {
            if (cases[i].elements() >= limit.elements()) continue;
            gain += std::log(shelf.results[i].time_us / own.results[i].time_us);
            below = std::max(below, cases[i].elements());
        }
        if (gain <= most) continue;
        most = gain;
        best = std::llround(std::sqrt(static_cast<double>(below + 1) * static_cast<double>(limit.elements())));
    }
    return best;
}

/// The geometric mean that the faster of the two in each case would gain over `shelf`.
double room_for_both(const Attempt& own, const Attempt& shelf) {
    double logarithms = 0;
    for (size_t i = 0; i < own.results.size(); ++i)
        logarithms += std::max(0.0, std::log(shelf.results[i].time_us / own.results[i].time_us));
    return std::exp(logarithms / static_cast<double>(own.results.size())) - 1;
}

std::optional<Attempt> attempt_on(const Attempt& start, int64_t least_elements, Tuner& tuner) {
    const Project& project = tuner.evaluator.project();
    const Recognition recognition = recognise_version(start.candidate, project.config.tune.bindings, tuner);
    if (recognition.template_name().empty()) {
        tuner.study.consider(kShelf, recognition.why_not);
        return std::nullopt;
    }
    const Version version = shelved(start, recognition, least_elements, tuner.evaluator);
    if (version.steps.back().use.files.empty()) {
        tuner.study.consider(kShelf, {"its kernels would need a workspace, or the scalar unit",
                                      "生成的 kernel 需要 workspace 或标量单元"});
        return std::nullopt;
    }
    const Attempt first = tuner.weigh({version}).front();
    if (first.failure != Failure::none) {
        Strings causes = first.steps.back().use.repairs;
        causes.push_back(first.failure == Failure::skipped ? "the budget was spent" : first_line(first.cause));
        tuner.study.consider(
            kShelf, phrase("{} was dropped: {}", "{} 被放弃：{}", recognition.template_name(), join(causes, "; ")));
        return std::nullopt;
    }
    Space space(project, first.candidate);
    space.declare(shelf_knobs(), Role::tile);
    Attempt best = turn_knobs(space, first, tuner);
    tuner.study.consider(kShelf, phrase("{}: {:.2f}x", "{}：{:.2f}x", recognition.template_name(), best.speedup), true);
    return best;
}

}  // namespace

Recognition recognise_version(const Candidate& version, const ArgumentBindings& declared, Tuner& tuner) {
    std::vector<Case> cases = tuner.exploration().other_shapes();
    std::ranges::copy(tuner.evaluator.project().cases, std::back_inserter(cases));
    return recognise(version, cases, declared, tuner.evaluator);
}

bool repair_template(Version& version, Evaluator& evaluator) {
    const auto step = std::ranges::find(version.steps, PlanStep::Kind::shelf, &PlanStep::kind);
    if (step == version.steps.end()) return false;
    const auto builds = [&](const char* how) {
        const std::string error = evaluator.build_error(version.candidate);
        step->use.repairs.push_back(fmt::format("{}: {}", how, error.empty() ? "it builds" : first_error(error)));
        return error.empty();
    };
    if (evaluator.build_error(version.candidate).empty()) return false;
    builds("as it is");
    for (const Repair& repair : repairs()) {
        repair.apply(version.candidate);
        if (builds(repair.name)) break;
    }
    return true;
}

Version shelved(const Version& start, const Recognition& recognition, int64_t least_elements, Evaluator& evaluator) {
    const Project& project = evaluator.project();
    Shelved result = write_dispatch(recognition, project.snapshot.with(start.candidate), project.chip, least_elements);
    Version version = start.then(std::move(result.files), step_for(recognition, std::move(result.use)));
    repair_template(version, evaluator);
    return version;
}

std::optional<Attempt> try_shelf(const Attempt& start, Tuner& tuner) {
    if (!tuner.evaluator.project().traits.has_program) {
        tuner.study.consider(kShelf, {"a template has its own launch, and here the framework launches",
                                      "模板自行启动 kernel，而此处由框架启动"});
        return std::nullopt;
    }
    tuner.progress.say("Looking for a template");
    return attempt_on(start, 0, tuner);
}

void try_together(const Attempt& own, const Attempt& shelf, Tuner& tuner) {
    if (room_for_both(own, shelf) > kComparisonError && room_for_both(shelf, own) > kComparisonError)
        attempt_on(own, best_threshold(own, shelf, tuner.timed()), tuner);
}

}  // namespace asctune
