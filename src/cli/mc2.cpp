// `mc2`: fused communication and compute on several cards.
#include "src/cli/commands.h"
#include "src/cli/setup.h"
#include "src/support/error.h"
#include "src/workflows/mc2/environment.h"
#include "src/workflows/mc2/review.h"
#include "src/workflows/mc2/scan_report.h"
#include "src/workflows/mc2/starter.h"
#include "src/workflows/mc2/status.h"

namespace asctune {
namespace {

std::unique_ptr<Target> chosen_cards(const Options& options) {
    return wants_board(options) ? make_board_target() : make_virtual_target({.soc = options.soc});
}

mc2::Operator open_operator(const Options& options) {
    mc2::Operator project(options.path);
    project.config.ranks = options.mc2.ranks.value_or(project.config.ranks);
    if (!options.mc2.shape.empty()) {
        std::ranges::copy(options.mc2.shape, project.config.scan_shape.begin());
        project.config.review_shape = project.config.scan_shape;
    }
    return project;
}

bool check_environment(const mc2::Operator& project, const Options& options, Target& target) {
    const Strings errors = mc2::check_environment(project, mc2::choose_mc2_chip(options.soc), target);
    for (const std::string& error : errors) fmt::print(stderr, "asctune: {}: {}\n", mc2::kEnvironmentFile, error);
    return errors.empty();
}

bool start_project(const Options& options, Json& json) {
    const int64_t ranks = options.mc2.ranks.value_or(mc2::Config{}.ranks);
    const std::unique_ptr<Target> target = chosen_cards(options);
    Strings files = mc2::write_base_project(options.path, options.mc2.name, ranks);
    files.emplace_back(mc2::kEnvironmentFile);
    json = {{"operator", options.mc2.name}, {"files", files}};
    const bool passed = check_environment(mc2::Operator(options.path), options, *target);
    Document document(options.language);
    document.paragraph(
        phrase("Wrote {} for {} ranks to {}. Fill in docs/DESIGN.md, PLAN.md and WALKTHROUGH.md before you "
               "change a source; `asctune mc2 status` shows what is next.",
               "已生成 {}（{} 卡）：{}。修改源码前请先填写 docs/DESIGN.md、PLAN.md 和 WALKTHROUGH.md；"
               "`asctune mc2 status` 会给出下一步。",
               options.mc2.name, ranks, options.path));
    print(document);
    return passed;
}

bool review_project(const Options& options, Json& json) {
    mc2::Operator project = open_operator(options);
    // Only the virtual NPU records what a run does.
    Options on_model = options;
    on_model.on = "virtual";
    std::optional<Job> job;
    const mc2::Review review =
        mc2::review(project, [&]() -> Evaluator& { return job.emplace(on_model).runner.evaluator; }, options.language);
    json = mc2::review_json(review);
    print(mc2::review_document(review, options.language));
    return review.passed();
}

bool show_status(const Options& options, Json& json) {
    mc2::Operator project = open_operator(options);
    if (options.mc2.check_environment) check_environment(project, options, *chosen_cards(options));
    const std::vector<mc2::Gate> gates = mc2::gates_of(project);
    json = mc2::status_json(project, gates);
    print(mc2::status_document(gates, options.language));
    return std::ranges::count(gates, mc2::Gate::State::fail, &mc2::Gate::state) == 0;
}

bool scan_project(const Options& options, Json& json) {
    mc2::Operator project = open_operator(options);
    const mc2::Config& config = project.config;
    if (!config.exists) {
        throw InputError("{}: a scan needs {}, and a program that takes a tileCnt; `asctune mc2 new` writes both",
                         options.path, kMc2ConfigFile);
    }
    if (!config.command.empty() && !contains(config.command, "{tile_count}"))
        throw InputError("{}: a scan varies tileCnt, but `command` in {} has no {{tile_count}}", options.path,
                         kMc2ConfigFile);
    // The scan writes into DESIGN.md, so what came before that is noted first.
    mc2::breaches_of_order(project);
    Job job(options);
    mc2::Runs runs(config, job.runner.evaluator);
    const mc2::Scan scan =
        mc2::scan(runs, {config.scan_shape, config.ranks},
                  options.mc2.tile_counts.empty() ? config.tile_counts : options.mc2.tile_counts, job.progress);
    json = mc2::scan_json(scan);
    print(mc2::scan_document(scan, options.language));
    const fs::path folder = mc2::publish_scan(project, scan, options.out, options.language);
    json["folder"] = folder;
    fmt::print("{}\n", (folder / "scan.html").string());
    return scan.ok();
}

}  // namespace

int command_mc2(const Options& options, Json& json) {
    static const std::map<std::string, bool (*)(const Options&, Json&)> kActions = {
        {"new", start_project}, {"review", review_project}, {"status", show_status}, {"scan", scan_project}};
    mc2::choose_mc2_chip(options.soc);
    return kActions.at(options.mc2.action)(options, json) ? kExitFine : kExitOperatorFailed;
}

}  // namespace asctune
