#include "src/workflows/mc2/program.h"

#include "src/evaluate/work_unit.h"

namespace asctune::mc2 {
namespace {

constexpr int kExitRefused = 2;

Project project_of(const Operator& source, const std::string& soc, const BuildOptions& adjust) {
    Project project = load_project(source.root, soc, {});
    adjust(project.config.build);
    return project;
}

}  // namespace

Program::Program(const Operator& source, const std::string& soc, const BuildOptions& adjust, const Target& target,
                 double timeout_s)
    : config_(source.config),
      project_(project_of(source, soc, adjust)),
      workspace_(project_, target, 0, timeout_s),
      timeout_s_(timeout_s) {}

const std::string& Program::build_error() { return workspace_.build({}, {}).error; }

Run Program::run(const Job& job, const char* mode, Mode detail, Target& target) {
    Run run{.folder = workspace_.path() / fmt::format("run-{}", runs_++)};
    fs::create_directories(run.folder);
    const fs::path& executable = workspace_.build({}, {}).executable;
    Command command{.arguments = words_in(fmt::format("{} {} {}", fmt::join(job.shape, " "), job.ranks, mode)),
                    .folder = executable.parent_path(),
                    .timeout_s = timeout_s_};
    command.arguments.insert(command.arguments.begin(), executable);
    if (config_.exists)
        command.arguments.insert(command.arguments.end(),
                                 {std::to_string(job.tile_count), std::to_string(job.launches)});
    Execution execution = target.run({.command = command, .mode = detail, .folder = run.folder});
    workspace_.restore_paths(execution);
    const Exit exit = execution.exit;
    for (int64_t rank = 0; rank < job.ranks; ++rank)
        run.is_right.push_back(contains(exit.output, fmt::format("rank {}: PASS", rank)));
    run.refused = exit.code == kExitRefused && execution.launches.empty() && execution.findings.empty();
    run.result = result_of(std::move(execution), true);
    if (run.refused) run.result.cause = trim(first_line(exit.output));
    return run;
}

Run Program::check(const Job& job, Target& target) {
    Run checked = run(job, "precision", Mode::full, target);
    const auto wrong = std::ranges::find(checked.is_right, false);
    checked.result.precision = checked.refused                   ? Precision::not_checked
                               : wrong == checked.is_right.end() ? Precision::pass
                                                                 : Precision::fail;
    if (checked.result.precision == Precision::fail) {
        checked.result.fail(Failure::precision, fmt::format("the program does not print \"rank {}: PASS\"",
                                                            wrong - checked.is_right.begin()));
    }
    return checked;
}

Run Program::time(const Job& job, Target& target) {
    Run timed = run(job, "perf", Mode::timing, target);
    // A rank whose skipped results would steer it just ends, and takes the others with it.
    const auto is_deadlock = [](const npu::Finding& finding) { return finding.kind == npu::FindingKind::deadlock; };
    const bool may_need_values = !timed.result.ok() && !timed.refused && !target.measures() &&
                                 timed.result.failure != Failure::timeout &&
                                 std::ranges::all_of(timed.result.findings, is_deadlock);
    return may_need_values ? run(job, "perf", Mode::full, target) : timed;
}

bool Program::is_fused(const Launch& launch) const {
    return config_.kernel.empty() ? launch.aic_us > 0 : contains(launch.kernel, config_.kernel);
}

bool Program::is_flushed(const std::vector<Launch>& launches) const {
    for (size_t i = 0; i < launches.size(); ++i) {
        if (!is_fused(launches[i])) continue;
        if (i == 0 || launches[i - 1].rank != launches[i].rank || is_fused(launches[i - 1])) return false;
        uint64_t swept = 0;
        for (const npu::BufferUse& use : launches[i - 1].buffers) swept += std::max(use.bytes_read, use.bytes_written);
        const bool is_modelled = !launches[i - 1].soc.empty();
        if (is_modelled && swept < project_.chip.l2_bytes) return false;
    }
    return true;
}

}  // namespace asctune::mc2
