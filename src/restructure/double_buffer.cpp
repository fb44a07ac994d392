// Gives a second buffer to each queue that a loop cycles through.
#include "src/restructure/catalogue.h"
#include "src/restructure/common/loops.h"
#include "src/restructure/common/room.h"

namespace asctune {
namespace {

Proposal double_queues(const Subject& subject, Editor& editor, const Trace& trace) {
    Nodes queues;
    Nodes counts;
    Strings names;
    for (const Operation& call : trace.operations) {
        const Node* queue = call.object.memory.declaration;
        if (!call.is_queue_call() || call.name != "EnQue" || call.loops().empty() ||
            std::ranges::count(queues, queue) > 0)
            continue;
        const Operation& allocation = need_allocation(trace, *queue);
        if (allocation.arguments.size() != 3 || allocation.arguments[1].number != 1) continue;
        queues.push_back(queue);
        counts.push_back(&allocation.node->arguments()[1]);
        names.push_back(queue->name);
    }
    need(!queues.empty(), {"no loop cycles through a queue with one buffer", "没有循环在使用只有一块 buffer 的队列"});
    need_overlap_to_gain(subject);
    const Phrase room = make_room(subject, editor, trace, queues);
    // The user's constant serves if it means nothing but these counts and the queues' depths.
    const Node* constant = counts.front()->bare().declaration;
    const auto is_count = [&](const Node* use) {
        return std::ranges::any_of(counts, [&](const Node* count) { return use->is_inside(*count); });
    };
    const Nodes uses = constant == nullptr ? Nodes() : subject.syntax.root().uses_of(*constant);
    if (uses.size() == counts.size() && std::ranges::all_of(uses, is_count) && constant->kind == Node::Kind::variable &&
        !constant->children.empty()) {
        editor.replace((*constant)[0], "2");
    } else {
        const std::string name =
            editor.constant(*queues.front(), "queue buffers", 2, "One is copied while the other is computed on.");
        for (const Node* count : counts) editor.replace(*count, name);
    }
    return {.what = {fmt::format("{} get two buffers each{}", join(names, ", "), room.en),
                     fmt::format("{} 各使用两块 buffer{}", join(names, ", "), room.zh)},
            .argument = {"A queue orders every use of each of its buffers, however many it has.",
                         "无论有几块 buffer，队列都保证每块的使用顺序。"},
            // A load may now overtake a store that the single buffers made it wait for.
            .needs_separate_buffers = may_get_shifted_buffers(subject, trace)};
}

}  // namespace

Offer double_buffer(const Subject& subject) {
    Offers offers(subject);
    offers.attempt_kernels(std::bind_front(double_queues, std::cref(subject)));
    return offers.finish();
}

}  // namespace asctune
