// Users' constraints on knobs and on inputs: integer expressions in C's notation.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace asctune {

/// For messages.
struct ConstraintOrigin {
    std::string key = "tune.constraints";
    std::string as_written;  ///< If that is not the constraint itself.
    std::string names = "an integer constant of the sources";
};

/// Takes + - * / %, comparisons, && || ! and brackets. Dividing by 0 gives 0.
/// Throws InputError for an unknown name or a malformed expression.
bool satisfies(const std::string& constraint, const std::map<std::string, int64_t>& values,
               const ConstraintOrigin& origin = {});

}  // namespace asctune
