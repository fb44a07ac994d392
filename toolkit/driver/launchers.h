// Projects built with ascendc_library() launch a kernel from plain C++, through a generated function and its header.
#pragma once

#include <string>
#include <vector>

namespace asctune::driver {

struct Launcher {
    std::string name;  ///< `aclrtlaunch_` and the kernel's name.
    std::string header;
    std::string definition;  ///< Ascend C, to follow the kernel's source.
};

/// One for each kernel that `source` defines and that is not a template.
std::vector<Launcher> make_launchers(const std::string& source);

}  // namespace asctune::driver
