#include "src/workflows/mc2/gates.h"

#include <set>

#include "src/source/file_kinds.h"
#include "src/workflows/mc2/environment.h"

namespace asctune::mc2 {
namespace {

const Strings& design_documents() {
    static const Strings kNames = {"DESIGN.md", "PLAN.md"};
    return kNames;
}

Strings lines_of(const fs::path& file) { return fs::is_regular_file(file) ? split(read_file(file), "\n") : Strings{}; }

bool is_ticked(const std::string& line) {
    // The template's own instruction shows both marks.
    return contains(line, "✅") != contains(lower(line), "[x]");
}

Sources base_of(const Operator& project) {
    return fs::is_directory(project.root / kBase) ? read_sources(project.root / kBase) : project.sources;
}

/// Whether a file was last written before each of the design's documents was.
bool predates_design(const Operator& project, const std::string& file) {
    return project.sources.contains(file) && std::ranges::all_of(design_documents(), [&](const std::string& name) {
               return fs::last_write_time(project.root / file) < fs::last_write_time(project.root / "docs" / name);
           });
}

}  // namespace

Faults unfilled(const Operator& project, const Strings& documents) {
    Faults faults;
    for (const std::string& name : documents) {
        const fs::path file = project.root / "docs" / name;
        const Strings lines = lines_of(file);
        const auto is_prompt = [](const std::string& line) { return trim(line).starts_with("TODO"); };
        const auto is_text = [](const std::string& line) {
            const std::string text = trim(line.starts_with("\xEF\xBB\xBF") ? line.substr(3) : line);
            return !text.empty() && !text.starts_with('#');
        };
        if (const auto prompt = std::ranges::find_if(lines, is_prompt); prompt != lines.end()) {
            faults.push_back(
                phrase("docs/{}:{}: a TODO is left", "docs/{}:{}：尚有 TODO 未填写", name, prompt - lines.begin() + 1));
        } else if (!fs::is_regular_file(file)) {
            faults.push_back(phrase("docs/{} is missing", "缺少 docs/{}", name));
        } else if (std::ranges::none_of(lines, is_text)) {
            faults.push_back(phrase("docs/{} has no text", "docs/{} 没有内容", name));
        }
    }
    return faults;
}

Faults unconfirmed_red_lines(const Operator& project) {
    constexpr ptrdiff_t kRedLines = 3;
    const ptrdiff_t ticks = std::ranges::count_if(lines_of(project.root / "docs/DESIGN.md"), is_ticked);
    if (ticks >= kRedLines) return {};
    return {phrase("docs/DESIGN.md confirms {} of the three red lines with ✅ or [x]",
                   "docs/DESIGN.md 的三大约束中只有 {} 项以 ✅ 或 [x] 确认", ticks)};
}

Strings changed_files(const Operator& project) {
    const Sources base = base_of(project);
    std::set<std::string> changed;
    for (const auto& [these, those] : {std::pair{&base, &project.sources}, {&project.sources, &base}}) {
        for (const auto& [file, text] : *these) {
            const auto other = those->find(file);
            // A checkout on Windows changes every line's end.
            if (other == those->end() || replace_all(other->second, "\r", "") != replace_all(text, "\r", ""))
                changed.insert(file);
        }
    }
    changed.erase(kConfigFile);
    return {changed.begin(), changed.end()};
}

Faults breaches_of_order(Operator& project) {
    History& history = project.history;
    const Strings changed = changed_files(project);
    const bool gates_pass = environment_faults(project.root).empty() && unfilled(project, design_documents()).empty() &&
                            unconfirmed_red_lines(project).empty();
    // A file stays at fault until it has been put back.
    Strings early;
    for (const std::string& file : changed) {
        const bool is_known = std::ranges::count(history.changed_early, file) > 0;
        if (is_source_file(file) && !history.design_passed &&
            (is_known || !gates_pass || predates_design(project, file)))
            early.push_back(file);
    }
    const bool design_passed = history.design_passed || (gates_pass && early.empty());
    if (early != history.changed_early || design_passed != history.design_passed) {
        history.changed_early = early;
        history.design_passed = design_passed;
        project.save_history();
    }
    Faults faults;
    if (!early.empty()) {
        faults.push_back(phrase(
            "{} changed before the environment and design gates had passed; copy the original back from {}, pass "
            "them, run `mc2 status`, and then make the change",
            "{} 在环境与设计门禁通过之前已被修改；请从 {} 恢复原文件，通过门禁并运行 `mc2 status` 后再修改",
            join(early, ", "), kBase));
    }
    const Sources base = base_of(project);
    for (const std::string& file : changed) {
        if (base.contains(file) && contains(base.at(file), "[REUSE]"))
            faults.push_back(phrase("{} is marked [REUSE], but has changed", "{} 标记为 [REUSE]，却已被修改", file));
    }
    return faults;
}

}  // namespace asctune::mc2
