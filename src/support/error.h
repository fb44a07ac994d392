// The three ways in which a command ends early. Each has its own exit status.
#pragma once

#include <fmt/format.h>

#include <stdexcept>

namespace asctune {

/// Bad usage or input. The message says where, why and what to try.
class InputError : public std::runtime_error {
public:
    template <typename... Args>
    explicit InputError(fmt::format_string<Args...> format, Args&&... args)
        : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The operator failed in a way that leaves nothing to report on.
class OperatorError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class Interrupted : public std::runtime_error {
public:
    Interrupted() : std::runtime_error("interrupted; run the same command again to resume") {}
};

}  // namespace asctune
