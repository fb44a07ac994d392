#include "src/optimise/generate/schedule/splitting.h"

#include <cfloat>

#include "src/optimise/generate/schedule/threads.h"

namespace asctune::generator {
namespace {

constexpr int kSortedPart = 2048;

/// The folded axis as `part * part_stride + inner * inner_stride`.
struct Cut {
    Cut(const Nest& nest, Expr parts, Expr part_length, bool interleaves) : folded(nest.folded.value_or(0)) {
        std::set<Expr> taken(nest.parallel.begin(), nest.parallel.end());
        taken.insert({folded, nest.rank.value_or(folded)});
        part = *taken.insert(free_axis(parts, taken)).first;
        inner = free_axis(part_length, taken);
        place = interleaves ? inner * parts + part : part * part_length + inner;
        count = interleaves ? parts_of(nest.count - part, parts) : lesser(nest.count - part * part_length, part_length);
    }

    [[nodiscard]] Expr in_part(Expr value) const { return substitute(value, {{folded, place}}); }
    [[nodiscard]] Expr partial(Expr fold) const { return reduce(fold->combine, inner, in_part(fold[1]), count); }

    Expr folded;
    Expr part;
    Expr inner;
    Expr place;
    Expr count;
};

/// The folds that wait for no other.
Exprs first_folds(const Nest& nest) {
    Exprs folds = nest.folds;
    std::erase_if(folds, [&](Expr fold) {
        return !find_all({fold[1]}, [&](Expr each) { return std::ranges::count(nest.folds, each) > 0; }).empty();
    });
    return folds;
}

Exprs with_part(Exprs parallel, Expr part, bool is_last) {
    parallel.insert(is_last ? parallel.end() : parallel.begin(), part);
    return parallel;
}

Split plain_split(const Nest& nest, const Cut& cut, bool parts_last) {
    const Exprs folds = first_folds(nest);
    Split split{.order = with_part(nest.parallel, cut.part, parts_last)};
    for (const Expr fold : folds) split.partials.push_back(cut.partial(fold));
    split.join = [=](const Exprs& loads) {
        Replacements wholes;
        for (size_t i = 0; i < folds.size(); ++i) wholes[folds[i]] = reduce(folds[i]->combine, cut.part, loads[i]);
        return wholes;
    };
    return split;
}

/// The sum of exp(x - max(x)), if the nest has one.
std::optional<Expr> softmax_sum(const Nest& nest) {
    for (const Expr peak : first_folds(nest)) {
        if (peak->combine != Op::max || peak->type != Type::real) continue;
        const Expr sum = reduce(Op::add, peak[0], apply(Op::exp, {peak[1] - peak}));
        if (std::ranges::count(nest.folds, sum) > 0) return sum;
    }
    return std::nullopt;
}

/// Each part finds its own maximum and sum in one reading, and the sums are rescaled when they are joined.
Split online_split(const Nest& nest, const Cut& cut, Expr sum) {
    const Expr peak = sum[1][0][1];
    // A part of nothing but minus infinity must add 0, not NaN.
    const Expr shift = greater(cut.partial(peak), double{-FLT_MAX});
    const Expr part_sum = reduce(Op::add, cut.inner, apply(Op::exp, {cut.in_part(peak[1]) - shift}), cut.count);
    return {{cut.partial(peak), part_sum}, with_part(nest.parallel, cut.part, false), [=](const Exprs& loads) {
                const Expr whole_peak = reduce(Op::max, cut.part, loads[0]);
                const Expr rescaled = loads[1] * apply(Op::exp, {loads[0] - whole_peak});
                return Replacements{{peak, whole_peak}, {sum, reduce(Op::add, cut.part, rescaled)}};
            }};
}

/// The best of each part are candidates for the best of all.
Split sort_split(const Nest& nest, Expr sort) {
    const Cut cut(nest, parts_of(nest.count, kSortedPart), kSortedPart, false);
    const Expr rank = sort[3];
    const auto in_part = [&](Op op) { return ranked(op, cut.inner, cut.in_part(sort[1]), cut.count, rank); };
    Exprs order = with_part(nest.parallel, cut.part, true);
    order.push_back(rank);
    return {{in_part(Op::sorted), in_part(Op::order)}, order, [=](const Exprs& loads) {
                const Expr kept = extent_of(rank);
                const Expr candidate = free_axis(extent_of(cut.part) * kept, {order.begin(), order.end()});
                const auto of = [&](Expr value, Expr which) {
                    return substitute(value, {{cut.part, which / kept}, {rank, which % kept}});
                };
                const auto among_all = [&](Op op) {
                    return ranked(op, candidate, of(loads[0], candidate), extent_of(candidate), rank);
                };
                const auto whole = [&](Op op) { return ranked(op, sort[0], sort[1], sort[2], rank); };
                return Replacements{{whole(Op::sorted), among_all(Op::sorted)},
                                    {whole(Op::order), of(loads[1] + cut.part * kSortedPart, among_all(Op::order))}};
            }};
}

}  // namespace

std::optional<Split> split_for_tiles(const Nest& nest, const TileLayout& layout, bool fits, const npu::Chip& chip,
                                     Assumptions& assumptions) {
    if (!nest.folded || nest.is_ragged() || nest.has(is_scan)) return std::nullopt;
    if (nest.rank) {
        const bool shrinks = !fits && std::ranges::all_of(nest.folds, is_sort) &&
                             assumptions.assume(both(is_below(kSortedPart, nest.count),
                                                     is_at_most(extent_of(*nest.rank), kSortedPart / 2)));
        return shrinks ? std::optional(sort_split(nest, nest.folds.front())) : std::nullopt;
    }
    // Each split costs two more launches, in which a core would get through about this many elements.
    constexpr int kWorthASplit = 32768;
    const bool goes_down = layout.fold == Fold::lines;
    const Expr lanes = goes_down ? lesser(extent_of(layout.lane), 128) : Expr(1);
    const Expr units =
        product_of_extents(layout.outer) * (goes_down ? parts_of(extent_of(layout.lane), 128) : extent_of(layout.line));
    const auto cores = static_cast<int>(chip.vector_cores);
    const auto splits = static_cast<int>(nest.folds.size());
    const Expr leaves_cores_idle = both(
        is_at_most(units * 2, cores), is_below(kWorthASplit * splits, nest.count * greater(lanes, goes_down ? 32 : 1)));
    const std::optional<Expr> sum = softmax_sum(nest);
    const Expr overflows_l2 =
        is_below(static_cast<int64_t>(chip.l2_bytes / 4), product_of_extents(nest.parallel) * nest.count);
    const int part_length = goes_down ? 96 : 4096;
    if (sum && !fits &&
        assumptions.assume(both(either(leaves_cores_idle, overflows_l2), is_below(4 * part_length, nest.count))))
        return online_split(nest, Cut(nest, parts_of(nest.count, part_length), part_length, false), *sum);
    if (!assumptions.assume(leaves_cores_idle)) return std::nullopt;
    const int grain = goes_down ? 8 : 256;
    const Expr length = parts_of(nest.count, greater(cores / greater(units, 1), 1) * grain) * grain;
    return plain_split(nest, Cut(nest, parts_of(nest.count, length), length, false), false);
}

std::optional<Split> split_for_threads(const Nest& nest, const npu::Chip& chip, Assumptions& assumptions) {
    constexpr int kLongRow = 256;
    constexpr int kLeastPerThread = 8;
    if (!nest.folded || nest.is_ragged() || nest.has(is_scan) || nest.rank) return std::nullopt;
    const int threads = threads_on(chip);
    const Expr rows = greater(product_of_extents(nest.parallel), 1);
    if (!assumptions.assume(both(is_at_most(kLongRow, nest.count), is_at_most(rows * 4, threads)))) return std::nullopt;
    const Expr parts = lesser(parts_of(threads, rows * 32) * 32, nest.count / kLeastPerThread);
    // Neighbouring threads should read neighbouring elements. The scalar unit does better with a run of its own.
    const bool interleaves = chip.arch == npu::Arch::dav3510;
    const Expr length = parts_of(nest.count, parts);
    return plain_split(nest, Cut(nest, interleaves ? parts : parts_of(nest.count, length), length, interleaves),
                       reads_along(nest, *nest.folded, assumptions));
}

}  // namespace asctune::generator
