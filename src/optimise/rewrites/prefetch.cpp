// Starts the next iteration's loads before this one's computation, in a loop whose scalar code waits for results and so
// cannot run ahead by itself.
#include <regex>

#include "src/optimise/rewrites/analysis/independence.h"
#include "src/optimise/rewrites/analysis/order.h"
#include "src/optimise/rewrites/analysis/ub_budget.h"
#include "src/optimise/rewrites/catalogue.h"
#include "src/optimise/rewrites/editing/offers.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

bool waits_for_result(const Trace& trace, const Loop& loop) {
    const auto reads_result = [](const Operation& one) {
        return (one.name == "GetValue" && one.object.memory.is_local()) ||
               (one.is({"ReduceSum", "ReduceMax", "ReduceMin"}) && one.accesses.size() == 3);
    };
    return std::ranges::any_of(trace.in(loop), reads_result) &&
           std::ranges::any_of(trace.in(loop), &Operation::is_load);
}

bool fills_queue(const Operation& one) {
    return one.is({"AllocTensor", "EnQue"}) ||
           (one.is_load() && one.accesses.front().place.memory.kind == Memory::Kind::queue);
}

/// How a loop's body begins: with variables that follow from its counter, and then statements that only fill queues.
struct Opening {
    Nodes variables;
    Nodes loads;
    Nodes queues;
};

Opening opening_of(const Trace& trace, const Loop& loop) {
    Opening opening;
    for (const Node& statement : loop.node->body()->children) {
        const Operations inside = those(trace.in(loop), [&](const Operation& one) { return one.is_in(statement); });
        if (statement.kind == Kind::declarations && opening.loads.empty() && inside.empty() &&
            !has_effects(statement)) {
            opening.variables.push_back(&statement);
            continue;
        }
        const auto is_load = [](const Operation* one) { return one->is_load(); };
        const auto belongs = [&](const Operation* one) {
            return (fills_queue(*one) || one->name == "return") && runs_once(*one, loop);
        };
        if (statement.kind != Kind::call || std::ranges::none_of(inside, is_load) ||
            !std::ranges::all_of(inside, belongs))
            break;
        opening.loads.push_back(&statement);
        for (const Operation* one : inside) {
            if (one->name == "EnQue") opening.queues.push_back(one->object.memory.declaration);
        }
    }
    need(loop.node->body()->kind == Kind::block && !opening.queues.empty(),
         {"it does not begin with a call that only fills queues", "循环体不是以只向队列搬入数据的调用开始的"});
    return opening;
}

/// Whether `call` could change one of the body's variables, which the loop's assignments do not list.
bool may_change_variable(const Node& call, const Loop& loop) {
    const auto is_variable = [&](const Node& node) {
        return node.declaration != nullptr && node.declaration->is_inside(*loop.node) && !node.declaration->is_const;
    };
    const auto is_way_back = [](const Node* parameter) {
        return (parameter->is_reference && !parameter->is_const) || contains(parameter->type->text, "*");
    };
    if (call.find(is_variable).empty()) return false;
    return call.callee() == nullptr || !call[0].find(is_variable).empty() ||
           std::ranges::any_of(call.arguments(), has_effects) ||
           std::ranges::any_of(call.callee()->children_of(Kind::parameter), is_way_back);
}

/// The loads must mean the same an iteration earlier.
void need_only_the_counter(const Loop& loop, const CountedLoop& counted, const Opening& opening) {
    Nodes code = opening.variables;
    for (const Node* load : opening.loads) {
        need(!may_change_variable(*load, loop),
             phrase("line {} may change a variable of the loop", "第 {} 行可能修改循环中的变量", load->line));
        code.push_back(load);
        for (const Node* called : reachable_from(*load)) code.push_back(&called->written());
    }
    for (const Node* assignment : loop.assignments) {
        const Nodes names = (*assignment)[0].find([](const Node& node) { return node.declaration != nullptr; });
        const auto is_in_code = [&](const Node* name) {
            return name->declaration != &counted.counter && std::ranges::any_of(code, [&](const Node* part) {
                       return !part->uses_of(*name->declaration).empty();
                   });
        };
        need(std::ranges::none_of(names, is_in_code),
             phrase("the loads use what line {} sets", "搬入用到了第 {} 行设置的变量", assignment->line));
    }
    need(!has_effects(counted.start) && !has_effects(counted.limit),
         {"its bounds call the kernel's own functions", "循环的边界调用了 kernel 自己的函数"});
}

void need_own_queues(const Subject& subject, const Trace& trace, const Loop& loop, const Opening& opening) {
    Ordering order(subject, trace);
    for (const Node* queue : opening.queues) {
        const Operations calls = calls_on(trace.in(loop), *queue);
        need(calls.size() == 4 && calls_on(trace.operations, *queue) == calls,
             phrase("{} also carries other data", "{} 还用于其他数据", queue->name));
        for (const Operation* call : calls) order.drop(*call);
    }
    for (const Operation& one : trace.in(loop)) {
        const auto holds_it = [&](const Node* load) { return one.is_in(*load); };
        if (std::ranges::none_of(opening.loads, holds_it) || !fills_queue(one)) continue;
        const Memory& memory = one.is_load() ? one.accesses.front().place.memory : one.object.memory;
        need(std::ranges::count(opening.queues, memory.declaration) == 1,
             phrase("line {} fills a tensor that is queued later", "第 {} 行填充的 tensor 稍后才入队", one.node->line));
    }
    need_fresh_buffers(trace, loop, opening.queues);
    order.need_nothing_lost();
}

/// Two tensors will wait in each queue.
void deepen(Editor& editor, const Nodes& queues) {
    static const std::regex kDepth(R"(\bTQue<[^,<>]+,\s*([^,<>]+?)\s*[,>])");
    std::set<size_t> done;
    for (const Node* queue : queues) {
        std::cmatch written;
        std::smatch resolved;
        need(queue->can_be_edited() && std::regex_search(queue->text.begin(), queue->text.end(), written, kDepth) &&
                 std::regex_search(queue->forms().front()->type->text, resolved, kDepth) && resolved[1] != "0",
             phrase("{} is no TQue with a depth", "{} 不是带深度的 TQue", queue->name));
        const size_t place = queue->begin + written.position(1);
        if (resolved[1] == "1" && done.insert(place).second)
            editor.replace(Edit{queue->file, place, static_cast<size_t>(written.length(1))}, "2");
    }
}

/// Returns the name of a variable that is 1, or 0 where a queue gets one buffer only. Empty if none can.
std::string declare_distance(Editor& editor, const Trace& trace, const Nodes& queues) {
    std::string name;
    std::set<std::string_view> tested;
    for (const Node* queue : queues) {
        const Operation& allocation = need_allocation(trace, *queue);
        const Node& count = allocation.node->arguments()[1];
        if ((count.kind == Kind::literal && count.value >= 2) || !tested.insert(count.text).second) continue;
        if (name.empty()) {
            name = editor.variable("loads ahead");
            editor.after(queue->kind == Kind::field ? *queue : *queue->parent, {fmt::format("uint32_t {} = 1;", name)});
        }
        editor.after(allocation.statement(), {fmt::format("if ({} < 2) {} = 0;", operand(count), name)});
    }
    return name;
}

/// The opening once more, for the iteration in which the counter is `value`, if there is one.
Strings loads_for(Editor& editor, const CountedLoop& counted, const Opening& opening, std::string_view role,
                  const std::string& value, const std::string& condition) {
    const std::string name = editor.variable(fmt::format("{} {}", role, counted.counter.name));
    Strings lines{fmt::format("const {} {} = {};", written_type(counted.counter), name, value),
                  fmt::format("if ({}{} < {}) {{", condition, name, operand(counted.limit))};
    for (const Nodes* part : {&opening.variables, &opening.loads}) {
        for (const Node* statement : *part) {
            std::map<const Node*, std::string> changes;
            for (const Node* use : statement->uses_of(counted.counter)) changes[use] = name;
            append(lines, indented(editor.lines_of(*statement, changes)));
        }
    }
    lines.emplace_back("}");
    return lines;
}

Proposal prefetch_loop(const Subject& subject, Editor& editor, const Trace& trace, const Loop& loop) {
    const CountedLoop counted = need_counted(trace, loop);
    const Opening opening = opening_of(trace, loop);
    need_no_jumps(trace, loop);
    need_whole_turns(trace, loop);
    need_separate_outputs(trace, loop);
    need_known_places(trace);
    need_lone_cores(trace);
    need_default_copies(trace);
    need_overlap_to_gain(subject);
    need_only_the_counter(loop, counted, opening);
    need_own_queues(subject, trace, loop, opening);

    deepen(editor, opening.queues);
    const std::string ahead = declare_distance(editor, trace, opening.queues);
    std::string distance = counted.step != nullptr ? operand(*counted.step) : "1";
    if (!ahead.empty()) distance = counted.step != nullptr ? fmt::format("{} * {}", ahead, distance) : ahead;
    editor.before(*loop.node, loads_for(editor, counted, opening, "first", std::string(counted.start.text),
                                        ahead.empty() ? "" : ahead + " > 0 && "));
    editor.instead(*opening.loads.front(), loads_for(editor, counted, opening, "next",
                                                     fmt::format("{} + {}", counted.counter.name, distance), ""));
    for (const Node* load : std::span(opening.loads).subspan(1)) editor.instead(*load, {});
    return {.what = phrase("The loop over {} loads one iteration ahead", "{} 的循环提前一次迭代搬入",
                           name_of_loop(*loop.node)),
            .argument = {"The loads depend on the counter alone, the kernel does not read what the loop writes, and "
                         "each queue keeps its order. Where a queue has one buffer, nothing is loaded ahead.",
                         "搬入只取决于循环计数器，kernel 不读取循环写出的数据，且各队列保持先后顺序。队列只有一块 "
                         "buffer 时不提前搬入。"},
            .needs_separate_buffers = true};
}

}  // namespace

Offer prefetch(const Subject& subject) {
    Offers offers(subject);
    offers.attempt_loops(waits_for_result, std::bind_front(prefetch_loop, std::cref(subject)));
    return offers.finish({"no loop that loads data waits for a result in GetValue or a reduction",
                          "没有哪个搬入数据的循环在 GetValue 或归约中等待计算结果"});
}

}  // namespace asctune
