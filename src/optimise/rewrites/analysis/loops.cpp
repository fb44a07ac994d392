#include "src/optimise/rewrites/analysis/loops.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

const Node* counter_of(const Node& loop) {
    const bool declares =
        loop.kind == Kind::for_loop && loop[0].kind == Kind::declarations && loop[0].children.size() == 1;
    return declares && !loop[0][0].children.empty() ? &loop[0][0] : nullptr;
}

}  // namespace

CountedLoop need_counted(const Trace& trace, const Loop& loop) {
    const Node& node = *loop.node;
    const Node* counter = counter_of(node);
    const auto is_counter = [&](const Node& part) { return part[0].bare().declaration == counter; };
    need(counter != nullptr && node[1].is(Kind::binary, {"<"}) && is_counter(node[1]) &&
             (node[2].is(Kind::unary, {"++"}) || node[2].is(Kind::binary, {"+="})) && is_counter(node[2]),
         {"it is not of the form `for (T i = a; i < b; i += c)`", "不是 `for (T i = a; i < b; i += c)` 形式的循环"});
    const auto changes_counter = [&](const Node* assignment) {
        return assignment != &node[2] && is_counter(*assignment);
    };
    need(!loop.limit.varies_in(node) && std::ranges::count(loop.inductions, &node[2]) == 1 &&
             std::ranges::none_of(loop.assignments, changes_counter),
         {"its body changes its counter, step or limit", "循环体修改了计数器、步长或上界"});
    need_no_jumps(trace, loop, true);
    return {*counter, (*counter)[0], node[1][1],
            node[2].kind == Kind::binary && node[2][1].text != "1" ? &node[2][1] : nullptr};
}

void need_no_jumps(const Trace& trace, const Loop& loop, bool may_continue) {
    for (const Operation& operation : trace.in(loop)) {
        const bool leaves = operation.left == loop.node || operation.left == loop.node->function();
        need(operation.node->kind != Kind::jump || !leaves || (may_continue && operation.name == "continue"),
             phrase("the `{}` at line {} cuts an iteration short", "第 {1} 行的 `{0}` 会提前结束迭代", operation.name,
                    operation.node->line));
    }
}

std::string name_of_loop(const Node& loop) {
    const auto plain = [](const Node* node) { return counter_of(*node) != nullptr ? counter_of(*node)->name : "loop"; };
    Nodes namesakes = loop.function()->find(&Node::is_loop);
    std::erase_if(namesakes, [&](const Node* other) { return plain(other) != plain(&loop); });
    const auto index = std::ranges::find(namesakes, &loop) - namesakes.begin();
    return fmt::format("{}/{}{}", loop.function()->name, plain(&loop), index == 0 ? "" : fmt::format("#{}", index + 1));
}

bool has_effects(const Node& code) {
    const auto is_effect = [](const Node& node) {
        return node.is_assignment() || (node.kind == Kind::call && node.is_users);
    };
    return !code.find(is_effect).empty();
}

bool moves_data(const Trace& trace, const Loop& loop) {
    return std::ranges::any_of(trace.in(loop), [](const Operation& one) { return one.is_load() || one.is_store(); });
}

bool runs_once(const Operation& operation, const Loop& loop, bool under_fixed_conditions) {
    const auto is_harmless = [&](const Condition& condition) {
        if (condition.value.varies_in(*loop.node)) return false;
        const auto inside = std::ranges::find(operation.path, loop.node);
        return under_fixed_conditions ||
               std::find(inside, operation.path.end(), condition.branch) == operation.path.end();
    };
    return operation.loops().back() == loop.node && std::ranges::all_of(operation.conditions, is_harmless);
}

Operations calls_on(std::span<const Operation> operations, const Node& queue) {
    return those(operations,
                 [&](const Operation& one) { return one.is_queue_call() && one.object.memory.declaration == &queue; });
}

void need_whole_turns(const Trace& trace, const Loop& loop) {
    for (const Operation* call : those(trace.in(loop), &Operation::is_queue_call)) {
        const Memory& memory = call->object.memory;
        Strings turn;
        for (const Operation* other : calls_on(trace.in(loop), *memory.declaration)) {
            if (other->object.memory == memory && other->conditions == call->conditions) turn.push_back(other->name);
        }
        int waiting = 0;
        for (const Operation* earlier : calls_on(std::span(trace.operations).first(loop.first), *memory.declaration))
            waiting += earlier->name == "EnQue" ? 1 : earlier->name == "DeQue" ? -1 : 0;
        need(waiting == 0 && !memory.is_array() && !turn.empty() && turn.front() == "AllocTensor" &&
                 turn.back() == "FreeTensor",
             phrase("a tensor of {} may pass from one iteration to another", "{} 的 tensor 可能跨迭代传递",
                    memory.declaration->name));
    }
}

void need_own_code(const Trace& trace, const Loop& loop, const Operation& operation) {
    const auto is_twin = [&](const Operation& other) { return other.node == operation.node; };
    const auto is_elsewhere = [&](const Operation& other) { return is_twin(other) && !other.is_in(*loop.node); };
    need(std::ranges::count_if(trace.in(loop), is_twin) == 1 && std::ranges::none_of(trace.operations, is_elsewhere),
         phrase("the {} at line {} also serves other calls", "第 {1} 行的 {0} 还被别处使用", operation.name,
                operation.node->line));
}

void need_separate_outputs(const Trace& trace, const Loop& loop) {
    for (const Operation& writer : trace.in(loop)) {
        for (const Access& written : writer.accesses) {
            for (const Memory& memory : {written.place.memory, written.place.alternative}) {
                if (memory.kind != Memory::Kind::global || !written.writes) continue;
                for (const Operation& reader : trace.operations) {
                    need(!reader.reads(memory),
                         phrase("line {} reads {}, which the loop writes", "第 {} 行读取了循环所写的 {}",
                                reader.node->line, memory.declaration->name));
                }
            }
        }
    }
}

void need_known_places(const Trace& trace) {
    if (trace.stray == nullptr) return;
    throw Refusal{
        phrase("it is not clear which memory line {} touches", "无法确定第 {} 行访问的是哪块内存", trace.stray->line)};
}

void need_default_copies(const Trace& trace) {
    need(std::ranges::none_of(trace.operations, &Operation::sets_copy_state),
         {"the kernel sets a mode for its copies", "kernel 为搬运设置了模式"});
}

void need_default_masks(const Trace& trace) {
    const auto has_own_mask = [](const Operation& call) {
        const bool is_basic = call.pipe == npu::Pipe::vec && call.instance->kind == Kind::call &&
                              std::ranges::none_of(call.accesses, &Access::may_write);
        return call.sets_vector_state() ||
               (is_basic && std::ranges::count((*call.instance)[0].template_arguments, "false") > 0);
    };
    need(std::ranges::none_of(trace.operations, has_own_mask),
         {"the kernel sets a mask or a mode for its vector calls", "kernel 为向量调用设置了 mask 或模式"});
}

void need_lone_cores(const Trace& trace) {
    for (const Operation& operation : trace.operations) {
        const bool is_joint = operation.is({"SyncAll", "IBSet", "IBWait", "WaitPreBlock", "NotifyNextBlock"}) ||
                              contains(lower(operation.name), "atomic") || operation.name.starts_with("CrossCore") ||
                              operation.is({"ffts_cross_core_sync", "wait_flag_dev"}) ||
                              operation.name.starts_with("asc_sync_block") ||
                              operation.name.starts_with("asc_sync_inter");
        need(!is_joint, phrase("the cores work together through {}", "各核通过 {} 协作", operation.name));
    }
}

const Node* widest_statement(const Trace& trace, const Operation& operation, size_t depth,
                             const std::function<bool(const Operation&)>& belongs) {
    for (; depth < operation.path.size(); ++depth) {
        const auto way = std::span(operation.path).first(depth + 1);
        const auto is_stranger = [&](const Operation& other) {
            return other.path.size() > depth && std::ranges::equal(way, std::span(other.path).first(depth + 1)) &&
                   !belongs(other);
        };
        if (way.back()->kind != Kind::block && std::ranges::none_of(trace.operations, is_stranger)) return way.back();
    }
    return nullptr;
}

const Operation& need_allocation(const Trace& trace, const Node& declaration) {
    const Operations found = those(trace.operations, [&](const Operation& one) {
        return one.name == "InitBuffer" && one.arguments.front().memory.declaration == &declaration;
    });
    need(!found.empty() && found.front()->node == found.back()->node,
         phrase("{} is not set up by a single InitBuffer", "{} 不是由唯一的 InitBuffer 初始化的", declaration.name));
    need(!found.front()->is_on_pool(), phrase("{} lies in a buffer pool", "{} 位于 buffer 池中", declaration.name));
    return *found.front();
}

}  // namespace asctune
