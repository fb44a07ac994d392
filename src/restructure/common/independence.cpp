#include "src/restructure/common/independence.h"

namespace asctune {
namespace {

void need_no_carried_variable(const Trace& trace, const Loop& loop) {
    const auto is_carried = [&](const Polynomial& value) { return value.depends_on(Origin::Kind::carried, loop.node); };
    for (const Operation& operation : trace.operations) {
        need(!is_carried(operation.operands()) &&
                 std::ranges::none_of(operation.conditions, is_carried, &Condition::value),
             phrase("line {} uses a value that an earlier iteration left", "第 {} 行用到了先前迭代留下的值",
                    operation.node->line));
    }
    for (const Loop& other : trace.loops) {
        need(!is_carried(other.limit), phrase("the loop at line {} depends on an earlier iteration",
                                              "第 {} 行的循环依赖先前的迭代", other.node->line));
    }
}

/// Whether `writer` fills what `reader` reads at `place`, whenever that runs.
bool covers(const Operation& writer, const Operation& reader, const Value& place, const Trace& trace,
            const Loop& loop) {
    const auto is_shared = [&](const Condition& condition) {
        return !condition.value.varies_in(*loop.node) || std::ranges::count(reader.conditions, condition) > 0;
    };
    const auto fills = [&](const Access& access) {
        // One buffer may hold several tensors, so the read must start in the same one. Inner loops walk along it.
        constexpr int64_t kSameBlock = 8;
        Polynomial distance = place.number - access.place.number;
        for (const Loop& inner : trace.loops) {
            if (inner.path.size() > loop.path.size())
                distance = distance - distance.factor_of(inner.iteration) * inner.iteration;
        }
        const int64_t elements = distance.number().value_or(-1);
        return access.writes && access.place.memory == place.memory && elements >= 0 && elements < kSameBlock;
    };
    return std::ranges::all_of(writer.conditions, is_shared) && std::ranges::any_of(writer.accesses, fills);
}

void need_no_carried_buffer(const Trace& trace, const Loop& loop) {
    const std::span<const Operation> all(trace.operations);
    for (size_t i = loop.first; i < all.size(); ++i) {
        for (const Access& access : all[i].accesses) {
            const Memory& memory = access.place.memory;
            const auto fills = [&](const Access& other) { return other.writes && other.place.memory == memory; };
            const auto is_writer = [&](const Operation& other) { return std::ranges::any_of(other.accesses, fills); };
            if (!access.reads || !memory.is_local() || std::ranges::none_of(trace.in(loop), is_writer)) continue;
            const size_t start = i < loop.end ? loop.first : loop.end;
            need(std::ranges::any_of(
                     all.subspan(start, i - start),
                     [&](const Operation& writer) { return covers(writer, all[i], access.place, trace, loop); }),
                 phrase("line {} reads what an earlier iteration left in {}", "第 {} 行读取了先前迭代留在 {} 中的数据",
                        all[i].node->line, memory.declaration->name));
        }
    }
}

}  // namespace

bool writes_global(const Operation& operation) {
    return std::ranges::any_of(operation.accesses, [](const Access& access) {
        return access.writes && access.place.memory.kind == Memory::Kind::global;
    });
}

void need_independent(const Trace& trace, const Loop& loop) {
    need_whole_turns(trace, loop);
    // A loop around this one could bring its values round to the code before it.
    for (const Loop& around : trace.loops) {
        if (around.first > loop.first || around.end < loop.end || std::ranges::count(loop.path, around.node) == 0)
            continue;
        need_no_carried_variable(trace, around);
        need_no_carried_buffer(trace, around);
    }
    need_separate_outputs(trace, loop, true);
    for (const Operation* store : those(trace.in(loop), writes_global)) {
        need(store->accesses.front().place.number.factor_of(loop.iteration) != 0,
             phrase("the store at line {} does not advance with the loop", "第 {} 行的写出地址不随循环前进",
                    store->node->line));
    }
}

bool has_disjoint_stores(const Trace& trace, const Loop& loop) {
    return std::ranges::all_of(those(trace.in(loop), writes_global), [&](const Operation* store) {
        const Value& place = store->accesses.front().place;
        return runs_once(*store, loop, true) &&
               bytes_of_copy(*store) == place.number.factor_of(loop.iteration) * size_of(place.element);
    });
}

}  // namespace asctune
