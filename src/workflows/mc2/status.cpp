#include "src/workflows/mc2/status.h"

#include "src/workflows/mc2/environment.h"
#include "src/workflows/mc2/gates.h"

namespace asctune::mc2 {
namespace {

using State = Gate::State;
using Standing = std::pair<State, Phrase>;

constexpr size_t kMostFixRounds = 3;

const char* name_of(State state) { return std::array{"pass", "fail", "pending"}.at(static_cast<size_t>(state)); }

/// Each review that follows a failed one ends a round of fixes. They count from the last pass.
size_t fix_rounds(const History& history) {
    if (history.reviews.empty()) return 0;
    const auto before_last = history.reviews.rbegin() + 1;
    return std::find_if(before_last, history.reviews.rend(), [](const Outcome& review) { return review.passed; }) -
           before_last;
}

/// Null if the sources have changed since.
const Outcome* current(const Operator& project, const std::vector<Outcome>& outcomes) {
    return !outcomes.empty() && outcomes.back().sources == project.key() ? &outcomes.back() : nullptr;
}

Standing unless(const Faults& faults, State state, const Phrase& otherwise) {
    return faults.empty() ? Standing{State::pass, otherwise} : Standing{state, join(faults)};
}

Standing as_found_by(const char* command, const Operator& project, const std::vector<Outcome>& outcomes) {
    if (const Outcome* last = current(project, outcomes))
        return {last->passed ? State::pass : State::fail, last->summary};
    if (outcomes.empty()) return {State::pending, phrase("run `asctune mc2 {}`", "请运行 `asctune mc2 {}`", command)};
    return {State::pending, phrase("the sources have changed; run `asctune mc2 {}` again",
                                   "源码已改动，请重新运行 `asctune mc2 {}`", command)};
}

Standing development(Operator& project) {
    if (const Faults breaches = breaches_of_order(project); !breaches.empty()) return {State::fail, join(breaches)};
    const Strings changed = changed_files(project);
    const Phrase files = changed.empty() ? Phrase{"no file differs from the base", "与基底工程相同"}
                                         : phrase("changed: {}", "已修改：{}", join(changed, ", "));
    const Outcome* const review = current(project, project.history.reviews);
    if (review == nullptr)
        return {State::pending,
                join({files, {"`asctune mc2 review` builds and checks it", "由 `asctune mc2 review` 编译并检查"}})};
    if (!review->works)
        return {State::fail,
                join({files, {"the review did not see it build and run right", "审查中未能编译并正确运行"}})};
    return {State::pass, join({files, {"it builds, and is right on every rank", "编译通过，各 rank 精度正确"}})};
}

Standing fix_loop(const History& history) {
    if (history.reviews.empty()) return {State::pending, {"only after a failed review", "仅在审查 FAIL 后进行"}};
    if (fix_rounds_are_used_up(history)) return {State::fail, stop_and_ask()};
    return {history.reviews.back().passed ? State::pass : State::pending,
            phrase("{} of {} fix rounds used", "已用 {} / {} 轮修复", fix_rounds(history), kMostFixRounds)};
}

}  // namespace

bool fix_rounds_are_used_up(const History& history) {
    return fix_rounds(history) >= kMostFixRounds && !history.reviews.back().passed;
}

Phrase stop_and_ask() {
    return phrase("the limit of {} fix rounds is reached; stop, and ask the operator's owner how to go on",
                  "已达 {} 轮修复上限；请停止并询问算子负责人", kMostFixRounds);
}

std::vector<Gate> gates_of(Operator& project) {
    std::vector<Gate> gates;
    // No step is skipped: one that would pass waits for those before it.
    std::string first_open;
    const auto add = [&](const char* id, const Phrase& title, const Standing& standing) {
        Gate& gate = gates.emplace_back(Gate{id, title, standing.first, standing.second});
        if (gate.state != State::pass && first_open.empty()) first_open = id;
        if (gate.state != State::pass || first_open.empty()) return;
        gate.state = State::pending;
        gate.evidence = phrase("step {} comes first", "请先完成 Step {}", first_open);
    };
    Faults design = unfilled(project, {"DESIGN.md", "PLAN.md"});
    std::ranges::copy(unconfirmed_red_lines(project), std::back_inserter(design));
    add("1", {"Environment", "环境检查"},
        unless(environment_faults(project.root), State::fail, {"all_passed is true", "all_passed 为 true"}));
    add("2", {"Design", "设计"},
        unless(design, State::pending, {"the three red lines are confirmed", "三大约束已确认"}));
    add("2.5", {"Walkthrough", "设计串讲"},
        unless(unfilled(project, {"WALKTHROUGH.md"}), State::pending, {"it is filled in", "已填写"}));
    add("3", {"Development", "开发"}, development(project));
    add("4", {"Review", "审查"}, as_found_by("review", project, project.history.reviews));
    add("5", {"Fix loop", "修复循环"}, fix_loop(project.history));
    add("6", {"Performance", "性能验收"}, as_found_by("scan", project, project.history.scans));
    std::vector<Phrase> report = {verbatim(project.root)};
    for (const auto* outcomes : {&project.history.reviews, &project.history.scans}) {
        if (!outcomes->empty()) report.push_back(outcomes->back().summary);
    }
    add("7", {"Report", "完成汇报"}, {State::pass, join(report)});
    return gates;
}

Document status_document(const std::vector<Gate>& gates, Language language) {
    Document document(language);
    std::vector<Strings> rows;
    rows.reserve(gates.size());
    for (const Gate& gate : gates)
        rows.push_back({gate.id, document.tr(gate.title), name_of(gate.state), document.tr(gate.evidence)});
    document.table({{"Step", "Step"}, {"", ""}, {"Gate", "门禁"}, {"Evidence", "依据"}}, rows);
    return document;
}

Json status_json(const Operator& project, const std::vector<Gate>& gates) {
    Json steps = Json::array();
    for (const Gate& gate : gates)
        steps.push_back({{"id", gate.id},
                         {"name", gate.title.en},
                         {"status", name_of(gate.state)},
                         {"evidence", gate.evidence.en}});
    return {{"steps", steps}, {"fix_rounds", fix_rounds(project.history)}, {"changed_files", changed_files(project)}};
}

}  // namespace asctune::mc2
