// `export`: a project as a CANN-Bench submission.
#include "src/cli/commands.h"
#include "src/cli/setup.h"
#include "src/workflows/cann_bench/submission.h"
#include "src/workflows/cann_bench/submission_check.h"
#include "src/workflows/tune/publish.h"

namespace asctune {

int command_export(const Options& options, Json& json) {
    constexpr auto kFolder = "submission/";
    Options chosen = options;
    if (fs::exists(fs::path(options.path) / kTuningJson)) {
        const Json tuning = read_tuning(options.path);
        chosen.path = fs::path(options.path) / tuning.at("best_dir").get<std::string>();
        if (options.out.empty()) chosen.out = options.path;
        if (options.soc.empty()) chosen.soc = tuning.at("soc");
        for (const std::string define : tuning.at("defines")) chosen.defines.push_back(define);
    }
    const Project project = open_project(chosen);
    const Sources files = submission_files(project, read_task(options.task));
    OutputFolder out(output_path(chosen, project.snapshot.root), project.snapshot.root);
    out.require_untouched(kFolder);
    for (const auto& [file, text] : files) out.write(kFolder + file, text);
    out.remove_stale(kFolder);
    json["dir"] = (out.path() / kFolder).string();

    std::vector<SubmissionCheck> checks = check_rules(files);
    std::ranges::move(check_build(files, project), std::back_inserter(checks));
    Document document(options.language);
    std::vector<Strings> rows;
    for (const SubmissionCheck& check : checks) {
        json["rules"].push_back({{"id", check.id}, {"status", name_of(check.status)}, {"evidence", check.evidence}});
        rows.push_back(
            {check.id, document.tr(check.subject), std::string(name_of(check.status)), first_line(check.evidence)});
    }
    document.table({{"Check", "检查项"}, {"Of", "内容"}, {"Status", "结果"}, {"Evidence", "依据"}}, std::move(rows));
    for (const SubmissionCheck& check : checks) {
        if (contains(check.evidence, "\n")) document.add(Code{"", check.evidence});
    }
    print(document);
    fmt::print("{}\n", (out.path() / kFolder).string());
    return std::ranges::count(checks, Precision::fail, &SubmissionCheck::status) == 0 ? kExitFine : kExitOperatorFailed;
}

}  // namespace asctune
