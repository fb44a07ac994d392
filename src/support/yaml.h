// YAML files, with errors that name their line.
#pragma once

#include <yaml-cpp/yaml.h>

#include "src/support/files.h"

namespace asctune {

/// Throws InputError for a syntax error, and for a file that is too large or too deep.
YAML::Node read_yaml(const fs::path& path);
/// One value, in YAML's flow style. Throws InputError, without a place.
YAML::Node parse_yaml_value(const std::string& text);
/// A null node if `node` is no map or lacks the key.
YAML::Node member(const YAML::Node& node, const std::string& key);
/// "FILE:LINE"
std::string place_in(const fs::path& path, const YAML::Node& node);

}  // namespace asctune
