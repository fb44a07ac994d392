#include <fmt/format.h>

#include <boost/algorithm/string/erase.hpp>
#include <fstream>

#include "aclnn/acl_meta.h"
#include "graph/utils/type_utils.h"
#include "npu/record/record.h"
#include "toolkit/operator/aclnn.h"
#include "toolkit/operator/host.h"
#include "toolkit/operator/kernel_build.h"
#include "toolkit/operator/package.h"
#include "toolkit/runtime/aclnn/protocol.h"

namespace asctune::runner {
namespace {

using aclnn::Reply, aclnn::Request, aclnn::TensorFacts, nlohmann::json;

std::string name_of_type(const TensorFacts& tensor) { return info_of(static_cast<ge::DataType>(tensor.type)).name; }

protocol::Call call_of(const Request& request, const Definition& definition) {
    protocol::Call call;
    for (const std::vector<TensorFacts>& input : request.inputs) {
        const size_t index = call.inputs.size();
        protocol::Argument& argument = call.inputs.emplace_back();
        for (const TensorFacts& tensor : input) {
            argument.push_back({tensor.shape, name_of_type(tensor), tensor.values});
            if (const auto format = static_cast<ge::Format>(tensor.format); format != ge::FORMAT_ND)
                call.attributes[definition.inputs.at(index).name + "_format"] = ge::GetFormatName(format);
        }
    }
    for (size_t index = 0; index < std::min(request.outputs.size(), definition.outputs.size()); ++index) {
        const std::vector<TensorFacts>& output = request.outputs[index];
        const ops::OpParamDef& declared = definition.outputs[index];
        if (output.empty() && declared.option == ops::REQUIRED)
            throw std::runtime_error(fmt::format("the output {} is required", declared.name));
        call.output_dtypes.push_back(output.empty() ? "" : name_of_type(output.front()));
        for (const TensorFacts& tensor : output) call.attributes[declared.name + "_shape"].push_back(tensor.shape);
    }
    for (size_t index = 0; index < std::min(request.attributes.size(), definition.attributes.size()); ++index) {
        const ops::OpAttrDef& attribute = definition.attributes[index];
        const json& value = request.attributes[index];
        call.attributes[attribute.name] = value.is_array() && !is_list(attribute) ? value.at(0) : value;
    }
    return call;
}

Reply fault(npu::FindingKind kind, std::string file, uint32_t line, std::string message, std::string fix) {
    return {ACLNN_ERR_INNER, std::move(message), std::move(file), line, static_cast<int>(kind), std::move(fix)};
}

Reply refusal(const Host& host, const Call& call, const Plan& plan) {
    const auto [file, line, message, condition] = host.report(call, plan).complaint;
    if (plan.trace.status == Status::rejected)
        return {ACLNN_ERR_INNER_TILING_ERROR, "the tiling function refuses the call: " + message, file, line};
    return fault(plan.trace.status == Status::loops ? npu::FindingKind::deadlock : npu::FindingKind::api_misuse, file,
                 line, "the host code " + message, "handle this shape, or refuse it with GRAPH_FAILED");
}

Reply launch_for(const Definition& definition, const Call& call, const Plan& plan) {
    const Layout& layout = definition.layout;
    if (!declares_key(definition, plan.key)) {
        return fault(npu::FindingKind::api_misuse, layout.tiling_file, layout.tiling_line,
                     fmt::format("the tiling function sets the key {}, which the kernel does not declare", plan.key),
                     "refuse this case, or add the key to the kernel");
    }
    if (!definition.built_keys.empty() && std::ranges::count(definition.built_keys, plan.key) == 0)
        return {ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
                fmt::format("the package's option --tiling_key leaves out the key {}", plan.key)};
    Reply reply{.blocks = plan.blocks,
                .tiling = plan.tiling,
                .workspace_bytes = plan.workspace_bytes,
                .input_count = definition.inputs.size()};
    const Combination types = types_of(definition, call);
    for (const ops::OpParamDef& input : definition.inputs) reply.lists.push_back(input.option == ops::DYNAMIC);
    for (size_t index = 0; index < definition.outputs.size() && !definition.works_in_place; ++index) {
        const ops::OpParamDef& output = definition.outputs[index];
        reply.start_values.push_back(start_value_of(output, types[reply.lists.size()].type));
        reply.lists.push_back(output.option == ops::DYNAMIC);
    }
    reply.takes_workspace = takes_workspace(definition, reply.lists.size());
    reply.library = fs::absolute(build_kernel(definition, types, plan.key, absent_in(call)));
    return reply;
}

Reply answer(const std::string& package, const Request& request) {
    std::optional<Definition> definition = open_packed(package, request.type, request.arch);
    if (!definition) {
        return {ACLNN_ERR_INNER_FIND_KERNEL_ERROR,
                fmt::format("it was not built for dav-{}; choose the chip with --soc", request.arch)};
    }
    const bool computes_shapes = std::ranges::any_of(definition->outputs, &ops::OpParamDef::shape_is_computed);
    if (computes_shapes || definition->layout.reads_parameter_block) {
        return fault(npu::FindingKind::unsupported, "", 0,
                     fmt::format("asctune does not implement '{}' in an aclnn function",
                                 computes_shapes ? "OutputShapeDependOnCompute" : "get_para_base"),
                     "use `asctune verify` on the operator's folder");
    }
    // The caller gives the outputs, with their shapes.
    definition->functions.infer_shape = nullptr;
    Host host(*definition);
    Call call;
    try {
        call = host.parse(call_of(request, *definition));
    } catch (const std::exception& error) {
        return {ACLNN_ERR_PARAM_INVALID, error.what()};
    }
    const auto is_empty = [](const std::vector<TensorFacts>& output) {
        return std::ranges::all_of(output, [](const TensorFacts& one) { return std::ranges::count(one.shape, 0) > 0; });
    };
    if (!request.outputs.empty() && std::ranges::all_of(request.outputs, is_empty) &&
        !definition->functions.launches_when_empty)
        return {};
    const Plan plan = host.plan(call, INFINITY);
    return plan.accepted() ? launch_for(*definition, call, plan) : refusal(host, call, plan);
}

}  // namespace

void answer_aclnn_call(const fs::path& file, size_t package_bytes) {
    const std::string text = driver::read_file(file);
    Reply reply;
    try {
        reply = answer(text.substr(0, package_bytes), json::parse(text.substr(package_bytes)));
    } catch (const std::runtime_error& error) {
        reply = {ACLNN_ERR_INNER, error.what()};
    }
    if (const char* tree = std::getenv("ASCTUNE_COPY_DIR")) {
        for (std::string* named : {&reply.file, &reply.message}) boost::erase_all(*named, tree);
    }
    std::ofstream(file) << json(reply).dump(-1, ' ', false, json::error_handler_t::replace);
}

}  // namespace asctune::runner
