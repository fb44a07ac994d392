#include "src/workflows/cann_bench/starter.h"

#include "src/optimise/generate/catalogue.h"
#include "src/project/cases/case_writer.h"
#include "src/source/file_kinds.h"
#include "src/support/error.h"
#include "src/support/process.h"
#include "src/support/python.h"
#include "src/workflows/cann_bench/operator_code.h"

namespace asctune {
namespace {

using nlohmann::json;

constexpr auto kGoldenSkeleton = R"(def golden(*inputs, **attrs):
    """Takes numpy arrays, with floats as fp64, and returns the outputs."""
    raise NotImplementedError("the task has no golden.py, so write the reference here")
)";

json trace(const Task& task, std::span<const Case> cases) {
    constexpr double kTimeoutSeconds = 120;
    if (task.golden.empty())
        return std::vector(cases.size(), json{{"obstacle", "the task has no golden.py to work from"}});
    const auto& python = python_with_numpy();
    if (!python) throw InputError("reading {} needs numpy: install python3-numpy, or set ASCTUNE_PYTHON", kGoldenFile);
    const ScratchFolder folder;
    write_python_files(folder.path());
    json request = {{"task", task_request(task)}};
    for (const Case& test_case : cases) request["cases"].push_back(case_request(test_case));
    write_file(folder.path() / "request.json", request.dump(-1, ' ', false, json::error_handler_t::replace));
    const Exit exit =
        run_command({.arguments = {*python, "-B", "tracer.py"}, .folder = folder.path(), .timeout_s = kTimeoutSeconds});
    if (!exit.ok()) throw InputError("{}: tracing it {}", task.golden.string(), exit.describe());
    return json::parse(read_file(folder.path() / "reply.json"));
}

std::string config_text(const Task& task, const npu::Chip& chip, bool uses_shelf) {
    std::string command = "{exe} {layout} {in0} {out0}";
    for (const Parameter& parameter : task.parameters) {
        if (!parameter.is_tensor()) command += fmt::format(" {0}={{attr.{0}}}", parameter.name);
    }
    std::string text = fmt::format(
        "[build]\nsources = [\"main.asc\"]\narch = \"dav-{}\"\n\n[run]\ncommand = \"{}\"\n\n[check]\ntask = \"task\"\n",
        static_cast<int>(chip.arch), command);
    if (task.golden.empty()) text += fmt::format("golden = \"{}\"\n", kGoldenFile);
    if (!uses_shelf) return text;
    text +=
        "\n# The kernel is the shelf's, so only its knobs are left to turn.\n[tune]\nrewrites = false\nshelf = "
        "false\n\n[tune.knobs]\n";
    for (const auto& [name, values] : shelf_knobs()) text += fmt::format("{} = [{}]\n", name, fmt::join(values, ", "));
    return text;
}

}  // namespace

Starter start_project(const Task& task, std::span<const Case> cases, const npu::Chip& chip) {
    if (task.schema.empty())
        throw InputError("{}: a new project needs `schema:` under `operator:`", (task.folder / kProtoFile).string());
    Starter starter = write_operator(task, cases, trace(task, cases), chip);
    Sources& files = starter.files;
    files["main.asc"] = scaffold("main.asc");
    files[kConfigFile] = config_text(task, chip, !starter.templates.empty() && starter.open_points.empty());
    files[kCasesFile] = cases_csv_text(task.name, cases);
    files[fs::path("task") / kProtoFile] = read_file(task.folder / kProtoFile);
    if (task.golden.empty()) {
        files[kGoldenFile] = kGoldenSkeleton;
        starter.open_points.push_back(fmt::format("the reference in {}", kGoldenFile));
    } else {
        files[fs::path("task") / kGoldenFile] = read_file(task.golden);
    }
    return starter;
}

}  // namespace asctune
