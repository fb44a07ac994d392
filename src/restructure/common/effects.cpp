// What the API's calls read and write.
#include "src/restructure/common/trace.h"

namespace asctune {
namespace {

bool is_listed(std::string_view list, const std::string& name) { return contains(list, " " + name + " "); }

/// These write their first operand and only read the others.
constexpr std::string_view kPlain =
    " DataCopy DataCopyPad Copy Cast Duplicate Add Sub Mul Div Max Min And Or Not Adds Subs Muls Divs Maxs Mins Abs Neg"
    " Exp Ln Sqrt Rsqrt Reciprocal Relu LeakyRelu AddRelu SubRelu ShiftLeft ShiftRight Compare Compares CompareScalar"
    " Select Brcb Gather CreateVecIndex WholeReduceSum WholeReduceMax WholeReduceMin BlockReduceSum BlockReduceMax"
    " BlockReduceMin PairReduceSum LoadAlign LoadUnAlign LoadUnAlignPre Load StoreAlign StoreUnAlign StoreUnAlignPost"
    " Store ReduceSum ReduceMax ReduceMin ";
constexpr std::string_view kAccumulating = " Axpy MulAddDst FusedMulAdd FusedMulAddRelu MulDstAdd MulAddRelu Scatter ";

}  // namespace

void work_out_effects(Operation& operation) {
    if (operation.is({"GetValue", "SetValue"})) {
        Value place = operation.object;
        if (!operation.arguments.empty()) place.number = place.number + operation.arguments.front().number;
        operation.accesses = {{place, operation.name == "GetValue", operation.name == "SetValue"}};
        return;
    }
    if (operation.object.memory.kind != Memory::Kind::none || operation.name.starts_with("InitBuf")) return;
    const bool accumulates = is_listed(kAccumulating, operation.name);
    const bool is_known = accumulates || is_listed(kPlain, operation.name);
    for (size_t i = 0; i < operation.arguments.size(); ++i) {
        const Value& argument = operation.arguments[i];
        if (argument.memory.kind == Memory::Kind::none) continue;
        const bool is_scratch = i == 2 && operation.is({"ReduceSum", "ReduceMax", "ReduceMin"});
        const bool writes = i == 0 || is_scratch;
        operation.accesses.push_back(
            {argument, !writes || accumulates, writes, !is_known && argument.memory.is_local()});
    }
    if (!operation.accesses.empty()) operation.pipe = npu::Pipe::vec;
    for (const Access& access : operation.accesses) {
        if (access.place.memory.kind == Memory::Kind::global)
            operation.pipe = access.writes ? npu::Pipe::mte3 : npu::Pipe::mte2;
    }
}

Polynomial size_of(const std::string& element) {
    if (is_listed(" int8_t uint8_t ", element)) return 1;
    if (is_listed(" half _Float16 bfloat16_t __bf16 int16_t uint16_t ", element)) return 2;
    if (is_listed(" float int int32_t uint32_t ", element)) return 4;
    if (is_listed(" int64_t uint64_t ", element)) return 8;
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
    return std::ranges::any_of(accesses, [&](const Access& one) { return one.place.memory == memory && one.reads; });
}

bool Operation::writes(const Memory& memory) const {
    return std::ranges::any_of(
        accesses, [&](const Access& one) { return one.place.memory == memory && (one.writes || one.may_write); });
}

bool Operation::conflicts_with(const Operation& other) const {
    return std::ranges::any_of(accesses, [&](const Access& one) {
        const Memory& memory = one.place.memory;
        return other.writes(memory) || (writes(memory) && other.reads(memory));
    });
}

bool Operation::is_full_barrier() const {
    return is({"PipeBarrier", "pipe_barrier"}) && contains(node->text, "PIPE_ALL");
}

bool Operation::is_queue_call() const {
    return object.memory.kind == Memory::Kind::queue && is({"AllocTensor", "EnQue", "DeQue", "FreeTensor"});
}

}  // namespace asctune
