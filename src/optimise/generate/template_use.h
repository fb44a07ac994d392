// How a plan uses a template of the shelf.
#pragma once

#include <map>

#include "src/support/text.h"

namespace asctune {

/// The user's expression for each of a template's arguments, such as "tiling.cols" for "length".
using ArgumentBindings = std::map<std::string, std::string>;

/// One kernel of a template.
struct Form {
    std::string kernel;
    Phrase condition;
};

struct TemplateUse {
    Strings files;  ///< Copied unchanged, and named here as in the candidate.
    ArgumentBindings bindings;
    Strings conditions;  ///< Under which each call of the template replaces the user's kernel.
    std::vector<Form> forms;
    int64_t least_elements = 0;  ///< Smaller tensors stay with the user's kernel.
    Strings repairs;             ///< What was tried after a compile error, and how it went.
};

}  // namespace asctune
