// With Settings::trace_non_finite, names the first call that makes a NaN or an infinity from finite inputs.
#pragma once

#include <initializer_list>

#include "npu/exec/core.h"

namespace asctune::npu {

/// Packed elements, or none.
struct Values {
    const std::byte* data = nullptr;
    DType type = DType::other;
};

/// Looks at the results whose bit is set in `lanes`. Each comes from `group` neighbouring elements of every input.
/// Call it only while the core `traces_non_finite`.
[[gnu::cold]] void trace_non_finite(Core& core, const char* call, const Bits& lanes, Values results,
                                    std::initializer_list<Values> inputs, size_t group = 1);

}  // namespace asctune::npu
