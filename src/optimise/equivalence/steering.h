// Inputs that may turn a condition the other way, going by the numbers that it compared.
#pragma once

#include "src/optimise/equivalence/family.h"

namespace asctune {

/// The family's base must come to the gap's condition.
Cases variants_towards(const Gap& gap, Family& family, const Survey& survey);

}  // namespace asctune
