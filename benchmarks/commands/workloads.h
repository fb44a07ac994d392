// The inputs on which each command is timed.
#pragma once

#include <functional>

#include "src/support/files.h"
#include "src/support/json.h"
#include "src/support/text.h"

namespace asctune {

/// A command as its MCP tool takes it. `action`, `path` and `name` are operands, and `args` follow `--`.
struct Call {
    std::string command;
    Json arguments = Json::object();
};

struct Workload {
    std::string name;
    std::string unit;            ///< What `sizes` count.
    std::vector<int64_t> sizes;  ///< Small, and then usual and ten times that if it has a size.
    /// Writes the input into an empty folder. It returns the calls, of which only the last is timed.
    std::function<std::vector<Call>(const fs::path& folder, int64_t size)> prepare;
};

std::vector<Workload> workloads();

}  // namespace asctune
