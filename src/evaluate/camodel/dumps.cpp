#include "src/evaluate/camodel/dumps.h"

#include <set>

#include "src/evaluate/camodel/instruction_mix.h"
#include "src/support/error.h"

namespace asctune {
namespace {

constexpr std::string_view kStarts = "instr_popped_log.dump";
constexpr std::string_view kEnds = "instr_log.dump";

/// Each dump's path without the ending that tells starts from ends.
std::set<std::string> stems_in(const fs::path& path) {
    std::set<std::string> stems;
    const auto add = [&](const std::string& file) {
        for (const std::string_view ending : {kStarts, kEnds}) {
            if (file.ends_with(ending)) stems.insert(file.substr(0, file.size() - ending.size()));
        }
    };
    if (fs::is_regular_file(path)) add(path);
    if (!fs::is_directory(path)) return stems;
    for (const auto& entry : fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied))
        add(entry.path());
    return stems;
}

void count(std::map<std::string, int64_t, std::less<>>& counts, std::string_view name) {
    constexpr size_t kMostNames = 2000;
    if (const auto known = counts.find(name); known != counts.end()) {
        ++known->second;
    } else if (counts.size() < kMostNames) {
        counts.emplace(name, 1);
    }
}

/// Returns the number of vector functions that start.
int64_t read_starts(const fs::path& file, CoreDump& core) {
    int64_t started = 0;
    core.unread_lines += for_each_record(file, [&](const DumpRecord& record) {
        core.all.first = std::min(core.all.first, record.cycle);
        if (!record.is_vector_function()) return;
        ++started;
        core.vector_functions.first = std::min(core.vector_functions.first, record.cycle);
        core.demand.busy -= static_cast<double>(record.cycle);
        if (core.first_functions.size() < CoreDump::kListedFunctions) core.first_functions.push_back({{record.cycle}});
    });
    return started;
}

void read_ends(const fs::path& file, const npu::Chip& chip, CoreDump& core) {
    InstructionMix mix(chip);
    int64_t instructions = 0;
    core.unread_lines += for_each_record(file, [&](const DumpRecord& record) {
        core.all.last = std::max(core.all.last, record.cycle);
        count(core.by_pipe, record.pipe);
        count(core.by_mnemonic, record.mnemonic);
        mix.add(record);
        if (record.pipe.starts_with("RVEC") && record.mnemonic != "RV_SEND") ++instructions;
        if (!record.is_vector_function()) return;
        core.vector_functions.last = std::max(core.vector_functions.last, record.cycle);
        core.demand.busy += static_cast<double>(record.cycle);
        if (const size_t index = core.function_count++; index < core.first_functions.size()) {
            core.first_functions[index].span.last = record.cycle;
            core.first_functions[index].instructions = instructions;
        }
        instructions = 0;
    });
    core.demand += mix.finish();
}

CoreDump read_core(const std::string& stem, const npu::Chip& chip) {
    const fs::path starts = stem + std::string(kStarts);
    const fs::path ends = stem + std::string(kEnds);
    for (const fs::path& file : {starts, ends}) {
        if (!fs::exists(file)) throw InputError("{} is missing; a time needs both dumps of a core", file.string());
    }
    CoreDump core{.name = fs::path(stem).filename()};
    if (core.name.ends_with('.') || core.name.ends_with('_')) core.name.pop_back();
    const int64_t started = read_starts(starts, core);
    read_ends(ends, chip, core);
    if (started != core.function_count || (started > 0 && core.demand.busy <= 0)) {
        throw InputError(
            "{}: {} vector functions start and {} end, or they end before they start; a dump is cut short, "
            "or the two are of different runs",
            ends.string(), started, core.function_count);
    }
    // Dispatch is the gaps between the functions, and what each spends on filling and draining the pipeline.
    npu::VectorDemand& demand = core.demand;
    const auto total = static_cast<double>(core.vector_functions.cycles());
    demand.functions = static_cast<double>(started);
    const double ramps = demand.functions * (chip.vector_start_cycles + chip.vector_drain_cycles);
    demand.busy = std::clamp(demand.busy - ramps, 0.0, total);
    demand.dispatch = total - demand.busy;
    return core;
}

int64_t cycles_over(const std::vector<CoreDump>& cores, CycleSpan CoreDump::* field) {
    CycleSpan span;
    for (const CoreDump& core : cores)
        span = {std::min(span.first, (core.*field).first), std::max(span.last, (core.*field).last)};
    return span.cycles();
}

}  // namespace

int64_t Dumps::vf_total_cycles() const { return cycles_over(cores, &CoreDump::vector_functions); }
int64_t Dumps::total_cycles() const { return cycles_over(cores, &CoreDump::all); }

const CoreDump& Dumps::slowest() const {
    return *std::ranges::max_element(
        cores, {}, [](const CoreDump& core) { return std::pair(core.vector_functions.cycles(), core.all.cycles()); });
}

bool has_dumps(const fs::path& path) { return !stems_in(path).empty(); }

void remove_dumps(const fs::path& folder) {
    for (const std::string& stem : stems_in(folder)) {
        for (const std::string_view ending : {kStarts, kEnds}) fs::remove(stem + std::string(ending));
    }
}

Dumps read_dumps(const fs::path& path, const npu::Chip& chip) {
    const std::set<std::string> stems = stems_in(path);
    if (stems.empty()) throw InputError("{}: no file here ends in {} or {}", path.string(), kEnds, kStarts);
    Dumps dumps;
    for (const std::string& stem : stems) {
        if (fs::path(stem).parent_path() != fs::path(*stems.begin()).parent_path()) {
            throw InputError("{}: dumps lie in several folders, such as {}; give the folder of one run", path.string(),
                             fs::path(stem).parent_path().string());
        }
    }
    for (const std::string& stem : stems) dumps.cores.push_back(read_core(stem, chip));
    if (dumps.total_cycles() == 0) throw InputError("{}: no instruction both starts and ends here", path.string());
    return dumps;
}

}  // namespace asctune
