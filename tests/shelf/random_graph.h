// Seeded graphs of every kind of value, on awkward sizes, with inputs for them.
#pragma once

#include "src/optimise/generate/graph/interpreter.h"

namespace asctune::generator {

struct RandomGraph {
    Graph graph;
    Symbols sizes;
    Tensors inputs;
};

/// Its comparisons, roundings and orders work only on values that a float holds exactly, so they come out the same
/// in doubles.
RandomGraph random_graph(uint32_t seed);

}  // namespace asctune::generator
