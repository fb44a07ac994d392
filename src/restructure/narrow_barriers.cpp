// Replaces each PipeBarrier<PIPE_ALL> by the events that it stands for, which may be none.
#include "npu/exec/pipe_names.h"
#include "src/restructure/catalogue.h"
#include "src/restructure/common/events.h"
#include "src/restructure/common/loops.h"
#include "src/restructure/common/offers.h"

namespace asctune {
namespace {

struct Review {
    std::set<std::string> needed;
    double gain = 0;
    bool was_seen = false;
};

/// Whether a run shows the hazards of `operation`, those with the next iteration included.
bool was_observed(const Subject& subject, const Operation& operation) {
    for (const CaseResult& result : subject.results) {
        for (const Launch& launch : result.launches) {
            for (const npu::LineCost& line : launch.lines) {
                if (is_at(line.where, *operation.node) && (operation.loops().empty() || line.calls > launch.blocks))
                    return true;
            }
        }
    }
    return false;
}

bool queue_orders(const Operation& earlier, const Operation& later) {
    return &earlier > &later ? std::ranges::none_of(earlier.accesses,
                                                    [&](const Access& access) {
                                                        const Memory& memory = access.place.memory;
                                                        return memory.kind != Memory::Kind::queue &&
                                                               memory.is_local() && later.touches(memory);
                                                    })
                             : std::any_of(&earlier, &later, [&](const Operation& call) {
                                   return call.name == "EnQue" && earlier.touches(call.object.memory) &&
                                          later.touches(call.object.memory);
                               });
}

/// The review leaves these to the compiler's automatic waits, which a build may turn off.
void spell_out(const Subject& subject, const Operation& earlier, const Operation& later, Review& review) {
    if (earlier.pipe != later.pipe && earlier.name != "GetValue")
        review.needed.insert(npu::event_name(earlier.pipe, later.pipe));
    if (earlier.pipe == npu::Pipe::vec && later.pipe == npu::Pipe::vec && subject.chip.arch == npu::Arch::dav2201)
        review.needed.insert("PIPE_V");
}

/// The runs say nothing of code that they did not reach, so there each shared buffer counts as a hazard.
void add_unobserved_hazards(const Subject& subject, const Trace& trace, const Operation& barrier, Review& review) {
    const Nodes loops = barrier.loops();
    const auto is_in_loop = [&](const Operation& one) { return !loops.empty() && one.is_in(*loops.front()); };
    const auto stops = [&](const Operation& one) {
        return one.is_full_barrier() && one.conditions.size() <= barrier.conditions.size();
    };
    const Operation* first = trace.operations.data();
    Operations following =
        those(std::span(&barrier + 1, std::find_if(&barrier + 1, first + trace.operations.size(), stops)),
              &Operation::has_data);
    if (std::none_of(&barrier + 1, first + trace.operations.size(),
                     [&](const Operation& one) { return is_in_loop(one) && stops(one); })) {
        const Operation* top = std::find_if(first, &barrier, is_in_loop);
        std::ranges::copy(those(std::span(top, std::find_if(top, &barrier, stops)), &Operation::has_data),
                          std::back_inserter(following));
    }
    for (const Operation* later : following) {
        for (const Operation& earlier : trace.operations) {
            if ((&earlier > &barrier && !is_in_loop(earlier)) || !earlier.conflicts_with(*later)) continue;
            if (earlier.pipe == npu::Pipe::scalar || later->pipe == npu::Pipe::scalar || earlier.pipe == later->pipe) {
                if (&earlier < &barrier && std::none_of(&earlier, &barrier, stops))
                    spell_out(subject, earlier, *later, review);
                continue;
            }
            if ((was_observed(subject, earlier) && was_observed(subject, *later)) || queue_orders(earlier, *later))
                continue;
            review.needed.insert(npu::event_name(earlier.pipe, later->pipe));
        }
    }
}

void add_observed_hazards(const Subject& subject, const Node& barrier, Review& review) {
    for (const CaseResult& result : subject.results) {
        for (const Launch& launch : result.launches) {
            for (const npu::BarrierAdvice& advice : launch.barriers) {
                if (!is_at(advice.where, barrier)) continue;
                review.needed.insert(advice.needed.begin(), advice.needed.end());
                review.gain = std::max(review.gain, advice.gain);
                review.was_seen = true;
            }
        }
    }
}

std::string write_helper(Editor& editor, const Node& user) {
    const std::string name = editor.function("order pipes");
    editor.at_file_level(
        user, {"// What follows on the event's second pipe waits for what its first pipe has been given so far.",
               "template <$HardEvent event>", "__aicore__ inline void " + name + "() {",
               "\tconst auto id = static_cast<event_t>(GetTPipePtr()->FetchEventID(event));", "\t$SetFlag<event>(id);",
               "\t$WaitFlag<event>(id);", "}"});
    return name;
}

Proposal narrow_full_barriers(const Subject& subject, Editor& editor, const Trace& trace) {
    need_lone_cores(trace);
    std::map<std::pair<std::string, size_t>, std::pair<const Node*, Review>> reviews;
    double gain = 0;
    int in_loops = 0;
    for (const Operation* barrier : those(trace.operations, &Operation::is_full_barrier)) {
        // One at the kernel's end costs nothing, and the vendor asks for it where there is no TPipe.
        if (barrier->loops().empty() &&
            std::none_of(barrier, &trace.operations.back() + 1, std::mem_fn(&Operation::has_data)))
            continue;
        Review seen;
        add_observed_hazards(subject, *barrier->node, seen);
        if (!seen.was_seen || !barrier->node->can_be_edited()) continue;
        Review& review =
            reviews.try_emplace({barrier->node->file, barrier->node->begin}, barrier->node, seen).first->second.second;
        add_unobserved_hazards(subject, trace, *barrier, review);
        gain += review.gain;
        in_loops += barrier->loops().empty() ? 0 : 1;
    }
    need(!reviews.empty(), {"no full barrier stands between its calls", "调用之间没有全流水屏障"});
    // Each gain is for one barrier alone, and the others in a loop hide it.
    if (in_loops < 2) need_worth(gain, {"waiting at full barriers", "全流水屏障处的等待"});
    std::map<std::string, std::string> helpers;
    std::vector<Phrase> arguments;
    for (const auto& [place, entry] : reviews) {
        const auto& [node, review] = entry;
        Strings lines;
        for (const std::string& event : review.needed) {
            if (event.starts_with("PIPE_")) {
                lines.push_back("$PipeBarrier<" + event + ">();");
            } else if (!has_pipe(trace)) {
                append(lines, flag_pair(event, spare_event_id(trace, event)));
            } else {
                if (!helpers.contains(node->file)) helpers[node->file] = write_helper(editor, *node);
                lines.push_back(fmt::format("{}<$HardEvent::{}>();", helpers.at(node->file), event));
            }
        }
        editor.instead(*node, lines);
        const std::string events = join(Strings(review.needed.begin(), review.needed.end()), ", ");
        arguments.push_back(lines.empty() ? phrase("line {}: queues or flags already order every hazard across it",
                                                   "第 {} 行：跨越它的冲突都已由队列或标志保证顺序", node->line)
                                          : phrase("line {}: the hazards across it need only {}",
                                                   "第 {} 行：跨越它的冲突只需要 {}", node->line, events));
    }
    return {.what = phrase("Full barriers dropped or narrowed: {}", "删除或收窄的全流水屏障：{} 个", reviews.size()),
            .argument = join(arguments),
            .needs_separate_buffers = may_get_shifted_buffers(subject, trace)};
}

}  // namespace

Offer narrow_barriers(const Subject& subject) {
    Offers offers(subject);
    offers.attempt_kernels(std::bind_front(narrow_full_barriers, std::cref(subject)));
    return offers.finish();
}

}  // namespace asctune
