// JSON whose objects keep the order of their keys.
#pragma once

#include <nlohmann/json.hpp>

#include "src/support/files.h"

namespace asctune {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8 are replaced.
std::string to_text(const Json& json, int indent = -1);
/// Throws InputError with the line of a mistake, and for a file that is too large or too deep.
Json read_json(const fs::path& path);
/// Null if `json` is no object or lacks the key.
const Json& field(const Json& json, const std::string& key);

}  // namespace asctune
