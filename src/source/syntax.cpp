#include "src/source/syntax.h"

#include <nlohmann/json.hpp>
#include <set>

#include "src/source/file_kinds.h"
#include "src/source/tokens.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

Kind kind_named(const std::string& name) {
    static const Strings kNames = split(
        "empty other space record function kernel vector_function type_parameter value_parameter parameter variable "
        "field alias initializer block declarations for_loop loop branch jump name member call subscript unary binary "
        "choice parentheses cast literal list",
        " ");
    return static_cast<Kind>(std::ranges::find(kNames, name) - kNames.begin());
}

class UnitReader {
public:
    UnitReader(const Sources& sources, const fs::path& root) : sources_(sources), root_(root) {}

    void read(const nlohmann::json& tree, Node& unit) {
        for (const std::string path : tree.at("files")) files_.push_back(fs::relative(path, root_));
        read_children(tree.at("nodes"), unit);
        for (const auto& [node, id] : references_) {
            if (declarations_.contains(id)) node->declaration = declarations_.at(id);
        }
    }

private:
    void read_children(const nlohmann::json& list, Node& parent) {
        parent.children.resize(list.size());
        for (size_t i = 0; i < list.size(); ++i) {
            parent.children[i].parent = &parent;
            read_node(list[i], parent.children[i]);
        }
    }

    void read_node(const nlohmann::json& json, Node& node) {
        node.kind = kind_named(json.at("kind"));
        node.name = json.at("name");
        node.type = json.value("type", "");
        node.is_const = json.value("constant", false);
        node.is_reference = json.value("reference", false);
        node.in_macro = json.value("in_macro", false);
        if (json.contains("value")) node.value = json["value"].get<int64_t>();
        if (json.contains("place")) read_place(json["place"], node);
        if (json.contains("children")) read_children(json["children"], node);
        if (json.contains("refers")) references_.emplace_back(&node, json["refers"]);
        if (json.contains("id") && (node.body() != nullptr || !declarations_.contains(json["id"])))
            declarations_[json["id"]] = &node;
        if (node.kind == Kind::call) node.name = node[0].name;
    }

    void read_place(const nlohmann::json& place, Node& node) const {
        const auto source = sources_.find(files_.at(place[0]));
        if (source == sources_.end() || place[2] < place[1] || place[2] > source->second.size()) return;
        if (!is_shelf_template(source->first)) node.file = source->first;
        node.begin = place[1];
        node.end = place[2];
        node.line = place[3];
        node.text = std::string_view(source->second).substr(node.begin, node.end - node.begin);
    }

    const Sources& sources_;
    const fs::path& root_;
    Strings files_;
    std::map<int64_t, const Node*> declarations_;
    std::vector<std::pair<Node*, int64_t>> references_;
};

void visit(Node& node, const std::function<void(Node&)>& visitor) {
    for (Node& child : node.children) visit(child, visitor);
    visitor(node);
}

/// `__aicore__` leaves no trace in the tree, and templates leave calls open, so this follows the names that kernels
/// use.
void mark_device_functions(Node& root) {
    std::set<std::string> used;
    for (bool has_grown = true; std::exchange(has_grown, false);) {
        visit(root, [&](Node& node) {
            if (!node.is_function() || node.is_for_device) return;
            const bool is_used = used.contains(node.name.substr(0, node.name.find('<')));
            const std::string text(node.text);
            if (node.kind == Kind::function && !is_used && !contains(text.substr(0, text.find('{')), "__aicore__"))
                return;
            node.is_for_device = has_grown = true;
            const Tokens tokens(text);
            for (size_t i = 0; i < tokens.size(); ++i) {
                if (tokens.is_name(i)) used.emplace(tokens[i].text);
            }
        });
    }
}

const Node& unit_of(const Node& node) { return node.parent->parent == nullptr ? node : unit_of(*node.parent); }

/// The only member with this name. A function that is defined outside its class is that definition.
const Node* member_named(const Node& record, const std::string& name) {
    const auto is_named = [&](const Node& node) { return node.name == name; };
    if (std::ranges::count_if(record.children, is_named) != 1) return nullptr;
    const Node& member = *std::ranges::find_if(record.children, is_named);
    if (!member.is_function() || member.body() != nullptr) return &member;
    const Nodes definitions = unit_of(record).find([&](const Node& node) {
        const std::string_view head =
            node.body() == nullptr ? "" : node.text.substr(0, node.body()->begin - node.begin);
        return node.is_function() && node.name == name && contains(head, record.name);
    });
    return definitions.size() == 1 ? definitions.front() : &member;
}

std::vector<Edit> launch_settings(const Node& call) {
    const size_t start = call.text.find("<<<");
    const size_t stop = call.text.find(">>>", start);
    if (stop == std::string::npos) return {};
    // With brackets in place of the last `<` and the first `>`, the settings are a list like any other.
    const std::string list = "(" + std::string(call.text.substr(start + 3, stop - start - 3)) + ")";
    const Tokens tokens(list);
    std::vector<Edit> settings;
    for (const TokenRange& item : tokens.items(0)) {
        const size_t first = tokens[item.first].offset;
        const size_t length = tokens[item.end - 1].offset + tokens[item.end - 1].text.size() - first;
        settings.push_back({call.file, call.begin + start + 2 + first, length, list.substr(first, length)});
    }
    return settings;
}

}  // namespace

Syntax::Syntax(Sources sources, const fs::path& root, const fs::path& trees) : sources_(std::move(sources)) {
    std::map<std::string, nlohmann::json> units;  // By the names of their files, so that the order never changes.
    for (const fs::directory_entry& file : fs::directory_iterator(trees)) {
        nlohmann::json tree = nlohmann::json::parse(read_file(file));
        const std::string key = tree.at("files").dump();
        units[key] = std::move(tree);
    }
    root_.children.reserve(units.size());
    for (const auto& [files, tree] : units) {
        Node& unit = root_.children.emplace_back(Node{.kind = Kind::space, .parent = &root_});
        UnitReader(sources_, root).read(tree, unit);
    }
    resolve_members();
    mark_device_functions(root_);
    for (const Node* function : root_.find([](const Node& node) { return node.is_function() && node.body(); }))
        functions_.emplace(function->name, function);
}

/// Clang leaves the members of a class open until its template arguments are known. We go by their names.
void Syntax::resolve_members() {
    visit(root_, [&](Node& node) {
        if (node.kind == Kind::member && node.declaration == nullptr) {
            const Node* record = record_of(node[0]);
            if (record != nullptr) node.declaration = member_named(*record, node.name);
        }
        if (node.kind == Kind::name && node.declaration == nullptr && node.text.starts_with("this") &&
            node.function() != nullptr) {
            const Node* owner = node.function()->parent;
            if (owner->kind == Kind::record) node.declaration = member_named(*owner, node.name);
        }
        if (node.kind == Kind::call) node.declaration = node[0].declaration;
    });
}

const Node* Syntax::record_of(const Node& node) const {
    const bool is_open = node.type == "<dependent type>" && node.declaration != nullptr;
    const std::string& type = is_open ? node.declaration->type : node.type;
    const Strings words = words_in(type.substr(0, type.find('<')), ":* ");
    if (words.empty() || words.front() == "AscendC" || words.front() == "std") return nullptr;
    Nodes found;
    for (Nodes pending = {&unit_of(node)}; !pending.empty();) {
        const Node* scope = pending.back();
        pending.pop_back();
        for (const Node& child : scope->children) {
            if (child.is(Kind::record, {words.back()}) && !child.children.empty()) found.push_back(&child);
            if (child.kind == Kind::space || child.kind == Kind::record) pending.push_back(&child);
        }
    }
    return found.size() == 1 ? found.front() : nullptr;
}

const Node* Syntax::callee_of(const Node& call) const {
    if (call.declaration != nullptr && call.declaration->kind == Kind::variable) {
        const Nodes lambdas = call.declaration->children_of(Kind::function);
        return lambdas.empty() ? nullptr : lambdas.front();
    }
    if (call.declaration != nullptr && call.declaration->is_function() && call.declaration->body() != nullptr)
        return call.declaration;
    const bool is_indirect = call.name == "asc_vf_call" || call.name == "VF_CALL";
    if (!is_indirect && !is_users(call)) return nullptr;
    const std::string named = template_argument(call[0].text);
    const Strings words = words_in(named.substr(0, named.find('<')), ": ");
    Nodes found;
    const auto [first, end] = functions_.equal_range(is_indirect && !words.empty() ? words.back() : call.name);
    for (const auto& [name, function] : std::ranges::subrange(first, end)) {
        if (&unit_of(*function) == &unit_of(call) &&
            function->children_of(Kind::parameter).size() == call.arguments().size())
            found.push_back(function);
    }
    return found.size() == 1 ? found.front() : nullptr;
}

bool Syntax::is_users(const Node& call) const {
    if (call.name == "asc_vf_call" || call.name == "VF_CALL" || call.declaration != nullptr) return true;
    if (call.object() != nullptr) return record_of(*call.object()) != nullptr;
    const auto [first, end] = functions_.equal_range(call.name);
    return !contains(call[0].text, "AscendC::") && std::any_of(first, end, [&](const auto& function) {
        return function.second->children_of(Kind::parameter).size() == call.arguments().size();
    });
}

std::vector<LaunchSite> Syntax::launches() const {
    std::vector<LaunchSite> sites;
    std::set<std::pair<std::string, size_t>> seen;
    for (const Node* call : root_.find(Kind::call)) {
        const Node* kernel = call->declaration;
        if (kernel == nullptr || kernel->kind != Kind::kernel || !call->can_be_edited()) continue;
        std::vector<Edit> settings = launch_settings(*call);
        if (!settings.empty() && seen.emplace(call->file, call->begin).second)
            sites.push_back({call, kernel, std::move(settings)});
    }
    return sites;
}

Nodes Syntax::reachable_from(const Node& start) const {
    Nodes found = {&start};
    const auto add = [&](const Node* function) {
        if (function != nullptr && function->is_function() && std::ranges::find(found, function) == found.end())
            found.push_back(function);
    };
    for (size_t next = 0; next < found.size();) {
        for (const Node* node : found[next++]->find([](const Node&) { return true; })) {
            add(node->declaration);
            const Node* record = node->kind == Kind::variable ? record_of(*node) : nullptr;
            for (const Node* method : record == nullptr ? Nodes() : record->children_of(Kind::function)) {
                if (method->name.substr(0, method->name.find('<')) == record->name) add(method);
            }
        }
    }
    return found;
}

std::string indent_of(const Node& node, const Sources& sources) {
    const std::string& text = sources.at(node.file);
    const size_t start = node.begin == 0 ? 0 : text.rfind('\n', node.begin - 1) + 1;
    return text.substr(start, text.find_first_not_of(" \t", start) - start);
}

}  // namespace asctune
