// Binding a template's arguments to the host's quantities, by their values over many cases.
#pragma once

#include "src/shelf/reading.h"
#include "src/shelf/template_use.h"

namespace asctune {

/// C++ in which each `{}` stands for one of the site's quantities.
struct HostExpression {
    std::string pattern;
    std::vector<size_t> quantities;
    Noted::Kind kind = Noted::Kind::integer;  ///< Of the quantities.

    [[nodiscard]] std::string text(const std::function<std::string(size_t)>& name_of) const;
};

/// One call of a template, and when it may replace the user's kernel.
struct Branch {
    Reading reading;
    std::map<std::string, HostExpression> arguments;
    std::map<std::string, HostExpression> types;  ///< Of the tensors.
    std::vector<HostExpression> type_guards;
    std::vector<HostExpression> guards;
};

/// An observation with all that explains it.
struct Evidence {
    const Observation* observation = nullptr;
    std::vector<Reading> readings;
};

struct Dispatch {
    std::vector<Branch> branches;  ///< To be tried in this order.
    Phrase why_not;                ///< If there are none.
};

/// The guards keep to what the evidence shows: an argument that never changed must keep its value.
Dispatch bind_branches(const Site& site, std::vector<Evidence> evidence, const ArgumentBindings& declared);

/// "half", "int32_t", ...
std::string type_name(DType type);

}  // namespace asctune
