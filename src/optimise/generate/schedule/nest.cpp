#include "src/optimise/generate/schedule/nest.h"

#include "src/optimise/generate/schedule/axes.h"

namespace asctune::generator {
namespace {

using AxisSet = std::set<Expr>;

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

/// In a long chain of reductions over different axes, each kernel would repeat all the steps before its own. So the
/// chain is cut at whole values: those whose nearest reductions are all foreign.
Exprs links_of_chain(const Nest& nest, const AxisSet& foreign) {
    const Exprs roots = roots_of(nest.stores);
    return find_outermost(roots, [&](Expr value) {
        const Exprs nearest = find_outermost({value}, &Expr::binds_axis);
        return !nearest.empty() && value->type == Type::real && std::ranges::count(roots, value) == 0 &&
               std::ranges::all_of(nearest, [&](Expr each) { return foreign.contains(each); });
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
    std::ranges::stable_sort(leaders, std::greater(), [&](Expr each) {
        return std::tuple(is_sort(each), is_scan(each), assumptions.example_of(extent_of(each[0])));
    });
    for (const Expr leader : leaders) {
        if (std::optional<Nest> nest = nest_around(leader, group)) return *nest;
    }
    return {.stores = group, .parallel = axes_of(group)};
}

Exprs foreign_values(const Nest& nest, const Assumptions& assumptions) {
    constexpr int64_t kLongestWindow = 32;
    constexpr size_t kLongChain = 6;
    AxisSet loops = set_of(axes_of(nest.stores));
    if (nest.folded) loops.insert(*nest.folded);
    const AxisSet folds = set_of(nest.folds);
    const Exprs foreign = find_outermost(roots_of(nest.stores), [&](Expr value) {
        if (!value.binds_axis() || folds.contains(value)) return false;
        if (is_sort(value) || is_scan(value)) return true;
        const bool is_long = value[2].is_uniform() && assumptions.example_of(value[2]) > kLongestWindow;
        return std::ranges::includes(loops, value->axes) && (value->axes != loops || (is_long && !nest.is_ragged()));
    });
    const bool is_chain = !nest.folds.empty() && binders_in(foreign).size() > kLongChain;
    const Exprs links = is_chain ? links_of_chain(nest, set_of(foreign)) : Exprs();
    return links.empty() ? foreign : links;
}

}  // namespace asctune::generator
