// The reductions that rewrites may carry out in another order.
#pragma once

#include "src/optimise/rewrites/analysis/trace.h"

namespace asctune {

constexpr size_t kCountArgument = 3;

/// The form with a count that gives no index. A sum of halves could overflow in another order.
bool is_plain_reduction(const Operation& call);
/// Whether it fetches what the last reduction left in a register of the core.
bool reads_last_reduction(const Operation& call);
/// "Sum", "Max" or "Min".
std::string kind_of_reduction(const Operation& call);
/// The elementwise call that joins two terms of that kind.
std::string combining_call(const std::string& kind);

}  // namespace asctune
