#include "src/restructure/common/room.h"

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

}  // namespace

std::vector<Allocation> allocations_of(const Trace& trace) {
    std::vector<Allocation> all;
    for (const Operation& call : trace.operations) {
        if (std::ranges::count(all, call.node, &Allocation::call) > 0) continue;
        if (call.name == "InitBuffer") {
            const Polynomial count = call.arguments.size() == 3 ? call.arguments[1].number : 1;
            all.push_back({call.arguments.front().memory, call.node, &call.node->children.back(),
                           count * call.arguments.back().number});
        } else if (call.name == "Alloc") {
            all.push_back(
                {{Memory::Kind::placed, call.node->parent}, call.node, call.node, Polynomial::symbol("allocated")});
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

Phrase make_room(const Subject& subject, Editor& editor, const Trace& trace, const Nodes& doubled) {
    constexpr int64_t kGrain = 256;
    double known = 0;
    double unknown = 0;
    double added = 0;
    double added_unknown = 0;
    std::set<const Node*> tiles;
    for (const Allocation& allocation : allocations_of(trace)) {
        const auto bytes = allocation.bytes.number();
        (bytes ? known : unknown) += static_cast<double>(bytes.value_or(1));
        if (std::ranges::count(doubled, allocation.memory.declaration) == 0) continue;
        (bytes ? added : added_unknown) += static_cast<double>(bytes.value_or(1));
        find_tiles(*allocation.size, tiles);
    }
    // Sizes that only the run knows are taken to be equal.
    const double used = std::max(known, static_cast<double>(ub_in_use(subject)));
    const double wanted = used + added + (unknown > 0 ? (used - known) * added_unknown / unknown : 0);
    if (wanted <= subject.chip.ub_bytes) return {};
    need(tiles.size() == 1,
         phrase("a second set of buffers would take {:.0f} bytes of UB, which has {}",
                "第二组 buffer 将共占用 {:.0f} 字节，而 UB 只有 {} 字节", wanted, subject.chip.ub_bytes));
    const Node& tile = **tiles.begin();
    const int64_t old = tile.value.value_or(0);
    // Half a tile still divides whatever the tile divided.
    const int64_t smaller =
        old % kGrain == 0
            ? old / 2
            : static_cast<int64_t>(static_cast<double>(old) * subject.chip.ub_bytes / wanted) / kGrain * kGrain;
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
