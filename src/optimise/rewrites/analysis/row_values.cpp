#include "src/optimise/rewrites/analysis/row_values.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

bool has_initial_value(const Node& node) { return node.kind == Kind::variable && !node.children.empty(); }

bool is_within(const Node& node, const Nodes& outers) {
    return std::ranges::any_of(outers, [&](const Node* outer) { return node.is_inside(*outer); });
}

bool can_be_position(const Node& node) {
    return std::ranges::all_of(node.forms(), [](const Node* form) {
        return (form->type->is_integer() && form->type->bytes >= 4) || form->type->is_api({"GlobalTensor"});
    });
}

Phrase differs(const Node& use) {
    return phrase("{} at line {} differs from row to row", "第 {1} 行的 {0} 逐行不同", use.text, use.line);
}

}  // namespace

RowValues::RowValues(const Trace& trace, const Loop& loop, const Node& counter)
    : counter_(counter), code_{loop.node->body()}, positions_{{&counter, {}}} {
    for (const Node* assignment : loop.assignments) {
        const bool fetches = (*assignment)[0].forms().front()->type->is_api({"LocalTensor"}) &&
                             assignment->children.back().is(Kind::call, {"AllocTensor", "DeQue", "Get"});
        need(assignment == &(*loop.node)[2] || fetches, phrase("line {} changes a variable from outside the loop",
                                                               "第 {} 行修改了循环之外的变量", assignment->line));
    }
    for (const Node* called : reachable_from(*loop.node->body())) {
        if (called->written().is_function() && std::ranges::count(code_, &called->written()) == 0)
            code_.push_back(&called->written());
    }
    for (const Operation& one : trace.in(loop)) {
        if (one.name == "GetValue" && one.object.memory.is_local()) reads_.insert(one.node);
    }
    follow_data();
    follow_positions();
}

Nodes RowValues::find(const std::function<bool(const Node&)>& matches) const {
    Nodes found;
    for (const Node* part : code_) std::ranges::copy(part->find(matches), std::back_inserter(found));
    return found;
}

bool RowValues::is_datum(const Node& node) const { return reads_.contains(&node) || data_.contains(node.declaration); }

bool RowValues::is_position(const Node& node) const { return positions_.contains(node.declaration); }

bool RowValues::has_datum(const Node& code) const {
    return !code.find(std::bind_front(&RowValues::is_datum, this)).empty();
}

bool RowValues::has_position(const Node& code) const {
    return !code.find(std::bind_front(&RowValues::is_position, this)).empty();
}

/// A variable is declared before its uses, so one pass finds them all.
void RowValues::follow_data() {
    for (const Node* variable : find(has_initial_value)) {
        if (!has_datum((*variable)[0])) continue;
        const Type& type = *variable->forms().front()->type;
        need(
            !variable->is_reference && variable->parent->children.size() == 1 &&
                variable->parent->parent->kind == Kind::block && (*variable)[0].kind != Kind::list &&
                (type.kind == Type::Kind::real || type.is_integer()),
            phrase("{} is no plain number with a declaration of its own", "{} 不是单独声明的普通数值", variable->name));
        data_.insert(variable);
    }
}

void RowValues::follow_positions() {
    std::vector<std::pair<const Node*, const Node*>> bindings;
    for (const Node* variable : find(has_initial_value)) bindings.emplace_back(variable, &(*variable)[0]);
    for (const Node* call :
         find([](const Node& node) { return node.kind == Kind::call && node.callee() != nullptr; })) {
        const Nodes parameters = call->callee()->written().children_of(Kind::parameter);
        for (size_t i = 0; i < std::min(parameters.size(), call->arguments().size()); ++i)
            bindings.emplace_back(parameters[i], &call->arguments()[i]);
    }
    for (size_t known = 0; std::exchange(known, positions_.size()) < positions_.size();) {
        for (const auto& [declaration, value] : bindings) {
            if (has_position(*value) && !data_.contains(declaration)) positions_.try_emplace(declaration);
        }
    }
    for (const auto& [declaration, value] : bindings) {
        if (positions_.contains(declaration)) positions_[declaration].push_back(value);
    }
    for (const auto& [declaration, values] : positions_) {
        need(can_be_position(*declaration), phrase("{} follows the counter, and is no wide integer",
                                                   "{} 随计数器变化，且不是宽整数", declaration->name));
    }
}

Nodes RowValues::data_statements() const {
    return find([&](const Node& node) {
        if (node.kind == Kind::declarations) return !node.children.empty() && data_.contains(&node[0]);
        return node.is_assignment() && node.parent->kind == Kind::block && data_.contains(node[0].declaration);
    });
}

Nodes RowValues::data_names_in(const Node& code) const {
    return code.find([&](const Node& node) { return data_.contains(node.declaration); });
}

void RowValues::need_only_in(const Nodes& statements, const Nodes& places) const {
    Nodes ways = places;
    for (const auto& [declaration, values] : positions_) ways.insert(ways.end(), values.begin(), values.end());
    const Nodes assignments = find(&Node::is_assignment);
    for (const Node* use : find(std::bind_front(&RowValues::is_position, this)))
        need(is_within(*use, ways) && !is_within(*use, assignments), differs(*use));
    for (const Node* use : find(std::bind_front(&RowValues::is_datum, this)))
        need(is_within(*use, statements) && !is_within(*use, ways), differs(*use));
}

std::string RowValues::slope_of(const Node& expression, const Node& function) const {
    const Node& node = expression.bare();
    const Phrase uneven = phrase("line {} does not advance evenly", "第 {} 行的地址不是等距前进的", node.line);
    for (const Node* part = &node; part != expression.parent; part = part->parent) need(can_be_position(*part), uneven);
    if (node.declaration == &counter_) return "1";
    if (is_position(node)) {
        const Nodes& values = positions_.at(node.declaration);
        need(values.size() == 1, uneven);
        return slope_of(*values.front(), function);
    }
    need(((node.kind == Kind::subscript && can_be_position(node[0])) || node.is(Kind::binary, {"+", "-", "*"})) &&
             has_position(node[0]) != has_position(node[1]),
         uneven);
    const size_t moving = has_position(node[0]) ? 0 : 1;
    need(node.name != "-" || moving == 0, uneven);
    std::string slope = slope_of(node[moving], function);
    if (node.name != "*") return slope;
    const std::string factor = factor_in(function, node[1 - moving]);
    return slope == "1" ? factor : slope + " * " + factor;
}

/// The factor may come from a function that calls this one.
std::string RowValues::factor_in(const Node& function, const Node& factor) const {
    for (const Node* name : factor.find([](const Node& node) { return node.declaration != nullptr; })) {
        const Node& declared = *name->declaration;
        const auto changes = [&](const Node& node) {
            return node.is_assignment() && !node[0].uses_of(declared).empty();
        };
        const auto hides = [&](const Node& node) {
            return (node.kind == Kind::variable || node.kind == Kind::parameter) && node.name == declared.name &&
                   &node != &declared;
        };
        need((declared.function() == nullptr || declared.function() == &function) && find(changes).empty() &&
                 (name->function() == &function || function.find(hides).empty()),
             phrase("{} is not known where the row is copied", "搬运该行的位置无法得到 {}", name->text));
    }
    return fmt::format(fmt::runtime(factor.children.empty() ? "{}" : "({})"), factor.text);
}

bool RowValues::is_counter(const Node& declaration) const {
    if (&declaration == &counter_) return true;
    const auto known = positions_.find(&declaration);
    return known != positions_.end() && known->second.size() == 1 && is_position(*known->second.front()) &&
           is_counter(*known->second.front()->declaration);
}

std::string RowValues::counter_at(const Node& user) const {
    if (user.function() == counter_.function()) return counter_.name;
    for (const Node* parameter : user.function()->children_of(Kind::parameter)) {
        if (is_counter(*parameter)) return parameter->name;
    }
    return "";
}

}  // namespace asctune
