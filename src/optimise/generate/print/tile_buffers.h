// What a tile kernel calls its buffers and its scalars, and the structure that places the buffers in UB.
#pragma once

#include "src/optimise/generate/print/map_code.h"
#include "src/optimise/generate/print/names.h"
#include "src/optimise/generate/print/scalar_code.h"

namespace asctune::generator {

/// The method of a tile or a grid that gives this domain's shape.
std::string shape_call(Domain domain);

class TileBuffers {
public:
    TileBuffers(const TileProgram& program, const Graph& graph, npu::Arch arch);

    /// The member of `ub` that a copy's slots are.
    [[nodiscard]] const std::string& ring_name(size_t buffer) const { return ring_names_.at(buffer); }
    StepNames::Place place(const Held& held);
    /// What the scalar unit computes. The tile's axes stand for where it starts, and `line` can replace that of lines.
    Code scalar(Expr value, const std::string& wish, const std::string& line = "tile.line");
    /// The call that describes a staged copy of this shape.
    std::string staging(const Buffer& buffer, const std::string& first, const std::string& shape);

    /// The members of the structure: their declarations, and their initialisers.
    std::pair<Strings, Strings> members();
    [[nodiscard]] bool has_ramp() const;

    Interface interface;

private:
    const TileProgram& program_;
    npu::Arch arch_;
    std::map<size_t, std::string> ring_names_;
};

}  // namespace asctune::generator
