#include "toolkit/runtime/stream_order.h"

#include <ranges>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <tuple>

#include "npu/memory/global_memory.h"
#include "toolkit/runtime/pinned_memory.h"
#include "toolkit/runtime/process.h"

namespace asctune::runtime {
namespace {

using npu::AddressUse;

void merge(Progress& into, const Progress& more) {
    for (const auto& [stream, count] : more) into[stream] = std::max(into[stream], count);
}

uint64_t count_in(const Progress& progress, StreamId stream) {
    const auto found = progress.find(stream);
    return found == progress.end() ? 0 : found->second;
}

/// Two touches that share bytes, of which the order matters.
struct Clash {
    AddressUse earlier;
    AddressUse later;
};

/// Both lists are in the order of `sort_touches`.
std::optional<Clash> clash_of(const std::vector<AddressUse>& earlier, const std::vector<AddressUse>& later) {
    for (const AddressUse& touch : later) {
        for (const AddressUse::Kind use : {AddressUse::Kind::read, AddressUse::Kind::write, AddressUse::Kind::atomic}) {
            if (use == touch.use && use != AddressUse::Kind::write) continue;
            const auto first = std::ranges::partition_point(earlier, [&](const AddressUse& other) {
                return std::tie(other.use, other.end) <= std::tie(use, touch.begin);
            });
            if (first != earlier.end() && first->use == use && first->begin < touch.end) return Clash{*first, touch};
        }
    }
    return std::nullopt;
}

/// The touches of one use do not overlap, so this also sorts their ends.
void sort_touches(std::vector<AddressUse>& touches) {
    std::ranges::sort(touches, {}, [](const AddressUse& touch) { return std::pair(touch.use, touch.begin); });
}

bool is_pinned(const AddressUse& touch) { return pinned_around(std::bit_cast<const void*>(touch.begin)).begin != 0; }

const char* verb_for(const AddressUse& touch) { return touch.use == AddressUse::Kind::read ? "read" : "write"; }

}  // namespace

StreamOrder& StreamOrder::all() {
    // Never destroyed, as the program's static objects may use streams.
    static auto* const kOrder = new StreamOrder;
    return *kOrder;
}

StreamId StreamOrder::add_stream(int32_t card) {
    const std::scoped_lock lock(mutex_);
    const auto id = static_cast<StreamId>(streams_.size());
    streams_[id].card = card;
    return id;
}

void StreamOrder::submit(StreamId stream, Task task) {
    const std::scoped_lock lock(mutex_);
    sort_touches(task.use.touches);
    Stream& own = streams_.at(stream);
    for (const auto& [id, other] : streams_) {
        const uint64_t ended = count_in(own.after, id);
        for (auto earlier = other.pending.rbegin(); earlier != other.pending.rend() && earlier->number > ended;
             ++earlier) {
            const std::optional<Clash> clash = clash_of(earlier->use.touches, task.use.touches);
            if (!clash) continue;
            report({.kind = npu::FindingKind::race,
                    .where = npu::Location::of(task.site),
                    .message = fmt::format(
                        "{} {}s bytes that {} ({}) {}s on another stream, and nothing orders the two", task.name,
                        verb_for(clash->later), earlier->name, npu::brief(earlier->site), verb_for(clash->earlier)),
                    .fix = "record an event after the first and make this stream wait for it, or use one stream",
                    .other = npu::Location::of(earlier->site)});
            break;
        }
    }
    if (task.use.meeting != nullptr) check_cores(stream, task);
    // A loop submits the same few tasks, and the latest of each is the last to end.
    constexpr ptrdiff_t kLookBack = 16;
    const auto same = std::find_if(own.pending.end() - std::min(std::ssize(own.pending), kLookBack), own.pending.end(),
                                   [&](const Pending& each) { return each.site == task.site && each.use == task.use; });
    if (same != own.pending.end()) own.pending.erase(same);
    guard_pinned(task.use.touches, task.site);
    const bool uses_pinned = std::ranges::any_of(task.use.touches, is_pinned);
    const auto only_reads = [](const AddressUse& touch) {
        return touch.use == AddressUse::Kind::read && is_pinned(touch);
    };
    // What an earlier copy is still filling must not become readable.
    if (std::ranges::any_of(task.use.touches, only_reads)) protect_again(task.use.touches);
    own.pending.push_back({std::move(task), ++own.after[stream], uses_pinned});
}

void StreamOrder::protect_again(const std::vector<AddressUse>& opened) const {
    std::vector<AddressUse> touches;
    for (const auto& [id, stream] : streams_) {
        for (const Pending& task : stream.pending) {
            if (task.uses_pinned && clash_of(task.use.touches, opened))
                std::ranges::copy(task.use.touches, std::back_inserter(touches));
        }
    }
    protect_pinned(touches);
}

std::optional<Task> StreamOrder::rival_of(StreamId stream, const AddressUse& touch) {
    const std::scoped_lock lock(mutex_);
    const std::vector<AddressUse> touches{touch};
    for (const auto& [id, other] : streams_) {
        const uint64_t ended = count_in(streams_.at(stream).after, id);
        for (auto task = other.pending.rbegin(); task != other.pending.rend() && task->number > ended; ++task) {
            if (clash_of(task->use.touches, touches)) return *task;
        }
    }
    return std::nullopt;
}

/// Each kernel keeps the cores that it has got while it waits for its other blocks, which wait for a core.
void StreamOrder::check_cores(StreamId stream, const Task& task) const {
    const Stream& own = streams_.at(stream);
    uint32_t vector_cores = task.use.vector_cores;
    uint32_t cube_cores = task.use.cube_cores;
    const Task* rival = nullptr;
    for (const auto& [id, other] : streams_) {
        const auto cores = [&, ended = count_in(own.after, id)](const Pending& each) {
            const bool competes = each.number > ended && each.use.meeting != nullptr;
            return competes ? each.use.vector_cores + each.use.cube_cores : 0;
        };
        if (id == stream || other.card != own.card) continue;
        const auto widest = std::ranges::max_element(other.pending, {}, cores);
        if (widest == other.pending.end() || cores(*widest) == 0) continue;
        rival = &*widest;
        vector_cores += rival->use.vector_cores;
        cube_cores += rival->use.cube_cores;
    }
    if (rival == nullptr || (vector_cores <= chip().vector_cores && cube_cores <= chip().cube_cores)) return;
    report(
        {.kind = npu::FindingKind::deadlock,
         .where = npu::Location::of(task.use.meeting),
         .message = fmt::format("{} waits here for all of its cores, and so does {} ({}) on another stream; together "
                                "they need more cores than the card has, so each can hold those that the other lacks",
                                task.name, rival->name, npu::brief(rival->site)),
         .fix = "declare the kernels __schedmode__(1), or order the launches by an event",
         .other = npu::Location::of(task.site)});
}

void StreamOrder::do_on_host(const Task& task) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [id, stream] : streams_) {
        for (const auto& earlier : std::views::reverse(stream.pending)) {
            const std::optional<Clash> clash = clash_of(earlier.use.touches, task.use.touches);
            if (!clash) continue;
            report({.kind = npu::FindingKind::race,
                    .where = npu::Location::of(earlier.site),
                    .message = fmt::format("{} may still be running when {} ({}) uses bytes that it {}s", earlier.name,
                                           task.name, npu::brief(task.site), verb_for(clash->earlier)),
                    .fix = "call aclrtSynchronizeStream between them; copies, fills and frees wait for no stream",
                    .other = npu::Location::of(task.site)});
            // One missing wait is one fault.
            wait_for_stream(id);
            break;
        }
    }
}

void StreamOrder::forget(const AddressUse& memory, std::string_view only) {
    const std::scoped_lock lock(mutex_);
    const auto is_inside = [&](const AddressUse& touch) {
        return touch.begin >= memory.begin && touch.begin < memory.end;
    };
    for (auto& [id, stream] : streams_) {
        for (Pending& task : stream.pending) {
            if (only.empty() || task.name == only) std::erase_if(task.use.touches, is_inside);
        }
    }
}

Progress StreamOrder::progress_of(StreamId stream) {
    const std::scoped_lock lock(mutex_);
    return streams_.at(stream).after;
}

void StreamOrder::make_wait(StreamId stream, const Progress& progress) {
    const std::scoped_lock lock(mutex_);
    merge(streams_.at(stream).after, progress);
}

void StreamOrder::wait_for(const Progress& progress) {
    const std::scoped_lock lock(mutex_);
    std::vector<AddressUse> opened;
    for (const auto& [id, ended] : progress) {
        std::deque<Pending>& pending = streams_.at(id).pending;
        for (; !pending.empty() && pending.front().number <= ended; pending.pop_front()) {
            if (!pending.front().uses_pinned) continue;
            open_pinned(pending.front().use.touches);
            for (const AddressUse& touch : pending.front().use.touches)
                opened.push_back({touch.begin, touch.end, AddressUse::Kind::write});
        }
    }
    if (!opened.empty()) protect_again(opened);
}

void StreamOrder::wait_for_card(int32_t card) {
    const std::scoped_lock lock(mutex_);
    for (const auto& [id, stream] : streams_) {
        if (stream.card == card && !stream.pending.empty()) wait_for_stream(id);
    }
}

}  // namespace asctune::runtime
