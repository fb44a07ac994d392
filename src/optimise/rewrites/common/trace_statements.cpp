#include "src/optimise/rewrites/common/facts.h"
#include "src/optimise/rewrites/common/tracer.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

constexpr size_t kMostSteps = 200'000;
constexpr size_t kDeepestCall = 24;

bool is_pointer(const Node& node) { return contains(node.type, "*"); }

/// Its definition, which may stand outside the class. Default arguments may fill the last parameters.
const Node* constructor_of(const Node& record, size_t arguments, const Syntax& syntax) {
    const Node* unit = &record;
    while (unit->parent != &syntax.root()) unit = unit->parent;
    const auto parameters = [](const Node* function) { return function->children_of(Kind::parameter).size(); };
    const Nodes found = unit->find([&](const Node& node) {
        return node.kind == Kind::function && node.body() != nullptr &&
               node.name.substr(0, node.name.find('<')) == record.name && parameters(&node) >= arguments;
    });
    return found.empty() ? nullptr : std::ranges::min(found, {}, parameters);
}

Polynomial all_hold(std::span<const Condition> conditions) {
    if (conditions.empty()) return 1;
    const Polynomial first = conditions.front().truth();
    return conditions.size() == 1 ? first : Polynomial::applied("&&", {first, all_hold(conditions.subspan(1))});
}

}  // namespace

bool Tracer::is_array_in_ub(const Node& variable) const {
    if (!variable.type.ends_with("]") || variable.file.empty()) return false;
    const std::string_view earlier = std::string_view(syntax_.sources().at(variable.file)).substr(0, variable.begin);
    return contains(earlier.substr(earlier.rfind('\n') + 1), "__ubuf__");
}

Trace trace_of(const Node& kernel, const Syntax& syntax, const Node* open) {
    return Tracer(kernel, syntax, open).finish();
}

Tracer::Tracer(const Node& kernel, const Syntax& syntax, const Node* open)
    : syntax_(syntax), open_(open), trace_{.kernel = &kernel}, frames_(1) {
    for (const Node* parameter : kernel.children_of(Kind::parameter)) {
        variables_[key_for(*parameter)] =
            is_pointer(*parameter)
                ? Value{.memory = {Memory::Kind::global, parameter}}
                : Value{Polynomial::symbol(parameter->name, {{Provenance::Kind::argument, parameter}})};
    }
    run(*kernel.body());
}

void Tracer::run(const Node& statement) {
    if (++steps_ > kMostSteps || statement.is(Kind::other, {"SwitchStmt"}) || statement.is(Kind::jump, {"goto"}))
        trace_.unread = &statement;
    if (trace_.unread != nullptr || statement.kind == Kind::empty) return;
    path_.push_back(&statement);
    const size_t first_operation = trace_.operations.size();
    if (statement.kind == Kind::block) {
        for (const Node& child : statement.children) run(child);
    } else if (statement.kind == Kind::declarations) {
        for (const Node* variable : statement.children_of(Kind::variable))
            declare(*variable, key_for(*variable), variable->children.empty() ? nullptr : variable->children.data());
    } else if (statement.kind == Kind::branch) {
        run_branch(statement);
    } else if (statement.is_loop()) {
        run_loop(statement);
    } else if (statement.kind == Kind::jump) {
        run_jump(statement);
    } else {
        evaluate(statement);
    }
    if (statement.kind == Kind::branch || statement.is_loop()) note_exits(statement, first_operation);
    path_.pop_back();
}

/// What follows a statement runs only if no jump has left it.
void Tracer::note_exits(const Node& statement, size_t first_operation) {
    const size_t depth = conditions_.size();
    for (const Operation& jump : std::span(trace_.operations).subspan(first_operation)) {
        if (jump.node->kind != Kind::jump || jump.node->function() != statement.function()) continue;
        if (jump.name != "return" && jump.loops().back()->is_inside(statement)) continue;
        const auto own = std::span(jump.conditions).subspan(depth);
        conditions_.push_back(own.size() == 1 ? Condition{&statement, !own.front().holds, own.front().value}
                                              : Condition{&statement, false, all_hold(own)});
        if (jump.loops().empty() || !jump.loops().back()->is_inside(statement)) continue;
        // In a loop, the conditions were those of some iteration.
        conditions_.back().value = Polynomial::applied("some", {conditions_.back().value, Polynomial::symbol("loop")});
    }
}

void Tracer::merge_variables(const Polynomial& condition, const Variables& where_it_holds) {
    for (const auto& [key, value] : where_it_holds) {
        const auto [place, is_new] = variables_.try_emplace(key, value);
        if (!is_new) place->second = merge(condition, value, place->second);
    }
}

std::optional<Value> Tracer::rejoin(std::string_view name, size_t first, size_t depth) {
    std::vector<Exit>& exits = frames_.back().exits;
    std::optional<Value> result;
    for (size_t i = exits.size(); i-- > first;) {
        if (exits[i].jump->name != name) continue;
        const Polynomial taken = all_hold(std::span(exits[i].conditions).subspan(depth));
        merge_variables(taken, exits[i].variables);
        if (const std::optional<Value>& own = exits[i].result) result = result ? merge(taken, *own, *result) : *own;
        exits.erase(exits.begin() + static_cast<ptrdiff_t>(i));
    }
    return result;
}

Value Tracer::merge(const Polynomial& condition, const Value& a, const Value& b) {
    Value merged = a.memory.kind == Memory::Kind::none ? b : a;
    const bool differ =
        a.memory != b.memory && a.memory.kind != Memory::Kind::none && b.memory.kind != Memory::Kind::none;
    for (const Value* side : {&a, &b}) {
        for (const Memory& memory : {side->memory, side->alternative}) {
            if (memory.kind == Memory::Kind::none || merged.may_lie_in(memory)) continue;
            if (merged.alternates() && memory.kind != Memory::Kind::queue) trace_.stray = path_.back();
            merged.alternative = memory;
        }
    }
    merged.number =
        differ ? Polynomial::applied("side", {condition}) : Polynomial::either(condition, a.number, b.number);
    for (auto& [name, field] : merged.fields) {
        if (a.fields.contains(name) && b.fields.contains(name))
            field = Polynomial::either(condition, a.fields.at(name), b.fields.at(name));
    }
    return merged;
}

void Tracer::run_branch(const Node& branch) {
    run(branch[3]);
    // Only the compiler's constants decide: what we know of a variable may hold for a loop's first iteration alone.
    if (is_constant(branch[0])) return run(branch[branch[0].value != 0 ? 1 : 2]);
    const Polynomial condition = evaluate(branch[0]).number;
    Variables other = variables_;
    for (const size_t side : {1, 2}) {
        const size_t depth = conditions_.size();
        conditions_.push_back({&branch, side == 1, condition});
        run(branch[side]);
        conditions_.resize(depth);
        if (side == 1) std::swap(other, variables_);
    }
    merge_variables(condition, other);
}

void Tracer::run_jump(const Node& jump) {
    const std::optional<Value> result = jump.children.empty() ? std::nullopt : std::optional(evaluate(jump[0]));
    if (jump.name != "break") frames_.back().exits.push_back({&jump, conditions_, variables_, result});
    Operation operation{.node = &jump, .name = jump.name};
    record(operation);
}

void Tracer::run_iteration(Loop& loop) {
    const Node& node = *loop.node;
    const bool is_for = node.kind == Kind::for_loop;
    const Node& test = node[is_for ? 1 : 0].bare();
    if (test.kind == Kind::binary && !test.is_assignment()) {
        const Polynomial left = evaluate(test[0]).number;
        loop.limit = evaluate(test[1]).number;
        loop.test = Polynomial::applied(test.name, {left, loop.limit});
    } else {
        loop.test = loop.limit = evaluate(test).number;
    }
    if (!is_for && node.name != "while") loop.test = 1;
    const size_t depth = conditions_.size();
    const size_t exits = frames_.back().exits.size();
    run(*node.body());
    rejoin("continue", exits, depth);
    conditions_.resize(depth);
    if (is_for) evaluate(node[2]);
}

/// Two trial runs find the variables that the loop changes, and by how much. The third is the one that counts.
void Tracer::run_loop(const Node& node) {
    if (node.kind == Kind::for_loop) run(node[0]);
    const size_t index = trace_.loops.size();
    const size_t first_assignment = assignments_.size();
    const std::string tag = fmt::format("@{}", key_for(node));
    Loop loop{.node = &node,
              .path = path_,
              .first = trace_.operations.size(),
              .iteration = Polynomial::symbol(tag, {{Provenance::Kind::iteration, &node}})};
    const Variables before = variables_;
    const size_t exits = frames_.back().exits.size();
    const auto iterate_from = [&](const Variables& start) {
        frames_.back().exits.resize(exits);
        variables_ = start;
        trace_.operations.resize(loop.first);
        trace_.loops.resize(index + 1);
        assignments_.resize(first_assignment);
        run_iteration(loop);
    };
    const auto carried = [&](const std::string& key) {
        return Polynomial::symbol(key + tag, {{Provenance::Kind::carried, &node}});
    };
    iterate_from(before);
    std::vector<Assignment> changes(assignments_.begin() + static_cast<ptrdiff_t>(first_assignment),
                                    assignments_.end());
    std::erase_if(changes, [&](const Assignment& change) {
        const std::string root = change.key.substr(0, change.key.find('.'));
        return std::ranges::any_of(assignments_.begin() + static_cast<ptrdiff_t>(first_assignment), assignments_.end(),
                                   [&](const Assignment& other) { return other.key == root && other.node == nullptr; });
    });
    Variables start = before;
    for (const Assignment& change : changes) start[change.key].number = carried(change.key);
    iterate_from(start);
    for (const Assignment& change : changes) {
        loop.assignments.push_back(change.node);
        const Polynomial step = variables_[change.key].number - carried(change.key);
        const bool has_inner_source = std::ranges::any_of(step.origins(), [&](const Provenance& origin) {
            return origin.node != nullptr && origin.node->is_loop() && std::ranges::count(path_, origin.node) == 0;
        });
        if (step.varies_in(node) || has_inner_source || !before.contains(change.key)) continue;
        start[change.key].number = before.at(change.key).number + step * loop.iteration;
        loop.inductions.push_back(change.node);
    }
    iterate_from(start);
    for (const Assignment& change : changes) {
        Polynomial& last = variables_[change.key].number;
        if (last.varies_in(node)) last = Polynomial::applied("last", {carried(change.key), last, loop.limit});
    }
    loop.end = trace_.operations.size();
    trace_.loops[index] = std::move(loop);
}

/// Tensors count as separate memories, which two at overlapping addresses are not.
void Tracer::place(const Node& variable, const Value& arguments) {
    const auto end_of = [](const Node& tensor, const Value& made) {
        return made.fields.at(".1") + made.fields.at(".2") * size_of(template_argument(tensor.text));
    };
    for (const auto& [other, made] : trace_.placed) {
        const bool overlap = made.fields.at(".1") == arguments.fields.at(".1") ||
                             ((end_of(*other, made) - arguments.fields.at(".1")).number() > 0 &&
                              (end_of(variable, arguments) - made.fields.at(".1")).number() > 0);
        if (other == &variable) continue;
        if (overlap) trace_.unread = &variable;
        if (!Facts().proves(arguments.fields.at(".1") - end_of(*other, made)) &&
            !Facts().proves(made.fields.at(".1") - end_of(variable, arguments)))
            trace_.stray = &variable;
    }
    trace_.placed[&variable] = arguments;
}

void Tracer::declare(const Node& variable, const std::string& key, const Node* initial) {
    references_.erase(&variable);
    if (variable.is_reference && initial != nullptr) {
        if (const std::string target = key_of(*initial); !target.empty()) {
            // A queue is known by its declared type, which a template's parameter does not have.
            if (const Value value = evaluate(*initial); value.memory.kind != Memory::Kind::none) store(target, value);
            references_[&variable] = target;
            return;
        }
    }
    if (variable.text.starts_with("static ") && !variable.is_const) trace_.unread = &variable;
    assignments_.push_back({key, nullptr});
    const bool has_list = initial != nullptr && initial->kind == Kind::list;
    const Node* record = is_pointer(variable) ? nullptr : syntax_.record_of(variable);
    if (record != nullptr && (initial == nullptr || has_list)) {
        store(key, {Polynomial::symbol(key)});
        for (const Node* field : record->children_of(Kind::field)) {
            if (!field->children.empty()) store(key + "." + field->name, evaluate((*field)[0]));
        }
        const std::span<const Node> arguments = has_list ? std::span(initial->children) : std::span<const Node>();
        if (const Node* constructor = constructor_of(*record, arguments.size(), syntax_)) {
            enter(*constructor, arguments, key);
            return;
        }
        const Nodes fields = record->children_of(Kind::field);
        for (size_t i = 0; i < std::min(fields.size(), arguments.size()); ++i)
            store(key + "." + fields[i]->name, evaluate(arguments[i]));
        return;
    }
    Value value = initial == nullptr ? Value{Polynomial::symbol(key)} : evaluate(*initial);
    note_width(variable.type, value);
    const bool has_address = has_list && initial->children.size() == 3 && contains(variable.type, "LocalTensor");
    if (has_address) place(variable, value);
    if (has_address || is_array_in_ub(variable))
        value = {.memory = {Memory::Kind::placed, &variable}, .element = template_argument(variable.text)};
    store(key, std::move(value));
}

Value Tracer::enter(const Node& function, std::span<const Node> arguments, const std::string& self) {
    if (frames_.size() > kDeepestCall || function.body() == nullptr) trace_.unread = &function;
    if (trace_.unread != nullptr) return {};
    const Nodes parameters = function.children_of(Kind::parameter);
    for (size_t i = 0; i < parameters.size(); ++i) {
        const Node* fallback = parameters[i]->children.empty() ? nullptr : parameters[i]->children.data();
        declare(*parameters[i], key_for(*parameters[i]), i < arguments.size() ? &arguments[i] : fallback);
    }
    frames_.push_back({self});
    for (const Node* initializer : function.children_of(Kind::initializer)) {
        if (initializer->children.empty()) continue;
        const Node& list = (*initializer)[0];
        store(self + "." + initializer->name,
              evaluate(list.kind == Kind::list && list.children.size() == 1 ? list[0] : list));
    }
    const size_t depth = conditions_.size();
    run(*function.body());
    Value result = rejoin("return", 0, depth).value_or(Value{});
    note_width(function.type, result);
    conditions_.resize(depth);
    frames_.pop_back();
    return result;
}

void Tracer::record(Operation& operation) {
    operation.path = path_;
    operation.conditions = conditions_;
    work_out_effects(operation);
    trace_.operations.push_back(operation);
}

}  // namespace asctune
