// The server's tools. Each is a command of asctune, so that both give the same results under the same guards.
#pragma once

#include "src/workflows/tune/json.h"

namespace asctune {

/// For `tools/list`.
Json tools_json();
[[nodiscard]] bool is_tool(const std::string& name);

/// The words after `asctune`, with the result going to `json_file`. Throws InputError for arguments that do not fit.
Strings command_for(const std::string& tool, const Json& arguments, const fs::path& json_file);

/// A result without what is empty or bulky. A list that is cut short gets a count beside it, as KEY_omitted.
Json compact(const Json& json);

}  // namespace asctune
