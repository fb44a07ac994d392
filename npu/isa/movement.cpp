#include "npu/isa/movement.h"

#include "npu/numerics/lanes.h"

namespace asctune::npu {
namespace {

/// What a pattern of moves covers, counted from the starts of its operands.
struct Reach {
    ByteRange to;
    ByteRange from;
    bool fills = false;  ///< It writes every byte of `to`.
};

struct Listed {
    [[nodiscard]] size_t count() const { return std::max(lists.to.size(), lists.from.size()); }

    [[nodiscard]] ByteRange span_of(std::span<const uint32_t> offsets) const {
        if (offsets.empty()) return {0, static_cast<int64_t>(count() * size)};
        uint32_t least = UINT32_MAX;
        uint32_t most = 0;
        for (const uint32_t offset : offsets) {
            least = std::min(least, offset);
            most = std::max(most, offset);
        }
        return {least, int64_t{most} + size};
    }

    [[nodiscard]] Reach reach() const { return {span_of(lists.to), span_of(lists.from), lists.to.empty()}; }

    template <class Visit>
    void for_each(Visit visit) const {
        const std::span to = lists.to;
        const std::span from = lists.from;
        const size_t step = size;
        const auto each = [&, end = count()](auto place) {
#pragma unroll 4
            for (size_t i = 0; i < end; ++i) place(i);
        };
        if (to.empty()) return each([&](size_t i) { visit(i * step, from[i]); });
        if (from.empty()) return each([&](size_t i) { visit(to[i], i * step); });
        each([&](size_t i) { visit(to[i], from[i]); });
    }

    void copy(std::byte* to, const std::byte* from) const {
        const auto copy_as = [&]<class T>(T) {
            for_each([=](size_t target, size_t source) { store_as(to + target, load_as<T>(from + source)); });
        };
        size == kBlockBytes ? copy_as(Words{}) : with_unsigned(size, copy_as);
    }

    OffsetLists lists;
    uint32_t size;
};

struct Strided {
    [[nodiscard]] Reach reach() const {
        Reach reach{{0, size}, {first * size, (first + 1) * size}, true};
        const auto extend = [](ByteRange& span, int64_t by) { (by < 0 ? span.begin : span.end) += by; };
        for (const MoveAxis& axis : axes) {
            const auto steps = static_cast<int64_t>(axis.size - 1) * size;
            reach.fills &= steps == 0 || axis.dst_step * size == reach.to.end;
            extend(reach.to, steps * axis.dst_step);
            extend(reach.from, steps * axis.src_step);
        }
        return reach;
    }

    template <class Visit>
    void for_each(Visit visit) const {
        for_each_position(axes, [&](int64_t to, int64_t from) { visit(to * size, from * size); }, 0, first);
    }

    void copy(std::byte* to, const std::byte* from) const { copy_strided(to, from + first * size, size, axes); }

    std::span<const MoveAxis> axes;
    uint32_t size;
    int64_t first;  ///< The element of the source at which it starts.
};

/// `to` and `from` are the UB offsets of the operands.
template <class Pattern>
void carry_out(Core& core, const Pattern& pattern, const Reach& reach, int64_t to, int64_t from) {
    Shadow& shadow = core.shadow;
    const uint32_t size = pattern.size;
    const Footprint target{to + reach.to.begin, reach.to.end - reach.to.begin};
    const Footprint source{from + reach.from.begin, reach.from.end - reach.from.begin};
    std::vector<std::pair<int64_t, const Site*>> tainted;
    if (shadow.any_undefined(source)) {
        const bool all_skipped = core.timing_only() && reach.fills && shadow.any_undefined(source.begin, 1) &&
                                 std::cmp_equal(shadow.end_of_run(source.begin, source.end()), source.end());
        if (all_skipped) return shadow.forget(target.begin, target.length);
        pattern.for_each([&](int64_t place, int64_t at) {
            if (shadow.any_undefined(from + at, size))
                tainted.emplace_back(to + place, shadow.origin(from + at, Core::site()));
        });
    }
    std::vector<std::byte> held;
    if (target.overlap(source)) held.assign(core.ub(source.begin), core.ub(source.end()));
    pattern.copy(core.ub(to), held.empty() ? core.ub(from) : held.data() - reach.from.begin);
    if (reach.fills) {
        shadow.define(target.begin, target.length);
    } else if (shadow.any_undefined(target)) {
        pattern.for_each([&](int64_t place, int64_t) { shadow.define(to + place, size); });
    }
    for (const auto& [place, origin] : tainted) shadow.undefine(place, size, origin);
}

template <class Pattern>
int64_t check_and_move(Instruction& instruction, const Movement& movement, const Pattern& pattern) {
    const Reach reach = pattern.reach();
    const auto claim = [&](const Ref& at, ByteRange span, const Use& use) {
        return instruction.local(at, {span.begin, span.end - span.begin}, use);
    };
    const int64_t from = claim(movement.src, reach.from, {"source", false, movement.alignment});
    const int64_t to = claim(movement.dst, reach.to, {"destination", true, movement.alignment});
    if (instruction.allowed()) carry_out(instruction.core, pattern, reach, to, from);
    return to + reach.to.end;
}

}  // namespace

int64_t move_listed(Instruction& instruction, const Movement& movement, const OffsetLists& lists) {
    const Listed pattern{lists, movement.size};
    return pattern.count() == 0 ? 0 : check_and_move(instruction, movement, pattern);
}

int64_t move_along(Instruction& instruction, const Movement& movement, std::span<const MoveAxis> axes,
                   int64_t first_source) {
    if (std::ranges::count(axes, uint64_t{0}, &MoveAxis::size) > 0) return 0;
    return check_and_move(instruction, movement, Strided{axes, movement.size, first_source});
}

void move_in_ub(Core& core, uint32_t size, const OffsetLists& lists) {
    const Listed pattern{lists, size};
    carry_out(core, pattern, pattern.reach(), 0, 0);
}

}  // namespace asctune::npu
