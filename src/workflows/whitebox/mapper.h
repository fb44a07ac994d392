// Interprets the structured mapping: flat cases become tensors. docs/whitebox.md gives its rules.
#pragma once

#include "src/project/cases/case.h"
#include "src/support/json.h"

namespace asctune::whitebox {

inline constexpr int64_t kMostAxes = 8;
inline constexpr int64_t kMostMembers = 50;

/// `parts` factors in rising order, as even as a greedy choice makes them.
Shape decompose(int64_t product, int64_t parts);

/// {id, params, tensors {inputs, outputs}} for each case. Under the rule `infershape`, an output's shape is left null.
/// Throws InputError, naming the case, if the mapping cannot be followed.
Json map_cases(const Json& mapping, const Json& cases);

/// The settings of a rule stand beside `rule`, or in an object with its name.
const Json& settings_of(const Json& rule);
/// The tensor that a `sync_with` or `same_as` rule names.
std::string leader_of(const Json& rule);
/// "float32" for "DT_FLOAT" and "float".
std::string standard_dtype(const Json& name);
/// The ranks that a tensor may have in a case.
std::pair<int64_t, int64_t> rank_range(const Json& mapping, const std::string& tensor, const Json& params);

}  // namespace asctune::whitebox
