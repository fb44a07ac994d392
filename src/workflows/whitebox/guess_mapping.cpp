#include "src/workflows/whitebox/guess_mapping.h"

#include "src/workflows/whitebox/parameters.h"

namespace asctune::whitebox {
namespace {

using Kind = Parameter::Kind;

class Guesser {
public:
    explicit Guesser(const Design& design) : model_(design.model), dtype_(dtype_parameter(design.parameters)) {
        const std::vector<Parameter> parameters = parameters_of(design.parameters);
        for (const Parameter& parameter : parameters) {
            for (const std::string& key : parameter.keys) add_key(key, parameter.kind, design.cases);
        }
        for (const Json& item : parameters.empty() ? design.cases : Json()) {
            for (const auto& [key, value] : item.items()) add_key(key, Kind::single, design.cases);
        }
    }

    Json run() {
        Json mapping{{"guessed", true}, {"dtype", {{"param", dtype_}, {"values", Json::array()}}}};
        int64_t least = 0;
        int64_t most = 8;
        for (const Json& input : model_["inputs"]) {
            if (mapping["dtype"]["values"].empty()) mapping["dtype"]["values"] = field(field(input, "dtype"), "values");
            if (is_const_input(input) || !field(field(input, "rank"), "min").is_number()) continue;
            least = std::max(least, input["rank"]["min"].get<int64_t>());
            most = std::min(most, input["rank"].value("max", most));
        }
        for (const Json& attribute : field(model_, "attributes")) {
            const std::string name = attribute.at("name");
            if (present_.contains(name)) mapping["attrs"][name] = {{"param", name}, {"type", field(attribute, "type")}};
        }
        for (const Json& input : model_["inputs"])
            mapping["inputs"][input["name"].get<std::string>()] = with_dtype(input_rule(input), input);
        for (const Json& output : model_["outputs"])
            mapping["outputs"][output["name"].get<std::string>()] = with_dtype(output_rule(output), output);
        mapping["ndim"] = {{"source", "random"},
                           {"range", {std::max(least, fewest_axes_), std::max({least, most, fewest_axes_})}}};
        if (present_.contains("ndim")) mapping["ndim"].update({{"source", "from_param"}, {"param", "ndim"}});
        for (const auto& [key, kind] : sizes_) mapping["shape_params"][key] = {{"default", 1}};
        return mapping;
    }

private:
    void add_key(const std::string& key, Kind kind, const Json& cases) {
        if (!present_.insert(key).second || key == "key" || key == "ndim" || key.ends_with("_count")) return;
        const auto is_attribute = [&](const Json& attribute) { return field(attribute, "name") == key; };
        const auto is_size = [&](const Json& item) { return field(item, key).is_number_integer(); };
        if (std::ranges::none_of(field(model_, "attributes"), is_attribute) && std::ranges::any_of(cases, is_size))
            sizes_.emplace_back(key, kind);
    }

    [[nodiscard]] std::string owner_of(const std::string& key) const {
        std::string owner;
        for (const Json& input : model_["inputs"]) {
            const std::string name = input["name"];
            if (lower(key).starts_with(lower(name) + "_") && name.size() > owner.size()) owner = name;
        }
        return owner;
    }

    /// A tensor's own sizes, or for the first one those that name no tensor. Those of groups make the leading axes.
    Json shape_rule(const std::string& name) {
        const bool has_own =
            std::ranges::any_of(sizes_, [&](const auto& size) { return owner_of(size.first) == name; });
        if (!has_own && !leader_.empty()) return {{"rule", "sync_with"}, {"sync_with", leader_}};
        if (leader_.empty()) leader_ = name;
        Strings leading;
        Strings trailing;
        for (const auto& [key, kind] : sizes_) {
            if (owner_of(key) != (has_own ? name : "") || (kind == Kind::route && !has_own)) continue;
            (kind == Kind::group && !has_own ? leading : trailing).push_back(key);
        }
        if (leading.empty() && trailing.size() == 1) std::swap(leading, trailing);
        if (leading.empty() && trailing.empty()) return {{"rule", "drawn"}};
        if (leading.empty()) return {{"rule", "axes"}, {"axes", trailing}};
        fewest_axes_ = std::max(fewest_axes_, std::ssize(trailing) + 1);
        Json rule{
            {"leading", {{"param", leading}}}, {"trailing", Json::array()}, {"parts_expr", "ndim - len(trailing)"}};
        for (const std::string& key : trailing) rule["trailing"].push_back({{"param", key}});
        return {{"rule", "decompose"}, {"decompose", rule}};
    }

    Json input_rule(const Json& input) {
        const std::string name = input["name"];
        const std::string constraints = to_text(field(field(input, "shape"), "constraints"));
        if (const std::string other = synced_with(input, "shape"); !other.empty())
            return {{"rule", "sync_with"}, {"sync_with", other}};
        if (is_const_input(input)) {
            Strings elements;
            for (const auto& [key, kind] : sizes_) {
                if (key == name || owner_of(key) == name) elements.push_back(key);
            }
            std::erase_if(sizes_, [&](const auto& size) { return size.first == name; });
            return {{"rule", "fixed"}, {"shape", Json::array({elements.size()})}, {"elements", elements}};
        }
        if (field(input, "param_type") != "DYNAMIC") return shape_rule(name);
        Json count = field(input, "tensor_count").is_object() ? input["tensor_count"] : Json::object();
        count["param"] = name + "_count";
        const bool is_uniform = field(input, "same_shape") == true || contains(constraints, "same_shape_within_list");
        return {{"rule", "list"}, {"count", count}, {"member", shape_rule(name)}, {"same_shape", is_uniform}};
    }

    static Json output_rule(const Json& output) {
        const Json& shape = field(output, "shape");
        const std::string rule = shape.is_object() ? shape.value("rule", "") : "";
        if (!rule.starts_with("same_as")) return {{"rule", "infershape"}};
        const size_t colon = rule.find(':');
        return {{"rule", "same_as"},
                {"same_as", colon == std::string::npos ? shape.value("input", shape.value("same_as", ""))
                                                       : rule.substr(colon + 1)}};
    }

    [[nodiscard]] Json with_dtype(Json rule, const Json& tensor) const {
        const Json& dtype = field(tensor, "dtype");
        const std::string own = tensor["name"].get<std::string>() + "_dtype";
        if (present_.contains(own) && own != dtype_) {
            rule["dtype"] = {{"param", own}};
        } else if (const std::string other = synced_with(tensor, "dtype"); !other.empty()) {
            rule["dtype"] = {{"sync_with", other}};
        } else if (dtype.contains("fixed") || field(dtype, "values").size() == 1 || is_const_input(tensor)) {
            rule["dtype"] = dtype.contains("fixed") ? dtype["fixed"] : dtype.at("values").at(0);
        }
        return rule;
    }

    const Json& model_;
    std::string dtype_;
    std::set<std::string> present_;
    std::vector<std::pair<std::string, Kind>> sizes_;
    std::string leader_;
    int64_t fewest_axes_ = 1;
};

}  // namespace

std::string synced_with(const Json& tensor, const char* aspect) {
    const Json& stated = field(tensor, aspect);
    Json places = Json::array({stated});
    for (const Json& constraint : field(stated, "constraints")) {
        if (field(constraint, "type") == "sync_with") places.push_back(constraint);
    }
    for (const Json& place : places) {
        for (const char* key : {"sync_with", "input", "target"}) {
            if (field(place, key).is_string()) return place[key];
        }
    }
    return "";
}

bool is_const_input(const Json& tensor) {
    return contains(to_text(field(field(tensor, "shape"), "constraints")), "ValueDepend");
}

Json guess_mapping(const Design& design) { return Guesser(design).run(); }

}  // namespace asctune::whitebox
