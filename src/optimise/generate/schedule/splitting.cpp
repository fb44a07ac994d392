#include "src/optimise/generate/schedule/splitting.h"

#include <cfloat>

#include "src/optimise/generate/graph/functions.h"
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

/// Two folds, of which the second waits for the first.
struct Pair {
    enum class Kind : uint8_t { softmax, arg_extreme, variance };

    Kind kind;
    Expr first;
    Expr second;
};

/// A pair that each part can compute by itself, so that the folded axis is read once for both.
std::optional<Pair> pair_in(const Nest& nest) {
    for (const Expr first : first_folds(nest)) {
        for (const Expr second : nest.folds) {
            const Expr term = second[1];
            if (first->combine == Op::max && first->type == Type::real &&
                second == reduce(Op::add, first[0], apply(Op::exp, {first[1] - first})))
                return Pair{Pair::Kind::softmax, first, second};
            if ((first->combine == Op::min || first->combine == Op::max) &&
                second == arg_extreme(first->combine, first[0], first[1]))
                return Pair{Pair::Kind::arg_extreme, first, second};
            const bool is_square = second->combine == Op::add && term.is(Op::mul) && term[0] == term[1];
            if (first->combine == Op::add && first->type == Type::real && is_square && term[0].is(Op::sub) &&
                term[0][0] == first[1] && !term[0][1].depends_on(first[0]))
                return Pair{Pair::Kind::variance, first, second};
        }
    }
    return std::nullopt;
}

/// The second fold of a part uses the part's own first, and is corrected for that when the parts are joined.
Split joint_split(const Pair& pair, const Cut& cut, const Exprs& order) {
    const Expr first = cut.partial(pair.first);
    const Expr value = cut.in_part(pair.first[1]);
    const Expr count = convert(Type::real, cut.count);
    const auto sum_of = [&](Expr term) { return reduce(Op::add, cut.inner, term, cut.count); };
    // A part of nothing but minus infinity must add 0, not NaN.
    const Expr second =
        pair.kind == Pair::Kind::softmax ? sum_of(apply(Op::exp, {value - greater(first, double{-FLT_MAX})}))
        : pair.kind == Pair::Kind::variance
            ? sum_of(power(value - first / count, 2))
            : reduce(Op::min, cut.inner, cut.in_part(replace(pair.second[1], {{pair.first, first}})), cut.count);
    return {{first, second}, order, [=](const Exprs& loads) {
                const Expr whole = reduce(pair.first->combine, cut.part, loads[0]);
                Expr term = loads[1] * apply(Op::exp, {loads[0] - whole});
                if (pair.kind == Pair::Kind::variance)
                    term = loads[1] +
                           power(loads[0] / count - replace(pair.second[1][0][1], {{pair.first, whole}}), 2) * count;
                if (pair.kind == Pair::Kind::arg_extreme)
                    term = select(either(is_equal(loads[0], whole), is_nan(loads[0])), loads[1],
                                  neutral(Op::min, Type::integer));
                return Replacements{{pair.first, whole}, {pair.second, reduce(pair.second->combine, cut.part, term)}};
            }};
}

Split split_at(const Nest& nest, const Cut& cut, bool parts_last) {
    const std::optional<Pair> pair = pair_in(nest);
    return pair ? joint_split(*pair, cut, with_part(nest.parallel, cut.part, parts_last))
                : plain_split(nest, cut, parts_last);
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
    const Expr lanes = goes_down ? lesser(extent_of(layout.lane), 64) : Expr(1);
    const Expr units =
        product_of_extents(layout.outer) * (goes_down ? parts_of(extent_of(layout.lane), 64) : extent_of(layout.line));
    const auto cores = static_cast<int>(chip.vector_cores);
    const bool has_pair = pair_in(nest).has_value();
    const int splits = static_cast<int>(nest.folds.size()) - (has_pair ? 1 : 0);
    const Expr leaves_cores_idle = both(
        is_at_most(units * 2, cores), is_below(kWorthASplit * splits, nest.count * greater(lanes, goes_down ? 32 : 1)));
    // Parts that fit UB are read once. Otherwise the second fold would read them again, and L2 might have lost them.
    const Expr overflows_l2 =
        is_below(static_cast<int64_t>(chip.l2_bytes / 4), product_of_extents(nest.parallel) * nest.count);
    const int part_length = goes_down ? 96 : 8192;
    if (has_pair && !fits && assumptions.assume(both(overflows_l2, is_below(4 * part_length, nest.count))))
        return split_at(nest, Cut(nest, parts_of(nest.count, part_length), part_length, false), false);
    if (!assumptions.assume(leaves_cores_idle)) return std::nullopt;
    const int grain = goes_down ? 8 : 256;
    const Expr length = parts_of(nest.count, greater(cores / greater(units, 1), 1) * grain) * grain;
    return split_at(nest, Cut(nest, parts_of(nest.count, length), length, false), false);
}

std::optional<Split> split_for_threads(const Nest& nest, const npu::Chip& chip, Assumptions& assumptions) {
    if (!nest.folded || nest.is_ragged() || nest.has(is_scan) || nest.rank) return std::nullopt;
    // Where only threads can reduce the parts too, each must take several values, or nothing would be gained.
    const bool ends_in_tiles = chip.arch == npu::Arch::dav3510 && std::ranges::none_of(nest.folds, [](Expr fold) {
                                   return fold->type == Type::wide || fold[1].is(Op::load);
                               });
    const int least_per_thread = ends_in_tiles && !pair_in(nest) && first_folds(nest) == nest.folds ? 1 : 8;
    const int long_row = 32 * least_per_thread;
    const int threads = threads_on(chip);
    const Expr rows = greater(product_of_extents(nest.parallel), 1);
    if (!assumptions.assume(both(is_at_most(long_row, nest.count), is_at_most(rows * 4, threads)))) return std::nullopt;
    const Expr parts = lesser(parts_of(threads, rows * 32) * 32, nest.count / least_per_thread);
    // Neighbouring threads should read neighbouring elements. The scalar unit does better with a run of its own.
    const bool interleaves = chip.arch == npu::Arch::dav3510;
    const Expr length = parts_of(nest.count, parts);
    return split_at(nest, Cut(nest, interleaves ? parts : parts_of(nest.count, length), length, interleaves),
                    reads_along(nest, *nest.folded, assumptions));
}

}  // namespace asctune::generator
