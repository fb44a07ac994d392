#include "src/optimise/generate/calls.h"

#include "src/optimise/generate/graph/rewrite.h"
#include "src/optimise/generate/print/names.h"
#include "src/source/file_kinds.h"
#include "src/support/templates.h"

namespace asctune {
namespace {

using generator::Expr;

bool is_literal(Expr symbol, const Branch& branch) { return branch.arguments.at(symbol->name).quantities.empty(); }

/// The scalars that are the same in every launch become numbers, which the kernel spells out.
generator::Graph with_literals(const Branch& branch) {
    generator::Graph graph = branch.template_match.graph;
    generator::Replacements numbers;
    for (const Expr symbol :
         find_all(roots_of(graph.stores), [](Expr each) { return each.is(generator::Op::symbol); })) {
        if (branch.template_match.scalars.contains(symbol->name) && is_literal(symbol, branch))
            numbers[symbol] = convert(symbol->type, branch.template_match.scalars.at(symbol->name));
    }
    for (generator::Store& store : graph.stores)
        store = changed(store, [&](Expr each) { return replace(each, numbers); });
    return graph;
}

/// One for each example that needs its own, from the most special. The user's kernel serves where none does.
std::vector<generator::Plan> plans_for(const Branch& branch, const npu::Chip& chip) {
    const generator::Graph graph = with_literals(branch);
    std::vector<generator::Plan> plans;
    for (const generator::Symbols& example : branch.examples) {
        generator::Plan plan;
        try {
            plan = plan_for(graph, example, chip, {.has_workspace = false});
        } catch (const std::domain_error&) {
            continue;
        }
        std::erase_if(plan.graph.guards, [&](Expr guard) {
            return generator::find_all(
                       {guard}, [&](Expr each) { return each.is(generator::Op::symbol) && !is_literal(each, branch); })
                .empty();
        });
        const auto has_same_guards = [&](const generator::Plan& other) {
            return other.graph.guards == plan.graph.guards;
        };
        // Threads need a guard on the size of each tensor, and the scalar unit gains nothing.
        const bool is_unfit =
            (chip.arch == npu::Arch::dav2201 || branch.template_match.has_open_table) && plan.has_threads();
        if (!is_unfit && plan.graph.tensors.size() == graph.tensors.size() &&
            std::ranges::none_of(plans, has_same_guards))
            plans.push_back(std::move(plan));
    }
    std::ranges::stable_sort(plans, std::greater(),
                             [](const generator::Plan& plan) { return plan.graph.guards.size(); });
    return plans;
}

}  // namespace

std::string launch_code(const Branch& branch, const TextByName& arguments, const TextByName& types,
                        const npu::Chip& chip, generator::Library& library) {
    if (branch.template_match.name == "matmul") {
        library.include("matmul.h");
        const auto of = [&](const char* name) { return arguments.at(name); };
        return fmt::format("Matmul<{}, {}, {}>(CardSettings(), stream, {}, {}, {}, {}, {}, {});\nreturn true;",
                           types.at("y"), types.at("a"), branch.template_match.is_transposed, of("m"), of("n"), of("k"),
                           of("y"), of("a"), of("b"));
    }
    const generator::HostNames host{[&](Expr symbol) {
                                        return contains(arguments.at(symbol->name), " ")
                                                   ? "(" + arguments.at(symbol->name) + ")"
                                                   : arguments.at(symbol->name);
                                    },
                                    [&](const generator::Tensor& tensor) { return arguments.at(tensor.name); },
                                    [&](const generator::Tensor& tensor) {
                                        return tensor.dtype == DType::boolean ? "uint8_t" : types.at(tensor.name);
                                    }};
    Strings blocks;
    for (const generator::Plan& plan : plans_for(branch, chip)) {
        Strings lines = library.launches(plan, host);
        lines.emplace_back("return true;");
        const std::string condition = condition_code(plan.graph.guards, host);
        blocks.push_back(condition.empty() ? join(lines, "\n")
                                           : fmt::format("if ({}) {{\n{}}}", condition, generator::indented(lines, 1)));
    }
    return join(blocks, "\n");
}

Sources shelf_sources(Strings headers, const std::string& code, const std::string& purpose, const npu::Chip& chip) {
    Sources files;
    headers.insert(headers.end(), {"guards.h", "platform.h"});
    for (const auto& [name, text] : shelf_files(headers)) files[fs::path(kShelfFolder) / name] = text;
    Json knobs = Json::array();
    for (const auto& [name, values] : shelf_knobs()) knobs.push_back({{"name", name}, {"value", values.front()}});
    files[kDispatchFile] = render("generate/dispatch.h.in", {{"purpose", purpose},
                                                             {"headers", headers},
                                                             {"knobs", knobs},
                                                             {"chip", chip.name},
                                                             {"l2_mib", chip.l2_bytes >> 20},
                                                             {"l0c_kib", chip.l0c_bytes >> 10},
                                                             {"code", code}});
    return files;
}

}  // namespace asctune
