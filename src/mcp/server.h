// The Model Context Protocol over standard input and output: one JSON-RPC message on each line.
#pragma once

#include <string>

namespace asctune {

/// Returns when the input ends, after stopping the calls that still run.
void serve_mcp(const std::string& version);

}  // namespace asctune
