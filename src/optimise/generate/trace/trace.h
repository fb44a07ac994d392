// Graphs from golden functions, which python/tracer.py runs on tensors that hold no data.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "src/optimise/generate/graph/graph.h"
#include "src/project/cases/case.h"
#include "src/support/files.h"

namespace asctune::generator {

struct Trace {
    std::string obstacle;  ///< What the function does that a graph cannot hold. If empty, there is a graph.
    Graph graph;
    Symbols example;
    /// Equations between symbols, of which the graph has only one side left. They are guards for a caller that has
    /// both.
    Exprs ties;
    /// The call that was traced. The graph holds only for its types and ranks, and its attributes that are no symbols.
    std::vector<std::vector<TensorSpec>> arguments;
    std::map<std::string, std::string> attributes;  ///< As JSON.
    bool is_loose = false;                          ///< Which dimensions broadcast is decided at run time.
};

/// One trace for each case. With `variants`, those of calls like them follow. `function` describes it as `task_request`
/// does; with null for "inputs", they take the names of its parameters. Throws InputError without PyTorch or numpy.
std::vector<Trace> trace_function(const nlohmann::json& function, std::span<const Case> cases, bool variants);

/// A case as our Python programs take it.
nlohmann::json case_request(const Case& test_case);
/// Writes the tracer's modules into `folder`.
void write_tracer_files(const fs::path& folder);

}  // namespace asctune::generator
