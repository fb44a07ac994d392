#include "src/workflows/cann_bench/checkout.h"

#include "src/support/error.h"
#include "src/support/process.h"
#include "src/support/python.h"
#include "src/workflows/cann_bench/baselines.h"

namespace asctune {
namespace {

constexpr auto kCollector = "scripts/collect_baseline.py";

/// The evaluator leaves one for each stage, and the last has the times.
fs::path newest_result(const fs::path& folder) {
    fs::path newest;
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
        const bool is_result =
            entry.path().extension() == ".json" && contains(entry.path().filename().string(), "_eval_");
        if (is_result && (newest.empty() || entry.last_write_time() > fs::last_write_time(newest))) newest = entry;
    }
    return newest;
}

}  // namespace

std::optional<Checkout> Checkout::find(const Task& task, const fs::path& root) {
    if (!root.empty() && !fs::exists(root / kCollector))
        throw InputError("--bench {}: no {}; give the top folder of CANN-Bench", root.string(), kCollector);
    const fs::path found = root.empty() ? folder_above_with(task.folder, kCollector) : fs::canonical(root);
    return found.empty() ? std::nullopt : std::optional(Checkout(task, found));
}

void Checkout::run(Strings arguments, const fs::path& folder, const std::function<bool()>& left_result) const {
    arguments.insert(arguments.begin(), {python_with_torch().value_or("python3"), "-B"});
    const std::string more = environment_variable("PYTHONPATH");
    const Exit exit =
        run_command({.arguments = arguments,
                     .folder = folder,
                     .environment = {{"PYTHONPATH", (root_ / "src").string() + (more.empty() ? "" : ":" + more)}}});
    // A failed case also ends the evaluator with a failure, and its result still counts.
    if (!left_result()) throw InputError("`{}` left no result: it {}", join(arguments, " "), exit.describe());
}

fs::path Checkout::collect_baselines(const Strings& case_ids, const fs::path& folder) const {
    fs::path file = folder / "collected.json";
    run({root_ / kCollector, "--bench-root", task_.folder.parent_path().parent_path(), "--op", task_.relative_path(),
         "--cases=" + join(case_ids, ","), "--device-id", "0", "--warmup", "5", "--repeat", "20", "--output", file},
        folder, [&] { return fs::exists(file); });
    return file;
}

fs::path Checkout::evaluate(const fs::path& submission, const fs::path& folder) const {
    run({"-m", "kernel_eval.cli", "eval", "--source-dir", submission, "--task-dir", task_.folder,
         "--operator=" + task_.name, "--device-id", "0", "--processes-per-card", "1", "--warmup", "3", "--repeat", "5",
         "--output", folder},
        folder, [&] { return !newest_result(folder).empty(); });
    return newest_result(folder);
}

}  // namespace asctune
