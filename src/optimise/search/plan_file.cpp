#include "src/optimise/search/plan_file.h"

#include <sstream>

#include "src/support/toml_section.h"

namespace asctune {
namespace {

std::string as_toml(const std::string& text) {
    const toml::value value(text);
    std::ostringstream out;
    out << toml::toml_formatter(value, toml::format_flags::allow_unicode_strings);
    return out.str();
}

std::string as_key(const std::string& name) {
    const auto is_bare = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    return std::ranges::all_of(name, is_bare) ? name : as_toml(name);
}

std::string step_text(const PlanStep& step) {
    if (step.kind == PlanStep::Kind::agent)
        return "\n# A coding agent's changes follow. They are in the plan's diff only.\n";
    std::string text = "\n[[step]]\n";
    if (step.kind == PlanStep::Kind::rewrite)
        text += fmt::format("rewrite = {}\ntarget = {}\n", as_toml(step.name), as_toml(step.target));
    if (step.kind == PlanStep::Kind::shelf) text += fmt::format("template = {}\n", as_toml(step.name));
    if (step.use.least_elements > 0) text += fmt::format("least_elements = {}\n", step.use.least_elements);
    for (const auto& [name, expression] : step.use.bindings)
        text += fmt::format("bindings.{} = {}\n", as_key(name), as_toml(expression));
    if (step.kind != PlanStep::Kind::constants) return text;
    text += "constants = [\n";
    for (const Change& change : step.changes) {
        text += fmt::format("  {{ name = {}, value = {}, file = {}, line = {} }},\n", as_toml(change.name), change.to,
                            as_toml(change.place.file), change.place.line);
    }
    return text + "]\n";
}

Change read_change(Section section) {
    Change change{.name = section.text("name"),
                  .place = {section.text("file"), static_cast<uint32_t>(section.value<int64_t>("line").value_or(0))},
                  .to = section.value<int64_t>("value").value_or(0)};
    section.reject_other_keys();
    if (change.name.empty() || change.to < 1)
        throw InputError("{}: a constant needs a name, and a value from 1 up", section.place());
    return change;
}

WrittenStep read_step(Section section) {
    const std::string rewrite = section.text("rewrite");
    const std::string shelved = section.text("template");
    PlanStep step{.kind = !rewrite.empty()   ? PlanStep::Kind::rewrite
                          : !shelved.empty() ? PlanStep::Kind::shelf
                                             : PlanStep::Kind::constants,
                  .name = rewrite + shelved,
                  .target = section.text("target"),
                  .use = {.least_elements = section.value<int64_t>("least_elements").value_or(0)}};
    Section bindings = section.section("bindings");
    for (const std::string& name : bindings.keys()) step.use.bindings[name] = bindings.text(name);
    for (const Section& constant : section.sections("constants")) step.changes.push_back(read_change(constant));
    section.reject_other_keys();
    if (std::ranges::count(std::array{rewrite.empty(), shelved.empty(), step.changes.empty()}, false) != 1)
        throw InputError("{}: a step has exactly one of `rewrite`, `template` and `constants`", section.place());
    return {step, section.place()};
}

WrittenPlan read_plan(const std::string& text, const fs::path& file) {
    const toml::table table = parse_toml(text, file);
    Section top(table, "", file);
    WrittenPlan plan{verbatim(top.text("goal", file.filename()))};
    for (const Section& step : top.sections("step")) plan.steps.push_back(read_step(step));
    top.reject_other_keys();
    if (plan.steps.empty()) throw InputError("{}: a plan has no [[step]]", file.string());
    return plan;
}

}  // namespace

std::string plan_text(const Plan& plan) {
    std::string text = fmt::format("goal = {}\n", as_toml(plan.goal.en));
    for (const PlanStep& step : plan.steps) text += step_text(step);
    return text;
}

std::vector<WrittenPlan> read_plans(const fs::path& file) {
    constexpr size_t kMostPlans = 3;
    const std::string text = read_bounded(file, kMostDataBytes);
    if (lower(file.extension().string()) == ".toml") return {read_plan(text, file)};
    std::vector<WrittenPlan> plans;
    std::istringstream lines(text);
    std::string fence;
    std::optional<std::string> block;
    size_t number = 0;
    for (std::string line; std::getline(lines, line);) {
        ++number;
        const std::string mark = trim(line);
        if (fence.empty() && mark.starts_with("```")) {
            fence = mark.substr(0, mark.find_first_not_of('`'));
            // Empty lines in front keep the line numbers of messages those of the file.
            if (lower(trim(mark.substr(fence.size()))) == "toml") block = std::string(number, '\n');
        } else if (mark == fence) {
            if (block && !fence.empty()) plans.push_back(read_plan(*std::exchange(block, std::nullopt), file));
            fence.clear();
        } else if (block) {
            *block += line + "\n";
        }
    }
    if (block) throw InputError("{}: the last `toml` block is not closed; end it with {}", file.string(), fence);
    if (plans.empty() || plans.size() > kMostPlans) {
        throw InputError("{}: {} `toml` blocks, but a plan file has 1 to {}; give the one that `asctune analyze` wrote",
                         file.string(), plans.size(), kMostPlans);
    }
    return plans;
}

}  // namespace asctune
