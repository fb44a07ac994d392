#include "src/workflows/rounds/contract.h"

#include <fnmatch.h>

#include "src/project/inference.h"
#include "src/source/file_kinds.h"
#include "src/support/toml_section.h"

namespace asctune {
namespace {

constexpr std::string_view kFile = "file ";

bool matches(const fs::path& file, const Strings& patterns) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
        return fnmatch(fs::path(pattern).lexically_normal().c_str(), file.c_str(), FNM_LEADING_DIR) == 0;
    });
}

void add_keys(const toml::table& table, const std::string& prefix, Terms& terms) {
    for (const auto& [key, node] : table) {
        const std::string name = prefix + std::string(key.str());
        if (name == "name" || name == "tune") continue;
        if (const toml::table* inner = node.as_table()) {
            add_keys(*inner, name + ".", terms);
        } else if (node.is_floating_point()) {
            terms[name] = fmt::format("{}", node.ref<double>());
        } else {
            std::ostringstream text;
            text << toml::toml_formatter(node, toml::format_flags::none);
            terms[name] = join(words_in(text.str(), " \n"), " ");
        }
    }
}

Phrase describe(const std::string& name, const std::string& agreed, const std::string& now) {
    if (name.starts_with(kFile)) {
        return phrase("{} belongs to the contract, and is not as it was", "{} 属于测量契约，却已被改动",
                      name.substr(kFile.size()));
    }
    if (name == "cases" || name == "chip")
        return phrase("the {} changed: {}, and now {}", "{} 已改变：原为 {}，现为 {}", name, agreed, now);
    return phrase("{} changed from {} to {}", "{} 由 {} 改为 {}", name, agreed.empty() ? "-" : agreed,
                  now.empty() ? "-" : now);
}

}  // namespace

std::string file_term(const fs::path& file) { return std::string(kFile) + file.string(); }

FileRole role_of(const fs::path& file, const Config& config) {
    static const Strings kNeverRead = {"*.md", "*.log", "*.o", "*.dump", "*.swp", "*~", ".git*", ".clang*"};
    const bool is_judge = file == kConfigFile || file == kCasesFile || matches(file, {config.check.golden});
    if (is_judge || !is_inside(file, ".") || matches(file, config.round.frozen)) return FileRole::contract;
    if (matches(file, config.round.editable)) return FileRole::editable;
    Strings outputs;
    for (const std::string& output : config.run.outputs) outputs.push_back(fs::path(config.run.workdir) / output);
    if (matches(file, config.round.ignored) || matches(file, kNeverRead) || matches(file, outputs))
        return FileRole::ignored;
    return is_source_file(file) ? FileRole::editable : FileRole::contract;
}

Sources editable_sources(const Snapshot& snapshot, const Config& config) {
    Sources editable;
    for (const fs::path& file : snapshot.files) {
        if (role_of(file, config) != FileRole::editable) continue;
        editable[file] = snapshot.sources.contains(file) ? snapshot.sources.at(file) : read_file(snapshot.root / file);
    }
    return editable;
}

Terms terms_of(const Project& project) {
    const Snapshot& snapshot = project.snapshot;
    Terms terms;
    const auto own = snapshot.sources.find(kConfigFile);
    const std::string config =
        own != snapshot.sources.end() ? own->second : infer_config(snapshot, project.cases_file).text;
    add_keys(parse_toml(config, kConfigFile), "", terms);
    std::string cases;
    for (const Case& test_case : project.cases) cases += test_case.id + test_case.key();
    terms["cases"] = fmt::format("{} ({:.12})", project.cases.size(), digest(cases));
    // A bundled chip's figures may improve with asctune. A user's own file could be bent.
    const bool is_bundled = std::ranges::count(npu::chip_names(), project.chip.name) > 0 &&
                            npu::load_chip(project.chip.name).text == project.chip.text;
    terms["chip"] = project.chip.name + (is_bundled ? "" : fmt::format(" ({:.12})", digest(project.chip.text)));
    for (const fs::path& file : snapshot.files) {
        const fs::path path = (snapshot.root / file).lexically_normal();
        if (file == kConfigFile || file == kCasesFile || role_of(file, project.config) != FileRole::contract) continue;
        terms[file_term(file)] = fs::exists(path) ? digest_of_file(path) : "";
    }
    return terms;
}

std::vector<Reason> breaches(const Terms& agreed, const Terms& now) {
    Terms all = agreed;
    for (const auto& [name, value] : now) {
        if (!name.starts_with(kFile) || is_build_file(name.substr(kFile.size()))) all.try_emplace(name);
    }
    std::vector<Reason> reasons;
    for (const auto& [name, value] : all) {
        const std::string present = now.contains(name) ? now.at(name) : "";
        if (present != value) reasons.push_back({"contract", describe(name, value, present)});
    }
    return reasons;
}

void rewind(Project& project, const Terms& agreed, const Sources& baseline) {
    Snapshot& snapshot = project.snapshot;
    const auto is_left_out = [&](const fs::path& file) {
        return file != kConfigFile && file != kCasesFile && !agreed.contains(file_term(file));
    };
    std::erase_if(snapshot.files, is_left_out);
    std::erase_if(snapshot.sources, [&](const auto& source) { return is_left_out(source.first); });
    std::string state = snapshot.root;
    for (const auto& [name, value] : agreed) state += name + value;
    for (const auto& [file, text] : baseline) {
        snapshot.files.insert(file);
        snapshot.sources[file] = text;
        state += file + digest(text);
    }
    snapshot.key = digest(state);
}

Sources changes_from(const Sources& baseline, Sources sources) {
    for (const auto& [file, text] : baseline) {
        if (sources[file] == text) sources.erase(file);
    }
    return sources;
}

std::optional<Reason> unproved_removal(const Strings& removed, const std::string& proof,
                                       const Phrase& how_to_give_one) {
    if (removed.empty() || !trim(proof).empty()) return std::nullopt;
    const std::string calls = join(removed, ", ");
    return Reason{"synchronisation",
                  join({phrase("{} went without an ordering proof", "删除了 {}，却没有 ordering proof", calls),
                        how_to_give_one})};
}

}  // namespace asctune
