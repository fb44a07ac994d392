#include "src/workflows/whitebox/flat_cases.h"

#include "src/project/cases/call.h"
#include "src/support/text.h"

namespace asctune::whitebox {
namespace {

/// One input or output in each case.
using Column = std::vector<Json>;

Column column_of(const Json& plans, const char* side, size_t index) {
    Column column;
    for (const Json& plan : plans) column.push_back(plan[side][index]);
    return column;
}

/// The same structure, with one aspect of each tensor.
Column only(Column column, const char* aspect) {
    for (Json& argument : column) {
        if (argument.is_object()) argument = {{aspect, argument[aspect]}};
        for (size_t member = 0; argument.is_array() && member < argument.size(); ++member)
            argument[member] = argument[member][aspect];
    }
    return column;
}

/// Wherever it is there.
bool follows(const Column& own, const Column& leader) {
    return std::ranges::equal(own, leader,
                              [](const Json& one, const Json& other) { return one.is_null() || one == other; });
}

class Flattener {
public:
    Flattener(const Json& definition, const Json& found) : definition_(definition), found_(found) {
        flat_.cases.resize(plans_.size());
    }

    Flattened run() {
        Json inputs = Json::object();
        Json outputs = Json::object();
        Json attributes = Json::object();
        for (size_t index = 0; index < definition_["inputs"].size(); ++index) {
            const Json& declared = definition_["inputs"][index];
            const Column column = column_of(plans_, "inputs", index);
            Json rule = with_dtype(declared["name"], column, input_rule(declared, column));
            inputs[declared["name"].get<std::string>()] = rule;
            if (declared["is_const"] == false) shapes_.emplace_back(declared["name"], only(column, "shape"));
        }
        for (size_t index = 0; index < definition_["outputs"].size(); ++index) {
            const std::string name = definition_["outputs"][index]["name"];
            const Column column = column_of(plans_, "outputs", index);
            const std::string leader = leader_for(column);
            outputs[name] = with_dtype(
                name, column,
                leader.empty() ? Json{{"rule", "infershape"}} : Json{{"rule", "same_as"}, {"same_as", leader}});
        }
        for (const Json& attribute : definition_["attributes"]) {
            const std::string name = attribute["name"];
            if (std::ranges::count(found_["participating"].get<Strings>(), name) > 0)
                attributes[name] = attribute_rule(name, attribute["type"]);
        }
        flat_.mapping.update(
            {{"ndim", {{"range", {0, 8}}}}, {"inputs", inputs}, {"outputs", outputs}, {"attrs", attributes}});
        return flat_;
    }

private:
    [[nodiscard]] std::string leader_for(const Column& column) const {
        const Column shapes = only(column, "shape");
        const auto leader =
            std::ranges::find_if(shapes_, [&](const auto& known) { return follows(shapes, known.second); });
        return leader == shapes_.end() ? "" : leader->first;
    }

    Json with_dtype(const std::string& name, const Column& column, Json rule) {
        std::vector<Json> types;
        Json values = Json::array();
        for (const Json& argument : column) {
            const Json& type = types.emplace_back(argument.empty() ? Json() : members_of(argument)[0]["dtype"]);
            if (!type.is_null() && std::find(values.begin(), values.end(), type) == values.end())
                values.push_back(type);
        }
        const auto leader =
            std::ranges::find_if(types_, [&](const auto& known) { return follows(types, known.second); });
        if (leader != types_.end()) {
            rule["dtype"] = {{"sync_with", leader->first}};
        } else if (values.size() == 1 && !flat_.mapping.is_null()) {
            rule["dtype"] = values[0];
        } else {
            rule["dtype"] = {{"param", name + "_dtype"}};
            if (flat_.mapping.is_null()) flat_.mapping["dtype"] = {{"param", name + "_dtype"}, {"values", values}};
            for (size_t index = 0; index < types.size(); ++index)
                flat_.cases[index].routes[name + "_dtype"] = types[index].is_null() ? values[0] : types[index];
        }
        if (std::ranges::count(definition_["inputs"], name,
                               [](const Json& input) { return input["name"].get<std::string>(); }) > 0)
            types_.emplace_back(name, types);
        return rule;
    }

    /// The rank is a route, which selects the keys of the axes.
    static void add_axes(const std::string& pattern, const std::string& prefix, const Json& shape, Json& keys,
                         FlatCase& item, Json& rule) {
        Strings order;
        keys[prefix + "_ndim"] = shape.size();
        for (const Json& size : shape) {
            item.sizes[fmt::format("{}_d{}", prefix, order.size())] = size;
            order.push_back(fmt::format("{}_d{}", pattern, order.size()));
        }
        rule["route"]["param"] = pattern + "_ndim";
        rule["route"]["orders"][std::to_string(shape.size())] = order;
    }

    static void add_elements(const std::string& name, const Json& values, FlatCase& item) {
        for (size_t index = 0; index < values.size(); ++index)
            item.sizes[fmt::format("{}_v{}", name, index)] = values[index];
    }

    Json input_rule(const Json& declared, const Column& column) {
        const std::string name = declared["name"];
        const bool is_const = declared["is_const"];
        const std::string leader = is_const ? "" : leader_for(column);
        Json rule = leader.empty() ? Json{{"rule", "axes"}} : Json{{"rule", "sync_with"}, {"sync_with", leader}};
        for (size_t index = 0; index < column.size(); ++index) {
            FlatCase& item = flat_.cases[index];
            const Json& argument = column[index];
            if (declared["param_type"] == "OPTIONAL") item.routes[name + "_present"] = !argument.is_null();
            if (!leader.empty()) continue;
            if (argument.is_object()) add_axes(name, name, argument["shape"], item.routes, item, rule);
            if (is_const) add_elements(name, field(argument, "values"), item);
            if (!argument.is_array()) continue;
            item.routes[name + "_count"] = argument.size();
            for (size_t member = 0; member < argument.size(); ++member) {
                add_axes(name + "_{i}", fmt::format("{}_{}", name, member), argument[member]["shape"], item.sizes, item,
                         rule);
            }
        }
        if (declared["param_type"] == "OPTIONAL") rule["optional_param"] = name + "_present";
        if (is_const) rule["elements"] = name + "_v{k}";
        if (declared["param_type"] != "DYNAMIC" || !leader.empty()) return rule;
        return {{"rule", "list"}, {"count", {{"param", name + "_count"}, {"min", 1}, {"max", 50}}}, {"member", rule}};
    }

    Json attribute_rule(const std::string& name, const std::string& type) {
        const bool is_list = type.starts_with("list");
        // A case has these keys for itself.
        const std::string key = name == "path" || name == "key" || name == "shape" ? name + "_attr" : name;
        for (size_t index = 0; index < plans_.size(); ++index) {
            const Json& value = plans_[index]["attributes"][name];
            if (is_list) add_elements(name, value, flat_.cases[index]);
            if (!is_list) flat_.cases[index].routes[key] = value;
        }
        return {{is_list ? "elements" : "param", is_list ? name + "_v{k}" : key}, {"type", type}};
    }

    const Json& definition_;
    const Json& found_;
    const Json& plans_ = found_["cases"];
    Flattened flat_;
    std::vector<std::pair<std::string, Column>> shapes_;
    std::vector<std::pair<std::string, Column>> types_;
};

}  // namespace

Flattened flatten(const Json& definition, const Json& found) { return Flattener(definition, found).run(); }

}  // namespace asctune::whitebox
