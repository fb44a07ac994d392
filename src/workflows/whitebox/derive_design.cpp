#include "src/evaluate/kinds/operator_cases.h"
#include "src/project/cases/call.h"
#include "src/workflows/whitebox/coverage.h"
#include "src/workflows/whitebox/design.h"
#include "src/workflows/whitebox/flat_cases.h"

namespace asctune::whitebox {
namespace {

void add_once(Json& list, const Json& value) {
    if (std::find(list.begin(), list.end(), value) == list.end()) list.push_back(value);
}

class Deriver {
public:
    Deriver(const Project& project, const OperatorHost& host, const Json& found)
        : project_(project), host_(host), found_(found) {}

    Design run() {
        Design design{.manifest = manifest(), .model = model(), .paths = paths()};
        add_parameters(design);
        return design;
    }

private:
    [[nodiscard]] std::string soc() const {
        return project_.chip.arch == npu::Arch::dav3510 ? "ASCEND950" : "ASCEND910B";
    }

    [[nodiscard]] Json manifest() const {
        const Json& layout = definition_["layout"];
        Json tiling{
            {"entry_function", layout["tiling_function"]}, {"file_list", Json::array()}, {"excluded", Json::array()}};
        Json kernel{{"entry_function", layout["entry"]},
                    {"total_key_count", definition_["keys"].size()},
                    {"file_list", Json::array()},
                    {"excluded", Json::array()}};
        for (const Json& file : layout["host_files"]) {
            const bool is_entry = file == layout["tiling_file"];
            tiling["file_list"].push_back(
                {{"path", file},
                 {"priority", is_entry ? "P0" : "P1"},
                 {"symbols", is_entry ? Json::array({layout["tiling_function"]}) : Json::array()},
                 {"read_strategy", "full"}});
        }
        for (const Json& file : layout["kernel_files"]) {
            const bool is_entry = kernel["file_list"].empty();
            kernel["file_list"].push_back({{"path", file},
                                           {"priority", is_entry ? "P0" : "P1"},
                                           {"key_count", is_entry ? definition_["keys"].size() : 0}});
        }
        if (definition_["has_template_keys"] == true) kernel["file_list"][0]["pattern"] = "D";
        for (const std::string file : layout["excluded"]) {
            (file.starts_with("op_host") ? tiling : kernel)["excluded"].push_back(
                {{"path", file}, {"reason", "not built for this chip"}});
        }
        const npu::Chip& chip = project_.chip;
        return {{"operator", definition_["type"]},
                {"platform",
                 {{"npu_arch", fmt::format("DAV_{}", static_cast<int>(chip.arch))},
                  {"soc_version", soc()},
                  {"chip_model", chip.name},
                  {"core_count", chip.vector_cores},
                  {"ub_size", chip.ub_bytes}}},
                {"verification",
                 {{"status", "pass"}, {"auto_fixes", Json::array()}, {"gaps_found", 0}, {"gaps_resolved", 0}}},
                {"tiling", tiling},
                {"kernel", kernel},
                {"notes", {"The host files were compiled and run."}}};
    }

    [[nodiscard]] Json tensor(const char* side, size_t index) const {
        const bool is_input = std::string_view(side) == "inputs";
        const Json& declared = definition_[side][index];
        const Json& rule = flat_.mapping[side][declared["name"].get<std::string>()];
        Json json{
            {"name", declared["name"]}, {"param_type", declared["param_type"]}, {"dtype", {{"values", Json::array()}}}};
        for (const Json& combination : definition_["combinations"])
            add_once(json["dtype"]["values"], combination[index + (is_input ? 0 : definition_["inputs"].size())]);
        if (declared["param_type"] == "DYNAMIC" && rule.contains("count")) json["tensor_count"] = rule["count"];
        if (rule["rule"] == "same_as") json["shape"] = {{"rule", "same_as_input"}, {"input", rule["same_as"]}};
        if (rule["rule"] == "infershape")
            json["shape"] = {{"rule", "derived"}, {"expr", "the operator's infershape function"}};
        if (!is_input) return json;
        json["rank"] = {{"min", found_["ranks"][index][0]}, {"max", found_["ranks"][index][1]}};
        json["shape"] = {{"constraints", declared["is_const"] == true ? Json::array({"ValueDepend"}) : Json::array()}};
        if (const Json domain = value_domain_of(host_, index); !domain.is_null()) json["value_domain"] = domain;
        return json;
    }

    [[nodiscard]] Json model() const {
        Json json{{"op_name", definition_["type"]},
                  {"platform", soc()},
                  {"inputs", Json::array()},
                  {"attributes", definition_["attributes"]}};
        for (const char* side : {"inputs", "outputs"}) {
            for (size_t index = 0; index < definition_[side].size(); ++index) json[side].push_back(tensor(side, index));
        }
        json.update({{"torch_npu_api_exposure", nullptr}, {"shape_mapping", flat_.mapping}});
        return json;
    }

    /// Only the branches that go another way in some other case tell a path apart.
    [[nodiscard]] Json paths() const {
        std::map<size_t, std::set<int>> arms;
        for (const Json& plan : found_["cases"]) {
            for (const Json& edge : plan["edges"]) arms[edge[0]].insert(edge[1].get<int>());
        }
        Json list = Json::array();
        for (const Json& plan : found_["cases"]) {
            if (plan["path"] <= list.size()) continue;
            Json conditions = Json::array();
            for (const Json& edge : plan["edges"]) {
                const Branch branch = branch_of(found_["branches"][edge[0].get<size_t>()]);
                if (arms[edge[0]].size() == 1) continue;
                conditions.push_back({{"expr", line_of(project_, branch)},
                                      {"op", "=="},
                                      {"value", branch.arms == 2 ? Json(edge[1] == 1) : edge[1]},
                                      {"source", fmt::format("{}:{}:{}", branch.file, branch.line, branch.column)}});
            }
            list.push_back({{"id", path_id(plan)},
                            {"tiling_key", plan["key"]},
                            {"group", group_id(plan)},
                            {"reachability", "reachable"},
                            {"conditions", conditions}});
        }
        Json constraints = Json::array();
        for (const Json& refusal : found_["refusals"]) {
            const Json& error = refusal["error"];
            if (refusal["status"] != "rejected" || error["line"] == 0) continue;
            constraints.push_back(
                {{"id", fmt::format("C{}", constraints.size() + 1)},
                 {"source_expr", error["condition"]},
                 {"source_location", fmt::format("{}:{}", error["file"].get<std::string>(), error["line"].get<int>())},
                 {"semantics", error["message"]}});
        }
        return {{"op_name", definition_["type"]},
                {"platform", soc()},
                {"paths", list},
                {"source_constraints", constraints}};
    }

    static std::string path_id(const Json& plan) { return fmt::format("P{}", plan["path"].get<int>()); }

    /// One group for each key.
    [[nodiscard]] std::string group_id(const Json& plan) const {
        std::set<uint64_t> keys;
        for (const Json& other : found_["cases"]) {
            if (other["key"] <= plan["key"]) keys.insert(other["key"].get<uint64_t>());
        }
        return fmt::format("G{}", keys.size());
    }

    /// An entry holds the cases that share a path and all routes, so that any sample of it is a legal case.
    void add_parameters(Design& design) const {
        const std::string dtype = flat_.mapping["dtype"]["param"];
        Json groups = Json::array();
        for (size_t index = 0; index < flat_.cases.size(); ++index) {
            const Json& plan = found_["cases"][index];
            const auto& [routes, sizes] = flat_.cases[index];
            Json& item = design.cases.emplace_back(Json{{"_group", group_id(plan)},
                                                        {dtype, nullptr},
                                                        {"path", path_id(plan)},
                                                        {"key", plan["key"]},
                                                        {"_reason", plan["reason"]}});
            item.update(routes);
            item.update(sizes);
            if (groups.empty() || groups.back()["id"] != item["_group"]) {
                groups.push_back({{"id", item["_group"]},
                                  {"mode", fmt::format("tiling key {}", to_text(plan["key"]))},
                                  {"constraint_note", ""},
                                  {"per_dtype", Json::object()}});
            }
            Json entry{{"path", item["path"]}, {"key", item["key"]}};
            for (const auto& [name, value] : routes.items()) {
                if (name != dtype) entry[name] = Json::array({value});
            }
            Json& entries = groups.back()["per_dtype"][routes[dtype].get<std::string>()];
            auto known = std::find_if(entries.begin(), entries.end(),
                                      [&](Json other) { return other.erase("shape"), other == entry; });
            (known == entries.end() ? entries.emplace_back(entry) : *known)["shape"].push_back(sizes);
        }
        design.parameters = {
            {"platform", soc()},
            {"platform_cores", project_.chip.vector_cores},
            {"tiling_keys", definition_["keys"]},
            {"dtype_tensors", Json::array({{{"tensor", dtype.substr(0, dtype.rfind('_'))}, {"param", dtype}}})},
            {"groups", groups}};
    }

    const Project& project_;
    const OperatorHost& host_;
    const Json& found_;
    const Json& definition_ = host_.definition();
    Flattened flat_ = flatten(definition_, found_);
};

}  // namespace

Design derive_design(const Project& project, const OperatorHost& host, const Json& found) {
    return Deriver(project, host, found).run();
}

}  // namespace asctune::whitebox
