// Makes one branch from observations that one kind of reading explains.
#pragma once

#include "src/optimise/generate/binding.h"

namespace asctune {

class Binder {
public:
    Binder(const BindingContext& context, std::vector<Readings> group);

    /// Returns whether every argument has found its expression.
    bool bind();
    [[nodiscard]] Phrase problem() const;
    [[nodiscard]] const Branch& branch() const { return branch_; }

private:
    using Test = std::function<bool(const Observation&, const TemplateMatch&)>;

    /// Binds `name` if each observation has a reading that passes, and forgets the other readings.
    bool offer(std::map<std::string, HostExpression>& bound, const std::string& name, const HostExpression& expression,
               const Test& test);
    bool bind_tensor(size_t index);
    bool bind_size(const std::string& name);
    bool bind_scalar(const std::string& name);
    bool add_condition();
    [[nodiscard]] HostExpression bytes_of(size_t tensor) const;

    /// Those that every observation has noted as this kind. For a declared argument, only its own expression.
    [[nodiscard]] std::vector<size_t> quantities(LaunchValue::Kind kind, const std::string& for_argument = "") const;

    const LaunchScope& site_;
    std::vector<Readings> group_;
    const ArgumentBindings& declared_;
    Branch branch_;
    const Syntax& syntax_;
    Launches launches_;
    std::string unbound_;
    std::string opaque_;  ///< An argument of the launch that no condition can pin.
};

}  // namespace asctune
