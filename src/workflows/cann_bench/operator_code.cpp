#include "src/workflows/cann_bench/operator_code.h"

#include "src/optimise/generate/calls.h"
#include "src/optimise/generate/graph/interpreter.h"
#include "src/optimise/generate/print/names.h"
#include "src/optimise/generate/print/scalar_code.h"
#include "src/support/templates.h"

namespace asctune {
namespace {

using generator::Expr;
using generator::Plan;
using generator::Trace;
using Role = generator::Tensor::Role;

/// Text from the task, safe behind `//`.
std::string as_comment(const std::string& text) { return replace_all(join(words_in(text), " "), "\\", " "); }

std::string quoted(const std::string& text) { return Json(text).dump(-1, ' ', true, Json::error_handler_t::replace); }

template <typename Item>
size_t place_in(std::vector<Item>& items, const Item& item) {
    const size_t place = std::ranges::find(items, item) - items.begin();
    if (place == items.size()) items.push_back(item);
    return place;
}

/// The members of the generated `Call`, which hold the operator's arguments.
class Members {
public:
    Members(const Task& task, std::span<const Trace> traces) : task_(task) {
        for (const Trace& trace : traces) {
            for (size_t i = 0; i < trace.arguments.size(); ++i) add_tensor(i, trace.arguments[i].front().list >= 0);
        }
        for (const Parameter& parameter : task.parameters) {
            const bool is_real = parameter.type == "float";
            if (parameter.type != "int" && !is_real) continue;
            const std::string type = is_real ? "double" : "int64_t";
            add(parameter.name, parameter.is_list ? "std::vector<" + type + ">" : type,
                fmt::format("args.{}{}({})", is_real ? "real" : "integer", parameter.is_list ? "s" : "",
                            quoted(parameter.name)));
        }
    }

    /// The code for a name that the tracer gave, such as "x.shape[0]" or "begin[1]".
    [[nodiscard]] std::string code_for(const std::string& traced) const {
        const size_t end = std::min(traced.find('['), traced.find(".shape["));
        return members_.at(traced.substr(0, end)) + (end == std::string::npos ? "" : traced.substr(end));
    }

    /// What the trace takes for granted beside the types: ranks, lengths of lists, flags and texts.
    [[nodiscard]] Strings structure_of(const Trace& trace) const {
        Strings conditions;
        for (const generator::Tensor& tensor : trace.graph.tensors) {
            if (tensor.role == Role::input)
                conditions.push_back(fmt::format("{}.rank() == {}", code_for(tensor.name), tensor.shape.size()));
        }
        for (const Parameter& parameter : task_.parameters) {
            if (!parameter.is_tensor() && trace.attributes.contains(parameter.name))
                add_condition(parameter, trace.attributes.at(parameter.name), conditions);
        }
        return conditions;
    }

    [[nodiscard]] size_t tensor_count() const { return tensors_; }

    Strings declarations;
    generator::Names names;

private:
    void add(const std::string& name, const std::string& type, const std::string& value) {
        members_[name] = names.take(name);
        declarations.push_back(fmt::format("const {} {} = {};", type, members_.at(name), value));
    }

    void add_tensor(size_t index, bool is_list) {
        const std::string name = index < task_.inputs.size() ? task_.inputs[index] : fmt::format("x{}", index);
        if (members_.contains(name)) return;
        tensors_ = std::max(tensors_, index + 1);
        add(name, is_list ? "std::vector<Tensor>" : "Tensor",
            fmt::format("args.{}({})", is_list ? "list" : "tensor", index));
    }

    void add_condition(const Parameter& parameter, const std::string& text, Strings& conditions) const {
        // Python's spellings of these are no JSON.
        const Json given = Json::parse(std::regex_replace(text, std::regex("^(NaN|-?Infinity)$"), "0"), nullptr, false);
        const std::string argument = fmt::format("args.text({})", quoted(parameter.name));
        if (given.is_null() || given.is_string()) {
            conditions.push_back(argument + " == " + quoted(given.is_null() ? "none" : given.get<std::string>()));
        } else if (given.is_boolean() || parameter.type == "bool") {
            conditions.push_back(
                fmt::format("{}args.flag({})", given == false || given == 0 ? "!" : "", quoted(parameter.name)));
        } else if (parameter.is_optional) {
            conditions.push_back(argument + " != \"none\"");
        }
        if (given.is_array() && members_.contains(parameter.name))
            conditions.push_back(fmt::format("{}.size() == {}", members_.at(parameter.name), given.size()));
    }

    const Task& task_;
    std::map<std::string, std::string> members_;
    size_t tensors_ = 0;
};

class Writer {
public:
    Writer(const Task& task, std::span<const Trace> traces, const npu::Chip& chip)
        : task_(task), chip_(chip), members_(task, traces), library_(task.function, chip.arch) {}

    /// Adds a plan that suits the trace's own sizes, and one for all others.
    void add(const Trace& trace) {
        const Plan plan = plan_for(trace.graph, trace.example, chip_, {.is_cautious = trace.is_loose});
        add_branch(trace, plan, trace.is_loose ? 2 : 0);
        if (trace.is_loose || plan.graph.guards == trace.graph.guards) return;
        const Plan cautious = plan_for(trace.graph, trace.example, chip_, {.is_cautious = true});
        if (cautious.graph.guards != plan.graph.guards) add_branch(trace, cautious, 1);
    }

    Starter finish(const std::map<std::string, Strings>& obstacles) {
        Starter starter;
        for (const auto& [name, summary] : library_.kernels()) starter.kernels.push_back(name);
        if (!branches_.empty())
            starter.files = shelf_sources(library_.headers(), library_.code(), "The operator's kernels.", chip_);
        Json values = {{"schema", as_comment(task_.schema)}, {"formula", as_comment(task_.formula)},
                       {"uses_shelf", !branches_.empty()},   {"has_open_points", !obstacles.empty()},
                       {"members", members_.declarations},   {"tensors", members_.tensor_count()}};
        for (size_t i = 0; i < branches_.size(); ++i)
            values["branches"].push_back({{"number", i}, {"types", branches_[i].types}, {"body", branches_[i].body}});
        for (auto& [types, choices] : choices_) {
            std::ranges::stable_sort(choices, {},
                                     [](const Choice& choice) { return std::pair(choice.tier, -choice.guards); });
            Strings calls;
            for (const Choice& choice : choices) calls.push_back(choice.call);
            values["dispatch"].push_back({{"types", types}, {"calls", join(calls, ", ")}});
        }
        for (const auto& [obstacle, ids] : obstacles) {
            starter.open_points.push_back(
                fmt::format("a kernel in {} for case {} ({})", kOperatorFile, join(ids, ", "), obstacle));
            values["open_points"].push_back(as_comment(starter.open_points.back()));
        }
        starter.files[kOperatorFile] = generator::wrapped(render("cann_bench/operator.h.in", values));
        starter.files["op_kernel/operator_call.h"] = render("cann_bench/operator_call.h");
        return starter;
    }

private:
    struct Branch {
        std::string types;
        std::string body;
        bool operator==(const Branch&) const = default;
    };

    /// Of those that take a call, the one with the lowest tier and then the most guards gets it.
    struct Choice {
        std::string call;
        int tier = 0;
        std::ptrdiff_t guards = 0;
    };

    /// As `Arguments::types` gives them.
    [[nodiscard]] std::string types_of(const Trace& trace) const {
        Strings arguments(members_.tensor_count(), "none");
        for (size_t i = 0; i < trace.arguments.size(); ++i) {
            Strings names;
            for (const TensorSpec& spec : trace.arguments[i])
                names.emplace_back(spec.present ? npu::name_of(spec.dtype) : "none");
            arguments[i] = join(names, "+");
        }
        return join(arguments, " ");
    }

    void add_branch(const Trace& trace, const Plan& plan, int tier) {
        std::vector<DType> floats;
        std::map<std::string, std::string> made;
        const generator::HostNames host{
            [&](Expr symbol) { return members_.code_for(symbol->name); },
            [&](const generator::Tensor& tensor) {
                return (made.contains(tensor.name) ? made.at(tensor.name) : members_.code_for(tensor.name)) + ".data";
            },
            [&](const generator::Tensor& tensor) {
                const bool varies =
                    is_float(tensor.dtype) && (tensor.role != Role::workspace || tensor.dtype != DType::f32);
                return varies ? fmt::format("T{}", place_in(floats, tensor.dtype))
                              : generator::element_type(tensor.dtype);
            }};
        Strings conditions = members_.structure_of(trace);
        for (const generator::Exprs& guards : {trace.ties, plan.graph.guards}) {
            if (const std::string code = condition_code(guards, host); !code.empty()) conditions.push_back(code);
        }
        Strings lines = {
            fmt::format("if (!({})) return {{}};", conditions.empty() ? "true" : join(conditions, " && "))};
        generator::Names names = members_.names;
        for (const generator::Tensor& tensor : plan.graph.tensors) {
            if (tensor.role == Role::input) continue;
            Strings sizes;
            for (const Expr size : tensor.shape) sizes.push_back(host_code(size, host.symbol).text);
            const std::string type = host.type(tensor);
            lines.push_back(fmt::format(
                "const Tensor {} = args.{}({{{}}}, {});", made[tensor.name] = names.take(tensor.stem()),
                tensor.role == Role::output ? "output" : "workspace", join(sizes, ", "),
                type.starts_with('T') ? "kTypeName<" + type + ">" : quoted(std::string(npu::name_of(tensor.dtype)))));
        }
        lines.emplace_back("return [=, *this](void* stream) {");
        for (const std::string& launch : library_.launches(plan, host)) lines.push_back("    " + launch);
        lines.emplace_back("};");
        Strings parameters;
        Strings arguments;
        for (const DType type : floats) {
            parameters.push_back(fmt::format("typename T{}", parameters.size()));
            arguments.push_back(generator::element_type(type));
        }
        const size_t number = place_in(branches_, {join(parameters, ", "), generator::indented(lines, 2)});
        const std::string call =
            fmt::format("&Call::branch{}{}", number, floats.empty() ? "" : "<" + join(arguments, ", ") + ">");
        std::vector<Choice>& choices = choices_[types_of(trace)];
        if (std::ranges::count(choices, call, &Choice::call) == 0)
            choices.push_back({call, tier, std::ssize(plan.graph.guards) + std::ssize(trace.ties)});
    }

    const Task& task_;
    const npu::Chip& chip_;
    Members members_;
    generator::Library library_;
    std::vector<Branch> branches_;
    std::map<std::string, std::vector<Choice>> choices_;  ///< By the types of the inputs.
};

}  // namespace

Starter write_operator(const Task& task, std::span<const Case> cases, const std::vector<Trace>& traces,
                       const npu::Chip& chip) {
    Writer writer(task, traces, chip);
    std::map<std::string, Strings> obstacles;
    for (size_t i = 0; i < traces.size(); ++i) {
        std::string obstacle = traces[i].obstacle;
        try {
            if (obstacle.empty()) writer.add(traces[i]);
        } catch (const std::domain_error& error) {
            obstacle = error.what();
        }
        if (!obstacle.empty() && i < cases.size()) obstacles[obstacle].push_back(cases[i].id);
    }
    return writer.finish(obstacles);
}

}  // namespace asctune
