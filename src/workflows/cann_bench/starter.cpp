#include "src/workflows/cann_bench/starter.h"

#include "src/optimise/generate/catalogue.h"
#include "src/project/cases/case_writer.h"
#include "src/source/file_kinds.h"
#include "src/support/error.h"
#include "src/support/templates.h"
#include "src/workflows/cann_bench/operator_code.h"

namespace asctune {
namespace {

std::vector<generator::Trace> traces_of(const Task& task, std::span<const Case> cases) {
    if (task.golden.empty())
        return std::vector(cases.size(), generator::Trace{"the task has no golden.py to work from"});
    return generator::trace_function(task_request(task), cases, true);
}

std::string config_text(const Task& task, const npu::Chip& chip, bool uses_shelf) {
    Json values = {
        {"arch", static_cast<int>(chip.arch)}, {"own_golden", task.golden.empty()}, {"uses_shelf", uses_shelf}};
    for (const Parameter& parameter : task.parameters) {
        if (!parameter.is_tensor()) values["attributes"].push_back(parameter.name);
    }
    for (const auto& [name, choices] : shelf_knobs())
        values["knobs"].push_back({{"name", name}, {"values", fmt::to_string(fmt::join(choices, ", "))}});
    return render("cann_bench/asctune.toml.in", values);
}

}  // namespace

Starter start_project(const Task& task, std::span<const Case> cases, const npu::Chip& chip) {
    if (task.schema.empty())
        throw InputError("{}: a new project needs `schema:` under `operator:`", (task.folder / kProtoFile).string());
    Starter starter = write_operator(task, cases, traces_of(task, cases), chip);
    Sources& files = starter.files;
    files["main.asc"] = render("cann_bench/main.asc");
    files[kConfigFile] = config_text(task, chip, !starter.kernels.empty() && starter.open_points.empty());
    files[kCasesFile] = cases_csv_text(task.name, cases);
    files[fs::path("task") / kProtoFile] = read_file(task.folder / kProtoFile);
    if (task.golden.empty()) {
        files[kGoldenFile] = render("cann_bench/golden.py.in");
        starter.open_points.push_back(fmt::format("the reference in {}", kGoldenFile));
    } else {
        files[fs::path("task") / kGoldenFile] = read_file(task.golden);
    }
    return starter;
}

}  // namespace asctune
