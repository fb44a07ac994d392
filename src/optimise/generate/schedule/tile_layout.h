// How a nest lies in tiles of UB. A tile has lines, each of as many lanes as the tile is wide.
#pragma once

#include "src/optimise/generate/schedule/nest.h"

namespace asctune::generator {

/// Along which of a tile's two directions its reductions go.
enum class Fold : uint8_t { none, lanes, lines };

/// For what a value is computed once: the tile, each line, each lane, each element, or each place of a line's sort.
enum class Domain : uint8_t { uniform, line, lane, full, ranked };

/// How the elements of a load or a store move between global memory and a tile. Values of the domains `line` and `lane`
/// count as tiles of a single line.
struct Access {
    enum class Kind : uint8_t {
        direct,      ///< One copy, of a run for each line.
        by_line,     ///< The same, but the scalar unit works out where each run starts.
        transposed,  ///< The runs go along the lines, and are turned in UB.
        stepped,     ///< The runs hold the lanes a few elements apart.
    };

    Kind kind = Kind::direct;
    Expr offset;
    Expr line_stride;
    Expr lane_stride;

    [[nodiscard]] bool is_staged() const { return kind >= Kind::transposed; }
};

struct TileLayout {
    /// Their values hold only operations of the vector unit. A conversion with a `pinned` domain spreads a value there.
    std::vector<Store> stores;
    Exprs outer;  ///< The scalar unit goes through these.
    Expr line;    ///< Of the extent 1, if the nest has no axis for it.
    Expr lane;
    std::optional<Expr> rank;
    Fold fold = Fold::none;
    Expr count;  ///< Of the folded axis.
    std::map<Expr, Domain> domains;
    std::map<Expr, Access> loads;
    std::vector<Access> store_accesses;

    [[nodiscard]] Domain domain_along(const std::set<Expr>& axes) const;
    [[nodiscard]] Domain domain_of(const Store& store) const {
        return domain_along({store.axes.begin(), store.axes.end()});
    }
    /// The axes that make the lines and the lanes of a value.
    [[nodiscard]] std::pair<std::optional<Expr>, Expr> axes_in(Domain domain) const;
    [[nodiscard]] bool transposes() const;
};

/// Nothing if the vector unit cannot compute the nest, or would be slower than threads.
std::optional<TileLayout> lay_out(const Nest& nest, const Graph& graph, npu::Arch arch, Assumptions& assumptions);

/// Whether the largest tensor that the nest reads along this axis is contiguous there.
[[nodiscard]] bool reads_along(const Nest& nest, Expr axis, const Assumptions& assumptions);

}  // namespace asctune::generator
