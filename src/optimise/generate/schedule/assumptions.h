// The choices of a schedule follow one example of the sizes. What they rely on becomes a guard that the host tests.
#pragma once

#include "src/optimise/generate/graph/graph.h"

namespace asctune::generator {

class Assumptions {
public:
    /// A cautious schedule assumes nothing, so it serves every size that its graph does.
    Assumptions(const Symbols& example, bool is_cautious) : example_(&example), is_cautious_(is_cautious) {}

    /// Whether the condition is always true, or is true of the example and has now become a guard.
    bool assume(Expr condition);
    [[nodiscard]] int64_t example_of(Expr size) const;
    [[nodiscard]] const Exprs& guards() const { return guards_; }

private:
    const Symbols* example_;
    bool is_cautious_;
    Exprs guards_;
};

}  // namespace asctune::generator
