#include "src/optimise/generate/schedule/tile_layout.h"

#include "src/optimise/generate/graph/polynomial.h"
#include "src/optimise/generate/schedule/vector_form.h"

namespace asctune::generator {
namespace {

/// Rows up to this length would leave most lanes idle, so each of them gets one lane.
constexpr int kShortRow = 16;

Exprs loads_of(const Nest& nest) {
    Exprs loads = find_outermost(roots_of(nest.stores), [](Expr each) { return each.is(Op::load); });
    std::ranges::stable_sort(loads, std::greater(), [](Expr load) { return load->axes.size(); });
    return loads;
}

class LayoutMaker {
public:
    LayoutMaker(const Nest& nest, const Graph& graph, npu::Arch arch, Assumptions& assumptions)
        : nest_(nest), graph_(graph), arch_(arch), assumptions_(assumptions) {
        layout_.rank = nest.rank;
        layout_.count = nest.count;
    }

    std::optional<TileLayout> make() {
        layout_.outer = nest_.parallel;
        if (!(nest_.folded ? choose_axes_around(*nest_.folded) : choose_axes()) || is_tiny()) return std::nullopt;
        if (!put_in_vector_form(nest_, graph_, arch_, layout_)) return std::nullopt;
        for (const auto& [value, domain] : layout_.domains) {
            if (!value.is(Op::load) || domain == Domain::uniform) continue;
            const std::optional<Access> access = access_for(value[0], domain, value->dtype, false);
            if (!access) return std::nullopt;
            layout_.loads[value] = *access;
        }
        for (const Store& store : layout_.stores) {
            const DType dtype = graph_.tensor(store.tensor).dtype;
            const std::optional<Access> access = access_for(store.offset, layout_.domain_of(store), dtype, true);
            const bool adds = store.combine == Op::add && npu::size_of(dtype) == 4;
            if (!access || (store.scatters && (!adds || access->kind != Access::Kind::by_line))) return std::nullopt;
            layout_.store_accesses.push_back(*access);
        }
        return layout_;
    }

private:
    [[nodiscard]] int64_t size_of(Expr axis) const { return assumptions_.example_of(extent_of(axis)); }

    /// The parallel axes that are still free to be the tile's, from the innermost.
    [[nodiscard]] Exprs free_axes() const {
        Exprs axes(layout_.outer.rbegin(), layout_.outer.rend());
        std::erase_if(axes, [&](Expr axis) { return nest_.count.depends_on(axis); });
        return axes;
    }

    Expr take(Expr axis) {
        std::erase(layout_.outer, axis);
        return axis;
    }

    Expr take_lines(Expr lane) {
        constexpr int kWorthATile = 4096;
        const Exprs axes = free_axes();
        if (axes.empty()) return free_axis(1, {lane});
        if (!reads_along(nest_, lane, assumptions_)) {
            for (const Expr axis : axes) {
                if (reads_along(nest_, axis, assumptions_)) return take(axis);
            }
        }
        const Expr longest = std::ranges::max(axes, {}, [&](Expr axis) { return size_of(axis); });
        const auto takes_one_copy = [&](Expr load) { return !load.depends_on(lane) || stride_along(load[0], longest); };
        const bool is_better = longest != axes.front() && std::ranges::all_of(loads_of(nest_), takes_one_copy) &&
                               assumptions_.assume(is_below(extent_of(axes.front()) * extent_of(lane), kWorthATile));
        return take(is_better ? longest : axes.front());
    }

    bool choose_axes() {
        if (layout_.outer.empty()) return false;
        layout_.lane = take(layout_.outer.back());
        layout_.line = take_lines(layout_.lane);
        const bool lines_follow = stride_along(nest_.stores.front().offset, layout_.line) == extent_of(layout_.lane);
        const auto runs_along_lanes = [&](Expr load) {
            const std::optional<Expr> stride = stride_along(load[0], layout_.lane);
            return stride_along(load[0], layout_.line) && stride &&
                   (assumptions_.example_of(*stride) <= 1 || reads_along(nest_, layout_.line, assumptions_));
        };
        if (lines_follow && size_of(layout_.line) > size_of(layout_.lane) && arch_ == npu::Arch::dav3510 &&
            std::ranges::all_of(loads_of(nest_), runs_along_lanes) &&
            assumptions_.assume(is_at_most(extent_of(layout_.lane), kShortRow)))
            std::swap(layout_.lane, layout_.line);
        return true;
    }

    bool choose_axes_around(Expr folded) {
        const Exprs axes = free_axes();
        const bool on_2201 = arch_ == npu::Arch::dav2201;
        const auto needs_lines = [&](Expr fold) {
            return is_scan(fold) ? on_2201
                                 : !is_sort(fold) && (fold->combine == Op::mul || (on_2201 && fold.is_whole()));
        };
        const bool must_go_down = std::ranges::any_of(nest_.folds, needs_lines);
        const bool goes_down =
            must_go_down || (!nest_.rank && !axes.empty() &&
                             (!reads_along(nest_, folded, assumptions_) ||
                              (!on_2201 && assumptions_.assume(is_at_most(extent_of(folded), kShortRow)))));
        if (must_go_down && (axes.empty() || nest_.rank)) return false;
        layout_.fold = goes_down ? Fold::lines : Fold::lanes;
        if (!goes_down) {
            layout_.lane = folded;
            layout_.line = take_lines(folded);
            return true;
        }
        const auto along =
            std::ranges::find_if(axes, [&](Expr axis) { return reads_along(nest_, axis, assumptions_); });
        layout_.lane = take(along == axes.end() ? axes.front() : *along);
        layout_.line = folded;
        return true;
    }

    /// Whether it has many tiles of a few elements each, which threads do better.
    bool is_tiny() {
        constexpr int kFewElements = 256;
        constexpr int kManyTiles = 64;
        return arch_ == npu::Arch::dav3510 && !layout_.rank &&
               assumptions_.assume(both(is_at_most(extent_of(layout_.line) * extent_of(layout_.lane), kFewElements),
                                        is_below(kManyTiles, product_of_extents(layout_.outer))));
    }

    std::optional<Access> access_for(Expr offset, Domain domain, DType dtype, bool stores) {
        constexpr int kWidestStep = 8;
        constexpr int kShortestLine = 128;
        if (domain == Domain::uniform || !suits_scalar_unit(offset)) return std::nullopt;
        const auto [lines, lanes] = layout_.axes_in(domain);
        const std::optional<Expr> across = stride_along(offset, lanes);
        const std::optional<Expr> down = lines ? stride_along(offset, *lines) : Expr(0);
        if (!across) return std::nullopt;
        Access access{Access::Kind::direct, offset, down.value_or(0), *across};
        if (extent_of(lanes).is_number(1) || assumptions_.assume(is_equal(*across, 1))) {
            access.kind = down ? Access::Kind::direct : Access::Kind::by_line;
            const bool pays =
                down || arch_ == npu::Arch::dav2201 || assumptions_.assume(is_at_most(kShortestLine, extent_of(lanes)));
            return pays ? std::optional(access) : std::nullopt;
        }
        if (!down || !assumptions_.assume(is_at_most(0, *across)) || (!stores && npu::size_of(dtype) > 4))
            return std::nullopt;
        const bool has_lines = lines && !extent_of(*lines).is_number(1);
        const bool is_stepped = !stores && !access.line_stride.is_number(1) &&
                                assumptions_.assume(both(is_at_most(1, *across), is_at_most(*across, kWidestStep)));
        if (!is_stepped && has_lines && !assumptions_.assume(is_equal(*down, 1))) return std::nullopt;
        // A sort's tile has too few lines to make runs of them.
        if (layout_.rank && domain == Domain::full) return std::nullopt;
        if (stores && !has_lines && domain == Domain::full) return std::nullopt;
        access.kind = is_stepped ? Access::Kind::stepped : Access::Kind::transposed;
        return access;
    }

    const Nest& nest_;
    const Graph& graph_;
    npu::Arch arch_;
    Assumptions& assumptions_;
    TileLayout layout_;
};

}  // namespace

Domain TileLayout::domain_along(const std::set<Expr>& axes) const {
    if (rank && axes.contains(*rank)) return Domain::ranked;
    const bool has_one_line = extent_of(line).is_number(1);
    if (axes.contains(lane)) return axes.contains(line) || has_one_line ? Domain::full : Domain::lane;
    return axes.contains(line) || (has_one_line && fold == Fold::lanes) ? Domain::line : Domain::uniform;
}

std::pair<std::optional<Expr>, Expr> TileLayout::axes_in(Domain domain) const {
    if (domain == Domain::line || domain == Domain::lane) return {std::nullopt, domain == Domain::line ? line : lane};
    return {line, domain == Domain::ranked ? rank.value_or(lane) : lane};
}

bool TileLayout::transposes() const {
    const auto turns = [](const Access& access) { return access.kind == Access::Kind::transposed; };
    return std::ranges::any_of(store_accesses, turns) || std::ranges::any_of(loads, [&](const auto& load) {
               return turns(load.second) && domains.at(load.first) == Domain::full;
           });
}

bool reads_along(const Nest& nest, Expr axis, const Assumptions& assumptions) {
    const Exprs loads = loads_of(nest);
    const auto load = std::ranges::find_if(loads, [&](Expr each) { return each.depends_on(axis); });
    if (load == loads.end()) return true;
    const std::optional<Expr> stride = stride_along((*load)[0], axis);
    return stride && assumptions.example_of(*stride) == 1;
}

std::optional<TileLayout> lay_out(const Nest& nest, const Graph& graph, npu::Arch arch, Assumptions& assumptions) {
    return LayoutMaker(nest, graph, arch, assumptions).make();
}

}  // namespace asctune::generator
