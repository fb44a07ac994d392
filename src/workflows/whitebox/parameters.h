// The parameter definition, S2P2_param_def.json, in its early and v3 forms.
#pragma once

#include "src/support/json.h"
#include "src/support/text.h"

namespace asctune::whitebox {

struct Parameter {
    enum class Kind : uint8_t { compound, single, group, route };

    std::string name;
    Kind kind = Kind::single;
    Strings keys;  ///< In a case. Only a compound has others than its name.
};

std::string dtype_parameter(const Json& definition);
/// In the order of their first mention, those of groups first.
std::vector<Parameter> parameters_of(const Json& definition);
/// About 100 flat cases, always the same.
Json sample_cases(const Json& definition);

}  // namespace asctune::whitebox
