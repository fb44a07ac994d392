// What a core does with each tile: the copies, the steps of the vector unit, and the buffers of UB between them.
#pragma once

#include "src/optimise/generate/schedule/tile_layout.h"

namespace asctune::generator {

struct Buffer {
    enum class Role : uint8_t {
        in,    ///< A ring of slots that copies fill.
        out,   ///< A ring of slots that copies empty.
        work,  ///< Of 32-bit elements. Values that are not needed at the same time share one.
        kept,  ///< The same, but it lasts from one pass to another.
    };

    Role role = Role::work;
    Domain domain = Domain::full;
    std::string tensor;  ///< It has this tensor's type, if a copy fills or empties it.
    Access access;       ///< That copy.
    size_t number = 0;   ///< Buffers of one role and domain share their memory if they have one number.
};

/// A value in UB.
struct Held {
    Expr value;
    size_t buffer = 0;
};

struct Step {
    enum class Kind : uint8_t {
        map,     ///< Computes `nodes`: on dav-3510 in one vector function, and on dav-2201 a single call.
        widen,   ///< From a copy's buffer to a tile of 32-bit elements.
        narrow,  ///< The other way.
        fold,
        scan,
        sort,
    };

    Kind kind = Kind::map;
    Domain domain = Domain::full;
    std::vector<Held> inputs;
    std::vector<Held> outputs;
    Exprs nodes;
    std::optional<size_t> scratch;
};

struct Pass {
    enum class When : uint8_t { at_start, each_tile, each_piece };

    When when = When::each_tile;
    std::vector<size_t> copies_in;
    std::vector<Step> steps;
    std::vector<size_t> copies_out;
};

struct TileProgram {
    TileLayout layout;
    bool is_streamed = false;  ///< The folded axis comes in pieces, and is read once for each pass.
    std::vector<Buffer> buffers;
    std::vector<Pass> passes;

    [[nodiscard]] bool has_node(Op op) const;
};

/// With `keeps`, a value that several stages need stays in UB between them. Otherwise each computes it again.
TileProgram program_for(const TileLayout& layout, const Graph& graph, npu::Arch arch, bool is_streamed, bool keeps);

}  // namespace asctune::generator
