#include "src/workflows/whitebox/mapped_cases.h"

#include <numeric>

#include "src/project/cases/call.h"
#include "src/workflows/whitebox/mapper.h"

namespace asctune::whitebox {
namespace {

Json flat_list(const Json& values) {
    Json list = Json::array();
    for (const Json& item : members_of(values)) {
        for (const Json& number : item.is_array() ? flat_list(item) : Json::array({item})) list.push_back(number);
    }
    return list;
}

Json call_for(const Json& definition, const Json& mapped) {
    const Json& params = mapped["params"];
    Json call{{"inputs", Json::array()}, {"attributes", Json::object()}, {"output_dtypes", Json::array()}};
    for (const auto& [name, argument] : mapped["tensors"]["inputs"].items()) {
        Json& members = call["inputs"].emplace_back(Json::array());
        for (const Json& tensor : members_of(argument)) {
            members.push_back({{"shape", tensor["shape"]},
                               {"dtype", standard_dtype(tensor["dtype"])},
                               {"values", flat_list(field(params, name))}});
        }
    }
    for (const Json& attribute : definition["attributes"])
        call["attributes"][attribute["name"].get<std::string>()] = field(params, attribute["name"]);
    for (const Json& output : mapped["tensors"]["outputs"])
        call["output_dtypes"].push_back(output.empty() ? "" : standard_dtype(members_of(output)[0]["dtype"]));
    return call;
}

}  // namespace

Json plan_mapped(const OperatorHost& host, Json& cases) {
    Json calls = Json::array();
    for (const Json& mapped : cases) calls.push_back(call_for(host.definition(), mapped));
    Json plans = host.plan(calls);
    for (size_t index = 0; index < cases.size(); ++index) {
        const Json& inferred = field(plans[index], "outputs");
        for (size_t place = 0; place < inferred.size(); ++place) {
            Json& output =
                cases[index]["tensors"]["outputs"][host.definition()["outputs"][place]["name"].get<std::string>()];
            if (!output.is_array() && field(output, "shape").is_null()) output = inferred[place];
        }
    }
    return plans;
}

double elements_of(const Json& mapped) {
    double most = 0;
    for (const Json& argument : mapped["tensors"]["inputs"]) {
        for (const Json& tensor : members_of(argument)) {
            const std::vector<double> shape = tensor["shape"];
            most = std::max(most, std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies()));
        }
    }
    return most;
}

}  // namespace asctune::whitebox
