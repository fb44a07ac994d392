// An operator as its own host code defines it for one chip.
#pragma once

#include <span>

#include "npu/abi/coverage.h"
#include "register/op_def_registry.h"
#include "toolkit/operator/protocol.h"

namespace asctune::runner {

struct TypeInfo {
    const char* macro;
    const char* name;
    const char* in_kernel;
};
TypeInfo info_of(ge::DataType type);

/// One legal type and format for each input, and then each output.
using Combination = std::vector<gert::CompileTimeTensorDesc>;

struct Definition {
    Layout layout;
    std::string type;
    std::vector<ops::OpParamDef> inputs;
    std::vector<ops::OpParamDef> outputs;
    bool works_in_place = false;  ///< It declares no output, so its first input stands for one.
    std::vector<ops::OpAttrDef> attributes;
    std::vector<Combination> combinations;
    framework::Functions functions;
    std::vector<uint64_t> keys;  ///< Those that the kernel declares for the chip, in order. Empty: it takes any.
    std::span<npu::BranchSite> branches;
    std::vector<uint64_t> built_keys;  ///< Those to which a package's options limit it. Empty: no limit.
};

/// The operator has no configuration for the chip.
struct NotForChip : std::runtime_error {
    using runtime_error::runtime_error;
};

/// Of all libraries that have been opened.
const std::vector<ops::OpDef>& loaded_definitions();
/// Loads what build_host has made. Throws std::runtime_error if it is not one whole operator for the chip.
Definition load_definition();
protocol::Description describe(const Definition& definition);

void* open_library(const fs::path& library);
std::span<npu::BranchSite> branches_of(void* library);
/// Without the divisions.
std::vector<protocol::Branch> describe(std::span<const npu::BranchSite> branches);

}  // namespace asctune::runner
