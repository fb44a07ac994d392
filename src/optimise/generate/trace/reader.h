// Reads the graph that python/values.py has collected.
#pragma once

#include "src/optimise/generate/trace/trace.h"

namespace asctune::generator {

/// Fills in the trace's graph and ties, or its obstacle.
void read_graph(const nlohmann::json& graph, Trace& trace);

}  // namespace asctune::generator
