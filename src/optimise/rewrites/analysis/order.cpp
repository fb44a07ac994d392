#include "src/optimise/rewrites/analysis/order.h"

#include "npu/record/pipe_names.h"
#include "src/optimise/rewrites/analysis/events.h"
#include "src/optimise/rewrites/analysis/loops.h"

namespace asctune {
namespace {

using npu::Pipe;

bool is_fixed(const Polynomial& value) {
    return !value.depends_on(Provenance::Kind::iteration) && !value.depends_on(Provenance::Kind::carried);
}

/// From the pipe that fills a queue's tensors to the one that empties them.
std::optional<Event> direction_of(const Memory& queue) {
    static const std::map<std::string, Event> kDirections = {
        {"VECIN", {Pipe::mte2, Pipe::vec}},         {"VECOUT", {Pipe::vec, Pipe::mte3}},
        {"VECIN VECOUT", {Pipe::mte2, Pipe::mte3}}, {"A1", {Pipe::mte2, Pipe::mte1}},
        {"B1", {Pipe::mte2, Pipe::mte1}},           {"C1", {Pipe::mte2, Pipe::mte1}},
        {"A2", {Pipe::mte1, Pipe::cube}},           {"B2", {Pipe::mte1, Pipe::cube}},
        {"C2", {Pipe::mte1, Pipe::cube}},           {"CO1", {Pipe::cube, Pipe::fixpipe}}};
    const auto found = kDirections.find(join(positions_of(queue), " "));
    return found == kDirections.end() ? std::nullopt : std::optional(found->second);
}

/// Whether each DeQue takes what the EnQue before it put in, so that nothing is fetched ahead.
bool takes_turns(const Trace& trace, const Node& queue) {
    const Operation* waiting = nullptr;
    for (const Operation* call : calls_on(trace.operations, queue)) {
        if (!call->is({"EnQue", "DeQue"})) continue;
        if ((call->name == "EnQue") != (waiting == nullptr)) return false;
        if (waiting != nullptr && (waiting->conditions != call->conditions || waiting->loops() != call->loops()))
            return false;
        waiting = waiting == nullptr ? call : nullptr;
    }
    return true;
}

/// A memory that the two calls may both touch while one of them writes. A tensor that a loop hands on may be any.
std::optional<Memory> contested(const Operation& a, const Operation& b) {
    for (const Access& one : a.accesses) {
        for (const Access& other : b.accesses) {
            if (!one.writes && !one.may_write && !other.writes && !other.may_write) continue;
            for (const Memory& memory : {one.place.memory, one.place.alternative}) {
                if (memory.declaration == nullptr) continue;
                if (memory.declaration == other.place.memory.declaration ||
                    memory.declaration == other.place.alternative.declaration)
                    return memory;
            }
            const bool is_handed_on = one.place.number.depends_on(Provenance::Kind::carried) ||
                                      other.place.number.depends_on(Provenance::Kind::carried);
            if (is_handed_on && one.place.memory.is_local() == other.place.memory.is_local()) return Memory{};
        }
    }
    return std::nullopt;
}

bool exclude_each_other(const Operation& a, const Operation& b, bool in_one_iteration) {
    return std::ranges::any_of(a.conditions, [&](const Condition& one) {
        return (in_one_iteration || is_fixed(one.value)) &&
               std::ranges::any_of(b.conditions, [&](const Condition& other) { return one.contradicts(other); });
    });
}

bool stands_between(const Operation& wait, const Hazard& hazard, const Trace& trace) {
    if (hazard.around == nullptr) return hazard.earlier < &wait && &wait < hazard.later;
    return std::ranges::count(trace.loops_around(wait), hazard.around) > 0;
}

}  // namespace

std::string Event::name() const { return from == to ? "PIPE_" + npu::spelling_of(from) : npu::event_name(from, to); }

std::optional<Event> Event::named(const std::string& name) {
    for (size_t from = 0; from <= npu::kPipeCount; ++from) {
        for (size_t to = 0; to <= npu::kPipeCount; ++to) {
            const Event event{static_cast<Pipe>(from), static_cast<Pipe>(to)};
            if (event.name() == name) return event;
        }
    }
    return std::nullopt;
}

Ordering::Ordering(const Subject& subject, const Trace& trace) : trace_(trace), waits_(trace.operations.size()) {
    need_known_places(trace);
    for (const Operation& operation : trace.operations) {
        if (operation.is_flag()) note_flag(operation);
        if (operation.is_queue_call()) note_queue_call(operation);
        if (!operation.is({"PipeBarrier", "pipe_barrier"})) continue;
        if (const auto event = Event::named(operation.setting())) add(operation, *event);
    }
    original_ = waits_;
    // Two calls on an array of queues may have met, but surely do so only if their indices are the same.
    for (const Operation* call : those(trace.operations, &Operation::is_queue_call)) {
        if (!call->object.memory.is_array()) continue;
        for (Wait& wait : waits_[index_of(*call)]) {
            wait.token += call->object.number.text();
            wait.outlasts_iteration = is_fixed(call->object.number);
        }
    }
    find_hazards(subject);
}

void Ordering::note_flag(const Operation& flag) {
    const auto event = Event::named(event_of(flag));
    if (!event || flag.arguments.empty()) return;
    const Polynomial& id = flag.arguments.front().number;
    waits_[index_of(flag)].push_back({flag.name == "SetFlag" ? Wait::Kind::sets : Wait::Kind::awaits, *event,
                                      event->name() + " " + id.text(), is_fixed(id)});
}

void Ordering::note_queue_call(const Operation& call) {
    const Node& queue = *call.object.memory.declaration;
    const auto direction = direction_of(call.object.memory);
    // With a template argument, EnQue and DeQue may name other pipes than the queue's.
    if (!direction || (*call.instance)[0].template_arguments.size() > 1) return;
    const bool fills = call.is({"EnQue", "DeQue"});
    const bool is_single = std::ranges::all_of(trace_.operations, [&](const Operation& one) {
        return one.name != "InitBuffer" || one.arguments.front().memory.declaration != &queue ||
               one.arguments.at(1).number == 1;
    });
    waits_[index_of(call)].push_back({.kind = call.is({"EnQue", "FreeTensor"}) ? Wait::Kind::sets : Wait::Kind::awaits,
                                      .event = fills ? *direction : Event{direction->to, direction->from},
                                      .token = fmt::format("{} {}", fmt::ptr(&queue), fills),
                                      .queue = &queue,
                                      .counts = fills ? takes_turns(trace_, queue) : is_single});
}

void Ordering::find_hazards(const Subject& subject) {
    // Where no host code tests for it, an output may be an input.
    const bool may_work_in_place = !may_get_shifted_buffers(subject, trace_);
    const Operations data = those(trace_.operations, &Operation::has_data);
    for (const Operation* earlier : data) {
        // The scalar unit has its value before it issues anything else.
        if (earlier->name == "GetValue") continue;
        const std::vector<const Loop*> loops = trace_.loops_around(*earlier);
        for (const Operation* later : data) {
            const bool keeps_order = earlier->pipe == Pipe::scalar ||
                                     (earlier->pipe == Pipe::vec && subject.chip.arch == npu::Arch::dav3510);
            if (earlier->pipe == later->pipe && keeps_order) continue;
            const auto memory = contested(*earlier, *later);
            const bool may_overwrite = may_work_in_place && earlier->is_load() && later->is_store();
            if (earlier < later && (memory || may_overwrite) && !exclude_each_other(*earlier, *later, true))
                hazards_.push_back({earlier, later, nullptr, memory.value_or(earlier->accesses.front().place.memory)});
            if (!memory || exclude_each_other(*earlier, *later, false)) continue;
            for (const Loop* loop : trace_.loops_around(*later)) {
                if (std::ranges::count(loops, loop) > 0) hazards_.push_back({earlier, later, loop, *memory});
            }
        }
    }
    std::ranges::stable_sort(hazards_, {}, [](const Hazard& hazard) {
        const auto round =
            hazard.around == nullptr ? 0 : static_cast<ptrdiff_t>(hazard.around->end - hazard.around->first);
        return std::pair(hazard.earlier->pipe == hazard.later->pipe, hazard.later - hazard.earlier + round);
    });
}

void Ordering::drop(const Operation& operation) {
    for (Wait& wait : waits_[index_of(operation)]) wait.counts = false;
}

void Ordering::take_out(const Operation& operation) {
    drop(operation);
    std::erase_if(hazards_,
                  [&](const Hazard& hazard) { return hazard.earlier == &operation || hazard.later == &operation; });
}

void Ordering::add(const Operation& operation, Event event, bool before) {
    waits_[index_of(operation)].push_back({.event = event, .before = before});
}

void Ordering::had(const Operation& operation, Event event) {
    original_[index_of(operation)].push_back({.event = event, .before = true});
}

void Ordering::ignore_reuse(const Node& buffer, const Loop& loop) {
    const std::vector<const Loop*> around = trace_.loops_around(trace_.in(loop).front());
    std::erase_if(hazards_, [&](const Hazard& hazard) {
        return hazard.memory.declaration == &buffer && hazard.around != nullptr && hazard.around <= &loop &&
               std::ranges::count(around, hazard.around) > 0;
    });
}

bool Ordering::surely_runs(const Operation& wait, const Hazard& hazard, bool is_in_later_iteration) const {
    const Operation& near = is_in_later_iteration ? *hazard.later : *hazard.earlier;
    const Operation& far = is_in_later_iteration ? *hazard.earlier : *hazard.later;
    const auto holds = [&](const Condition& condition) {
        return std::ranges::count(near.conditions, condition) > 0 ||
               ((hazard.around == nullptr || is_fixed(condition.value)) &&
                std::ranges::count(far.conditions, condition) > 0);
    };
    const auto is_entered = [&](const Loop* loop) {
        const auto has = [&](const Operation& one) {
            return loop->first <= index_of(one) && index_of(one) < loop->end;
        };
        return has(near) || (hazard.around == nullptr && has(far));
    };
    return std::ranges::all_of(wait.conditions, holds) && std::ranges::all_of(trace_.loops_around(wait), is_entered);
}

bool Ordering::is_chained(const Hazard& hazard, const Waits& waits,
                          const std::function<bool(const Operation&, bool)>& runs) const {
    std::set<Pipe> behind;  // The pipes that have waited for the earlier call.
    std::map<std::string, bool> tokens;
    const auto take = [&](const Wait& wait) {
        const bool is_informed =
            wait.event.from == Pipe::all || wait.event.from == hazard.earlier->pipe || behind.contains(wait.event.from);
        if (wait.kind == Wait::Kind::sets) {
            if (is_informed) tokens[wait.token] = wait.outlasts_iteration;
        } else if (wait.kind == Wait::Kind::awaits ? tokens.contains(wait.token) : is_informed) {
            behind.insert(wait.event.to);
        }
    };
    // The scalar unit issues the work of the others, so its wait holds them all up.
    const auto is_done = [&] {
        return behind.contains(hazard.later->pipe) || behind.contains(Pipe::scalar) || behind.contains(Pipe::all);
    };
    const auto walk = [&](size_t first, size_t last, bool is_in_later_iteration) {
        for (size_t i = first; i <= last && !is_done(); ++i) {
            const bool is_start = i == index_of(*hazard.earlier) && !is_in_later_iteration;
            const bool is_goal = i == index_of(*hazard.later) && (is_in_later_iteration || hazard.around == nullptr);
            for (const Wait& wait : waits[i]) {
                const bool counts = wait.counts || (wait.queue != nullptr && wait.queue == hazard.memory.declaration);
                if (counts && !(wait.before ? is_start : is_goal) && runs(trace_.operations[i], is_in_later_iteration))
                    take(wait);
            }
        }
    };
    walk(index_of(*hazard.earlier), hazard.around == nullptr ? index_of(*hazard.later) : hazard.around->end - 1, false);
    std::erase_if(tokens, [](const auto& token) { return !token.second; });
    if (hazard.around != nullptr) walk(hazard.around->first, index_of(*hazard.later), true);
    return is_done();
}

bool Ordering::is_safe(const Hazard& hazard, const Operation* running) const {
    const auto runs = [&](const Operation& wait, bool later) {
        return &wait == running || surely_runs(wait, hazard, later);
    };
    if (is_chained(hazard, waits_, runs)) return true;
    return hazard.memory.kind == Memory::Kind::global &&
           are_apart(trace_, *hazard.earlier, *hazard.later, hazard.memory, hazard.around);
}

std::set<Event> Ordering::narrow(const Operations& ways, std::set<Event> events) {
    for (const Operation* barrier : ways) {
        drop(*barrier);
        for (const Event event : events) add(*barrier, event);
    }
    for (const Hazard& hazard : hazards_) {
        const auto is_needed = [&](const Operation* barrier) {
            return stands_between(*barrier, hazard, trace_) && !is_safe(hazard, barrier);
        };
        if (events.contains(hazard.event()) || std::ranges::none_of(ways, is_needed)) continue;
        events.insert(hazard.event());
        // The events are written in this order, which decides whether one builds on another.
        for (const Operation* barrier : ways) {
            waits_[index_of(*barrier)].clear();
            for (const Event event : events) add(*barrier, event);
        }
    }
    return events;
}

void Ordering::need_nothing_lost() const {
    for (const Hazard& hazard : hazards_) {
        // The compiler orders the vector pipe's own calls.
        if (hazard.event() == Event{Pipe::vec, Pipe::vec}) continue;
        need(!is_chained(hazard, original_, [](const Operation&, bool) { return true; }) || is_safe(hazard),
             phrase("line {} would no longer wait for line {}", "第 {} 行将不再等待第 {} 行", hazard.later->node->line,
                    hazard.earlier->node->line));
    }
}

}  // namespace asctune
