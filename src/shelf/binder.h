// Makes one branch from observations that one kind of reading explains.
#pragma once

#include "src/shelf/binding.h"

namespace asctune {

class Binder {
public:
    Binder(const Site& site, std::vector<Evidence> group, const ArgumentBindings& declared);

    /// Returns whether every argument has found its expression.
    bool bind();
    [[nodiscard]] Phrase problem() const;
    [[nodiscard]] const Branch& branch() const { return branch_; }
    /// Whether the guards let this observation through.
    [[nodiscard]] bool admits(const Observation& observation) const;

private:
    using Test = std::function<bool(const Observation&, const Reading&)>;

    /// Binds `name` if each observation has a reading that passes, and forgets the other readings.
    bool offer(std::map<std::string, HostExpression>& bound, const std::string& name, const HostExpression& expression,
               const Test& test);
    bool bind_tensor(size_t index);
    bool bind_size(const std::string& name);
    bool bind_scalar(const std::string& name);
    void add_guards();
    void allow_only(size_t quantity, const std::set<double>& values);

    /// Those that every observation has noted as this kind. For a declared argument, only its own expression.
    [[nodiscard]] std::vector<size_t> quantities(Noted::Kind kind, const std::string& for_argument = "") const;
    [[nodiscard]] std::set<double> values_of(size_t quantity) const;
    [[nodiscard]] bool is_used(size_t quantity) const;

    const Site& site_;
    std::vector<Evidence> group_;
    const ArgumentBindings& declared_;
    Branch branch_;
    std::vector<std::function<bool(const Observation&)>> tests_;
    std::string unbound_;
};

}  // namespace asctune
