// The graphs of the templates that reduce the middle axis of [outer, length, inner].
#pragma once

#include "src/optimise/generate/graph/graph.h"

namespace asctune {

struct Reduction {
    std::string name;       ///< Of the template.
    bool averages = false;  ///< It divides its sums by the length.
};

inline constexpr auto kEpsilon = "epsilon";

/// Its tensors are y, x, and a gamma and a beta for the types in `weights`.
generator::Graph graph_of(const Reduction& reduction, npu::DType type, const std::vector<npu::DType>& weights);

}  // namespace asctune
