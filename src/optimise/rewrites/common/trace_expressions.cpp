#include "src/optimise/rewrites/common/tracer.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

/// A copy's parameters are set by name or by position.
std::string field_key(const std::string& name) {
    static const Strings kCopyFields = {"blockCount", "blockLen", "srcStride", "dstStride"};
    const auto found = std::ranges::find(kCopyFields, name);
    return "." + (found == kCopyFields.end() ? name : std::to_string(found - kCopyFields.begin()));
}

const std::string& declared_type(const Node& node) {
    return node.declaration != nullptr ? node.declaration->type : node.type;
}

/// `p[i]` or `*p` on a pointer or array, or `tensor(i)`.
bool is_element(const Node& node) {
    if (node.kind == Kind::call)
        return contains(declared_type(node[0]), "Tensor<") && node[0].kind != Kind::member &&
               node.declaration != nullptr && !node.declaration->is_function();
    if (node.kind != Kind::subscript) return node.is(Kind::unary, {"*"});
    const std::string& type = declared_type(node[0]);
    return type.ends_with("*") || type.ends_with("]");
}

Value combine(const std::string& operation, const Value& a, const Value& b) {
    Value result = a.memory.kind == Memory::Kind::none ? b : a;
    if (operation == "+") {
        result.number = a.number + b.number;
    } else if (operation == "-") {
        result.number = a.number - b.number;
    } else if (operation == "*") {
        result.number = a.number * b.number;
    } else {
        result = {Polynomial::applied(operation, {a.number, b.number})};
    }
    return result;
}

/// What a pointer of this type points to, or nothing.
std::string pointee_of(const std::string& type) {
    return type.ends_with("*") ? trim(replace_all(type.substr(0, type.size() - 1), "const ", "")) : "";
}

/// Also through the constants that it names.
bool is_made_from(const Node& node, const Node& part) {
    return std::ranges::any_of(node.find([](const Node&) { return true; }), [&](const Node* inner) {
        const Node* constant = inner->declaration;
        return inner == &part || (constant != nullptr && constant->kind == Kind::variable && constant->is_const &&
                                  !constant->children.empty() && !inner->is_inside(*constant) &&
                                  is_made_from(constant->children.back(), part));
    });
}

std::optional<Polynomial> arithmetic_of(const Operation& call) {
    if (call.arguments.size() != 2 || call.has_data()) return std::nullopt;
    const Polynomial& a = call.arguments[0].number;
    const Polynomial& b = call.arguments[1].number;
    if (call.is({"min", "Min"})) return Polynomial::either(Polynomial::applied("<", {a, b}), a, b);
    if (call.is({"max", "Max"})) return Polynomial::either(Polynomial::applied("<", {a, b}), b, a);
    Polynomial parts = Polynomial::applied("/", {a + b - 1, b});
    if (call.is({"Ceil", "CeilDiv", "CeilDivision", "DivCeil"})) return parts;
    return call.is({"AlignUp", "CeilAlign"}) ? std::optional(parts * b) : std::nullopt;
}

}  // namespace

bool Tracer::is_constant(const Node& node) const {
    return node.value && (open_ == nullptr || !is_made_from(node, *open_));
}

void Tracer::note_width(const std::string& type, const Value& value) {
    const bool is_short = type.ends_with("short");
    if (!is_short && !type.ends_with("char") && !type.ends_with("DataCopyParams")) return;
    // What lies in UB has few enough blocks or registers for 16 bits.
    const bool counts_parts =
        is_short && value.number.function() == "/" && value.number.arguments()[1].number().value_or(8) >= 8;
    if (counts_parts && !path_.empty() && path_.back()->function()->kind == Kind::vector_function) return;
    for (const Provenance& origin : value.whole().origins()) {
        if (!counts_parts || origin.kind != Provenance::Kind::setting) trace_.narrowed.insert(origin);
    }
}

std::string Tracer::key_for(const Node& declaration) {
    return keys_.try_emplace(&declaration, fmt::format("{}#{}", declaration.name, keys_.size())).first->second;
}

std::string Tracer::key_of(const Node& node) {
    if (node.kind == Kind::parentheses) return key_of(node[0]);
    if (node.kind == Kind::member) {
        const std::string owner = key_of(node[0]);
        if (owner.empty()) return "";
        const auto pointer = variables_.find(owner);
        const bool points = pointer != variables_.end() && !pointer->second.target.empty();
        return (points ? pointer->second.target : owner) + field_key(node.name);
    }
    if (node.kind != Kind::name) return "";
    if (node.declaration == nullptr || node.declaration->kind == Kind::field)
        return frames_.back().self + field_key(node.name);
    const auto reference = references_.find(node.declaration);
    return reference != references_.end() ? reference->second : key_for(*node.declaration);
}

void Tracer::store(const std::string& key, Value value) {
    variables_.erase(variables_.lower_bound(key + "."), variables_.lower_bound(key + "/"));
    for (const auto& [name, field] : std::exchange(value.fields, {})) variables_[key + name] = {field};
    variables_[key] = std::move(value);
}

Value Tracer::read(const Node& node) {
    const std::string key = key_of(node);
    const Node* declaration = node.declaration;
    Value value;
    if (variables_.contains(key)) {
        value = variables_.at(key);
    } else if (declaration != nullptr && declaration->kind == Kind::variable && !declaration->children.empty()) {
        value = evaluate(declaration->children.back());
    } else if (node.kind == Kind::member) {
        const Value owner = evaluate(node[0]);
        const bool is_in_memory = owner.memory.kind != Memory::Kind::none;
        const std::string base = is_in_memory ? owner.memory.declaration->name : owner.number.text();
        value = {Polynomial::symbol(base + "." + node.name, owner.number.origins())};
    } else if (declaration != nullptr && declaration->kind == Kind::value_parameter) {
        value = {Polynomial::symbol(node.name, {{Provenance::Kind::setting, declaration}})};
    } else {
        value = {Polynomial::symbol(declaration != nullptr && declaration->kind == Kind::field ? key : node.name)};
    }
    const auto end = variables_.lower_bound(key + "/");
    for (auto field = variables_.lower_bound(key + "."); !key.empty() && field != end; ++field)
        value.fields[field->first.substr(key.size())] = field->second.number;
    const std::string& type = declared_type(node);
    if (value.memory.kind == Memory::Kind::none && declaration != nullptr) {
        if (contains(type, "TBuf<")) value = {.memory = {Memory::Kind::buffer, declaration}};
        if (contains(type, "TQue<") || contains(type, "TQueBind<"))
            value = {.memory = {Memory::Kind::queue, declaration}};
    }
    return value;
}

Value Tracer::evaluate(const Node& node) {
    if (&node == open_) return {Polynomial::symbol("tile#", {{Provenance::Kind::setting, open_}})};
    if (is_constant(node)) return {node.value.value_or(0)};
    // The toolkit makes these built-ins objects, which a hidden call converts.
    if (node.declaration == nullptr && (node.text == "block_idx" || node.text == "block_num"))
        return result_of({.name = fmt::format("get_{}", node.text)});
    if (is_element(node)) return access_element(node, std::nullopt);
    switch (node.kind) {
        case Kind::name:
        case Kind::member: return read(node);
        case Kind::call: return evaluate_call(node);
        case Kind::unary: return evaluate_unary(node);
        case Kind::binary: return evaluate_binary(node);
        case Kind::choice: {
            const Polynomial condition = evaluate(node[0]).number;
            const Value first = evaluate_if(node[1], condition, true);
            return merge(condition, first, evaluate_if(node[2], condition, false));
        }
        case Kind::subscript: {
            const Value tensor = evaluate(node[0]);
            return combine("+", tensor, evaluate(node[1]));
        }
        case Kind::function: return {Polynomial::symbol("lambda")};
        default: break;
    }
    if (node.text.starts_with("sizeof")) return {size_of(join(words_in(node.text.substr(6), "() "), " "))};
    if (node.children.size() != 1 || (node.kind == Kind::list && contains(node.type, "Params")))
        return evaluate_list(node);
    return node.kind == Kind::cast ? evaluate_cast(node) : evaluate(node[0]);
}

Value Tracer::evaluate_if(const Node& node, const Polynomial& condition, bool holds) {
    const Variables before = variables_;
    conditions_.push_back({node.parent, holds, condition});
    Value value = evaluate(node);
    merge_variables(Condition{node.parent, !holds, condition}.truth(), before);
    conditions_.pop_back();
    return value;
}

/// An offset counts the elements of the pointer's type.
Value Tracer::evaluate_cast(const Node& cast) {
    Value value = evaluate(cast[0]);
    note_width(cast.type, value);
    const std::string to = pointee_of(cast.type);
    if (value.memory.kind != Memory::Kind::global || to.empty()) return value;
    const std::string from = value.element.empty() ? pointee_of(cast[0].type) : value.element;
    value.number = Polynomial::applied("/", {value.number * (from.empty() ? 1 : size_of(from)), size_of(to)});
    value.element = to;
    return value;
}

Value Tracer::evaluate_list(const Node& node) {
    Value list{Polynomial::symbol(node.children.empty() ? std::string(node.text) : "list")};
    for (size_t i = 0; i < node.children.size(); ++i) {
        const Value field = evaluate(node[i]);
        if (field.memory.is_local()) trace_.stray = &node;
        list.fields[fmt::format(".{}", i)] = field.whole();
    }
    note_width(node.type, list);
    return list;
}

Value Tracer::access_element(const Node& node, const std::optional<Value>& stored) {
    Operation operation{.node = &node, .name = stored ? "SetValue" : "GetValue", .object = evaluate(node[0])};
    operation.arguments = {node.children.size() > 1 ? evaluate(node.children.back()) : Value{}};
    if (stored) operation.arguments.push_back(*stored);
    const std::string& type = declared_type(node[0]);
    // An array of tensors or queues hides which memory a call touches.
    if (type.ends_with("]") && contains(type, "<")) trace_.unread = &node;
    if (operation.object.memory.kind == Memory::Kind::none) {
        if (stored && !type.ends_with("]")) trace_.unread = &node;
        return stored ? assign(node, {operation.operands()}) : Value{operation.operands()};
    }
    record(operation);
    return result_of(operation);
}

Value Tracer::assign(const Node& assignment, Value value) {
    const Node& target = assignment[0].bare();
    if (is_element(target)) return access_element(target, value);
    const std::string key = key_of(target);
    if (key.empty()) trace_.unread = &assignment;
    note_width(target.type, value);
    assignments_.push_back({key, &assignment});
    for (const auto& [name, field] : value.fields) assignments_.push_back({key + name, &assignment});
    store(key, value);
    return value;
}

Value Tracer::evaluate_unary(const Node& node) {
    if (node.name == "&" && node[0].kind == Kind::subscript)
        return combine("+", evaluate(node[0][0]), evaluate(node[0][1]));
    Value operand = evaluate(node[0]);
    if (node.name == "++" || node.name == "--") {
        const Value changed = assign(node, combine(node.name.substr(1), operand, {1}));
        return node.text.starts_with(node.name) ? changed : operand;
    }
    if (node.name == "&") operand.target = key_of(node[0]);
    if (node.name == "&" || node.name == "->") return operand;
    return {node.name == "-" ? operand.number * -1 : Polynomial::applied(node.name, {operand.number})};
}

Value Tracer::evaluate_binary(const Node& node) {
    if (node.name == "=") return assign(node, evaluate(node[1]));
    const Value left = evaluate(node[0]);
    const bool may_skip = node.name == "&&" || node.name == "||";
    const Value right = may_skip ? evaluate_if(node[1], left.number, node.name == "&&") : evaluate(node[1]);
    if (!node.is_assignment()) return combine(node.name, left, right);
    return assign(node, combine(node.name.substr(0, node.name.size() - 1), left, right));
}

Value Tracer::result_of(const Operation& operation) {
    if (operation.is({"GetBlockIdx", "get_block_idx", "asc_get_block_idx"})) return {block_index()};
    if (operation.is({"GetBlockNum", "get_block_num", "asc_get_block_num"})) return {block_count()};
    if (const auto number = arithmetic_of(operation)) return {*number};
    Provenances origins = operation.operands().origins();
    if (operation.object.memory.kind == Memory::Kind::global)
        return {Polynomial::applied(operation.object.memory.declaration->name, {operation.operands()})};
    if (operation.accesses.empty() && !operation.arguments.empty() && !operation.is({"UpdateMask"}))
        return {operation.operands()};
    // What comes from UB or from the core's state may differ at every call.
    for (const Node* loop : operation.loops()) origins.insert({Provenance::Kind::iteration, loop});
    return {Polynomial::symbol(fmt::format("{}#{}", operation.name, trace_.operations.size()), origins)};
}

Value Tracer::call_method(const Node& call, Operation& operation) {
    Value result = operation.object;
    const std::string element = call[0].text.ends_with('>') && contains(call[0].text, call.name)
                                    ? template_argument(call[0].text.substr(call[0].text.rfind(call.name)))
                                    : "";
    const std::string queued =
        result.memory.declaration == nullptr ? "" : key_for(*result.memory.declaration) + "/last";
    if (call.name == "SetGlobalBuffer" && !operation.arguments.empty()) {
        result = operation.arguments.front();
        result.element = template_argument(declared_type(*call.object()));
        if (result.memory.kind != Memory::Kind::global) trace_.unread = &call;
        assign(call[0], result);
        operation.object = result;
    } else if (call.name == "Alloc") {
        result = {.memory = {Memory::Kind::placed, call.parent->kind == Kind::variable ? call.parent : &call}};
    } else if (call.name == "AllocTensor" && result.memory.kind == Memory::Kind::queue) {
        operation.object.memory.turn = result.memory.turn = trace_.operations.size() + 1;
    } else if (call.name == "DeQue" && variables_.contains(queued)) {
        operation.object.memory = result.memory = variables_.at(queued).memory;
    } else if (operation.is({"EnQue", "FreeTensor"}) && !operation.arguments.empty()) {
        operation.object.memory = operation.arguments.front().memory;
        if (call.name == "EnQue") variables_[queued] = operation.arguments.front();
    } else if (operation.is({"GetWithOffset", "GetPhyAddr"}) && !operation.arguments.empty()) {
        result.number = result.number + operation.arguments.back().number;
    }
    if (operation.is({"AllocTensor", "DeQue"}) && !operation.arguments.empty()) trace_.unread = &call;
    record(operation);
    if (call.name == "ReinterpretCast")
        result.number = Polynomial::applied("/", {result.number * size_of(result.element), size_of(element)});
    if (!element.empty()) result.element = element;
    const bool gives_tensor =
        operation.is({"Alloc", "AllocTensor", "DeQue", "Get", "GetWithOffset", "GetPhyAddr", "ReinterpretCast"});
    if (gives_tensor && result.memory.kind == Memory::Kind::none) trace_.unread = &call;
    return gives_tensor ? result : result_of(operation);
}

Value Tracer::evaluate_call(const Node& call) {
    if (const Node* function = syntax_.callee_of(call)) {
        const Node* object = call.object();
        std::string self = frames_.back().self;
        if (object != nullptr) self = evaluate(*object).target;
        if (object != nullptr && self.empty()) self = key_of(*object);
        return enter(*function, call.arguments(), self);
    }
    if (syntax_.is_users(call) || call.name == "InitBufPool") trace_.unread = &call;
    Operation operation{.node = &call, .name = call.name};
    for (const Node& argument : call.arguments()) {
        operation.arguments.push_back(evaluate(argument));
        const std::string& type = declared_type(argument);
        const bool is_tensor = contains(type, "LocalTensor<") || contains(type, "GlobalTensor<");
        const Value& value = operation.arguments.back();
        if (is_tensor && value.memory.kind == Memory::Kind::none) trace_.unread = &call;
        if (type.ends_with("*") && type != "const char *" && value.memory.kind == Memory::Kind::none &&
            value.target.empty() && call.object() == nullptr)
            trace_.stray = &call;
    }
    if (call.object() != nullptr) {
        operation.object = evaluate(*call.object());
        return call_method(call, operation);
    }
    record(operation);
    forget_results(call);
    return result_of(operation);
}

/// A few calls hand counts back through their arguments.
void Tracer::forget_results(const Node& call) {
    const bool has_results = call.name.starts_with("Get") && call.type == "void";
    for (const Node& argument : call.arguments()) {
        if (!has_results && (call.name != "GatherMask" || &argument != &call.children.back())) continue;
        const std::string key = key_of(argument);
        if (key.empty() || evaluate(argument).memory.kind != Memory::Kind::none) continue;
        assignments_.push_back({key, &call});
        store(key, result_of({.name = key, .path = path_}));
    }
}

}  // namespace asctune
