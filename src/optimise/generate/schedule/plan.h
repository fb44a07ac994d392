// The launches that compute a graph.
#pragma once

#include <variant>

#include "npu/chips/chip.h"
#include "src/optimise/generate/schedule/tile_program.h"

namespace asctune::generator {

/// The choices that do not follow from the sizes.
struct Schedule {
    bool is_cautious = false;   ///< It adds no guard but for the size of offsets, and is slower for that.
    bool has_workspace = true;  ///< A reduction may be split over cores, at the price of further launches.
};

/// Computes each element by itself: in SIMT threads on dav-3510, and in the scalar unit on dav-2201.
struct ThreadProgram {
    std::vector<Store> stores;
    Exprs parallel;
    /// For each of its sorts, the workspaces that hold the best values so far, and their places.
    std::map<Expr, std::pair<std::string, std::string>> heaps;
};

using Kernel = std::variant<TileProgram, ThreadProgram>;

struct Plan {
    Graph graph;  ///< With the workspaces and the guards that the plan has added.
    std::vector<Kernel> kernels;

    [[nodiscard]] bool has_threads() const;
};

/// The plan suits the `example` of the symbols' values, and is right for all that meet its guards. Throws
/// std::domain_error for a graph that is too large.
Plan plan_for(Graph graph, const Symbols& example, const npu::Chip& chip, const Schedule& schedule);

}  // namespace asctune::generator
