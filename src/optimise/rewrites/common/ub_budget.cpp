#include "src/optimise/rewrites/common/ub_budget.h"

#include "src/optimise/rewrites/common/any_tile.h"
#include "src/optimise/rewrites/common/basic_calls.h"

namespace asctune {
namespace {

using Kind = Node::Kind;

/// The literals of the named constants that `size` is made from, if they are large enough to be a tile.
void find_tiles(const Node& size, std::set<const Node*>& tiles) {
    constexpr int64_t kLeastTile = 512;
    for (const Node* name : size.find(Kind::name)) {
        const Node* constant = name->declaration;
        if (constant == nullptr || constant->kind != Kind::variable || !constant->is_const ||
            constant->children.empty())
            continue;
        const Node& value = constant->children.back();
        if (!value.find(Kind::name).empty()) find_tiles(value, tiles);
        if (value.find(Kind::name).empty() && value.value >= kLeastTile) tiles.insert(&value);
    }
}

bool is_high_level(const Operation& call, npu::Arch arch) {
    return call.name == "PopStackBuffer" ||
           (std::ranges::any_of(call.accesses, &Access::may_write) && !is_basic_call(*call.node, arch));
}

}  // namespace

std::vector<Allocation> allocations_of(const Trace& trace) {
    std::vector<Allocation> all;
    for (const Operation& call : trace.operations) {
        const auto is_again = [&](const Allocation& one) {
            return one.call == call.node && (call.name == "Alloc" || one.memory == call.arguments.front().memory);
        };
        if (std::ranges::any_of(all, is_again)) continue;
        if (call.name == "InitBuffer") {
            const Polynomial count = call.arguments.size() == 3 ? call.arguments[1].number : 1;
            all.push_back({call.arguments.front().memory, call.node, &call.node->children.back(),
                           count * call.arguments.back().number, std::nullopt, &call});
        } else if (call.name == "Alloc") {
            all.push_back({{Memory::Kind::placed, call.node->parent},
                           call.node,
                           call.node,
                           Polynomial::symbol("allocated"),
                           std::nullopt,
                           &call});
        }
    }
    for (const auto& [variable, made] : trace.placed) {
        const Node& list = (*variable)[0];
        all.push_back({{Memory::Kind::placed, variable},
                       &list,
                       &list[2],
                       made.fields.at(".2") * size_of(template_argument(variable->text)),
                       made.fields.at(".1")});
    }
    return all;
}

bool has_fixed_sizes(const Trace& trace) {
    return std::ranges::all_of(allocations_of(trace), [](const Allocation& one) {
        return one.bytes.number() && one.address.value_or(0).number();
    });
}

int64_t reserved_ub(const Subject& subject, const Trace& trace) {
    constexpr int64_t kForSelect = 8192;
    const bool is_used = std::ranges::any_of(trace.operations, [&](const Operation& one) {
        return one.name == "Select" || is_high_level(one, subject.chip.arch);
    });
    return subject.chip.arch == npu::Arch::dav2201 && is_used ? kForSelect : 0;
}

bool leaves_room_for_calls(const Subject& subject, const Trace& trace) {
    return std::ranges::any_of(trace.operations,
                               [&](const Operation& one) { return is_high_level(one, subject.chip.arch); }) &&
           !std::ranges::all_of(allocations_of(trace),
                                [](const Allocation& one) { return one.bytes.is_compiled_in(); });
}

Phrase make_room(const Subject& subject, Editor& editor, const Trace& trace, const Nodes& doubled) {
    constexpr int64_t kGrain = 256;
    double known = 0;
    double unknown = 0;
    double added = 0;
    double added_unknown = 0;
    std::set<const Node*> tiles;
    for (const Allocation& allocation : allocations_of(trace)) {
        const auto bytes = allocation.bytes.number();
        const bool grows = std::ranges::count(doubled, allocation.memory.declaration) > 0;
        if (is_on_cube(allocation.memory)) {
            need(bytes.has_value(),
                 phrase("the size of {} is not fixed", "{} 的大小不固定", allocation.memory.declaration->name));
            continue;
        }
        (bytes ? known : unknown) += static_cast<double>(bytes.value_or(1));
        if (!grows) continue;
        (bytes ? added : added_unknown) += static_cast<double>(bytes.value_or(1));
        find_tiles(*allocation.size, tiles);
    }
    // Sizes that only the run knows are taken to be equal. The kernel will test them itself.
    const auto wanted_by = [&](const CaseResult& result) {
        const double used = std::max(known, static_cast<double>(main_launch(result.launches).counters.ub_bytes));
        return used + added + (unknown > 0 ? (used - known) * added_unknown / unknown : 0);
    };
    std::vector<double> wanted;
    std::ranges::transform(subject.results, std::back_inserter(wanted), wanted_by);
    const auto [least, most] = std::ranges::minmax(wanted);
    const auto usable = static_cast<double>(subject.chip.ub_bytes - reserved_ub(subject, trace));
    if (most <= usable || (least <= usable && tiles.size() != 1)) return {};
    need(tiles.size() == 1, phrase("a second set of buffers would take {:.0f} bytes of UB, which has {:.0f}",
                                   "第二组 buffer 将共占用 {:.0f} 字节，而 UB 只有 {:.0f} 字节", least, usable));
    const Node& tile = **tiles.begin();
    const int64_t old = tile.value.value_or(0);
    // Half a tile still divides whatever the tile divided.
    const bool halves = old % kGrain == 0;
    need_any_tile(subject, *trace.kernel, tile, halves ? TileChange::halving : TileChange::any);
    const int64_t smaller =
        halves ? old / 2 : static_cast<int64_t>(static_cast<double>(old) * usable / most) / kGrain * kGrain;
    need(smaller > 0, {"no tile is small enough", "没有足够小的 tile"});
    editor.replace(tile, std::to_string(smaller));
    return phrase(", and {} is {} to make room", "，并把 {} 改为 {} 以腾出空间", tile.parent->name, smaller);
}

void need_overlap_to_gain(const Subject& subject) {
    const auto idle_us = [](const Launch& launch) {
        double busiest = 0;
        for (const auto& [pipe, us] : launch.pipe_us) busiest = std::max(busiest, us);
        const bool repeats = std::ranges::any_of(
            launch.lines, [&](const npu::LineCost& line) { return line.pipe == "mte2" && line.calls > launch.blocks; });
        return repeats ? launch.aiv_us - busiest : 0;
    };
    need_worth(mean_share(subject, idle_us), {"the busiest pipe's wait for the others", "最忙的流水等待其他流水"});
}

}  // namespace asctune
