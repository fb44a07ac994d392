// Cases that share a bottleneck: by dtype, then bound, size class and special values.
#pragma once

#include "src/optimise/diagnosis/diagnosis.h"
#include "src/project/cases/case.h"

namespace asctune {

/// 'S' up to 2 Mi elements, 'L' above 50 million, and 'M' between.
char size_class(const Case& test_case);

/// "FP16-VEC BOUND-S", with "-NAN", "-INF" or "-ZERO" for special values.
std::string group_label(const Case& test_case, Bound bound);

/// "VEC BOUND", ... or "NO BOUND"
std::string bound_label(Bound bound);

}  // namespace asctune
