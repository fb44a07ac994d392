#include "src/project/cases/call.h"

namespace asctune {

Json call_of(const Case& test_case) {
    Json call{{"inputs", Json::array()}, {"attributes", Json::object()}, {"output_dtypes", Json::array()}};
    for (const std::vector<TensorSpec>& argument : test_case.arguments()) {
        Json& members = call["inputs"].emplace_back(Json::array());
        for (const TensorSpec& input : argument) {
            if (input.present)
                members.push_back(
                    {{"shape", input.shape}, {"dtype", npu::name_of(input.dtype)}, {"values", input.values}});
        }
    }
    for (const auto& [name, value] : test_case.attributes) {
        if (value.is_default) continue;
        const Json parsed = Json::parse(value.json, nullptr, false);
        call["attributes"][name] = parsed.is_discarded() ? Json(value.argument) : parsed;
    }
    for (size_t index = 0; index < test_case.outputs.size(); ++index) {
        const TensorSpec& output = test_case.outputs[index];
        const bool continues_list = index > 0 && output.list >= 0 && output.list == test_case.outputs[index - 1].list;
        if (!continues_list) call["output_dtypes"].push_back(npu::name_of(output.dtype));
    }
    return call;
}

Attribute attribute_of(const Json& value) {
    if (value == "inf" || value == "-inf") return {value, value == "inf" ? "Infinity" : "-Infinity"};
    return {value.is_string() ? value.get<std::string>() : to_text(value), to_text(value)};
}

Json members_of(const Json& argument) {
    return argument.is_array() ? argument : argument.is_null() ? Json::array() : Json::array({argument});
}

}  // namespace asctune
