#include "src/evaluate/kinds/mc2_program.h"

#include <nlohmann/json.hpp>

#include "src/support/shell.h"

namespace asctune {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Mc2Case, shape, ranks, tile_count, launches, is_timed, link_gb_per_s, command)

namespace {

constexpr auto kAttribute = "mc2";
constexpr int kExitRefused = 2;

Mc2Case settings_of(const Case& test_case) { return nlohmann::json::parse(test_case.attributes.at(kAttribute).json); }

fs::path chip_with_links(const Project& project, double gb_per_s, const fs::path& folder) {
    const std::string like = fs::is_regular_file(project.soc) ? fs::absolute(project.soc).string() : project.chip.name;
    fs::path file = folder / fmt::format("link-{}.toml", gb_per_s);
    write_file(file, fmt::format("like = '''{}'''\n[link]\nbandwidth = {{ value = {} }}\n", like, gb_per_s));
    return file;
}

const char* mode_of(const Mc2Case& run) { return run.is_timed ? "perf" : "precision"; }

/// A line with `{rank}` runs once for each rank, all at the same time, and fails if one of them does.
std::string script_for(const Mc2Case& run, const fs::path& executable) {
    std::string line = replace_all(run.command, "{mode}", mode_of(run));
    const std::initializer_list<std::pair<const char*, int64_t>> numbers = {{"{m}", run.shape[0]},
                                                                            {"{k}", run.shape[1]},
                                                                            {"{n}", run.shape[2]},
                                                                            {"{ranks}", run.ranks},
                                                                            {"{tile_count}", run.tile_count},
                                                                            {"{launches}", run.launches}};
    for (const auto& [name, number] : numbers) line = replace_all(line, name, std::to_string(number));
    line = replace_all(line, "{exe}", quoted_for_shell(executable));
    if (!contains(run.command, "{rank}")) return line;
    std::string script = "started=; status=0\n";
    for (int64_t rank = 0; rank < run.ranks; ++rank)
        script += fmt::format("({}\n) & started=\"$started $!\"\n", replace_all(line, "{rank}", std::to_string(rank)));
    return script + "for one in $started; do wait $one || status=$?; done; exit $status";
}

}  // namespace

Case Mc2Case::to_case() const {
    const std::string text = nlohmann::json(*this).dump();
    return {.id = fmt::format("tileCnt {}", tile_count), .attributes = {{kAttribute, {text, text}}}};
}

std::string Mc2Program::configure(Project& project) {
    Program::configure(project);
    project.traits = {.name = "fused operator", .checks_itself = true};
    project.config.run = {};
    project.config.check = {.against_baseline = false, .accepted = project.config.check.accepted};
    project.config.build.arch = "dav-3510";
    return "";
}

void Mc2Program::invoke(const Project& project, const Bindings& bindings, RunRequest& request) const {
    const Mc2Case run = settings_of(*bindings.test_case);
    if (run.command.empty()) {
        std::string words = fmt::format("{} {} {}", fmt::join(run.shape, " "), run.ranks, mode_of(run));
        if (project.snapshot.files.contains(kMc2ConfigFile))
            words += fmt::format(" {} {}", run.tile_count, run.launches);
        request.command.arguments = words_in(words);
        request.command.arguments.insert(request.command.arguments.begin(), bindings.executable);
        request.command.folder = bindings.executable.parent_path();
    } else {
        request.command.arguments = {"sh", "-c", script_for(run, bindings.executable)};
    }
    request.processes = static_cast<uint32_t>(run.ranks);
    if (run.link_gb_per_s > 0) request.chip_file = chip_with_links(project, run.link_gb_per_s, request.folder);
}

void Mc2Program::read_verdict(const Exit& exit, const Case& test_case, CaseResult& result) const {
    if (exit.code == kExitRefused && result.launches.empty() && result.findings.empty()) {
        result.failure = Failure::refused;
        result.cause = trim(first_line(exit.output));
        return;
    }
    const Mc2Case run = settings_of(test_case);
    if (run.is_timed) return;
    result.precision = Precision::pass;
    for (int64_t rank = 0; rank < run.ranks; ++rank) {
        const std::string verdict = fmt::format("rank {}: PASS", rank);
        if (result.outputs.emplace_back(run.command.empty() ? contains(exit.output, verdict) : exit.ok()).passed)
            continue;
        if (run.command.empty())
            result.fail(Failure::precision, fmt::format("the program does not print \"{}\"", verdict));
        result.precision = Precision::fail;
    }
}

}  // namespace asctune
