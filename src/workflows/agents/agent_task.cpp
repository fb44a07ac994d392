#include "src/workflows/agents/agent_task.h"

#include "src/optimise/generate/catalogue.h"
#include "src/source/file_kinds.h"
#include "src/support/error.h"
#include "src/workflows/agents/brief.h"
#include "src/workflows/rounds/change.h"

namespace asctune {
namespace {

Sources template_texts() {
    Sources texts;
    for (const auto& entry : shelf_templates()) texts.merge(shelf_files(headers_of(entry)));
    return texts;
}

Exit run_agent(const AgentOptions& options, const fs::path& folder) {
    const std::string prompt = fmt::format("Read {} in the current folder, and do what it says.", kTaskFile);
    const fs::path task = folder / kTaskFile;
    Strings arguments;
    for (const std::string& word : options.command)
        arguments.push_back(replace_all(replace_all(word, "{prompt}", prompt), "{task}", task.string()));
    if (arguments == options.command) arguments.push_back(prompt);
    const std::string path =
        fs::canonical("/proc/self/exe").parent_path().string() + ":" + environment_variable("PATH");
    return run_command({.arguments = arguments,
                        .folder = folder,
                        .environment = {{"PATH", path}, {"PWD", folder}, {"OLDPWD", folder}},
                        .timeout_s = options.timeout_s});
}

}  // namespace

Strings agent_command(const std::string& text) {
    Strings words = split_command(text);
    for (std::string& word : words) {
        const bool is_on_path = &word == &words.front() && !contains(word, "/");
        std::error_code too_long;
        if (!is_on_path && fs::is_regular_file(word, too_long)) word = fs::absolute(word);
    }
    const auto program = words.empty() ? std::nullopt : find_program(words.front());
    if (!program || !fs::is_regular_file(*program)) throw InputError("--agent: `{}` names no program", text);
    return words;
}

AgentTask::AgentTask(Plan plan, const Project& project)
    : plan_(std::move(plan)), project_(project), start_(editable_sources(project.snapshot, project.config)) {
    for (const auto& [file, text] : plan_.candidate) {
        if (role_of(file, project.config) == FileRole::editable) start_[file] = text;
    }
    for (const auto& [file, text] : template_texts()) write_file(copy_.path() / kTemplatesFolder / file, text);
    for (const auto& [file, text] : start_) write_file(copy_.path() / file, text);
}

Sources AgentTask::collect(std::vector<Reason>& reasons) const {
    const Sources templates = template_texts();
    Sources source;
    for (const fs::path& file : take_snapshot(copy_.path()).files) {
        const FileRole role = role_of(file, project_.config);
        const bool is_reference = file.parent_path() == kTemplatesFolder && templates.contains(file.filename());
        if (!is_inside(file, ".") || (is_reference && !start_.contains(file))) continue;
        if (role == FileRole::editable) source[file] = read_file(copy_.path() / file);
        // Any other new file is the agent's scratch, and is left behind.
        const bool is_known = project_.snapshot.files.contains(file) || file == kConfigFile || file == kCasesFile;
        if (role == FileRole::contract && is_known) {
            reasons.push_back({"contract", phrase("{} belongs to the contract; delete your copy of it",
                                                  "{} 属于测量契约；请删除你写的副本", file.string())});
        }
        const auto original = templates.find(file.filename());
        if (is_shelf_template(file) && original != templates.end() && source[file] != original->second &&
            !(start_.contains(file) && start_.at(file) == source[file])) {
            reasons.push_back(
                {"template", phrase("{} must stay as it is on the shelf", "{} 必须与货架模板一致", file.string())});
        }
    }
    return source;
}

std::optional<Version> AgentTask::take_turn(const AgentOptions& options, const Study& study) {
    ++turns;
    write_file(copy_.path() / kTaskFile, brief_for(plan_, study, std::exchange(failures, {})));
    if (const Exit exit = run_agent(options, copy_.path()); !exit.ok()) {
        failures = {fmt::format("{}: the agent {}", exit.timed_out ? "timeout" : "agent", exit.describe())};
        is_over = true;
        return std::nullopt;
    }
    std::vector<Reason> reasons;
    const Sources source = collect(reasons);
    const fs::path proof_file = copy_.path() / kProofFile;
    const std::string proof = fs::is_regular_file(proof_file) ? trim(read_file(proof_file)) : "";
    if (const auto reason = unproved_removal(removed_synchronisation(start_, source), proof,
                                             phrase("write it into {}", "请写入 {}", kProofFile))) {
        reasons.push_back(*reason);
    }
    for (const Reason& reason : reasons) failures.push_back(reason.in(Language::en));
    if (!failures.empty()) return std::nullopt;
    Candidate changed = changes_from(start_, source);
    if (changed.empty()) {
        failures = {"agent: it changed no source"};
        is_over = true;
        return std::nullopt;
    }
    Strings files;
    for (const auto& [file, text] : changed) files.push_back(file);
    const Phrase verified = {"verified on every case, and compared with the original on other inputs",
                             "已在全部 case 上验证，并在其他输入上与原 kernel 比对"};
    return plan_.then(std::move(changed),
                      {.kind = PlanStep::Kind::agent,
                       .name = fs::path(options.command.front()).filename(),
                       .title = {"A coding agent's changes", "编码 agent 的改动"},
                       .what = verbatim(join(files, ", ")),
                       .argument = proof.empty() ? verified
                                                 : join({verified, phrase("the agent's ordering proof: {}",
                                                                          "agent 给出的顺序证明：{}", proof)})});
}

}  // namespace asctune
