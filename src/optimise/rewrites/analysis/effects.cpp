// What the API's calls read and write.
#include "src/optimise/rewrites/analysis/trace.h"

#include <regex>

#include "npu/api/calls.h"

namespace asctune {
namespace {

bool is_listed(std::string_view list, const std::string& name) { return contains(list, " " + name + " "); }

/// A call on the cube's memories that we do not know counts as one of the vector pipe, which a cube core lacks.
npu::Pipe pipe_of(const Operation& call, const npu::ApiCall& facts) {
    const auto is_global = [](const Access& access) { return access.place.memory.kind == Memory::Kind::global; };
    if (facts.is(npu::ApiCall::kNeedsCube) && !facts.operands.empty()) return facts.work.pipe;
    if (is_global(call.accesses.front()) && call.accesses.front().writes)
        return is_on_cube(call.accesses.back().place.memory) ? npu::Pipe::vec : npu::Pipe::mte3;
    if (std::ranges::any_of(call.accesses, is_global)) return npu::Pipe::mte2;
    const bool fills_bias =
        call.name == "DataCopy" && positions_of(call.accesses.front().place.memory) == Strings{"C2"};
    return fills_bias || facts.work.pipe == npu::Pipe::mte1 ? npu::Pipe::mte1 : npu::Pipe::vec;
}

/// The overload of Sort that only reads its third tensor. The table has no roles for Sort, as its overloads differ.
bool sorts_with_indices(const Operation& call) {
    return call.name == "Sort" && call.accesses.size() == 4 && call.arguments[2].element == "unsigned int" &&
           is_listed(" half float ", call.arguments[0].element) &&
           call.arguments[1].element == call.arguments[0].element;
}

bool sets_state(const Operation& call) {
    const std::string name = replace_all(lower(call.name), "asc_", "");
    return (name.starts_with("set") || name.starts_with("reset")) && call.node->object() == nullptr &&
           !call.is({"SetFlag", "set_flag", "SetValue", "SetSysWorkspace"});
}

}  // namespace

Strings positions_of(const Memory& memory) {
    static const std::regex kPosition(R"((?:Position|Hardware)::(\w+))");
    if (!memory.is_local()) return {};
    const auto positions_in = [](const std::string& text) {
        return Strings(std::sregex_token_iterator(text.begin(), text.end(), kPosition, 1),
                       std::sregex_token_iterator());
    };
    std::set<Strings> found;
    for (const Node* form : memory.declaration->forms()) {
        // A tensor's type does not say where it lies.
        found.insert(positions_in(memory.kind == Memory::Kind::placed ? std::string(form->text) : form->type->text));
    }
    return found.size() == 1 ? *found.begin() : Strings{"several"};
}

bool is_on_cube(const Memory& memory) {
    return std::ranges::any_of(positions_of(memory), [](const std::string& position) {
        return !position.starts_with("VEC") && !is_listed(" GM UB LCM ", position);
    });
}

void work_out_effects(Operation& operation) {
    if (operation.is({"GetValue", "SetValue"})) {
        Value place = operation.object;
        if (!operation.arguments.empty()) place.number = place.number + operation.arguments.front().number;
        operation.accesses = {{place, operation.name == "GetValue", operation.name == "SetValue"}};
        return;
    }
    if (operation.object.memory.kind != Memory::Kind::none || operation.name.starts_with("InitBuf")) return;
    const npu::ApiCall& facts = npu::api_call(operation.name);
    const bool is_known = !facts.operands.empty();
    const bool is_copy = contains(lower(operation.name), "copy");
    // An object such as a Matmul keeps the tensors that it is given, and works on them in later calls.
    const bool is_kept = operation.instance->object() != nullptr;
    for (size_t i = 0; i < operation.arguments.size(); ++i) {
        const Value& argument = operation.arguments[i];
        if (argument.memory.kind == Memory::Kind::none) continue;
        operation.accesses.push_back(is_kept ? Access{argument, true, false, true}
                                             : Access{argument, facts.reads(i), facts.writes(i),
                                                      !is_known && (argument.memory.is_local() || !is_copy)});
    }
    if (sorts_with_indices(operation)) operation.accesses[2].may_write = false;
    if (!operation.accesses.empty()) operation.pipe = is_kept ? npu::Pipe::all : pipe_of(operation, facts);
}

Polynomial size_of(const std::string& element) {
    if (is_listed(" signed char unsigned char bool ", element)) return 1;
    if (is_listed(" half bfloat16_t unsigned short ", element)) return 2;
    if (is_listed(" float unsigned int ", element)) return 4;
    if (is_listed(" double unsigned long long ", element)) return 8;
    return Polynomial::symbol("sizeof(" + element + ")");
}

Polynomial Value::whole() const {
    if (fields.empty()) return number;
    std::vector<Polynomial> parts = {number};
    for (const auto& [name, field] : fields) parts.push_back(field);
    return Polynomial::applied("struct", parts);
}

bool Operation::is(std::initializer_list<std::string_view> names) const {
    return std::ranges::find(names, name) != names.end();
}

bool Operation::is_in(const Node& statement) const { return std::ranges::find(path, &statement) != path.end(); }

Nodes Operation::loops() const {
    Nodes found;
    std::ranges::copy_if(path, std::back_inserter(found), &Node::is_loop);
    return found;
}

Polynomial Operation::operands() const {
    std::vector<Polynomial> parts = {object.whole()};
    for (const Value& argument : arguments) parts.push_back(argument.whole());
    return Polynomial::applied(name, parts);
}

bool Operation::reads(const Memory& memory) const {
    return std::ranges::any_of(accesses, [&](const Access& one) { return one.place.may_lie_in(memory) && one.reads; });
}

bool Operation::writes(const Memory& memory) const {
    return std::ranges::any_of(
        accesses, [&](const Access& one) { return one.place.may_lie_in(memory) && (one.writes || one.may_write); });
}

bool Operation::conflicts_with(const Operation& other) const {
    const auto is_contested = [&](const Memory& memory) {
        return other.writes(memory) || (writes(memory) && other.reads(memory));
    };
    return std::ranges::any_of(accesses, [&](const Access& one) {
        return is_contested(one.place.memory) || (one.place.alternates() && is_contested(one.place.alternative));
    });
}

bool Operation::is_full_barrier() const {
    return is({"PipeBarrier", "pipe_barrier"}) && contains(node->text, "PIPE_ALL");
}

std::string Operation::setting() const {
    if (instance->kind != Node::Kind::call) return "";
    const Strings& written = (*instance)[0].template_arguments;
    if (!written.empty()) return written.front().substr(written.front().rfind(':') + 1);
    return arguments.empty() ? "" : (*instance)[1].enumerator;
}

bool Operation::is_queue_call() const {
    return object.memory.kind == Memory::Kind::queue && is({"AllocTensor", "EnQue", "DeQue", "FreeTensor"});
}

bool Operation::is_elementwise() const {
    return npu::api_call(name).is(npu::ApiCall::kElementwise) && has_data() && arguments.size() >= 3 &&
           arguments.size() <= 4 && arguments.back().memory.kind == Memory::Kind::none;
}

bool Operation::sets_copy_state() const {
    const std::string words = lower(name);
    return sets_state(*this) && (contains(words, "pad") || contains(words, "loop") || contains(words, "atomic"));
}

bool Operation::sets_vector_state() const { return sets_state(*this) && !sets_copy_state(); }

std::vector<const Loop*> Trace::loops_around(const Operation& operation) const {
    const size_t index = &operation - operations.data();
    std::vector<const Loop*> found;
    for (const Loop& loop : loops) {
        if (loop.first <= index && index < loop.end) found.push_back(&loop);
    }
    return found;
}

std::vector<Polynomial> Trace::truths_at(const Operation& operation) const {
    std::vector<Polynomial> truths;
    for (const Condition& condition : operation.conditions) truths.push_back(condition.truth());
    for (const Loop* loop : loops_around(operation)) truths.push_back(loop->test);
    return truths;
}

Polynomial block_index() { return Polynomial::symbol("block_idx", {{Provenance::Kind::block_index}}); }

Polynomial block_count() { return Polynomial::symbol("block_num", {{Provenance::Kind::block_count}}); }

}  // namespace asctune
