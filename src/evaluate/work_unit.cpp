#include "src/evaluate/work_unit.h"

#include "npu/chips/floor.h"
#include "npu/record/recorder.h"
#include "src/evaluate/camodel/dumps.h"
#include "src/evaluate/data_path.h"
#include "src/evaluate/experiment_folder.h"
#include "src/evaluate/kind.h"
#include "src/evaluate/known_findings.h"
#include "src/evaluate/unwritten.h"
#include "src/support/error.h"

namespace asctune {
namespace {

void collect_outputs(const std::vector<fs::path>& files, const Project& project, const Case& test_case,
                     Outcome& outcome) {
    const bool has_captures = !outcome.outputs.empty();
    for (size_t index = 0; index < files.size(); ++index) {
        if (!fs::is_regular_file(files[index])) {
            outcome.has_outputs = false;
            outcome.result.fail(Failure::precision, fmt::format("the program did not write output {} ({})", index,
                                                                files[index].filename().string()));
            return;
        }
        if (has_captures) continue;
        TensorFile& output =
            outcome.outputs.emplace_back(files[index], output_dtype(project, test_case, index).value_or(DType::u8));
        if (!test_case.inputs.empty() && std::cmp_equal(fs::file_size(output.path), test_case.inputs.front().bytes())) {
            output.shape = test_case.inputs.front().shape;
        }
    }
    for (const TensorFile& output : outcome.outputs)
        outcome.result.output_bytes += static_cast<int64_t>(fs::file_size(output.path));
}

void apply_check_command(const Exit& exit, CaseResult& result) {
    result.precision = Precision::pass;
    if (!exit.ok()) result.fail(Failure::precision, "check.command " + exit.describe());
}

/// The last number that the command prints is the time in microseconds.
void apply_time_command(const Exit& exit, CaseResult& result) {
    double time_us = 0;
    for (const std::string& word : split(exit.output, " \t\r\n=:,u")) time_us = parse_number(word).value_or(time_us);
    result.source = TimeSource::command;
    result.time_us = time_us;
    if (!exit.ok() || !std::isnormal(time_us) || time_us < 0) {
        result.fail(Failure::run, "run.time_command must succeed and print a time above 0, but it " + exit.describe());
    }
}

/// The time is that of the vector functions, or of all instructions where there are none.
void apply_dumps(const Exit& exit, const fs::path& folder, const npu::Chip& chip, CaseResult& result) {
    result.source = TimeSource::simulator;
    if (!exit.ok()) return result.fail(Failure::run, "run.time_command " + exit.describe());
    try {
        const Dumps dumps = read_dumps(folder, chip);
        result.cycles = dumps.vf_total_cycles() > 0 ? dumps.vf_total_cycles() : dumps.total_cycles();
        result.time_us = static_cast<double>(result.cycles) / chip.clock_mhz;
        result.simulated_demand = dumps.slowest().demand;
    } catch (const InputError& error) {
        result.fail(Failure::run, fmt::format("run.dumps: {}", error.what()));
    }
}

/// A card's profile has no floor, but the case's own bytes set one.
void add_missing_floor(const Project& project, const Case& test_case, CaseResult& result) {
    if (result.launches.size() != 1 || result.launches.front().memory_floor_us > 0 || test_case.inputs.empty()) return;
    const auto bytes = static_cast<double>(test_case.input_bytes() + result.output_bytes);
    result.launches.front().memory_floor_us = bytes / (project.chip.hbm_nominal_gb_per_s * 1e3);
}

/// What goes through a workspace is no part of the case, and another version of the kernel may do without it.
void leave_scratch_out_of_floor(const Project& project, const Case& test_case, CaseResult& result) {
    if (result.launches.size() != 1 || test_case.inputs.empty()) return;
    Launch& launch = result.launches.front();
    const auto is_read_back = [](const npu::BufferUse& use) { return use.bytes_read > 0 && use.bytes_written > 0; };
    if (std::ranges::none_of(launch.buffers, is_read_back)) return;
    double read = 0;
    double written = 0;
    for (const npu::BufferUse& use : launch.buffers) {
        read += static_cast<double>(use.bytes_read);
        if (!is_read_back(use)) written += static_cast<double>(use.bytes_written);
    }
    // A kernel that reads no more than its inputs works in place.
    if (const auto inputs = static_cast<double>(test_case.input_bytes()); read > inputs)
        launch.memory_floor_us = npu::memory_floor_us(project.chip, inputs, written, launch.warm_l2);
}

/// Few programs check their writes, and an output that a full disk has cut short would be cached as a wrong one.
void require_room_in(const fs::path& folder) {
    if (const fs::space_info disk = fs::space(folder); disk.capacity > 0 && disk.available == 0)
        throw InputError("{}: the disk is full; free some of it, or set TMPDIR", folder.string());
}

}  // namespace

std::optional<DType> output_dtype(const Project& project, const Case& test_case, size_t index) {
    const std::vector<DType> stated = stated_output_dtypes(project.config.check, test_case);
    if (!stated.empty()) return stated[std::min(index, stated.size() - 1)];
    return test_case.inputs.empty() ? std::nullopt : std::optional(test_case.inputs.front().dtype);
}

CaseResult result_of(Execution execution, bool needs_kernel) {
    CaseResult result{.findings = std::move(execution.findings),
                      .warnings = std::move(execution.warnings),
                      .launches = std::move(execution.launches),
                      .source = execution.source,
                      .wall_seconds = execution.exit.seconds,
                      .raw_profile = std::move(execution.raw_profile)};
    result.time_us = total(result.launches, &Launch::task_us);
    if (!result.findings.empty()) result.fail(Failure::finding, trim(npu::describe(result.findings.front())));
    if (execution.exit.timed_out) {
        result.fail(Failure::timeout,
                    "the program hangs, or needs a longer --timeout: it " + execution.exit.describe());
    }
    if (!execution.exit.ok()) result.fail(Failure::run, "the program " + execution.exit.describe());
    if (needs_kernel && result.time_us <= 0) result.fail(Failure::no_kernel, "no kernel ran on the device");
    return result;
}

namespace {

Outcome run_once(const WorkUnit& unit, const Project& project, Workspace& workspace, Target& target,
                 bool fresh_is_zero) {
    const Config& config = project.config;
    Outcome outcome{.result = {.id = unit.test_case.id}};
    const Build& build = workspace.build(unit.candidate, unit.test_case);
    if (!build.error.empty()) outcome.result.fail(Failure::build, build.error);
    if (!outcome.result.ok()) return outcome;
    const Stage& stage = workspace.stage(unit.test_case);
    if (!stage.error.empty()) outcome.result.fail(Failure::run, stage.error);
    if (!outcome.result.ok()) return outcome;

    outcome.folder = std::make_shared<ScratchFolder>(workspace.path());
    const fs::path& tree = outcome.folder->path();
    workspace.copies().duplicate(stage.tree, tree);
    for (const auto& [file, text] : unit.candidate) write_file(project.snapshot.root_under(tree) / file, text);
    const Bindings bindings{&unit.test_case, build.executable, stage.inputs, tree};
    const auto output_files = [&] { return project.kind->output_files(project, bindings, workspace.workdir(tree)); };
    const std::vector<fs::path> files = output_files();
    const bool checks = unit.mode != Mode::timing;
    if (!checks && target.can().skip_arithmetic) {
        for (const fs::path& file : files) fs::create_symlink("/dev/null", file);
    }

    const ExperimentFolder experiment(unit, tree);
    const bool needs_captures =
        !project.traits.checks_itself && (files.empty() || !output_dtype(project, unit.test_case, 0));
    RunRequest request{.command = {.folder = workspace.workdir(tree),
                                   .environment = experiment.with_survey(workspace.hooks()),
                                   .timeout_s = unit.timeout_s},
                       .mode = unit.mode,
                       .folder = tree,
                       .capture = checks && needs_captures,
                       .probe = unit.probe,
                       .experiment = experiment.path(),
                       .fresh_is_zero = fresh_is_zero,
                       .trace_non_finite = unit.traces_non_finite};
    project.kind->invoke(project, bindings, request);
    Execution execution = target.run(request);
    require_room_in(tree);
    if (!execution.exit.ok()) blame_full_disk(execution.exit.output);
    workspace.copies().require_intact();
    if (!unit.probe.empty()) return outcome;
    workspace.restore_paths(execution);
    const bool deceives_host = unit.test_case.variation && unit.test_case.variation->deceives_host();
    // A program that checks its results against its own data must now find them wrong.
    if (deceives_host && execution.exit.signal == 0 && !execution.exit.timed_out) execution.exit.code = 0;
    outcome.has_outputs = checks && execution.exit.ok();
    outcome.has_output_files = !files.empty();
    outcome.unwritten = std::move(execution.unwritten);
    if (!outcome.unwritten.empty()) outcome.printed = workspace.with_user_paths(execution.exit.output);
    for (const npu::Capture& capture : execution.captures) {
        if (!capture.dtype.empty())
            outcome.outputs.push_back({capture.file, parse_dtype(capture.dtype).value_or(DType::u8)});
    }
    // The notes of a survey leave the lines' numbers as they are.
    std::vector<npu::Finding> standing =
        take_known_findings(execution, project, unit.candidate.contains(kSurveyFile) ? Sources() : unit.candidate);
    const Exit exit = execution.exit;
    // The framework launches nothing for outputs without elements.
    const bool is_empty = !unit.test_case.outputs.empty() &&
                          std::ranges::max(unit.test_case.outputs, {}, &TensorSpec::elements).elements() == 0;
    outcome.result = result_of(std::move(execution), !config.run.times_itself() && !is_empty);
    project.kind->read_verdict(exit, unit.test_case, outcome.result);
    outcome.result.standing = std::move(standing);
    outcome.result.id = unit.test_case.id;
    outcome.result.trail = experiment.trail();
    if (outcome.has_outputs) collect_outputs(output_files(), project, unit.test_case, outcome);
    if (outcome.has_outputs) outcome.updated_inputs = project.kind->updated_inputs(bindings);
    if (outcome.has_outputs && !deceives_host && !config.check.command.empty()) {
        apply_check_command(workspace.run_script(config.check.command, bindings, tree), outcome.result);
    }
    if (outcome.has_outputs) trace_data_path(bindings, outcome);
    if (outcome.result.ok() && config.run.times_itself() && !unit.test_case.variation) {
        const Exit timed = workspace.run_script(config.run.time_command, bindings, tree);
        if (config.run.dumps.empty()) {
            apply_time_command(timed, outcome.result);
        } else {
            apply_dumps(timed, workspace.workdir(tree) / config.run.dumps, project.chip, outcome.result);
            outcome.result.cause = workspace.with_user_paths(outcome.result.cause);
        }
    }
    (target.can().model_chip ? leave_scratch_out_of_floor : add_missing_floor)(project, unit.test_case, outcome.result);
    return outcome;
}

/// Only further runs can tell. A candidate needs none, as such bytes differ from any reference that has passed.
bool may_use_unwritten(const Outcome& outcome, const WorkUnit& unit, const Project& project) {
    const CaseResult& result = outcome.result;
    if (outcome.unwritten.empty() || unit.mode == Mode::timing || !unit.candidate.empty()) return false;
    if (!result.ok()) return result.failure != Failure::finding && result.failure != Failure::timeout;
    // These judges may leave parts of an output aside.
    const CheckConfig& check = project.config.check;
    if (project.output_checker || !check.command.empty() || project.traits.checks_itself) return false;
    return (check.golden.empty() && check.expected.empty()) || holds_fresh_bytes(outcome);
}

}  // namespace

Outcome run_work_unit(const WorkUnit& unit, const Project& project, Workspace& workspace, Target& target) {
    const auto run = [&](bool fresh_is_zero) { return run_once(unit, project, workspace, target, fresh_is_zero); };
    Outcome outcome = run(false);
    if (may_use_unwritten(outcome, unit, project)) check_unwritten(outcome, run);
    return outcome;
}

}  // namespace asctune
