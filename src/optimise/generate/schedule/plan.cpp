#include "src/optimise/generate/schedule/plan.h"

#include "src/optimise/generate/graph/polynomial.h"
#include "src/optimise/generate/graph/rewrite.h"
#include "src/optimise/generate/schedule/allocation.h"
#include "src/optimise/generate/schedule/axes.h"
#include "src/optimise/generate/schedule/splitting.h"
#include "src/optimise/generate/schedule/threads.h"

namespace asctune::generator {
namespace {

/// dav-2201 reduces a row only in floats, which hold the index of an arg-reduction exactly if the row is not too long.
Nest with_real_indices(const Nest& nest, Assumptions& assumptions) {
    const auto in_reals = [&](Expr each) {
        const bool finds_index = each.is(Op::reduce) && !is_scan(each) && each.is_whole() && each->combine == Op::min &&
                                 each[1].is(Op::select) && each[1][2] == neutral(Op::min, Type::integer) &&
                                 !each[1][1]->reads && is_never_negative(each[1][1]);
        if (!finds_index) return each;
        Replacements beyond;
        for (const Expr axis : each[1][1]->axes) beyond[axis] = extent_of(axis);
        if (!assumptions.assume(is_below(substitute(each[1][1], beyond), 1 << 24))) return each;
        const Expr index = select(each[1][0], convert(Type::real, each[1][1]), neutral(Op::min, Type::real));
        return convert(Type::integer, reduce(Op::min, each[0], index, each[2]));
    };
    std::vector<Store> stores = nest.stores;
    for (Store& store : stores) store.value = rewrite(store.value, in_reals);
    return stores == nest.stores ? nest : nest_of(stores, assumptions);
}

/// Stores that neither read nor write what another of them writes.
std::vector<std::vector<Store>> batches_of(const std::vector<Store>& stores) {
    std::vector<std::vector<Store>> batches;
    std::set<std::string> written;
    for (const Store& store : stores) {
        const auto waits = [&](Expr each) { return each.is(Op::load) && written.contains(each->name); };
        if (batches.empty() || written.contains(store.tensor) ||
            !find_all({store.value, store.offset}, waits).empty()) {
            batches.emplace_back();
            written.clear();
        }
        batches.back().push_back(store);
        written.insert(store.tensor);
    }
    return batches;
}

class Planner {
public:
    Planner(Graph graph, const Symbols& example, const npu::Chip& chip, const Schedule& schedule)
        : plan_{std::move(graph)}, chip_(chip), schedule_(schedule), assumptions_(example, schedule.is_cautious) {}

    Plan make() {
        for (const std::vector<Store>& batch : batches_of(plan_.graph.stores)) add(batch);
        for (const Exprs& guards : {assumptions_.guards(), limits_}) {
            for (const Expr guard : guards) {
                if (!guard.is_number(1) && std::ranges::count(plan_.graph.guards, guard) == 0)
                    plan_.graph.guards.push_back(guard);
            }
        }
        return plan_;
    }

private:
    void add(const std::vector<Store>& stores) {
        std::vector<Store> plain;
        for (const Store& store : stores)
            std::ranges::copy(with_plain_axes(updated(store), assumptions_), std::back_inserter(plain));
        for (std::vector<Store>& group : groups_of(plain)) {
            std::ranges::transform(group, group.begin(), [&](const Store& store) { return updated(store); });
            add_nest(nest_of(group, assumptions_));
        }
    }

    /// With loads in place of the values that earlier kernels have stored.
    [[nodiscard]] Store updated(const Store& store) const {
        return changed(store, [&](Expr each) { return replace(each, stored_); });
    }

    void add_nest(const Nest& nest) {
        const Exprs foreign = foreign_values(nest, assumptions_);
        const auto stands_apart = [&](const Store& store) {
            return std::ranges::count(foreign, store.value) > 0 ||
                   (!nest.folded && store.axes.size() != nest.parallel.size());
        };
        if (nest.stores.size() > 1 && std::ranges::any_of(nest.stores, stands_apart)) {
            for (const Store& store : nest.stores) add({store});
            return;
        }
        if (!foreign.empty()) return add_after(foreign, nest);
        if (add_tiles(nest) || add_tiles(with_unrolled_windows(nest))) return;
        if (const Exprs parts = parts_for_tiles(nest); !parts.empty()) return add_after(parts, nest);
        if (schedule_.has_workspace && add_split(nest, split_for_threads(nest, chip_, assumptions_))) return;
        add_threads(nest);
    }

    [[nodiscard]] Nest with_unrolled_windows(const Nest& nest) const {
        std::vector<Store> stores = nest.stores;
        for (Store& store : stores) store.value = with_windows_unrolled(store.value);
        return nest_of(stores, assumptions_);
    }

    /// The parts of a nest that does not fit tiles whole, but that are worth a kernel which does.
    [[nodiscard]] Exprs parts_for_tiles(const Nest& nest) const {
        constexpr int64_t kLongestRowOfAThread = 32;
        if (!nest.folded || assumptions_.example_of(extent_of(*nest.folded)) <= kLongestRowOfAThread) return {};
        Exprs outermost =
            find_outermost(roots_of(nest.stores), [&](Expr each) { return std::ranges::count(nest.folds, each) > 0; });
        const auto is_bare = [&](const Store& store) {
            return std::ranges::count(nest.folds, store.value) > 0 &&
                   plan_.graph.tensor(store.tensor).role == Tensor::Role::workspace;
        };
        if (!std::ranges::all_of(nest.stores, is_bare) && !nest.is_ragged() && (nest.rank || fits_tiles_alone(nest)))
            return outermost;
        const Expr key = nest.folds.back()[1];
        const bool is_ready = key.is(Op::load) && plan_.graph.tensor(key->name).role == Tensor::Role::workspace;
        const bool is_plain = key.is(Op::load) && reads_along(nest, *nest.folded, assumptions_);
        return nest.rank && key->type == Type::real && !is_ready && !is_plain && !nest.is_ragged() ? Exprs{key}
                                                                                                   : Exprs();
    }

    /// Whether the nest's first fold would, if it had a workspace to itself.
    [[nodiscard]] bool fits_tiles_alone(Nest nest) const {
        const Expr fold = nest.folds.front();
        Exprs axes = nest.parallel;
        if (is_scan(fold)) axes.push_back(fold[0]);
        Graph graph = plan_.graph;
        graph.add(Tensor::Role::workspace, "", DType::f32, {});
        nest.stores = {{"", axes, flat_offset(axes), fold}};
        nest.folds = {fold};
        Assumptions more = assumptions_;
        return lay_out(nest, graph, chip_.arch, more).has_value();
    }

    bool add_tiles(const Nest& nest) {
        Assumptions more = assumptions_;
        const std::optional<TileLayout> layout = lay_out(
            chip_.arch == npu::Arch::dav2201 ? with_real_indices(nest, more) : nest, plan_.graph, chip_.arch, more);
        if (!layout) return false;
        std::optional<TileProgram> program = resident_program(*layout, more);
        if (schedule_.has_workspace &&
            add_split(nest, split_for_tiles(nest, *layout, program.has_value(), chip_, assumptions_)))
            return true;
        if (!program && layout->fold != Fold::none && !layout->rank) {
            constexpr int64_t kSmallestTile = 64 * 16;
            program = program_for(*layout, plan_.graph, chip_.arch, true, true);
            if (most_elements(*program, plan_.graph, chip_) < kSmallestTile) program.reset();
        }
        if (!program) return false;
        assumptions_ = more;
        // Indices in a tile have 32 bits.
        if (program->has_node(Op::axis)) limit(extent_of(layout->lane)), limit(extent_of(layout->line));
        plan_.kernels.emplace_back(std::move(*program));
        return true;
    }

    /// One whose tiles hold all of the folded axis.
    std::optional<TileProgram> resident_program(const TileLayout& layout, Assumptions& assumptions) const {
        constexpr int64_t kLanes = 64;
        constexpr int64_t kLongestSort = 4096;  // MrgSort takes lists of up to 4,095 records.
        for (const bool keeps : {true, false}) {
            TileProgram program = program_for(layout, plan_.graph, chip_.arch, false, keeps);
            const int64_t most = most_elements(program, plan_.graph, chip_);
            const auto sortable =
                static_cast<int64_t>(std::bit_floor<uint64_t>(std::clamp<int64_t>(most, 0, kLongestSort)));
            const Expr fits = layout.fold == Fold::none ? truth(most >= kLanes * (layout.transposes() ? 16 : 1))
                              : layout.fold == Fold::lines
                                  ? is_at_most(extent_of(layout.line), most / kLanes / 8 * 8)
                                  : is_at_most(extent_of(layout.lane), layout.rank ? sortable : most / kLanes * kLanes);
            if (assumptions.assume(fits)) return program;
        }
        return std::nullopt;
    }

    void limit(Expr size) { limits_.push_back(is_at_most(size, INT32_MAX - (1 << 16))); }

    void add_threads(const Nest& nest) {
        ThreadProgram program = thread_program(nest, chip_, assumptions_);
        for (const Expr sort : nest.folds) {
            if (!is_sort(sort) || program.heaps.contains(sort[1])) continue;
            const Exprs shape = {product_of_extents(nest.parallel) * extent_of(sort[3])};
            program.heaps[sort[1]] = {workspace(sort[1]->type, shape).name, workspace(Type::integer, shape).name};
            limit(shape.front());
        }
        // Threads count in 32 bits.
        for (const Expr load : find_all(roots_of(nest.stores), [](Expr each) { return each.is(Op::load); }))
            limit(plan_.graph.tensor(load->name).elements());
        for (const Store& store : nest.stores) limit(plan_.graph.tensor(store.tensor).elements());
        plan_.kernels.emplace_back(std::move(program));
    }

    Tensor workspace(Type type, const Exprs& shape) {
        constexpr size_t kMostTensors = 500;
        if (plan_.graph.tensors.size() >= kMostTensors)
            throw std::domain_error(fmt::format("it needs more than {} tensors between its kernels", kMostTensors));
        const DType dtype = type == Type::real ? DType::f32 : type == Type::wide ? DType::i64 : DType::i32;
        return plan_.graph.add(Tensor::Role::workspace, fmt::format("workspace[{}]", plan_.graph.tensors.size()), dtype,
                               shape);
    }

    /// The store of a value in a new workspace, and the load that gives it back.
    std::pair<Store, Expr> stored_along(Expr value, const Exprs& order) {
        Exprs axes;
        std::ranges::copy_if(order, std::back_inserter(axes), [&](Expr axis) { return value.depends_on(axis); });
        std::ranges::copy_if(value->axes, std::back_inserter(axes),
                             [&](Expr axis) { return std::ranges::count(order, axis) == 0; });
        Exprs shape;
        std::ranges::transform(axes, std::back_inserter(shape), extent_of);
        const Tensor tensor = workspace(value->type, shape);
        return {{tensor.name, axes, flat_offset(axes), value}, tensor.at(axes)};
    }

    /// A scan or a sort that is read at other places than along an axis is stored at all of them.
    std::pair<Store, Expr> stored(Expr value, Exprs order) {
        if (!is_sort(value) && !is_scan(value)) return stored_along(value, order);
        const Expr place = is_sort(value) ? value[3] : value[2] - 1;
        const bool is_own_axis = place.is(Op::axis) && (place == value[0] || !value[1].depends_on(place));
        if (is_own_axis && (is_sort(value) || extent_of(place) == extent_of(value[0])))
            return stored_along(value, order);
        const Expr axis = free_axis(place.is_uniform() ? place + 1 : extent_of(value[0]), value->axes);
        Exprs operands = value->operands;
        operands.back() = is_sort(value) ? axis : axis + 1;
        std::erase(order, axis);
        const auto [store, loaded] = stored_along(with_operands(value, operands), order);
        return {store, substitute(loaded, {{axis, place}})};
    }

    void store_first(const Exprs& values, const Exprs& order) {
        std::vector<Store> stores;
        Replacements loads;
        for (const Expr value : values) {
            const auto [store, loaded] = stored(value, order);
            stores.push_back(store);
            loads[value] = loaded;
        }
        add(stores);
        stored_.merge(loads);
    }

    void add_after(const Exprs& values, const Nest& nest) {
        Exprs order = axes_of(nest.stores);
        if (nest.rank) order = nest.parallel;
        store_first(values, order);
        add(nest.stores);
    }

    bool add_split(const Nest& nest, const std::optional<Split>& split) {
        if (!split) return false;
        store_first(split->partials, split->order);
        Exprs loads;
        for (const Expr partial : split->partials) loads.push_back(stored_.at(partial));
        const Replacements wholes = split->join(loads);
        std::vector<Store> stores;
        for (const Store& store : nest.stores)
            stores.push_back(changed(store, [&](Expr each) { return replace(each, wholes); }));
        add(stores);
        return true;
    }

    Plan plan_;
    const npu::Chip& chip_;
    Schedule schedule_;
    Assumptions assumptions_;
    Exprs limits_;
    Replacements stored_;
};

}  // namespace

bool Plan::has_threads() const {
    return std::ranges::any_of(kernels,
                               [](const Kernel& kernel) { return std::holds_alternative<ThreadProgram>(kernel); });
}

Plan plan_for(Graph graph, const Symbols& example, const npu::Chip& chip, const Schedule& schedule) {
    return Planner(std::move(graph), example, chip, schedule).make();
}

}  // namespace asctune::generator
