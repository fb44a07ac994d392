#include "src/evaluate/cluster/slurm.h"

#include "src/support/error.h"
#include "src/support/interrupt.h"

namespace asctune {
namespace {

constexpr double kAnswerSeconds = 120;

}  // namespace

JobArray::JobArray(const SlurmOptions& options, const fs::path& folder, const Strings& command, size_t tasks)
    : folder_(folder) {
    // The command comes as the script's arguments, so no shell reads it.
    write_file(folder / "job.sh", "#!/bin/sh\nexec \"$@\"\n");
    Strings arguments = {"sbatch",
                         "--parsable",
                         "--job-name=asctune",
                         "--no-requeue",
                         "--output=%a.log",
                         "--open-mode=truncate",
                         fmt::format("--array=0-{}", tasks - 1)};
    if (!options.partition.empty()) arguments.push_back("--partition=" + options.partition);
    if (!options.gres.empty()) arguments.push_back("--gres=" + options.gres);
    arguments.emplace_back("job.sh");
    std::ranges::copy(command, std::back_inserter(arguments));
    throw_if_interrupted();
    // Ending sbatch halfway could leave jobs whose id nobody knows.
    const InterruptShield shield;
    const Exit exit = run_command({.arguments = arguments, .folder = folder, .timeout_s = kAnswerSeconds});
    const Strings lines = split(exit.output, "\n");
    const auto answer = std::ranges::find_if(lines, [](const std::string& line) { return std::isdigit(line[0]) != 0; });
    if (!exit.ok() || answer == lines.end()) {
        throw InputError("sbatch {}\nCheck --partition and --gres with `sinfo -o '%P %G'`, or leave out --slurm",
                         exit.describe());
    }
    id_ = answer->substr(0, answer->find(';'));
}

JobArray::~JobArray() {
    if (std::uncaught_exceptions() == 0) return;
    const InterruptShield shield;
    try {
        run_command({.arguments = {"scancel", "--quiet", id_}, .timeout_s = kAnswerSeconds});
    } catch (const std::exception& error) {
        std::fprintf(stderr, "asctune: run `scancel %s` yourself: %s\n", id_.c_str(), error.what());
    }
}

bool JobArray::is_alive() const {
    // Asking for one id would fail in the same way for a forgotten job as for a controller that is down.
    const Exit exit =
        run_command({.arguments = {"squeue", "--me", "--all", "--noheader", "--name=asctune", "--format=%F"},
                     .timeout_s = kAnswerSeconds});
    return !exit.ok() || std::ranges::count(words_in(exit.output), id_) > 0;
}

std::string JobArray::log_of(size_t task) const {
    constexpr size_t kShown = 2000;
    const fs::path file = folder_ / fmt::format("{}.log", task);
    const std::string text = fs::exists(file) ? read_file(file) : "";
    return trim(text.substr(text.size() - std::min(text.size(), kShown)));
}

size_t slurm_task() {
    const auto task = parse_number(environment_variable("SLURM_ARRAY_TASK_ID"));
    if (!task || *task < 0)
        throw InputError("this is no task of a job array; give --slurm to a command such as `tune`");
    return static_cast<size_t>(*task);
}

}  // namespace asctune
