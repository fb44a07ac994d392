// The two printers of a step that maps elements: a vector function for dav-3510, and a call on tensors for dav-2201.
#pragma once

#include "src/optimise/generate/schedule/tile_program.h"

namespace asctune::generator {

/// What a kernel calls the things that its steps work on.
struct StepNames {
    struct Place {
        std::string tensor;  ///< An expression of type LocalTensor.
        std::string type;    ///< Of its elements.
        std::string label;   ///< A word for what it holds.
    };

    std::function<Place(const Held&)> place;
    /// A value of the domain `uniform`, or where an axis starts in the tile, and a word for it.
    std::function<std::pair<std::string, std::string>(Expr)> scalar;
    std::string shape;
};

struct MapCode {
    std::string function;
    std::string call;
};

MapCode vector_function(const Step& step, const TileLayout& layout, const StepNames& names, const std::string& name);
std::string call_on_tensors(const Step& step, const TileLayout& layout, const StepNames& names);

/// The call for an operation, which both chips name alike, with its template arguments.
std::string call_name(Expr value, bool takes_scalar, npu::Arch arch);

}  // namespace asctune::generator
