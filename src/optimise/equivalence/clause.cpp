#include "src/optimise/equivalence/clause.h"

#include <fmt/args.h>

#include "npu/record/record.h"

namespace asctune {

using Kind = LaunchValue::Kind;

std::string HostExpression::text(const std::function<std::string(size_t)>& name_of) const {
    fmt::dynamic_format_arg_store<fmt::format_context> names;
    for (const size_t quantity : quantities) names.push_back(name_of(quantity));
    return fmt::vformat(pattern, names);
}

bool holds(const Condition& condition, const LaunchValues& notes) {
    return std::ranges::all_of(condition, [&](const Clause& clause) { return clause.holds(notes); });
}

void add_clause(Condition& condition, Clause clause) {
    const auto is_same = [&](const Clause& known) {
        return known.pattern == clause.pattern && known.quantities == clause.quantities;
    };
    if (std::ranges::none_of(condition, is_same)) condition.push_back(std::move(clause));
}

std::string text_at(const LaunchScope& site, const Condition& condition, const Launches& launches) {
    const auto name_of = [&](size_t id) {
        const Quantity& quantity = site.quantities[id];
        const Kind kind = launches.front()->values.at(id).kind;
        if (quantity.is_plain || kind == Kind::type || kind == Kind::buffer) return quantity.as_operand();
        return fmt::format("static_cast<{}>({})", kind == Kind::real ? "float" : "int64_t", quantity.expression);
    };
    Strings parts;
    for (const Clause& clause : condition) parts.push_back(clause.text(name_of));
    return join(parts, " && ");
}

Clause one_of(size_t quantity, Kind kind, const std::set<double>& values) {
    Strings parts;
    for (const double value : values) {
        parts.push_back(kind == Kind::type   ? type_name(static_cast<npu::DType>(value))
                        : kind == Kind::real ? "{0} == " + float_literal(value)
                                             : fmt::format("{{0}} == {}", static_cast<int64_t>(value)));
    }
    const std::string pattern = kind == Kind::type  ? "asctune_shelf::kIsOneOf<{}, " + join(parts, ", ") + ">"
                                : parts.size() == 1 ? parts.front()
                                                    : "(" + join(parts, " || ") + ")";
    return {{pattern, {quantity}},
            [=](const LaunchValues& notes) { return values.contains(notes.value_of(quantity)); },
            kind == Kind::type};
}

Clause equal(size_t one, size_t other) {
    return {{"{} == {}", {one, other}},
            [=](const LaunchValues& notes) { return are_always_equal(one, other, {&notes}); }};
}

Clause null_or_not(size_t pointer, bool is_null) {
    return {{is_null ? "{} == nullptr" : "{} != nullptr", {pointer}},
            [=](const LaunchValues& notes) { return (notes.value_of(pointer) == npu::kNullPointer) == is_null; }};
}

Clause at_most(const std::vector<size_t>& factors, int64_t bound) {
    return {{fmt::format("{} <= {}", factors.size() == 1 ? "{}" : "static_cast<int64_t>({}) * {}", bound), factors},
            [=](const LaunchValues& notes) {
                double product = 1;
                for (const size_t factor : factors) product *= notes.value_of(factor);
                return product <= static_cast<double>(bound);
            }};
}

std::string type_name(npu::DType type) {
    if (type == npu::DType::f16) return "half";
    if (type == npu::DType::f32) return "float";
    return type == npu::DType::boolean ? "bool" : std::string(npu::name_of(type)) + "_t";
}

std::string float_literal(double value) {
    if (std::isnan(value)) return R"(__builtin_nanf(""))";
    if (std::isinf(value)) return value > 0 ? "__builtin_inff()" : "-__builtin_inff()";
    const std::string digits = fmt::format("{}", static_cast<float>(value));
    return digits + (digits.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

}  // namespace asctune
