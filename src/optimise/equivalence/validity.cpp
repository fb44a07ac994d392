#include "src/optimise/equivalence/validity.h"

#include "src/project/cases/unusual_values.h"
#include "src/project/placeholders.h"
#include "src/source/constraint.h"
#include "src/support/error.h"

namespace asctune {
namespace {

constexpr auto kKey = "tune.valid";

double value_of(const std::string& name, const Case& input) {
    constexpr std::string_view kFinite = "finite";
    if (name.starts_with(kFinite)) {
        const size_t index = std::stoul(name.substr(kFinite.size()));
        const bool has_finite_fills =
            !input.variation || std::ranges::all_of(input.variation->fills, is_finite, &Variation::Fill::data);
        return has_finite_fills && (index >= input.inputs.size() || is_finite(input.inputs[index])) ? 1 : 0;
    }
    const std::string text = lower(expand("{" + name + "}", {.test_case = &input}));
    if (const auto number = parse_number(text == "true" ? "1" : text == "false" ? "0" : text)) return *number;
    throw InputError("asctune.toml: {}: {} is `{}` in case {}, which is not a number", kKey, name, text, input.id);
}

bool meets(const std::string& expression, const Case& input) {
    static const std::regex kName(R"(\{?\b(attr\.\w+|dim\d{1,4}_-?\d+|(?:numel|rows|rank|finite)\d{1,4})\b\}?)");
    std::string numbers;
    auto rest = expression.begin();
    for (std::sregex_iterator match(expression.begin(), expression.end(), kName), end; match != end; ++match) {
        numbers += fmt::format("{}({})", match->prefix().str(), value_of(match->str(1), input));
        rest = (*match)[0].second;
    }
    return satisfies(numbers.append(rest, expression.end()), {},
                     {kKey, expression, "dimN_K, rowsN, numelN, rankN, attr.NAME or finiteN"});
}

}  // namespace

bool is_valid(const Case& input, const TuneConfig& tune) {
    return std::ranges::all_of(tune.valid, [&](const std::string& expression) { return meets(expression, input); });
}

void require_valid_cases(const Project& project) {
    for (const Case& listed : project.cases) {
        for (const std::string& expression : project.config.tune.valid) {
            if (meets(expression, listed)) continue;
            throw InputError("asctune.toml: {} has `{}`, which case {} ({}) does not meet; widen it, or drop the case",
                             kKey, expression, listed.id, listed.shapes());
        }
    }
}

}  // namespace asctune
