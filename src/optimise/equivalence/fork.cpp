#include "src/optimise/equivalence/fork.h"

#include "src/source/file_kinds.h"
#include "src/source/tokens.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

/// In the name's own style: ORIGINAL_TILE, kOriginalTile, OriginalKernel, original_add.
std::string kept_name(const std::string& name) {
    const auto is_upper = [](char letter) { return std::isupper(letter) != 0; };
    if (std::ranges::none_of(name, [](char letter) { return std::islower(letter) != 0; })) return "ORIGINAL_" + name;
    if (name.size() > 1 && name[0] == 'k' && is_upper(name[1])) return "kOriginal" + name.substr(1);
    return (is_upper(name[0]) ? "Original" : "original_") + name;
}

std::string renamed(std::string_view code, const Names& names) {
    std::string text(code);
    const std::string source = text;
    const Tokens tokens(source);
    for (size_t i = tokens.size(); i-- > 0;) {
        const std::string name(tokens[i].text);
        const bool is_foreign =
            tokens.is(i - 1, {".", "->"}) || (tokens.is(i - 1, {"::"}) && tokens.is(i - 2, {"AscendC", "std"}));
        if (tokens.is_name(i) && names.contains(name) && !is_foreign)
            text.replace(tokens[i].offset, name.size(), kept_name(name));
    }
    return text;
}

/// The launch, with the call of a template around it if there is one.
const Node& statement_of(const Node& call) {
    const Node* outer = call.parent->kind == Kind::block ? call.parent->parent : nullptr;
    const bool is_dispatch =
        outer != nullptr && outer->kind == Kind::branch && contains((*outer)[0].text, "asctune_shelf::Launch");
    return is_dispatch ? *outer : call;
}

std::string_view with_semicolon(const Node& statement, const Sources& sources) {
    const std::string_view text = sources.at(statement.file);
    const size_t next = text.find_first_not_of(" \t\r\n", statement.end);
    const bool has_one = !statement.text.ends_with(';') && next != std::string::npos && text[next] == ';';
    return text.substr(statement.begin, (has_one ? next + 1 : statement.end) - statement.begin);
}

/// One whose copy would say something twice, or end or launch something.
bool can_be_repeated(const Node& statement) {
    return statement.find(Kind::jump).empty() && !contains(statement.text, "<<<") &&
           !mentions(statement.text, {"printf", "fprintf", "cout", "cerr"});
}

}  // namespace

Fork::Fork(const Syntax& original, const Syntax& plan) : original_(original), plan_(plan) {
    // Generated kernels are launched in place of the original's, and are no counterparts of them.
    if (!original.sources().contains(kDispatchFile))
        std::erase_if(launches_after_, [](const LaunchSite& launch) { return launch.call->file == kDispatchFile; });
}

const Node* Fork::counterpart_of(const Node& call) const {
    if (launches_before_.size() != launches_after_.size()) return nullptr;
    return launches_after_.at(std::ranges::find(launches_before_, &call, &LaunchSite::call) - launches_before_.begin())
        .call;
}

const TopLevel* Fork::counterpart_of(const TopLevel& declaration) const {
    const auto is_namesake = [&](const TopLevel& other) {
        return other.file == declaration.file && other.names == declaration.names;
    };
    auto earlier = std::count_if(before_.data(), &declaration, is_namesake);
    const auto found =
        std::ranges::find_if(after_, [&](const TopLevel& other) { return is_namesake(other) && earlier-- == 0; });
    return found == after_.end() ? nullptr : &*found;
}

/// The plan's launch, after those of the statements before it that give it other values than the original's.
Nodes Fork::statements_for(const Node& call) const {
    const Node& launch = statement_of(*counterpart_of(call));
    Nodes earlier = statements_before(launch);
    std::erase_if(earlier, [](const Node* statement) { return !can_be_repeated(*statement); });
    const Nodes as_they_were = statements_before(call);
    Names different = changed_;
    const auto differs = [&](const Node* statement) {
        return mentions(statement->text, different) ||
               std::ranges::count(as_they_were, statement->text, &Node::text) == 0;
    };
    for (const Node* statement : earlier) {
        if (!differs(statement)) continue;
        // A pointer stays the same, whatever is copied to the memory behind it.
        for (const std::string& name : variables_set_by(*statement)) {
            const auto is_pointer = [](const Node* use) { return use->type->is_pointer(); };
            if (std::ranges::none_of(statement->find(Kind::name, {name}), is_pointer)) different.insert(name);
        }
    }
    Nodes statements = {&launch};
    Names needed = names_in(launch.text);
    std::ranges::reverse(earlier);
    for (const Node* statement : earlier) {
        const Node& node = *statement;
        const Names set = variables_set_by(node);
        const bool is_needed = set.empty()
                                   ? mentions(node.text, needed) && mentions(node.text, {"aclrtMemcpy", "upload"})
                                   : std::ranges::any_of(set, [&](const auto& name) { return needed.contains(name); });
        if (!is_needed || !differs(&node)) continue;
        statements.insert(statements.begin(), &node);
        needed.merge(names_in(node.text));
    }
    return statements;
}

bool Fork::changes(const LaunchSite& launch) const {
    if (counterpart_of(*launch.call) == nullptr) return true;
    const Nodes statements = statements_for(*launch.call);
    return statements.size() > 1 || statements.front()->text != launch.call->text ||
           mentions(launch.call->text, changed_);
}

Names Fork::affected_names() const {
    Names names = changed_;
    for (const LaunchSite& launch : launches_before_) {
        const Node* counterpart = counterpart_of(*launch.call);
        const Nodes now = counterpart == nullptr ? Nodes() : statements_before(statement_of(*counterpart));
        for (const Node* statement : statements_before(*launch.call)) {
            if (mentions(statement->text, names) || std::ranges::count(now, statement->text, &Node::text) == 0)
                names.merge(variables_set_by(*statement));
        }
    }
    return names;
}

std::string Fork::guarded(const Node& call, const std::string& condition) const {
    const std::string indent = indent_of(call, original_.sources());
    const std::string step = indent.starts_with('\t') ? "\t" : "    ";
    const auto inside = [&](std::string_view code) {
        return "\n" + indent + step + replace_all(std::string(code), "\n", "\n" + step);
    };
    std::string tuned;
    for (const Node* statement : statements_for(call)) tuned += inside(with_semicolon(*statement, plan_.sources()));
    if (condition.empty()) return "{" + tuned + "\n" + indent + "}";
    const std::string test = replace_all(renamed(condition, changed_), " && asctune_shelf::Apart",
                                         " &&\n" + indent + step + "asctune_shelf::Apart");
    const std::string text = fmt::format("if ({0}) {{{1}\n{2}}} else {{{3}\n{2}}}", test, tuned, indent,
                                         inside(renamed(with_semicolon(call, original_.sources()), changed_)));
    // An `else` that follows must not find our `if`.
    return call.parent->kind == Kind::branch ? "{ " + text + " }" : text;
}

std::string Fork::host_code(const TopLevel& declaration, const Conditions& conditions) const {
    std::map<size_t, const Node*> calls;
    for (const auto& [call, condition] : conditions) {
        if (call->file == declaration.file && call->begin >= declaration.begin && call->begin < declaration.end)
            calls[call->begin - declaration.begin] = call;
    }
    std::string text;
    size_t done = 0;
    for (const auto& [offset, call] : calls) {
        text += renamed(declaration.text.substr(done, offset - done), changed_) + guarded(*call, conditions.at(call));
        done = offset + with_semicolon(*call, original_.sources()).size();
    }
    return text + renamed(declaration.text.substr(done), changed_);
}

std::optional<Sources> Fork::write(const Conditions& conditions) const {
    const auto has_other_build = [&](const auto& file) {
        return !is_source_file(file.first) && plan_.sources().at(file.first) != file.second;
    };
    if (launches_before_.size() != launches_after_.size() || std::ranges::any_of(original_.sources(), has_other_build))
        return std::nullopt;
    std::vector<Edit> edits;
    const TopLevel* anchor = nullptr;
    for (const TopLevel& declaration : before_) {
        const TopLevel* counterpart = counterpart_of(declaration);
        if (counterpart != nullptr || (anchor != nullptr && anchor->file != declaration.file)) anchor = counterpart;
        if (declaration.launches && counterpart == nullptr) return std::nullopt;
        if (!declaration.launches && !mentions(declaration.text, changed_)) continue;
        // What the plan has dropped goes after the declaration before it.
        const size_t end = anchor != nullptr ? anchor->end : start_of_code(plan_.sources().at(declaration.file));
        if (edits.empty() || edits.back().file != declaration.file || edits.back().offset + edits.back().length != end)
            edits.push_back({declaration.file, end, 0, ""});
        if (declaration.launches) {
            edits.back() = {counterpart->file, counterpart->begin, counterpart->text.size(),
                            host_code(declaration, conditions)};
        } else {
            const std::string copy = renamed(declaration.text, changed_);
            edits.back().text += anchor == nullptr ? copy + "\n" : (contains(copy, "\n") ? "\n\n" : "\n") + copy;
        }
    }
    return apply_edits(plan_.sources(), edits);
}

}  // namespace asctune
