// What the toolkit's headers and the table of API facts say about one call.
#pragma once

#include <map>
#include <set>

#include "npu/api/calls.h"
#include "src/support/text.h"

namespace asctune {

struct ApiEntry {
    std::string status;  ///< "supported", "unsupported" (documented, but not on the virtual NPU) or "unknown".
    std::string bare_name;
    Strings signatures;
    const npu::ApiCall* call = nullptr;                ///< Its row, unless the name is that of a call on registers.
    std::map<npu::Arch, std::set<npu::Op>> functions;  ///< Those that its declarations mention.
    Strings similar;
};

/// `name` may have a scope, such as Reg::Add. The signatures are those of `arch`.
ApiEntry look_up_api(const std::string& name, npu::Arch arch);

}  // namespace asctune
