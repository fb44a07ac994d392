#include "src/optimise/rewrites/analysis/tracer.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

constexpr size_t kDeepestCall = 24;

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

/// The user's function or lambda, and for a template its instance.
const Node* function_run_by(const Node& call) {
    const Node* callee = call.resolved;
    return callee != nullptr && callee->is_function() && callee->body() != nullptr ? callee : nullptr;
}

}  // namespace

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
    const std::string element = element_type(*call.type);
    const Node* holder = result.memory.declaration;
    // The turns of an array's queues cannot be told apart.
    const bool has_turns = result.memory.kind == Memory::Kind::queue && !result.memory.is_array();
    const std::string queued = has_turns ? key_for(*holder) + "/last" : "";
    if (call.name == "SetGlobalBuffer" && !operation.arguments.empty()) {
        result = operation.arguments.front();
        result.element = element_type(*call.object()->type);
        if (result.memory.kind != Memory::Kind::global) give_up(call);
        assign(call[0], result);
        operation.object = result;
    } else if (call.name == "Alloc") {
        result = {
            .memory = {Memory::Kind::placed, &(call.parent->kind == Kind::variable ? *call.parent : call).written()}};
    } else if (call.name == "AllocTensor" && has_turns) {
        operation.object.memory.turn = result.memory.turn = trace_.operations.size() + 1;
    } else if (call.name == "DeQue" && has_turns && variables_.contains(queued)) {
        operation.object.memory = result.memory = variables_.at(queued).memory;
    } else if (operation.is({"EnQue", "FreeTensor"}) && !operation.arguments.empty()) {
        operation.object.memory = operation.arguments.front().memory;
        if (call.name == "EnQue" && has_turns) variables_[queued] = operation.arguments.front();
    } else if (operation.is({"GetWithOffset", "GetPhyAddr"}) && !operation.arguments.empty()) {
        result.number = result.number + operation.arguments.back().number;
    }
    record(operation);
    note_allocation(operation);
    if (operation.is({"AllocTensor", "DeQue"}) && !operation.arguments.empty()) give_up(call);
    // The object may use the tensor in any later call.
    const auto is_local = [](const Access& access) { return access.place.memory.is_local(); };
    if (operation.pipe == npu::Pipe::all && std::ranges::any_of(operation.accesses, is_local)) lose_track(call);
    if (call.name == "ReinterpretCast")
        result.number = Polynomial::applied("/", {result.number * size_of(result.element), size_of(element)});
    if (!element.empty()) result.element = element;
    const bool gives_tensor =
        operation.is({"Alloc", "AllocTensor", "DeQue", "Get", "GetWithOffset", "GetPhyAddr", "ReinterpretCast"});
    if (gives_tensor && result.memory.kind == Memory::Kind::none) give_up(call);
    return gives_tensor ? result : result_of(operation);
}

/// Buffers count as separate memories, which those at chosen addresses or in a pool that is used twice are not.
void Tracer::note_allocation(const Operation& call) {
    const auto is_address = [](const Node& argument) { return argument.type->is_api({"tuple"}); };
    const bool shares = call.name == "InitBufPool" && call.arguments.size() > 2;
    const bool reuses = call.name == "Reset" && call.object.memory.kind == Memory::Kind::buffer;
    const bool is_placed = call.name == "InitBuffer" && std::ranges::any_of(call.instance->arguments(), is_address);
    if (shares || reuses || is_placed) lose_track(*call.node);
    if (call.is({"InitBuffer", "InitBufPool"}) && !call.arguments.front().memory.is_local()) give_up(*call.node);
}

/// As GET_TILING_DATA does. The fields lose the values that their declarations gave them.
Value Tracer::copy_struct(const Node& call, Operation& operation) {
    const std::string key = operation.arguments.front().target;
    operation = {.instance = &call, .name = "GetValue", .object = operation.arguments.at(1)};
    if (operation.object.memory.kind != Memory::Kind::none) record(operation);
    assignments_.push_back({key, &call.written()});
    store(key, result_of(operation));
    return {};
}

Value Tracer::evaluate_call(const Node& call) {
    if (const Node* function = function_run_by(call)) {
        const Node* object =
            function->name == "operator()" && function->function() == nullptr ? &call[0] : call.object();
        std::string self = frames_.back().self;
        if (object != nullptr) self = evaluate(*object).target;
        if (object != nullptr && self.empty()) self = key_of(*object);
        if (self.empty() && object != nullptr) self = key_for(call);
        return enter(*function, call.arguments(), self);
    }
    if (call.is_users && !call[0].type->is_tensor()) give_up(call);
    Operation operation{.instance = &call, .name = call.name};
    for (const Node& argument : call.arguments()) {
        operation.arguments.push_back(evaluate(argument));
        const Type& type = *argument.type;
        const Value& value = operation.arguments.back();
        if (type.is_tensor() && value.memory.kind == Memory::Kind::none) give_up(call);
        if (type.is_pointer() && type.element->text != "char" && value.memory.kind == Memory::Kind::none &&
            value.target.empty() && call.object() == nullptr)
            lose_track(call);
    }
    if (call.object() != nullptr) {
        operation.object = evaluate(*call.object());
        return call_method(call, operation);
    }
    if (operation.is({"memcpy", "__builtin_memcpy"}) && !operation.arguments.front().target.empty())
        return copy_struct(call, operation);
    record(operation);
    forget_results(call);
    return result_of(operation);
}

/// A few calls hand counts back through their arguments.
void Tracer::forget_results(const Node& call) {
    const bool has_results = call.name.starts_with("Get") && call.type->text == "void";
    for (const Node& argument : call.arguments()) {
        if (!has_results && (call.name != "GatherMask" || &argument != &call.children.back())) continue;
        const std::string key = key_of(argument);
        if (key.empty() || evaluate(argument).memory.kind != Memory::Kind::none) continue;
        assignments_.push_back({key, &call.written()});
        store(key, result_of({.name = key, .path = path_}));
    }
}

Value Tracer::enter(const Node& function, std::span<const Node> arguments, const std::string& self) {
    if (frames_.size() > kDeepestCall) give_up(function);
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
        const std::string key = initializer->name.empty() ? self : self + field_key(initializer->name);
        if (list.kind == Kind::list && list.type->record != nullptr) {
            construct(*list.type, key, &list);
        } else if (key != self) {
            store(key, evaluate(list.kind == Kind::list && list.children.size() == 1 ? list[0] : list));
        }
    }
    const size_t depth = conditions_.size();
    run(*function.body());
    Value result = rejoin(function.written(), 0, depth).value_or(Value{});
    note_width(*function.type, result);
    // Otherwise a branch around this call would merge its tensors with those of an earlier call.
    const auto is_own_tensor = [](const Node& node) {
        return (node.kind == Kind::variable || node.kind == Kind::parameter) && node.type->is_tensor();
    };
    for (const Node* tensor : function.find(is_own_tensor)) variables_.erase(key_for(*tensor));
    conditions_.resize(depth);
    frames_.pop_back();
    return result;
}

}  // namespace asctune
