// The kernels of any number of plans, each written once, and the host code that launches them.
#pragma once

#include "src/optimise/generate/schedule/plan.h"

namespace asctune::generator {

/// How the host code around the launches spells things.
struct HostNames {
    std::function<std::string(Expr symbol)> symbol;
    std::function<std::string(const Tensor&)> pointer;
    std::function<std::string(const Tensor&)> type;
};

class Library {
public:
    /// The kernels' names start with `stem`.
    Library(const std::string& stem, npu::Arch arch);

    /// The statements that launch the plan's kernels on `stream`.
    Strings launches(const Plan& plan, const HostNames& host);

    /// Adds one of the shelf's files to `headers`, unless it is there.
    void include(const std::string& header);

    /// For the namespace `asctune_shelf`, after `CardSettings`.
    [[nodiscard]] const std::string& code() const { return code_; }
    /// The shelf's files that the code includes, in order.
    [[nodiscard]] const Strings& headers() const { return headers_; }
    /// What each kernel does, by its name.
    [[nodiscard]] const std::map<std::string, Phrase>& kernels() const { return kernels_; }

private:
    std::string stem_;
    npu::Arch arch_;
    std::map<std::string, std::string> names_;  ///< By the kernels' text.
    std::map<std::string, Phrase> kernels_;
    std::string code_;
    Strings headers_;
};

/// The guards as one condition, which is empty if there are none.
std::string condition_code(const Exprs& guards, const HostNames& host);

/// Breaks lines of more than 120 columns after a comma or an operator.
std::string wrapped(const std::string& code);

}  // namespace asctune::generator
