#include "src/workflows/whitebox/sets.h"

#include "src/evaluate/kinds/operator_cases.h"
#include "src/project/cases/call.h"
#include "src/project/cases/elements.h"
#include "src/support/error.h"
#include "src/workflows/whitebox/mapper.h"
#include "src/workflows/whitebox/ttk.h"

namespace asctune::whitebox {
namespace {

constexpr std::array kRanges{"zero",     "extreme",   "negative", "tiny_pos",
                             "all_ones", "near_zero", "with_inf", "with_nan"};

void for_members(Json& argument, const std::function<void(Json&)>& change) {
    if (argument.is_object()) change(argument);
    if (argument.is_array()) std::for_each(argument.begin(), argument.end(), change);
}

bool holds_floats(const Json& argument) {
    const auto type =
        argument.empty() ? std::nullopt : parse_dtype(members_of(argument)[0]["dtype"].get<std::string>());
    return type && is_float(part_of(*type));
}

bool allows(const Json& domain, std::string_view range) {
    if (domain.is_null()) return true;
    const Json& type = field(domain, "type");
    if (range == "with_nan") return false;
    if (type != "range") {
        return !(range == "near_zero" || (range == "zero" && type != "non_negative") ||
                 (range == "negative" && type != "non_zero"));
    }
    const auto has = [&](double value) {
        return (!domain["min"].is_number() || domain["min"] <= value) &&
               (!domain["max"].is_number() || domain["max"] >= value);
    };
    if (range == "zero" || range == "all_ones") return has(range == "zero" ? 0 : 1);
    if (range == "negative") return !domain["min"].is_number() || domain["min"] < 0;
    if (range == "tiny_pos") return !domain["max"].is_number() || domain["max"] >= 1e-7;
    return range == "near_zero";
}

Json network_case(const Design& design, const Json& config, size_t number) {
    Json mapped{{"id", fmt::format("network{:05}", number)},
                {"params", {{"_group", "network"}}},
                {"tensors", {{"inputs", Json::object()}, {"outputs", Json::object()}}},
                {"_source", config.value("source", config.value("network_name", ""))},
                {"_reason", config.value("reason", config.value("layer_context", ""))}};
    for (const auto& [name, value] : field(config, "attributes").items()) mapped["params"][name] = value;
    const Json& dtypes = config.at("dtypes");
    if (dtypes.empty()) throw InputError("the network case {} gives no types", to_text(config));
    for (size_t index = 0; index < design.model["inputs"].size(); ++index) {
        const std::string name = design.model["inputs"][index]["name"];
        Json dtype = dtypes.is_array()    ? dtypes.at(std::min(index, dtypes.size() - 1))
                     : dtypes.is_string() ? dtypes
                                          : dtypes.value(name + "_dtype", dtypes.value(name, dtypes.front()));
        if (dtype.is_array()) dtype = Json(dtype.at(0));
        const bool is_given = !field(config.at("shapes"), name + "_shape").is_null() ||
                              !field(config["shapes"], name + "_shapes").empty();
        if (is_given && !dtype.is_string())
            throw InputError("the network case {} gives no type for {}", to_text(config), name);
        Json& argument = mapped["tensors"]["inputs"][name];
        if (const Json& shape = field(config.at("shapes"), name + "_shape"); !shape.is_null())
            argument = {{"shape", shape.get<Shape>()}, {"dtype", dtype}};
        for (const Json& shape : field(config["shapes"], name + "_shapes"))
            argument.push_back({{"shape", shape.get<Shape>()}, {"dtype", dtype}});
    }
    for (const auto& [name, rule] : field(design.model["shape_mapping"], "inputs").items()) {
        Json& inputs = mapped["tensors"]["inputs"];
        const bool follows = field(inputs, name).is_null() && !leader_of(rule).empty() && !config.contains("is_whole");
        if (follows) inputs[name] = Json(field(inputs, leader_of(rule)));
    }
    return mapped;
}

/// Lists lose their first, middle or last member's elements, one axis, or all.
void add_list_variants(const std::string& name, const Json& list, std::vector<std::pair<std::string, Json>>& variants) {
    std::vector<size_t> members;
    for (size_t index = 0; index < list.size(); ++index) {
        if (!list[index]["shape"].empty()) members.push_back(index);
    }
    if (members.empty()) return;
    const auto add = [&](const char* what, const std::vector<size_t>& emptied) {
        Json changed = list;
        for (const size_t index : emptied) changed[index]["shape"] = Shape(list[index]["shape"].size(), 0);
        variants.emplace_back(fmt::format("{}_{}_", name, what), changed);
    };
    add("first", {members.front()});
    add("middle", {members[members.size() / 2]});
    add("last", {members.back()});
    const size_t deepest = std::ranges::max(members, {}, [&](size_t index) { return list[index]["shape"].size(); });
    if (Shape shape = list[deepest]["shape"]; shape.size() > 1) {
        *std::ranges::max_element(shape) = 0;
        variants.emplace_back(name + "_partial_", list).second[deepest]["shape"] = shape;
    }
    add("all", members);
}

/// Inputs that have one shape keep one shape, as the operator may rely on that without a check.
Json with_twins(const Json& inputs, const Json& mapping, const std::string& name, const Json& changed) {
    Json all{{name, changed}};
    for (const auto& [other, argument] : inputs.items()) {
        const bool is_twin = argument.is_object() && argument["shape"] == field(inputs[name], "shape");
        if (is_twin && !mapping["inputs"][other].contains("elements"))
            all[other] = {{"shape", changed["shape"]}, {"dtype", argument["dtype"]}};
    }
    return all;
}

}  // namespace

Json network_cases(const Design& design, const std::vector<fs::path>& ttk_files) {
    Json configs = design.networks.is_array() ? design.networks : Json::array();
    for (const fs::path& file : ttk_files) {
        for (const Json& config : read_ttk(file, design.model)) configs.push_back(config);
    }
    Json cases = Json::array();
    for (const Json& config : configs) {
        try {
            cases.push_back(network_case(design, config, cases.size()));
        } catch (const Json::exception& error) {
            throw InputError("the network case {} needs `shapes` and `dtypes`: {}", to_text(config), error.what());
        }
    }
    return cases;
}

Json empty_cases(const Json& mapping, const Json& origin, size_t number) {
    Json cases = Json::array();
    std::set<std::string> seen;
    const auto add = [&](const std::string& label, const Json& changed) {
        Json mapped = origin;
        Json& inputs = mapped["tensors"]["inputs"];
        inputs.update(changed);
        for (const auto& [name, rule] : mapping["inputs"].items()) {
            if (leader_of(rule).empty() || inputs[name].is_null()) continue;
            const Json leaders = members_of(inputs[leader_of(rule)]);
            size_t member = 0;
            for_members(inputs[name], [&](Json& tensor) { tensor["shape"] = leaders.at(member++)["shape"]; });
        }
        if (!seen.insert(to_text(inputs)).second) return;
        for (Json& output : mapped["tensors"]["outputs"])
            output = {{"shape", nullptr}, {"dtype", members_of(output).at(0)["dtype"]}};
        mapped["id"] = fmt::format("case{:05}_{}empty", number + cases.size(), label);
        if (label.empty())
            mapped["params"]["_group"] = attribute_of(field(origin["params"], "key")).argument + "_empty";
        for (const char* stale : {"path", "key"}) mapped["params"].erase(stale);
        cases.push_back(mapped);
    };
    Json all = Json::object();
    for (const auto& [name, rule] : field(mapping, "inputs").items()) {
        const Json& argument = origin["tensors"]["inputs"][name];
        if (!leader_of(rule).empty() || rule.contains("elements") || rule["rule"] == "fixed" || argument.is_null())
            continue;
        std::vector<std::pair<std::string, Json>> variants;
        if (argument.is_array()) add_list_variants(name, argument, variants);
        for (size_t axis = 0; axis < field(argument, "shape").size(); ++axis)
            variants.emplace_back("", argument).second["shape"][axis] = 0;
        for (const auto& [label, changed] : variants)
            add(label, with_twins(origin["tensors"]["inputs"], mapping, name, changed));
        if (argument.is_object() && !argument["shape"].empty())
            all[name] = {{"shape", Shape(argument["shape"].size(), 0)}, {"dtype", argument["dtype"]}};
    }
    if (!all.empty()) add("", all);
    return cases;
}

Json with_normal_data(const Json& model, Json mapped) {
    for (const Json& declared : model["inputs"]) {
        for_members(mapped["tensors"]["inputs"][declared["name"].get<std::string>()], [&](Json& tensor) {
            tensor["_data_range"] = "normal";
            Json domain = field(declared, "value_domain");
            if (field(domain, "type") == "range")
                domain.update({{"min", field(domain, "min")}, {"max", field(domain, "max")}});
            if (!domain.is_null()) tensor["_value_domain"] = domain;
        });
    }
    return mapped;
}

Json with_each_range(const Json& mapping, const Json& mapped) {
    const Json& inputs = mapped["tensors"]["inputs"];
    Strings varied;
    for (const auto& [name, argument] : inputs.items()) {
        if (holds_floats(argument) && !field(field(mapping, "inputs"), name).contains("elements"))
            varied.push_back(name);
    }
    Json cases = Json::array();
    const auto add = [&](const std::string& label, const Strings& names, std::string_view range) {
        const auto is_allowed = [&](const std::string& name) {
            return allows(field(members_of(inputs[name])[0], "_value_domain"), range);
        };
        if (range != "normal" && (names.empty() || !std::ranges::all_of(names, is_allowed))) return;
        Json& variant = cases.emplace_back(mapped);
        variant["id"] = fmt::format("{}_{}_{}", mapped["id"].get<std::string>(), label, range);
        for (const std::string& name : names)
            for_members(variant["tensors"]["inputs"][name], [&](Json& tensor) { tensor["_data_range"] = range; });
    };
    add("all", varied, "normal");
    for (const std::string_view range : std::set<std::string_view>(kRanges.begin(), kRanges.end()))
        add("all", varied, range);
    for (const std::string& name : varied) {
        for (const char* range : kRanges) add(name, {name}, range);
    }
    return cases;
}

std::optional<ValueRange> range_of(const Json& tensor) {
    const Json& domain = field(tensor, "_value_domain");
    const auto type = parse_dtype(tensor["dtype"].get<std::string>());
    if (!type || !is_float(part_of(*type))) return std::nullopt;
    const double most = largest_finite(part_of(*type));
    const std::map<std::string, ValueRange> ranges = {
        {"zero", {0, 0}},     {"extreme", {most, most}},    {"negative", {-10, -0.01}},  {"tiny_pos", {1e-6, 1e-6}},
        {"all_ones", {1, 1}}, {"near_zero", {-0.01, 0.01}}, {"with_inf", {1, INFINITY}}, {"with_nan", {NAN, NAN}}};
    const auto named = ranges.find(tensor.value("_data_range", "normal"));
    const ValueRange normal = normal_range(domain);
    if (named == ranges.end()) return normal;
    if (field(domain, "type") != "range") return named->second;
    const ValueRange common{std::max(normal.low, named->second.low), std::min(normal.high, named->second.high)};
    return common.low <= common.high ? common : normal;
}

}  // namespace asctune::whitebox
