// `init`: write a project's asctune.toml, or a whole project for a CANN-Bench task.
#include "src/cli/commands.h"
#include "src/evaluate/kinds/registered_operator.h"
#include "src/evaluate/kinds/torch_extension.h"
#include "src/project/inference.h"
#include "src/source/file_kinds.h"
#include "src/support/error.h"
#include "src/support/python.h"
#include "src/workflows/cann_bench/starter.h"
#include "src/workflows/cann_bench/torch_golden.h"
#include "src/workflows/tune/json.h"

namespace asctune {
namespace {

int init_from_task(const Options& options, Json& json) {
    const Task task = read_task(options.task);
    const fs::path root = fs::weakly_canonical(fs::absolute(options.path));
    if (is_inside(root, task.folder)) throw InputError("{} lies in the task's folder; choose another", options.path);
    if (fs::exists(root) && !fs::is_empty(root) && !options.force) {
        throw InputError(
            "{} is not empty; choose a new folder, or pass --force to write over it. An existing project needs "
            "no `init --task`: `score` and `tune` take --task as it is",
            options.path);
    }
    const std::vector<Case> cases = options.cases.empty() ? task.cases() : task.read_cases(options.cases);
    const Starter starter = start_project(task, cases, choose_chip(options.soc, ""));
    for (const auto& [file, text] : starter.files) write_file(root / file, text);
    fmt::print("Wrote {} for {}, with {}.\n", root.string(), task.name, counted(cases.size(), "case"));
    if (!starter.kernels.empty()) fmt::print("Generated {}.\n", counted(starter.kernels.size(), "kernel"));
    for (const std::string& point : starter.open_points) fmt::print("Left to write: {}\n", point);
    fmt::print("Check it with `asctune verify`, and then use `asctune tune --task` or `asctune score`.\n");
    json = {{"file", (root / kConfigFile).string()},
            {"templates", starter.kernels.empty() ? Strings() : Strings{"graph"}},
            {"kernels", starter.kernels},
            {"open_points", starter.open_points}};
    return kExitFine;
}

}  // namespace

int command_init(const Options& options, Json& json) {
    if (!options.task.empty()) return init_from_task(options, json);
    const Snapshot snapshot = take_snapshot(options.path);
    const fs::path file = snapshot.root / kConfigFile;
    if (fs::exists(file) && !options.force) throw InputError("{} exists; pass --force to replace it", file.string());
    if (std::ranges::none_of(snapshot.files, is_translation_unit)) {
        throw InputError("{}: no .asc or .cpp file in it; give the operator's project folder", options.path);
    }
    if (RegisteredOperator::recognises(snapshot, {})) {
        fmt::print("{} is a registered operator, and needs no {}. Run `asctune verify` on it.\n", options.path,
                   kConfigFile);
        return kExitFine;
    }
    const InferredConfig config = TorchExtension::recognises(snapshot, {}) ? TorchExtension::infer(snapshot)
                                                                           : infer_config(snapshot, options.cases);
    std::string text;
    for (const std::string& point : config.open_points) text += "# " + replace_all(point, "\n", " ") + "\n";
    write_file(file, text + (text.empty() ? "" : "\n") + config.text);
    fmt::print("Wrote {}:\n\n{}\n", file.string(), config.text);
    for (const std::string& point : config.open_points) fmt::print("To check: {}\n", point);
    json = {{"file", file.string()}, {"open_points", config.open_points}};
    return kExitFine;
}

}  // namespace asctune
