#include "src/workflows/whitebox/parameters.h"

#include <random>

#include "src/project/cases/call.h"

namespace asctune::whitebox {
namespace {

Json lists_in(const Json& object) {
    Json lists = Json::object();
    for (const auto& [name, values] : object.items()) {
        if (values.is_array() && !values.empty() && name != "group_tilingkeys") lists[name] = values;
    }
    return lists;
}

/// They stand in the group itself, or under `group_dims`.
Json group_dimensions(const Json& group) {
    Json dimensions = lists_in(group);
    dimensions.update(lists_in(field(group, "group_dims")));
    return dimensions;
}

void set_dimension(Json& item, const std::string& name, const Json& value) {
    item.update(value.is_object() ? value : Json{{name, value}});
}

/// std::shuffle differs between libraries.
Json shuffled(Json list, uint64_t seed) {
    std::mt19937_64 random(seed);
    for (size_t left = list.size(); left > 1; --left) std::swap(list[left - 1], list[random() % left]);
    return list;
}

/// The values of a group's dimensions, paired by position.
Json pool_of(const Json& group) {
    const Json dimensions = group_dimensions(group);
    size_t count = dimensions.empty() ? 1 : SIZE_MAX;
    for (const Json& values : dimensions) count = std::min(count, values.size());
    Json pool(count, Json::object());
    for (const auto& [name, values] : dimensions.items()) {
        const Json order = shuffled(values, seed_from(name));
        for (size_t index = 0; index < count; ++index) set_dimension(pool[index], name, order[index]);
    }
    return pool;
}

std::vector<Json> combinations_of(const Json& entry, size_t most) {
    constexpr size_t kDrawsForEach = 30;
    const Json dimensions = lists_in(entry);
    std::mt19937_64 random(dimensions.size());
    std::vector<Json> distinct;
    for (size_t draw = 0; draw < kDrawsForEach * most && distinct.size() < most; ++draw) {
        Json item = Json::object();
        for (const auto& [name, values] : dimensions.items())
            set_dimension(item, name, values[random() % values.size()]);
        if (std::ranges::count(distinct, item) == 0) distinct.push_back(item);
    }
    return distinct;
}

}  // namespace

std::string dtype_parameter(const Json& definition) {
    const Json& tensors = field(definition, "dtype_tensors");
    return tensors.empty() ? "dtype" : tensors.at(0).at("param").get<std::string>();
}

std::vector<Parameter> parameters_of(const Json& definition) {
    using Kind = Parameter::Kind;
    std::vector<Parameter> parameters;
    const auto add = [&](const std::string& name, const Json& values, Kind kind) {
        auto known = std::ranges::find(parameters, name, &Parameter::name);
        if (known == parameters.end()) known = parameters.insert(known, {name, kind});
        // One value in an entry selects a branch, unless other entries show the parameter to be a size.
        if (kind == Kind::single && known->kind == Kind::route) known->kind = kind;
        for (const Json& value : values) {
            const Json keys = value.is_object() ? value : Json{{name, 0}};
            for (const auto& [key, unused] : keys.items()) {
                if (std::ranges::count(known->keys, key) == 0) known->keys.push_back(key);
            }
        }
    };
    for (const Json& group : field(definition, "groups")) {
        const Json dimensions = group_dimensions(group);
        for (const auto& [name, values] : dimensions.items()) add(name, values, Kind::group);
    }
    for (const Json& group : field(definition, "groups")) {
        for (const Json& entries : field(group, "per_dtype")) {
            for (const Json& entry : members_of(entries)) {
                const Json dimensions = lists_in(entry);
                for (const auto& [name, values] : dimensions.items()) {
                    const bool is_size = values.size() > 1 && values[0].is_number_integer();
                    add(name, values, values[0].is_object() ? Kind::compound : is_size ? Kind::single : Kind::route);
                }
            }
        }
    }
    return parameters;
}

Json sample_cases(const Json& definition) {
    constexpr size_t kWanted = 100;
    constexpr size_t kMostForEntry = 10;
    size_t entries = 0;
    for (const Json& group : definition.at("groups")) {
        for (const Json& of_dtype : group.at("per_dtype")) entries += members_of(of_dtype).size();
    }
    const size_t cap = std::clamp<size_t>(kWanted / std::max<size_t>(entries, 1), 1, kMostForEntry);
    Json cases = Json::array();
    std::set<std::string> seen;
    for (const Json& group : definition["groups"]) {
        const Json pool = shuffled(pool_of(group), cases.size());
        size_t next = 0;
        for (const auto& [dtype, of_dtype] : group["per_dtype"].items()) {
            for (const Json& entry : members_of(of_dtype)) {
                for (const Json& combination : combinations_of(entry, cap)) {
                    Json item{{"_group", group.at("id")},
                              {dtype_parameter(definition), dtype},
                              {"path", field(entry, "path")},
                              {"key", field(entry, "key")}};
                    item.update(combination);
                    item.update(pool[next++ % pool.size()]);
                    if (seen.insert(to_text(item)).second) cases.push_back(item);
                }
            }
        }
    }
    return cases;
}

}  // namespace asctune::whitebox
