#include "src/shelf/site.h"

namespace asctune {
namespace {

using Kind = Node::Kind;
using Source = Quantity::Source;

bool is_number_type(const std::string& type) {
    static const std::regex kNumber(
        "((un)?signed |long |short )*(int|long|short|char|bool|float|double|_Float16|__bf16)");
    return std::regex_match(type, kNumber);
}

bool has_effects(const Node& call) {
    return std::ranges::any_of(call.arguments(), [](const Node& argument) {
        return !argument.find(Kind::unary, {"++", "--"}).empty() ||
               !argument.find(Kind::binary, {"=", "+=", "-="}).empty();
    });
}

bool is_statement(const Node& call) {
    const Node& parent = *call.parent;
    return parent.kind == Kind::block || parent.is(Kind::other, {"CaseStmt", "DefaultStmt"}) ||
           (parent.is_loop() && parent.body() == &call) ||
           (parent.kind == Kind::branch && &call != parent.children.data());
}

/// Of a literal, or of a constant that is set to one.
std::optional<double> number_of(const Node& node) {
    const Node& bare = node.bare();
    if (bare.kind == Kind::literal) return parse_number(bare.text.substr(0, bare.text.find_first_of("fF")));
    if (bare.is(Kind::unary, {"-"}))
        return number_of(bare[0]) ? std::optional(-number_of(bare[0]).value_or(0)) : std::nullopt;
    const Node* named = bare.declaration;
    const bool is_constant =
        named != nullptr && named->kind == Kind::variable && named->is_const && !named->children.empty();
    return is_constant && !bare.is_inside(*named) ? number_of(named->children.back()) : std::nullopt;
}

class Collector {
public:
    Collector(const Syntax& syntax, const LaunchSite& launch) : syntax_(syntax), site_{launch} {}

    Site run(const Strings& declared, const Strings& macros) {
        const Node& call = *site_.launch.call;
        for (const std::string& expression : declared) add({expression, Source::declared});
        for (const Node& argument : call.arguments()) {
            if (argument.bare().kind != Kind::literal)
                add_value(std::string(argument.text), argument, Source::argument);
        }
        add_variables_around(call);
        for (const std::string& macro : macros) add({.expression = macro, .is_macro = true});
        const Strings template_arguments = split(call[0].text, "<>, \t\r\n");
        for (Quantity& quantity : site_.quantities) {
            if (std::ranges::count(template_arguments, quantity.expression) > 0)
                quantity.source = std::min(quantity.source, Source::template_argument);
        }
        std::ranges::stable_sort(site_.quantities, {}, &Quantity::source);
        read_kernel();
        return std::move(site_);
    }

private:
    void add(Quantity quantity) {
        const auto known = std::ranges::find(site_.quantities, quantity.expression, &Quantity::expression);
        if (known == site_.quantities.end() && !quantity.expression.empty())
            site_.quantities.push_back(std::move(quantity));
    }

    void add_value(const std::string& expression, const Node& node, Source source) {
        const Node* record = node.type.find_first_of("*[") == std::string::npos ? syntax_.record_of(node) : nullptr;
        if (record == nullptr) {
            if (source == Source::argument || is_number_type(node.type)) add({expression, source});
        } else if (contains(record->text, "struct") && !contains(record->text, "private") &&
                   !contains(record->text, "protected")) {
            const bool needs_parentheses =
                node.kind == Kind::unary || node.kind == Kind::choice || node.kind == Kind::cast;
            for (const Node* field : record->children_of(Kind::field))
                add_value((needs_parentheses ? "(" + expression + ")." : expression + ".") + field->name, *field,
                          std::min(source, Source::field));
        }
    }

    void add_declared(const Node& node, bool with_variables) {
        if (node.kind == Kind::declarations) {
            for (const Node& declaration : node.children) add_declared(declaration, with_variables);
        }
        if (node.kind == Kind::type_parameter || node.kind == Kind::alias) {
            const bool is_template = node.kind == Kind::alias && !node.children.empty();
            if (!is_template) add({.expression = node.name, .is_type = true});
        }
        const bool is_value =
            node.kind == Kind::variable || node.kind == Kind::parameter || node.kind == Kind::value_parameter;
        if (is_value && with_variables && node.children_of(Kind::type_parameter).empty())
            add_value(node.name, node, Source::variable);
    }

    /// The nearest come first. A lambda may not have captured the variables around it.
    void add_variables_around(const Node& call) {
        bool is_captured = true;
        for (const Node* inner = &call; inner->parent->parent != nullptr; inner = inner->parent) {
            const Node& scope = *inner->parent;
            for (const Node* earlier = inner; earlier != scope.children.data();)
                add_declared(*--earlier, is_captured || scope.kind == Kind::space);
            is_captured &= !scope.is_function() || !scope.name.empty();
        }
    }

    void read_kernel() {
        const auto is_real = [](const Node& node) { return node.type == "float" || node.type == "double"; };
        for (const Node* function : syntax_.reachable_from(*site_.launch.kernel)) {
            for (const Node* node : function->find(is_real)) {
                const bool compares = node->parent->is(Kind::binary, {"<", ">", "<=", ">=", "==", "!="});
                const bool clamps = node->parent->is(Kind::call, {"min", "max", "fmin", "fmax", "fminf", "fmaxf"});
                site_.compares_floats |= compares || clamps;
                const std::optional<double> number = number_of(*node);
                if (number) site_.numbers.push_back(*number);
                if (number && (compares || clamps)) site_.limits.push_back(*number);
            }
        }
    }

    const Syntax& syntax_;
    Site site_;
};

}  // namespace

std::vector<Site> find_sites(const Syntax& syntax, const std::string& kernel, const Strings& declared,
                             const Strings& macros) {
    std::vector<Site> sites;
    for (const LaunchSite& launch : syntax.launches()) {
        const Strings words = split(replace_all(kernel.substr(0, kernel.find('<')), "::", " "), " ");
        if (launch.kernel->name == words.back() && is_statement(*launch.call) && !has_effects(*launch.call))
            sites.push_back(Collector(syntax, launch).run(declared, macros));
    }
    return sites;
}

std::vector<Edit> surround(const Site& site, const Sources& sources, const std::string& before,
                           const std::string& after) {
    const Node& call = *site.launch.call;
    const std::string& text = sources.at(call.file);
    const size_t length = text.find(';', call.end) + 1 - call.begin;
    const std::string indent = indent_of(call, sources);
    const std::string line_end = contains(text, "\r\n") ? "\r\n" : "\n";
    const std::string step = indent.starts_with('\t') ? "\t" : "    ";
    std::string statement = replace_all(before, "\n", line_end + indent) + line_end + indent + step +
                            replace_all(text.substr(call.begin, length), "\n", "\n" + step) + line_end + indent + after;
    // An `else` that follows must not find our `if`.
    if (call.parent->kind == Kind::branch) statement = "{ " + statement + " }";
    return {{call.file, call.begin, length, statement}};
}

Sources with_notes(const std::vector<Site>& sites, const Sources& sources, bool plain) {
    std::vector<Edit> edits;
    for (const Site& site : sites) {
        std::string notes = fmt::format("{{ {{ ::asctune::dialect::Notes asctune_notes({});\n", &site - sites.data());
        for (const Quantity& quantity : site.quantities) {
            const auto id = &quantity - site.quantities.data();
            if (plain && quantity.source > Source::template_argument) continue;
            const std::string note = quantity.is_type
                                         ? fmt::format("asctune_notes.type<{}>({});\n", quantity.expression, id)
                                         : fmt::format("asctune_notes.value({}, {});\n", id, quantity.expression);
            notes += quantity.is_macro ? fmt::format("#ifdef {}\n{}#endif\n", quantity.expression, note) : note;
        }
        std::ranges::move(surround(site, sources, notes + "}", "}"), std::back_inserter(edits));
        const std::string& file = site.launch.call->file;
        edits.push_back(
            {file, sources.at(file).starts_with("\xEF\xBB\xBF") ? 3U : 0U, 0, "#include <dialect/probe.h>\n"});
    }
    return apply_edits(sources, edits);
}

}  // namespace asctune
