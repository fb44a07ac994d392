#include "src/project/cases/case_writer.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "src/support/csv.h"

namespace asctune {
namespace {

std::string in_quotes(std::string_view text) {
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string number_text(double value, bool as_yaml) {
    if (std::isfinite(value)) {
        // YAML 1.1 takes an exponent for a number only after a point.
        const std::string digits = fmt::format("{}", value);
        return contains(digits, ".") ? digits : replace_all(digits, "e", ".0e");
    }
    const std::string name = std::isnan(value) ? "nan" : "inf";
    const std::string sign = value < 0 ? "-" : "";
    return as_yaml ? sign + "." + name : in_quotes(sign + name);
}

std::string per_input(const Case& test_case, const std::function<std::string(const TensorSpec&)>& text_of) {
    Strings arguments;
    for (const std::vector<TensorSpec>& argument : test_case.arguments()) {
        Strings members;
        std::ranges::transform(argument, std::back_inserter(members), text_of);
        arguments.push_back(argument.front().list < 0 ? members.front() : "[" + join(members, ", ") + "]");
    }
    return "[" + join(arguments, ", ") + "]";
}

const Strings& columns() {
    static const Strings kNames = words_in("operator case_id input_shape dtype attrs value_range note");
    return kNames;
}

Strings fields_of(const std::string& operator_name, const Case& test_case, bool as_yaml) {
    Strings attributes;
    for (const auto& [name, value] : test_case.attributes) {
        if (value.is_default) continue;
        const auto number = parse_number(value.argument);
        const bool is_special = number && !std::isfinite(*number);
        attributes.push_back(in_quotes(name) + ": " + (is_special ? number_text(*number, as_yaml) : value.json));
    }
    const auto text = [&](const std::string& plain) { return as_yaml ? in_quotes(plain) : plain; };
    const auto shape = [](const TensorSpec& input) {
        return input.present ? fmt::format("[{}]", fmt::join(input.shape, ", ")) : "null";
    };
    const auto range = [&](const TensorSpec& input) {
        return fmt::format("[{}, {}]", number_text(input.range.low, as_yaml), number_text(input.range.high, as_yaml));
    };
    return {text(operator_name),
            parse_number(test_case.id) ? test_case.id : text(test_case.id),
            per_input(test_case, shape),
            per_input(test_case, [](const TensorSpec& input) { return in_quotes(npu::name_of(input.dtype)); }),
            "{" + join(attributes, ", ") + "}",
            per_input(test_case, range),
            text(test_case.note)};
}

}  // namespace

std::string cases_csv_text(const std::string& operator_name, std::span<const Case> cases) {
    std::string text = csv_line(columns());
    for (const Case& test_case : cases) text += csv_line(fields_of(operator_name, test_case, false));
    return text;
}

std::string cases_yaml_text(const std::string& operator_name, std::span<const Case> cases) {
    std::string text = "cases:\n";
    for (const Case& test_case : cases) {
        const Strings fields = fields_of(operator_name, test_case, true);
        for (size_t i = 0; i < fields.size(); ++i)
            text += fmt::format("{} {}: {}\n", i == 0 ? "-" : " ", columns()[i], fields[i]);
    }
    return text;
}

}  // namespace asctune
