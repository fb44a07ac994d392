#include "src/optimise/generate/schedule/axes.h"

#include "src/optimise/generate/graph/functions.h"
#include "src/optimise/generate/graph/polynomial.h"
#include "src/optimise/generate/graph/rewrite.h"

namespace asctune::generator {
namespace {

Store substituted(const Store& store, const Replacements& axes) {
    return changed(store, [&](Expr each) { return substitute(each, axes); });
}

Store fixed_at(Store store, Expr axis, int value) {
    std::erase(store.axes, axis);
    return substituted(store, {{axis, value}});
}

/// The substitution that lets `joined` go through `outer` and `inner`. Nothing if one of `users` tells them apart.
std::optional<Replacements> joining(Expr outer, Expr inner, Expr joined, const Exprs& users) {
    const Expr quotient = joined / extent_of(inner);
    Replacements axes = {{outer, quotient}, {inner, joined % extent_of(inner)}};
    for (const Expr user : users) {
        if (std::ranges::count(in_order({substitute(user, axes)}), quotient) > 0) return std::nullopt;
    }
    return axes;
}

bool covers_its_axis(Expr value) { return value.is(Op::reduce) && value[2] == extent_of(value[0]); }

Expr with_plain_binder(Expr value) {
    if ((value.is(Op::sorted) || value.is(Op::order)) && value[3].is_number(0) && value[2] == extent_of(value[0]))
        return value.is(Op::sorted) ? reduce(Op::max, value[0], value[1]) : arg_extreme(Op::max, value[0], value[1]);
    if (!covers_its_axis(value) || !covers_its_axis(value[1]) || value[1]->combine != value->combine) return value;
    const Expr inner = value[1];
    const Expr joined = free_axis(extent_of(value[0]) * extent_of(inner[0]), inner[1]->axes);
    const auto axes = joining(value[0], inner[0], joined, {inner[1]});
    return axes ? reduce(value->combine, joined, substitute(inner[1], *axes)) : value;
}

Store with_axis_split(Store store, Expr axis, Expr inner_extent) {
    std::set<Expr> taken(store.axes.begin(), store.axes.end());
    const Expr outer = *taken.insert(free_axis(extent_of(axis) / inner_extent, taken)).first;
    const Expr inner = free_axis(inner_extent, taken);
    const auto place = store.axes.erase(std::ranges::find(store.axes, axis));
    store.axes.insert(place, {outer, inner});
    return substituted(store, {{axis, outer * inner_extent + inner}});
}

/// Removes one division of a sum of axes, or splits an axis so that the next try can.
std::optional<Store> without_division(const Store& store, Expr division, Assumptions& assumptions) {
    const Expr divisor = division[1];
    const auto divides = [&](Expr part, Expr whole) { return assumptions.assume(is_equal(whole % part, 0)); };
    if (!is_never_negative(divisor) && !assumptions.assume(is_below(0, divisor))) return std::nullopt;
    Expr quotient = 0;
    Expr largest_rest = 0;
    std::optional<std::pair<Expr, Expr>> widest;
    for (const auto& [part, stride] : linear_parts(division[0])) {
        if (part.is_number(1)) {
            quotient = quotient + stride / divisor;
            largest_rest = largest_rest + stride % divisor;
        } else if (part.is(Op::axis) && divides(divisor, stride)) {
            quotient = quotient + part * (stride / divisor);
        } else if (part.is(Op::axis) && assumptions.assume(is_at_most(0, stride))) {
            largest_rest = largest_rest + stride * (extent_of(part) - 1);
            if (!widest || assumptions.example_of(stride) > assumptions.example_of(widest->second))
                widest = {part, stride};
        } else {
            return std::nullopt;
        }
    }
    if (assumptions.assume(is_below(largest_rest, divisor)))
        return changed(store, [&](Expr each) { return replace(each, {{division, quotient}}); });
    if (!widest || std::ranges::count(store.axes, widest->first) == 0) return std::nullopt;
    const auto [axis, stride] = *widest;
    const Expr inner = divisor / stride;
    const bool shrinks = assumptions.example_of(inner) > 1 && inner != extent_of(axis) &&
                         assumptions.example_of(inner) <= assumptions.example_of(extent_of(axis));
    if (!shrinks || !divides(stride, divisor) || !divides(inner, extent_of(axis))) return std::nullopt;
    return with_axis_split(store, axis, inner);
}

Store without_divisions(Store store, Assumptions& assumptions) {
    constexpr int kMostSteps = 64;
    const auto divides_axes = [](Expr each) {
        return each.is(Op::div) && each->type == Type::integer && !each->reads && !each.is_uniform() &&
               each[1].is_uniform();
    };
    for (int step = 0, progress = 1; progress != 0 && step < kMostSteps; ++step) {
        progress = 0;
        for (const Expr division : find_all({store.value, store.offset}, divides_axes)) {
            Assumptions more = assumptions;
            const std::optional<Store> simpler = without_division(store, division, more);
            if (!simpler) continue;
            std::tie(store, assumptions, progress) = std::tuple(*simpler, more, 1);
            break;
        }
    }
    return store;
}

bool chooses_by(const Store& store, Expr axis) {
    constexpr int kMostUnrolled = 4;
    const auto chooses = [&](Expr each) {
        return each.is(Op::select) && !each[0]->reads && each[0]->axes == std::set{axis};
    };
    return extent_of(axis).is(Op::number) && extent_of(axis)->value <= kMostUnrolled && extent_of(axis)->value > 0 &&
           !find_all({store.value}, chooses).empty();
}

}  // namespace

std::vector<Store> with_plain_axes(Store store, Assumptions& assumptions) {
    store = without_divisions(store, assumptions);
    for (const Expr axis : Exprs(store.axes)) {
        if (assumptions.assume(is_equal(extent_of(axis), 1))) store = fixed_at(store, axis, 0);
    }
    store.value = rewrite(store.value, with_plain_binder);
    const auto unrolled = std::ranges::find_if(store.axes, [&](Expr axis) { return chooses_by(store, axis); });
    if (store.scatters || unrolled == store.axes.end()) return {store};
    std::vector<Store> stores;
    for (int value = 0; value < extent_of(*unrolled)->value; ++value)
        std::ranges::copy(with_plain_axes(fixed_at(store, *unrolled, value), assumptions), std::back_inserter(stores));
    return stores;
}

Exprs axes_of(std::span<const Store> stores) {
    Exprs axes = std::ranges::max(stores, {}, [](const Store& store) { return store.axes.size(); }).axes;
    for (const Store& store : stores) {
        std::ranges::copy_if(store.axes, std::back_inserter(axes),
                             [&](Expr axis) { return std::ranges::count(axes, axis) == 0; });
    }
    return axes;
}

void rename_axis(std::vector<Store>& stores, Expr from, Expr to) {
    for (Store& store : stores) {
        std::ranges::replace(store.axes, from, to);
        store = substituted(store, {{from, to}});
    }
}

void merge_axes(std::vector<Store>& stores) {
    Exprs axes = axes_of(stores);
    for (size_t i = axes.size(); i-- > 1;) {
        const Expr joined = free_axis(extent_of(axes[i - 1]) * extent_of(axes[i]), {axes.begin(), axes.end()});
        const auto has_one_alone = [&](const Store& store) {
            return std::ranges::count(store.axes, axes[i - 1]) != std::ranges::count(store.axes, axes[i]);
        };
        if (std::ranges::any_of(stores, has_one_alone)) continue;
        const std::optional<Replacements> parts = joining(axes[i - 1], axes[i], joined, roots_of(stores));
        if (!parts) continue;
        for (Store& store : stores) {
            std::erase(store.axes, axes[i]);
            std::ranges::replace(store.axes, axes[i - 1], joined);
            store = substituted(store, *parts);
        }
        axes[i - 1] = joined;
        axes.erase(axes.begin() + static_cast<std::ptrdiff_t>(i));
    }
}

Expr with_windows_unrolled(Expr value) {
    constexpr int kMostValues = 9;
    return rewrite(value, [](Expr each) {
        if (!each.is(Op::reduce) || !each[2].is(Op::number) || each[2]->value > kMostValues || each[2]->value < 1)
            return each;
        Expr result = substitute(each[1], {{each[0], 0}});
        for (int i = 1; i < each[2]->value; ++i)
            result = apply(each->combine, {result, substitute(each[1], {{each[0], i}})});
        return result;
    });
}

}  // namespace asctune::generator
