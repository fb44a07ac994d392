#include "src/optimise/generate/dispatch_code.h"

#include "src/optimise/generate/print/names.h"
#include "src/source/file_kinds.h"
#include "src/support/templates.h"

namespace asctune {
namespace {

/// The function that one site calls.
class Function {
public:
    Function(const LaunchScope& site, std::string name, const npu::Chip& chip, generator::Library& library)
        : site_(site), name_(std::move(name)), chip_(chip), library_(library) {}

    void add(const Branch& branch, int64_t least_elements, TemplateUse& use) {
        kinds_ = branch.example;
        TextByName arguments;
        TextByName types;
        for (const auto& [role, tensor] : branch.template_match.tensors) {
            arguments[role] = parameter(branch.arguments.at(role).quantities.front(), "const void*", role);
            types[role] = text_of(branch.types.at(role));
        }
        Strings sizes;
        for (const auto& [role, size] : branch.template_match.sizes)
            sizes.push_back(arguments[role] = text_of(branch.arguments.at(role)));
        for (const auto& [role, scalar] : branch.template_match.scalars)
            arguments[role] = text_of(branch.arguments.at(role));
        std::string code = launch_code(branch, arguments, types, chip_, library_);
        if (code.empty()) return;

        Strings conditions;
        Strings type_conditions;
        for (const Clause& clause : branch.condition)
            (clause.is_on_types ? type_conditions : conditions)
                .push_back(replace_all(text_of(clause), "asctune_shelf::", ""));
        std::erase(sizes, "1");
        if (least_elements > 0 && !sizes.empty())
            conditions.push_back(fmt::format("({}) >= {}", join(sizes, ") * ("), least_elements));
        code = inside("if constexpr", type_conditions, inside("if", conditions, code));
        body_ += indented(code) + "\n";
        std::ranges::copy(conditions, std::back_inserter(type_conditions));
        use.conditions.push_back(join(type_conditions, " && "));
    }

    [[nodiscard]] bool is_empty() const { return body_.empty(); }

    [[nodiscard]] std::string definition() const {
        const Strings types = list(true, [](const Parameter& each) { return "typename " + each.name; });
        const Strings values = list(false, [](const Parameter& each) { return each.type + " " + each.name; });
        return generator::wrapped(
            render("generate/launch.h.in",
                   {{"types", join(types, ", ")}, {"name", name_}, {"values", join(values, ", ")}, {"body", body_}}));
    }

    [[nodiscard]] std::string call() const {
        const auto expression = [&](const Parameter& each) {
            const Quantity& quantity = site_.quantities[each.quantity];
            const bool converts = quantity.is_plain || each.type == "const void*";
            return converts ? quantity.expression : fmt::format("static_cast<{}>({})", each.type, quantity.expression);
        };
        const Strings types = list(true, expression);
        const std::vector<Edit>& settings = site_.launch.settings;
        return fmt::format("asctune_shelf::{}{}({}, {})", name_, types.empty() ? "" : "<" + join(types, ", ") + ">",
                           settings.size() > 2 ? settings[2].text : "nullptr", join(list(false, expression), ", "));
    }

private:
    struct Parameter {
        size_t quantity;
        std::string type;
        std::string name;
    };

    static std::string indented(const std::string& code) { return "    " + replace_all(code, "\n", "\n    "); }
    static std::string inside(const char* keyword, const Strings& conditions, const std::string& code) {
        return conditions.empty()
                   ? code
                   : fmt::format("{} ({}) {{\n{}\n}}", keyword, join(conditions, " && "), indented(code));
    }

    [[nodiscard]] Strings list(bool of_types, const std::function<std::string(const Parameter&)>& text) const {
        Strings texts;
        for (const Parameter& each : parameters_) {
            if ((each.type == "typename") == of_types) texts.push_back(text(each));
        }
        return texts;
    }

    std::string parameter(size_t quantity, const std::string& type, const std::string& name) {
        const auto known = std::ranges::find(parameters_, quantity, &Parameter::quantity);
        if (known != parameters_.end()) return known->name;
        return parameters_.emplace_back(Parameter{quantity, type, type == "typename" ? name : names_.take(name)}).name;
    }

    std::string text_of(const HostExpression& expression) {
        return expression.text([&](size_t quantity) {
            const std::string& spelled = site_.quantities[quantity].expression;
            if (kinds_.has(quantity, LaunchValue::Kind::type)) return parameter(quantity, "typename", spelled);
            const char* type = kinds_.has(quantity, LaunchValue::Kind::buffer) ? "const void*"
                               : kinds_.has(quantity, LaunchValue::Kind::real) ? "float"
                                                                               : "int64_t";
            return parameter(quantity, type, spelled);
        });
    }

    const LaunchScope& site_;
    std::string name_;
    const npu::Chip& chip_;
    generator::Library& library_;
    generator::Names names_;
    std::vector<Parameter> parameters_;
    std::string body_;
    LaunchValues kinds_;
};

/// Beside the toolkit's header, before the user's macros can reach ours. Failing that, after all that precedes the
/// site.
Edit include_for(const LaunchScope& site, const Sources& sources) {
    const Node* outermost = site.launch.call;
    while (outermost->parent->parent->parent != nullptr) outermost = outermost->parent;
    const std::string& file = site.launch.call->file;
    const std::string& text = sources.at(file);
    const size_t toolkit = text.find("kernel_operator.h");
    const bool is_beside = toolkit < outermost->begin;
    const size_t blank = text.rfind(contains(text, "\r\n") ? "\n\r\n" : "\n\n", outermost->begin);
    const size_t line = is_beside                    ? text.find('\n', toolkit)
                        : blank != std::string::npos ? blank
                                                     : text.rfind('\n', outermost->begin);
    const fs::path path = fs::path(kDispatchFile).lexically_relative(fs::path(file).parent_path());
    return {file, line + 1, 0, fmt::format("#include \"{}\"{}", path.string(), contains(text, "\r\n") ? "\r\n" : "\n")};
}

}  // namespace

std::string Recognition::template_name() const {
    for (const Dispatch& dispatch : dispatches) {
        if (!dispatch.branches.empty()) return dispatch.branches.front().template_match.name;
    }
    return "";
}

Shelved write_dispatch(const Recognition& recognition, const Sources& sources, const npu::Chip& chip,
                       int64_t least_elements) {
    TemplateUse use{.least_elements = least_elements};
    const std::string& kernel = recognition.sites.front().launch.kernel->name;
    generator::Library library(
        "shelf_" + (recognition.template_name() == "graph" ? kernel : recognition.template_name()), chip.arch);
    std::set<std::string> including;
    std::vector<Edit> edits;
    std::string code;
    for (size_t index = 0; index < recognition.sites.size(); ++index) {
        const LaunchScope& site = recognition.sites[index];
        Function function(site, code.empty() ? "Launch" : fmt::format("Launch{}", index + 1), chip, library);
        for (const Branch& branch : recognition.dispatches[index].branches) {
            function.add(branch, least_elements, use);
            for (const auto& [role, bound] : branch.arguments) {
                const bool is_literal = bound.quantities.empty() && branch.template_match.scalars.contains(role);
                if (!is_literal)
                    use.bindings[role] = bound.text([&](size_t id) {
                        const std::string& spelled = site.quantities[id].expression;
                        return bound.pattern != "{}" && contains(spelled, " ") ? "(" + spelled + ")" : spelled;
                    });
            }
        }
        if (function.is_empty()) continue;
        code += function.definition();
        std::ranges::move(surround(site, sources, "if (!" + function.call() + ") {", "}"), std::back_inserter(edits));
        if (including.insert(site.launch.call->file).second) edits.push_back(include_for(site, sources));
    }
    if (use.conditions.size() > 1) use.bindings.clear();  // Each branch has its own.
    if (code.empty()) return {};
    for (const auto& [name, summary] : library.kernels()) use.forms.push_back({name, summary});
    if (recognition.template_name() == "matmul") use.forms.push_back({"shelf_matmul", {"always", "总是"}});
    Sources files = shelf_sources(
        library.headers(), library.code() + code,
        fmt::format("Generated kernels, which run wherever they were seen to do what {} does.", kernel), chip);
    for (const auto& [file, text] : files) {
        if (is_shelf_template(file)) use.files.push_back(file);
    }
    files.merge(apply_edits(sources, edits));
    return {files, use};
}

}  // namespace asctune
