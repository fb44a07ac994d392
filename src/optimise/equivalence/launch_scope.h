// What the host can name where it launches a kernel: what conditions can test, and a template's arguments be bound to.
#pragma once

#include "src/source/syntax.h"

namespace asctune {

struct Quantity {
    /// In the order of preference.
    enum class Source : uint8_t { declared, argument, template_argument, blocks, field, variable };

    std::string expression;
    Source source = Source::variable;
    bool is_type = false;
    bool is_macro = false;  ///< It may not be defined there.
    bool is_structure = false;
    bool is_passed = false;  ///< To the kernel, although the user has declared it too.
    bool is_plain = true;    ///< It compares and converts as a number, as an enumeration, a half or a double may not.
    std::string structure;   ///< The variable that it is a part of.

    /// With parentheses, if it needs them.
    [[nodiscard]] std::string as_operand() const;
};

struct LaunchScope {
    LaunchSite launch;
    std::vector<Quantity> quantities;
    std::vector<double> numbers;   ///< The floats that the kernel's code spells out.
    std::vector<double> limits;    ///< Those of them that its scalar code compares with, or clamps to.
    bool compares_floats = false;  ///< So the kernel may do something else for values that no case has.

    /// The place of a quantity.
    [[nodiscard]] std::optional<size_t> find(const std::string& expression) const;
};

/// The launches of one kernel, or with an empty name of all, that are statements of their own. `declared` are the
/// user's own expressions.
std::vector<LaunchScope> find_sites(const Syntax& syntax, const std::string& kernel, const Strings& declared,
                                    const Strings& macros);

/// The edits that put `before` and `after` around the statement of a launch.
std::vector<Edit> surround(const LaunchScope& site, const Sources& sources, const std::string& before,
                           const std::string& after);

/// The sources with each site noting its quantities, by their places, through dialect/probe.h.
/// With `plain`, only those that are sure to compile are noted.
Sources with_notes(const std::vector<LaunchScope>& sites, const Sources& sources, bool plain);

}  // namespace asctune
