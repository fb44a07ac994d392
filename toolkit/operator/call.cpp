#include "toolkit/operator/call.h"

#include <fmt/format.h>

#include <cmath>
#include <numeric>

namespace asctune::runner {
namespace {

using Type = ops::AttrDataType;

template <typename... Arguments>
[[noreturn]] void refuse(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    throw std::runtime_error(fmt::format(format, std::forward<Arguments>(arguments)...));
}

Json numbers_json(const Numbers& numbers, bool are_real) {
    return are_real ? Json(numbers) : Json(std::vector<int64_t>(numbers.begin(), numbers.end()));
}

Value parse_value(const ops::OpAttrDef& attribute, const Json& json) {
    if (attribute.type == Type::STRING && json.is_string()) return {.text = json};
    if (attribute.type == Type::FLOAT && (json == "inf" || json == "-inf" || json == "nan"))
        return {{std::stod(json.get<std::string>())}};
    Value value;
    bool fits = attribute.type != Type::STRING && (is_list(attribute) || !json.is_array());
    for (const Json& item : json.is_array() ? json : Json::array({json})) {
        fits &= item.is_boolean() || item.is_number_integer() || (item.is_number() && is_real(attribute));
        if (fits)
            value.numbers.push_back(item.is_boolean() ? static_cast<double>(item.get<bool>()) : item.get<double>());
    }
    if (!fits)
        refuse("the attribute {} is {}, but should look like {}", attribute.name, json.dump(),
               value_json(attribute, usual_value(attribute)).dump());
    return value;
}

std::vector<Value> parse_attributes(const Definition& definition, const Json& json) {
    for (const auto& [name, value] : json.items()) {
        if (std::ranges::count(definition.attributes, name, &ops::OpAttrDef::name) == 0) {
            refuse("{} has no attribute {}", definition.type, name);
        }
    }
    std::vector<Value> values;
    for (const ops::OpAttrDef& attribute : definition.attributes) {
        const bool is_given = !json.value(attribute.name, Json()).is_null();
        if (!is_given && attribute.option == ops::REQUIRED && !attribute.has_default) {
            refuse("the attribute {} is required; add it to the case's attrs", attribute.name);
        }
        values.push_back(is_given ? parse_value(attribute, json[attribute.name]) : usual_value(attribute));
    }
    return values;
}

/// Also gives the name of its type, if it is there.
Argument parse_argument(const ops::OpParamDef& declared, const Json& json, std::string& type) {
    Argument argument;
    for (const Json& tensor : json.is_object() ? Json::array({json}) : json) {
        const Operand& operand = argument.emplace_back(Operand{tensor.at("shape"), tensor.value("values", Numbers())});
        if (declared.values_are_read && static_cast<double>(operand.values.size()) != operand.elements()) {
            refuse("the host reads {0}, so the case's attrs must give its {1} values as \"{0}\"", declared.name,
                   operand.elements());
        }
        if (!type.empty() && type != tensor.at("dtype").get<std::string>())
            refuse("the members of {} differ in type", declared.name);
        type = tensor.at("dtype");
    }
    if (argument.empty() && declared.option != ops::OPTIONAL) refuse("the input {} is required", declared.name);
    if (argument.size() > 1 && declared.option != ops::DYNAMIC) refuse("the input {} is not a list", declared.name);
    return argument;
}

}  // namespace

double Operand::elements() const { return std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies()); }

bool is_list(const ops::OpAttrDef& attribute) { return attribute.type >= Type::LIST_INT; }
bool is_real(const ops::OpAttrDef& attribute) {
    return attribute.type == Type::FLOAT || attribute.type == Type::LIST_FLOAT;
}
bool is_real(ge::DataType type) { return std::string_view(info_of(type).name).find("float") != std::string::npos; }

Value usual_value(const ops::OpAttrDef& attribute) {
    if (attribute.has_default || attribute.type == Type::STRING) return {attribute.numbers, attribute.text};
    return {{is_real(attribute) ? 1.0 : 0.0}};
}

Json value_json(const ops::OpAttrDef& attribute, const Value& value) {
    if (attribute.type == Type::STRING) return value.text;
    // JSON has no number for these.
    if (attribute.type == Type::FLOAT && !std::isfinite(value.numbers.at(0)))
        return fmt::format("{}", value.numbers[0]);
    Json list = numbers_json(value.numbers, is_real(attribute));
    for (Json& item : list) {
        if (attribute.type == Type::BOOL || attribute.type == Type::LIST_BOOL) item = item != 0;
        if (is_real(attribute)) item = std::stod(fmt::format("{}", item.get<float>()));  // 1e-05, as it was written.
    }
    return is_list(attribute) ? list : list.at(0);
}

Json arguments_json(const std::vector<ops::OpParamDef>& declared, const std::vector<Argument>& arguments,
                    const gert::CompileTimeTensorDesc* types) {
    Json all = Json::array();
    for (size_t index = 0; index < arguments.size(); ++index) {
        Json members = Json::array();
        for (const Operand& operand : arguments[index]) {
            members.push_back(
                {{"shape", numbers_json(operand.shape, false)}, {"dtype", info_of(types[index].type).name}});
            if (declared[index].values_are_read)
                members.back()["values"] = numbers_json(operand.values, is_real(types[index].type));
        }
        all.push_back(declared[index].option == ops::DYNAMIC ? members : members.empty() ? Json() : members.front());
    }
    return all;
}

Json call_json(const Definition& definition, const Call& call) {
    const Combination& types = definition.combinations[call.combination];
    Json json{{"inputs", arguments_json(definition.inputs, call.inputs, types.data())}, {"attributes", Json::object()}};
    for (size_t index = 0; index < call.attributes.size(); ++index) {
        const ops::OpAttrDef& attribute = definition.attributes[index];
        json["attributes"][attribute.name] = value_json(attribute, call.attributes[index]);
    }
    for (size_t index = call.inputs.size(); index < types.size(); ++index)
        json["output_dtypes"].push_back(info_of(types[index].type).name);
    return json;
}

Call parse_call(const Definition& definition, const Json& json, const std::function<bool(const Call&)>& suits) {
    const Json& inputs = json.at("inputs");
    if (inputs.size() > definition.inputs.size()) {
        refuse("{} takes {} inputs, but the case has {}", definition.type, definition.inputs.size(), inputs.size());
    }
    Call call{.attributes = parse_attributes(definition, json.at("attributes"))};
    Strings types(definition.inputs.size());
    for (size_t index = 0; index < types.size(); ++index) {
        call.inputs.push_back(
            parse_argument(definition.inputs[index], index < inputs.size() ? inputs[index] : Json(), types[index]));
    }
    for (const Json& type : json.value("output_dtypes", Json())) types.push_back(type);
    std::optional<Call> first;
    for (; call.combination < definition.combinations.size(); ++call.combination) {
        const Combination& legal = definition.combinations[call.combination];
        const auto fits = [](const std::string& name, const auto& tensor) {
            return name.empty() || name == info_of(tensor.type).name;
        };
        if (std::ranges::mismatch(types, legal, fits).in1 != types.end()) continue;
        if (suits(call)) return call;
        if (!first) first = call;
    }
    std::erase(types, "");
    if (!first)
        refuse("the definition of {} has no combination of the types {}", definition.type, fmt::join(types, ", "));
    return *first;
}

}  // namespace asctune::runner
