#include "src/optimise/generate/schedule/assumptions.h"

#include "src/optimise/generate/graph/interpreter.h"

namespace asctune::generator {

bool Assumptions::assume(Expr condition) {
    if (condition.is(Op::number)) return condition->value != 0;
    if (is_cautious_ || evaluate(condition, *example_) == 0) return false;
    if (condition.is(Op::both)) return assume(condition[0]) && assume(condition[1]);
    if (std::ranges::count(guards_, condition) == 0) guards_.push_back(condition);
    return true;
}

int64_t Assumptions::example_of(Expr size) const { return evaluate_size(size, *example_); }

}  // namespace asctune::generator
