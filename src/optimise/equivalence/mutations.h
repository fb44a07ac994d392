// The variants that differ from one input in its attributes, its values or the state of the device.
#pragma once

#include "src/optimise/equivalence/survey.h"
#include "src/support/json.h"

namespace asctune {

using Cases = std::vector<Case>;

/// The same input as a variant of this kind. `note` says what is special about it.
Case variant_of(Case input, Variation::Kind kind, const std::string& note = "");
/// "float32 [3, 512], flag=1, NaN"
std::string describe_variant(const Case& variant);

Case with_attribute(const Case& input, const std::string& name, const Json& value);
/// The attributes that reach the program, other than the `sizes`.
Strings free_attributes(const Case& input, const Strings& sizes, const Project& project);
/// Other likely values for each of them, and other types where the program is told its type.
Cases attribute_variants(const Case& input, const Strings& attributes, const Survey& survey);

/// With `briefly`, only huge values and the kinds that mix all the others.
Cases value_variants(const Visit& visit, bool briefly, const Survey& survey);
/// Data at and around `numbers`, and ordinary data times each of `scales`.
Cases threshold_variants(const Visit& visit, const std::vector<double>& numbers, const std::vector<double>& scales,
                         const Survey& survey);

/// Outputs that already hold data, an output that is an input, and a card with fewer cores.
Cases device_variants(const Visit& visit, const npu::Chip& chip);

}  // namespace asctune
