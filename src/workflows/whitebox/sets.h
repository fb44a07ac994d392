// The low and high sets: what is added to the path cases.
#pragma once

#include "src/workflows/whitebox/design.h"

namespace asctune::whitebox {

inline constexpr double kMostElements = 1e8;

/// From S2P1_low_configs.json, and from the rows of TTK files. Their outputs are left to infershape.
Json network_cases(const Design& design, const std::vector<fs::path>& ttk_files);
/// Variants of `origin` with empty tensors, numbered from `number`. Their outputs are left to infershape.
Json empty_cases(const Json& mapping, const Json& origin, size_t number);

/// Each input gets its `_value_domain` and the range `normal`.
Json with_normal_data(const Json& model, Json mapped);
/// The case under each range of data, for all inputs at once and for one at a time.
Json with_each_range(const Json& mapping, const Json& mapped);
/// Empty if a tensor has the ordinary data of its operator.
std::optional<ValueRange> range_of(const Json& tensor);

}  // namespace asctune::whitebox
