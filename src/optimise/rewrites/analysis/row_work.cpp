#include "src/optimise/rewrites/analysis/row_work.h"

#include "src/optimise/rewrites/analysis/independence.h"
#include "src/optimise/rewrites/analysis/reductions.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

/// Whether a call without data means the same if it runs once for several rows.
bool serves_all_rows(const Operation& call) {
    if (call.node->kind == Kind::jump || call.is_queue_call() || call.is_flag() ||
        call.is({"Get", "GetWithOffset", "ReinterpretCast", "PipeBarrier", "pipe_barrier", "FetchEventID",
                 "GetTPipePtr", "GetBlockIdx", "GetBlockNum"}))
        return true;
    const Type& result = *call.instance->type;
    const bool is_arithmetic = result.kind == Type::Kind::real || result.is_integer();
    return is_arithmetic && call.node->kind == Kind::call && call.node->object() == nullptr && !call.arguments.empty();
}

/// Whether its tensors are all that it reads and writes, and each is an argument of its own.
bool has_plain_operands(const Operation& call) {
    if (call.node->kind != Kind::call) return false;
    if (call.is({"GetValue", "SetValue"}))
        return call.node->object() != nullptr && (call.name == "GetValue" || call.object.memory.is_local());
    const auto hides_tensors = [](const Node& argument) {
        return argument.type->is_pointer() || argument.type->is_array() || contains(argument.type->name, "List");
    };
    const bool leaves_result_in_register =
        call.name == "GatherMask" || (call.name == "Compare" && call.accesses.size() < 3);
    const bool is_copy = call.is({"DataCopy", "DataCopyPad"});
    return call.node->object() == nullptr && !leaves_result_in_register && (is_copy || call.pipe == npu::Pipe::vec) &&
           std::ranges::none_of(call.instance->arguments(), hides_tensors);
}

void need_plain_calls(const Trace& trace, const Loop& loop) {
    for (const Operation& call : trace.operations) {
        const bool is_plain = call.has_data() ? has_plain_operands(call) : serves_all_rows(call);
        need(!reads_last_reduction(call) && (is_plain || !call.is_in(*loop.node)),
             phrase("the {} at line {} cannot serve several rows", "第 {1} 行的 {0} 无法用于多行", call.name,
                    call.node->line));
        for (const Access& access : call.accesses) {
            need(!access.place.alternates() && !access.place.memory.is_array() && !is_on_cube(access.place.memory),
                 phrase("line {} does not have one fixed buffer in UB", "第 {} 行使用的不是 UB 中固定的一块 buffer",
                        call.node->line));
        }
    }
}

/// A call that touches one of the rows' buffers runs for each row, and so what it writes needs room for each too.
void find_calls(const Trace& trace, const Loop& loop, RowWork& work) {
    const auto is_for_each_row = [&](const Operation& call) {
        const auto has_rows = [&](const Access& access) { return work.has_rows(access.place); };
        return call.has_data() && call.name != "GetValue" &&
               (work.values.has_position(*call.node) || work.values.has_datum(*call.node) ||
                std::ranges::any_of(call.accesses, has_rows));
    };
    for (Operations found; (found = those(trace.in(loop), is_for_each_row)) != work.calls;) {
        work.calls = found;
        for (const Operation* call : work.calls) {
            for (const auto& [place, reads, writes, may_write] : call->accesses) {
                if (place.memory.is_local() && (writes || may_write) && !work.has_rows(place))
                    work.buffers.push_back(place.memory.declaration);
            }
        }
    }
    std::ranges::sort(work.buffers, {}, [](const Node* one) { return std::tie(one->file, one->begin, one->end); });
    work.reads = those(trace.in(loop),
                       [&](const Operation& one) { return one.name == "GetValue" && work.has_rows(one.object); });
}

void need_buffers_of_the_loop(const Trace& trace, const Loop& loop, const RowWork& work) {
    for (const Operation& call : trace.operations) {
        for (const Access& access : call.accesses) {
            if (!work.has_rows(access.place)) continue;
            const Memory& memory = access.place.memory;
            need(memory.kind != Memory::Kind::placed && call.is_in(*loop.node),
                 phrase("{} is no queue or TBuf that only the loop uses", "{} 不是该循环专用的队列或 TBuf",
                        memory.declaration->name));
            // Such a call may go by the size of its tensors, which we can only restore from a buffer's start.
            need(!access.may_write || access.place.number == 0,
                 phrase("the {} at line {} gets a part of a buffer", "第 {1} 行的 {0} 使用的是 buffer 的一部分",
                        call.name, call.node->line));
        }
        need(call.is_in(*loop.node) || !work.has_rows(call.object) ||
                 call.is({"Get", "GetWithOffset", "ReinterpretCast"}),
             phrase("line {} uses a buffer of the loop", "第 {} 行使用了该循环的 buffer", call.node->line));
    }
}

/// It will be repeated, so apart from its own call or assignment it may only read.
void need_repeatable(const Trace& trace, const Loop& loop, const Node& statement) {
    const auto assigns = [&](const Node& node) { return node.is_assignment() && &node != &statement; };
    const auto has_assignment = [&](const Node* code) { return !code->find(assigns).empty(); };
    const auto acts = [&](const Operation& one) {
        const bool is_own = one.node == &statement || (one.name == "GetValue" && one.node->is_inside(statement));
        return one.is_in(statement) && !is_own && (one.has_data() || one.is_queue_call() || one.is_flag());
    };
    need(std::ranges::none_of(reachable_from(statement), has_assignment) && std::ranges::none_of(trace.in(loop), acts),
         phrase("line {} does more than one thing", "第 {} 行同时做了多件事", statement.line));
}

}  // namespace

const Node* global_operand(const Operation& call) {
    return call.is_load() || call.is_store() ? &call.node->arguments()[call.is_load() ? 1 : 0] : nullptr;
}

RowWork need_row_work(const Trace& trace, const Loop& loop, const CountedLoop& counted) {
    need_no_jumps(trace, loop);
    need_lone_cores(trace);
    need_default_copies(trace);
    need_default_masks(trace);
    need_plain_calls(trace, loop);
    RowWork work{{trace, loop, counted.counter}};
    need_nothing_carried(trace, loop);
    need_separate_outputs(trace, loop);
    need(!has_effects(counted.limit) && (counted.step == nullptr || !has_effects(*counted.step)) &&
             !trace.narrowed.contains({Provenance::Kind::iteration, loop.node}),
         {"its bounds or offsets are no plain, wide integers", "循环的边界或偏移不是普通的宽整数"});
    find_calls(trace, loop, work);
    need_buffers_of_the_loop(trace, loop, work);

    Nodes statements = work.data_statements = work.values.data_statements();
    Nodes places;
    for (const Operation* call : work.calls) {
        need(&call->statement() == call->node,
             phrase("the {} at line {} is no statement", "第 {1} 行的 {0} 不是独立语句", call->name, call->node->line));
        need_own_code(trace, loop, *call);
        statements.push_back(call->node);
        if (const Node* place = global_operand(*call)) places.push_back(place);
    }
    for (const Operation& read : trace.in(loop)) {
        if (read.name == "GetValue" && read.object.memory.is_local()) need_own_code(trace, loop, read);
    }
    for (const Node* statement : statements) need_repeatable(trace, loop, *statement);
    work.values.need_only_in(statements, places);
    Proviso untested{[](const Polynomial&) { return false; }};
    need_own_outputs(trace, loop, untested);
    return work;
}

}  // namespace asctune
