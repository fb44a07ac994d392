// Users' constraints on knobs: integer expressions in C's notation.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace asctune {

/// Takes + - * / %, comparisons, && || ! and brackets. Dividing by 0 gives 0.
/// Throws InputError for an unknown name or a malformed expression.
bool satisfies(const std::string& constraint, const std::map<std::string, int64_t>& values);

}  // namespace asctune
