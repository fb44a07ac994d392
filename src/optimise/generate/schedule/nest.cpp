#include "src/optimise/generate/schedule/nest.h"

#include "src/optimise/generate/schedule/axes.h"

namespace asctune::generator {
namespace {

using AxisSet = std::set<Expr>;

/// So many reductions in turn make a chain.
constexpr int kLongChain = 4;

AxisSet set_of(const Exprs& exprs) { return {exprs.begin(), exprs.end()}; }
Exprs binders_in(const Exprs& roots) { return find_all(roots, &Expr::binds_axis); }

/// The axes that tell its rows apart.
AxisSet rows_of(Expr binder) {
    AxisSet axes = binder[1]->axes;
    axes.erase(binder[0]);
    if (!is_scan(binder)) axes.insert(binder[2]->axes.begin(), binder[2]->axes.end());
    return axes;
}

bool belong_together(const Store& a, const Store& b) {
    if (a.scatters || b.scatters) return false;
    const AxisSet binders = set_of(binders_in({a.value}));
    return set_of(a.axes) == set_of(b.axes) ||
           std::ranges::any_of(binders_in({b.value}), [&](Expr each) { return binders.contains(each); });
}

bool is_fold_of(const Nest& nest, Expr value) {
    if (!value.binds_axis() || value[0] != nest.folded || rows_of(value) != set_of(nest.parallel)) return false;
    if (is_sort(value) && value[3] != nest.rank) return false;
    return value[2] == (is_scan(value) ? value[0] + 1 : nest.count);
}

std::optional<Nest> nest_around(Expr leader, std::vector<Store> stores) {
    const AxisSet rows = rows_of(leader);
    const Exprs axes = axes_of(stores);
    Nest nest{.folded = leader[0], .count = is_scan(leader) ? extent_of(leader[0]) : leader[2]};
    std::optional<Expr> along;
    for (const Expr axis : axes) {
        if (rows.contains(axis)) {
            nest.parallel.push_back(axis);
        } else if (is_sort(leader) && axis == leader[3]) {
            nest.rank = axis;
        } else if (!along && extent_of(axis) == nest.count) {
            along = axis;
        } else {
            return std::nullopt;
        }
    }
    const auto has_all_rows = [&](const Store& store) {
        return std::ranges::includes(set_of(store.axes), rows) && store.axes.size() <= rows.size() + 1;
    };
    if (!std::ranges::all_of(stores, has_all_rows) || (is_sort(leader) && !nest.rank)) return std::nullopt;
    if (is_scan(leader) && (!along || leader[2] != *along + 1)) return std::nullopt;
    if (nest.rank == nest.folded) {
        const Expr other = free_axis(extent_of(leader[0]), set_of(axes));
        rename_axis(stores, leader[0], other);
        nest.rank = other;
    }
    if (along) rename_axis(stores, *along, leader[0]);
    nest.stores = std::move(stores);
    for (const Expr each :
         in_order(roots_of(nest.stores), [&](Expr e) { return !e.binds_axis() || is_fold_of(nest, e); })) {
        if (is_fold_of(nest, each)) nest.folds.push_back(each);
    }
    return nest;
}

/// The last of the reductions that a value waits for, and how many it waits for in turn.
struct Wait {
    int depth = 0;
    std::optional<Expr> last;
};

std::map<Expr, Wait> waits_in(const Exprs& roots) {
    std::map<Expr, Wait> waits;
    for (const Expr value : in_order(roots)) {
        Wait wait;
        for (const Expr operand : value->operands) wait = std::ranges::max(wait, waits.at(operand), {}, &Wait::depth);
        waits[value] = value.binds_axis() ? Wait{wait.depth + 1, value} : wait;
    }
    return waits;
}

/// In a long chain of reductions over different axes, each kernel would repeat all the steps before its own. So the
/// chain is cut at the whole value that the last foreign reduction has led to.
Exprs links_of_chain(const Nest& nest, const AxisSet& foreign, const AxisSet& loops) {
    const Exprs roots = roots_of(nest.stores);
    const std::map<Expr, Wait> waits = waits_in(roots);
    return find_outermost(roots, [&](Expr value) {
        const Wait& wait = waits.at(value);
        return wait.depth >= kLongChain && foreign.contains(wait.last.value_or(0)) && value->axes == loops &&
               value->type == Type::real && std::ranges::count(roots, value) == 0;
    });
}

}  // namespace

bool is_sort(Expr value) { return value.is(Op::sorted) || value.is(Op::order); }

bool is_scan(Expr value) {
    const auto moves_the_values = [&](Expr axis) { return axis != value[0] && value[1].depends_on(axis); };
    return value.is(Op::reduce) && !value[2]->axes.empty() && std::ranges::none_of(value[2]->axes, moves_the_values);
}

std::vector<std::vector<Store>> groups_of(const std::vector<Store>& stores) {
    std::vector<std::vector<Store>> groups;
    for (const Store& store : stores) {
        const auto takes_it = [&](const std::vector<Store>& group) {
            return std::ranges::any_of(group, [&](const Store& other) { return belong_together(store, other); });
        };
        const auto group = std::ranges::find_if(groups, takes_it);
        (group == groups.end() ? groups.emplace_back() : *group).push_back(store);
    }
    return groups;
}

Nest nest_of(std::vector<Store> group, const Assumptions& assumptions) {
    merge_axes(group);
    Exprs leaders = group.front().scatters ? Exprs() : find_outermost(roots_of(group), &Expr::binds_axis);
    const std::map<Expr, Wait> waits = waits_in(leaders);
    std::ranges::stable_sort(leaders, std::greater(), [&](Expr each) {
        const int depth = waits.at(each).depth;
        return std::tuple(is_sort(each), is_scan(each), depth >= kLongChain ? depth : 0,
                          assumptions.example_of(extent_of(each[0])), depth);
    });
    for (const Expr leader : leaders) {
        if (std::optional<Nest> nest = nest_around(leader, group)) return *nest;
    }
    return {.stores = group, .parallel = axes_of(group)};
}

Exprs foreign_values(const Nest& nest, const Assumptions& assumptions) {
    constexpr int64_t kLongestWindow = 32;

    AxisSet loops = set_of(axes_of(nest.stores));
    if (nest.folded) loops.insert(*nest.folded);
    const AxisSet folds = set_of(nest.folds);
    // Beyond the count of such an axis, offsets may leave their tensors.
    AxisSet ragged;
    for (const Expr binder : binders_in(roots_of(nest.stores))) {
        if (binder[2] != extent_of(binder[0]) && !is_scan(binder)) ragged.insert(binder[0]);
    }
    const Exprs foreign = find_outermost(roots_of(nest.stores), [&](Expr value) {
        if (!value.binds_axis() || folds.contains(value)) return false;
        if (is_sort(value) || is_scan(value)) return true;
        const bool is_long = value[2].is_uniform() && assumptions.example_of(value[2]) > kLongestWindow;
        const auto is_ragged = [&](Expr axis) { return ragged.contains(axis); };
        if (is_long && std::ranges::none_of(value->axes, is_ragged)) return true;
        return value->axes != loops && std::ranges::includes(loops, value->axes) &&
               std::ranges::none_of(value->axes, is_ragged);
    });
    const Exprs links = nest.folds.empty() || nest.is_ragged() ? Exprs() : links_of_chain(nest, set_of(foreign), loops);
    return links.empty() ? foreign : links;
}

}  // namespace asctune::generator
