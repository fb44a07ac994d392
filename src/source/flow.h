// Which expressions can give a name its value. Scopes and overloads are ignored, so it errs towards too many:
// it only orders what the tuner probes, and a probe has the last word.
#pragma once

#include <map>
#include <string>

#include "src/source/tokens.h"

namespace asctune {

struct Expression {
    size_t file = 0;
    TokenRange range;
    bool assigned = false;  ///< By `=`, braces or #define, rather than passed as an argument.
};

using Definitions = std::multimap<std::string, Expression, std::less<>>;

/// Follows assignments, macros, returns, and the arguments of functions, templates, launches and aggregates.
Definitions find_definitions(const std::vector<Tokens>& files);

}  // namespace asctune
