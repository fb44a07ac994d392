// The part of a block that a copy by count leaves out. It is a fault only if the kernel needs it.
#include "npu/isa/runs.h"

namespace asctune::npu {
namespace {

void report_drop(Core& core, const char* name, uint64_t bytes, bool is_warning) {
    Finding finding = dropped_block_finding(name, bytes, Core::site());
    (core.*(is_warning ? &Core::warn : &Core::report))(finding.kind, std::move(finding.message), std::move(finding.fix),
                                                       Core::site());
}

/// The last part of one side of a copy, as far as it lies inside its tensor and memory.
struct Tail {
    Allocation* allocation = nullptr;
    int64_t offset = 0;
    int64_t bytes = 0;
    const std::byte* data = nullptr;
    uint32_t defined = 0;  ///< One bit for each byte.
};

Tail tail_of(Core& core, const Ref& start, bool is_global, uint64_t asked) {
    const Ref at = start + static_cast<int64_t>(asked / kBlockBytes * kBlockBytes);
    Tail tail{.allocation = is_global ? core.allocation_at(start.address) : nullptr};
    if (is_global && tail.allocation == nullptr) return tail;
    tail.offset = is_global ? static_cast<int64_t>(at.address - tail.allocation->base()) : core.offset_of(at.address);
    int64_t room = (is_global ? tail.allocation->bytes : kLargestUbBytes) - tail.offset;
    if (at.end != 0) room = std::min(room, static_cast<int64_t>(at.end - at.address));
    tail.bytes = tail.offset < 0 ? 0 : std::clamp<int64_t>(room, 0, static_cast<int64_t>(asked % kBlockBytes));
    tail.data = is_global ? tail.allocation->memory.data() + tail.offset : core.ub(tail.offset);
    for (int64_t i = 0; i < tail.bytes; ++i) {
        const bool defined = is_global ? tail.allocation->written.contains(tail.offset + i, 1)
                                       : !core.shadow.any_undefined(tail.offset + i, 1);
        tail.defined |= defined ? 1U << i : 0;
    }
    return tail;
}

}  // namespace

uint64_t whole_blocks(const char* name, uint64_t bytes) {
    if (bytes % kBlockBytes != 0) report_drop(Core::current(), name, bytes, false);
    return bytes / kBlockBytes * kBlockBytes;
}

void drop_partial_block(const char* name, Space to, const Ref& dst, Space from, const Ref& src, uint64_t bytes) {
    Core& core = Core::current();
    const auto is_cubes = [](Space space, const Ref& at) {
        return space != Space::gm && local_space(at.address) != Space::ub;
    };
    constexpr size_t kMostTails = size_t{1} << 16;
    if (is_cubes(to, dst) || is_cubes(from, src) || core.run().dropped_tails.size() == kMostTails)
        return report_drop(core, name, bytes, false);
    if (core.is_cube()) return;
    if (core.timing_only()) std::_Exit(kExitNeedsFullRun);
    const Tail target = tail_of(core, dst, to == Space::gm, bytes);
    const Tail source = tail_of(core, src, from == Space::gm, bytes);
    const int64_t common = std::min(source.bytes, target.bytes);
    if (target.allocation != nullptr) {
        if (source.defined != low_bits(source.bytes)) return report_drop(core, name, bytes, false);
        DroppedTail& tail = core.run().dropped_tails.emplace_back(
            DroppedTail{name, Core::site(), bytes, target.allocation, target.offset, common});
        std::copy_n(source.data, common, tail.data.begin());
        return;
    }
    report_drop(core, name, bytes, true);
    const bool is_there =
        (~target.defined & low_bits(common)) == 0 && std::equal(source.data, source.data + common, target.data);
    if (!is_there) core.undefine({target.offset, target.offset + common}, Cause::dropped_block);
}

}  // namespace asctune::npu
