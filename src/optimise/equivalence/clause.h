// The parts of a condition that the host tests before a launch.
#pragma once

#include "npu/abi/types.h"
#include "src/optimise/equivalence/launch_scope.h"
#include "src/optimise/equivalence/launch_values.h"

namespace asctune {

/// C++ in which each `{}` stands for one of the site's quantities.
struct HostExpression {
    std::string pattern;
    std::vector<size_t> quantities;

    [[nodiscard]] std::string text(const std::function<std::string(size_t)>& name_of) const;
};

struct Clause : HostExpression {
    std::function<bool(const LaunchValues&)> holds;
    bool is_on_types = false;  ///< So it can be tested when compiling.
};

/// All of them must hold.
using Condition = std::vector<Clause>;

[[nodiscard]] bool holds(const Condition& condition, const LaunchValues& notes);
/// Adds it unless it is there.
void add_clause(Condition& condition, Clause clause);
/// As C++ at the launch. `launches` tell the quantities' kinds.
std::string text_at(const LaunchScope& site, const Condition& condition, const Launches& launches);

/// A number or a type has one of these values.
Clause one_of(size_t quantity, LaunchValue::Kind kind, const std::set<double>& values);
Clause equal(size_t one, size_t other);
Clause null_or_not(size_t pointer, bool is_null);
/// The product of one or two integers is at most `bound`.
Clause at_most(const std::vector<size_t>& factors, int64_t bound);

/// "half", "int32_t", ...
std::string type_name(npu::DType type);
/// A C++ literal that gives this float exactly.
std::string float_literal(double value);

}  // namespace asctune
