// A program as its declarations and macros outside functions, and those of them that a plan changes.
#pragma once

#include "src/optimise/equivalence/host_flow.h"

namespace asctune {

/// A declaration or a macro outside all functions and classes.
struct TopLevel {
    std::string file;
    size_t begin = 0;
    size_t end = 0;
    std::string_view text;
    Names names;            ///< That it declares. A member defined outside its class has that of the class.
    bool launches = false;  ///< It is `main`, or launches a kernel, or uses a declaration that does.
};

/// In the order of each file.
std::vector<TopLevel> outline_of(const Syntax& syntax);

/// The names that mean something else in the plan: those of changed declarations, and of all that use one, up to the
/// host code that launches.
Names changed_names(const std::vector<TopLevel>& original, const std::vector<TopLevel>& plan);

}  // namespace asctune
