#include "src/evaluate/kinds/operator_host.h"

#include "src/evaluate/targets/target.h"
#include "src/source/file_kinds.h"
#include "src/support/error.h"

namespace asctune {
namespace {

constexpr auto kRunner = "asctune-operator";
constexpr auto kAssetGolden = "tests/assets/golden.py";

/// In a repository of operators, headers are also named from its root and from its common/inc.
std::set<fs::path> shared_folders(const Snapshot& snapshot) {
    static const std::regex kInclude(R"re(#\s*include\s*"(\w+/[\w/]+\.h)")re");
    fs::path above = snapshot.root;
    while (above.has_relative_path() && !fs::is_directory(above / "common/inc")) above = above.parent_path();
    std::set<fs::path> folders;
    for (const auto& [file, text] : snapshot.sources) {
        if (!above.has_relative_path() || !file.starts_with("op_") || contains(file, "op_api/")) continue;
        for (std::sregex_iterator match(text.begin(), text.end(), kInclude), end; match != end; ++match) {
            for (const fs::path& folder : {above, above / "common/inc"}) {
                if (fs::exists(folder / match->str(1)) && !fs::exists(toolkit_folder() / "include" / match->str(1)))
                    folders.insert(folder);
            }
        }
    }
    return folders;
}

void configure(Project& project) {
    BuildConfig& build = project.config.build;
    std::ranges::copy(shared_folders(project.snapshot), std::back_inserter(build.include_dirs));
    build.command = {kRunner, "build", ".", std::to_string(static_cast<int>(project.chip.arch))};
    std::ranges::copy(build.flags, std::back_inserter(build.command));
    for (const std::string& define : build.defines) build.command.push_back("-D" + define);
    for (const std::string& folder : build.include_dirs) build.command.push_back("-I" + folder);
    build.executable = ".";
    project.config.run.command = {kRunner, "run", "{exe}", "{call}", "{input_folder}", "{output_folder}"};
    for (const char* file : {"golden.py", kAssetGolden}) {
        std::string& golden = project.config.check.golden;
        if (golden.empty() && project.snapshot.files.contains(file)) golden = file;
    }
}

}  // namespace

OperatorHost::OperatorHost(Project& project, const std::string& soc)
    : user_root_(project.snapshot.root),
      root_(project.snapshot.copy_under(scratch_.path(), {})),
      environment_(make_virtual_target({.soc = soc})->environment()) {
    configure(project);
    run(project.config.build.command);
    definition_ = ask("describe");
    // Tests, examples and the code for other chips come along in every copy, but nothing is looked for in them.
    const Json& layout = definition_["layout"];
    std::erase_if(project.snapshot.sources, [&](const auto& source) {
        const auto lists = [&](const char* key) {
            return std::ranges::count(layout[key].get<Strings>(), source.first) > 0;
        };
        return is_source_file(source.first) && !lists("host_files") && !lists("kernel_files");
    });
}

std::string OperatorHost::snake_name() const {
    static const std::regex kWordStart("([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])");
    return lower(std::regex_replace(definition_["type"].get<std::string>(), kWordStart, "$1$3_$2$4"));
}

void OperatorHost::run(const Strings& arguments) const {
    constexpr double kMostSeconds = 900;
    const Exit exit =
        run_command({.arguments = arguments, .folder = root_, .environment = environment_, .timeout_s = kMostSeconds});
    if (exit.ok()) return;
    blame_full_disk(exit.output);
    throw OperatorError(fmt::format("{}: the operator's host code {}: it {}", user_root_.string(),
                                    arguments[1] == "build" ? "does not build" : "fails",
                                    replace_all(exit.describe(), root_.string(), user_root_.string())));
}

Json OperatorHost::ask(const std::string& question, const Json& argument) const {
    const ScratchFolder folder(scratch_.path());
    const fs::path calls = folder.path() / "calls.json";
    const fs::path reply = folder.path() / "reply.json";
    write_file(calls, to_text(argument));
    run({kRunner, question, ".", reply, argument.is_array() ? calls.string() : to_text(argument)});
    return read_json(reply);
}

std::string refusal_of(const Json& plan) {
    const Json& error = plan.at("error");
    const std::string file = error["file"];
    const std::string place = error["line"] == 0 ? file : fmt::format("{}:{}", file, error["line"].get<int>());
    return (place.empty() ? "" : place + ": ") + trim(error["message"].get<std::string>());
}

}  // namespace asctune
