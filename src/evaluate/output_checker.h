// A judge of outputs from outside the project, such as a benchmark's golden function.
#pragma once

#include "src/evaluate/work_unit.h"

namespace asctune {

/// `inputs` is the folder of a case's inputs. Calls may come from several threads.
class OutputChecker {
public:
    virtual ~OutputChecker() = default;

    /// What outputs are compared with, for reports.
    [[nodiscard]] virtual Phrase name() const = 0;
    /// May rewrite the seeded inputs, before any program sees them.
    virtual void adjust_inputs(const Case& test_case, const fs::path& inputs) = 0;
    virtual void check(Outcome& outcome, const Case& test_case, const fs::path& inputs, const CheckConfig& rule) = 0;
};

}  // namespace asctune
