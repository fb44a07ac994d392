// Turns the parts of the Ascend C dialect that no macro can express into C++. Every line keeps its number.
#pragma once

#include <string>
#include <vector>

#include "toolkit/driver/tokens.h"

namespace asctune::driver {

/// `tokens` are those of `source`. What is malformed stays as it is, for the compiler to report.
std::string rewrite_dialect(const std::string& source, const std::vector<Token>& tokens);

}  // namespace asctune::driver
