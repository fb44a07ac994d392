// Binding a template's arguments to the host's quantities, by their values over many cases.
#pragma once

#include "src/optimise/equivalence/clause.h"
#include "src/optimise/generate/template_match.h"
#include "src/optimise/generate/template_use.h"

namespace asctune {

/// One call of a template, and when it may replace the user's kernel.
struct Branch {
    TemplateMatch template_match;
    std::map<std::string, HostExpression> arguments;
    std::map<std::string, HostExpression> types;  ///< Of the tensors.
    Condition condition;
    std::vector<generator::Symbols> examples;  ///< The sizes and scalars that it was seen with, from the largest.
    LaunchValues example;                      ///< One that it takes, which tells the kinds of the quantities.
};

/// An observation with all that explains it.
struct Readings {
    const Observation* observation = nullptr;
    std::vector<TemplateMatch> template_matches;
};

struct Dispatch {
    std::vector<Branch> branches;  ///< To be tried in this order.
    Phrase why_not;                ///< If there are none.
};

struct BindingContext {
    const LaunchScope& site;
    const ArgumentBindings& declared;
    const Syntax& syntax;
};

/// Each argument of the launch is one of the template's, follows from those, or is pinned by the branch's condition.
Dispatch bind_branches(const BindingContext& context, std::vector<Readings> evidence);

}  // namespace asctune
