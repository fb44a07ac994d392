// What the toolkit's headers and the instruction table say about one call.
#pragma once

#include "npu/chips/chip.h"
#include "src/support/text.h"

namespace asctune {

/// One row of the instruction table, for one chip.
struct ApiRow {
    std::string chip;
    std::string function;  ///< Or a conversion's source type.
    std::string types;
    std::string rounding;    ///< Only of a conversion.
    std::string cost_class;  ///< Only of an element function.
};

struct ApiEntry {
    std::string status;  ///< "supported", "unsupported" (documented, but not on the virtual NPU) or "unknown".
    Strings signatures;
    std::vector<ApiRow> rows;
    Strings similar;
};

/// `name` may have a scope, such as Reg::Add. The signatures are those of the first chip's architecture.
ApiEntry look_up_api(const std::string& name, const std::vector<npu::Chip>& chips);

}  // namespace asctune
