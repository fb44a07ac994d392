// Ascend C lets a host function and a device function have the same name and parameters. C++ does not.
#pragma once

#include <string>
#include <vector>

#include "toolkit/driver/tokens.h"

namespace asctune::driver {

struct Definition {
    std::string signature;  ///< The name and the parameters, as they are spelled.
    bool on_device = false;
    size_t body = 0;  ///< The index of its opening brace.
};

/// The functions that a file defines outside classes, templates apart.
std::vector<Definition> find_definitions(const std::vector<Token>& tokens);

}  // namespace asctune::driver
