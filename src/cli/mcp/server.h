// The Model Context Protocol over standard input and output: one JSON-RPC message on each line.
#pragma once

#include <string>

namespace asctune {

/// Returns when the input has ended and its calls are answered, or on a signal.
void serve_mcp(const std::string& version);

}  // namespace asctune
