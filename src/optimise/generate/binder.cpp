#include "src/optimise/generate/binder.h"

#include "src/optimise/equivalence/overlap.h"
#include "src/optimise/equivalence/pins.h"
#include "src/optimise/generate/print/scalar_code.h"

namespace asctune {
namespace {

using Kind = LaunchValue::Kind;
using Source = Quantity::Source;

double value_of(const Observation& observation, size_t quantity) { return observation.notes.value_of(quantity); }

/// A scalar of a 16-bit instruction has been rounded on its way there.
bool is_same_scalar(double host, double device, DType type) {
    const double rounding = type == DType::f16 ? 0x1p-11 : type == DType::bf16 ? 0x1p-8 : 0;
    return host == device || std::abs(host - device) <= rounding * std::abs(host) ||
           (std::isnan(host) && std::isnan(device));
}

/// The ways in which a size may follow from the host's integers, the simplest first.
struct Arithmetic {
    const char* pattern;
    size_t operands;
    double (*value)(double a, double b, double c);
};
constexpr auto kArithmetic = std::to_array<Arithmetic>({
    {"{}", 1, [](double a, double, double) { return a; }},
    {"{} * {}", 2, [](double a, double b, double) { return a * b; }},
    {"{} / {}", 2, [](double a, double b, double) { return a / b; }},
    {"{} / 2", 1, [](double a, double, double) { return a / 2; }},
    {"{} * {} * {}", 3, [](double a, double b, double c) { return a * b * c; }},
    {"{} * {} / 2", 2, [](double a, double b, double) { return a * b / 2; }},
    {"{} / {} / {}", 3, [](double a, double b, double c) { return a / b / c; }},
});

}  // namespace

Binder::Binder(const BindingContext& context, std::vector<Readings> group)
    : site_(context.site), group_(std::move(group)), declared_(context.declared), syntax_(context.syntax) {
    for (Readings& evidence : group_) std::ranges::stable_sort(evidence.template_matches, {}, &TemplateMatch::misfit);
    // The largest has the fewest readings, so it goes first and rules out most.
    std::ranges::stable_sort(group_, std::greater(), [](const Readings& evidence) {
        return evidence.template_matches.front().largest_tensor();
    });
    branch_.template_match = group_.front().template_matches.front();
    branch_.example = group_.front().observation->notes;
    for (const Readings& evidence : group_) launches_.push_back(&evidence.observation->notes);
}

std::vector<size_t> Binder::quantities(Kind kind, const std::string& for_argument) const {
    std::vector<size_t> found;
    for (size_t id = 0; id < site_.quantities.size(); ++id) {
        const bool is_wanted =
            !declared_.contains(for_argument) || declared_.at(for_argument) == site_.quantities[id].expression;
        if (is_wanted && is_always(id, kind, launches_)) found.push_back(id);
    }
    return found;
}

bool Binder::offer(std::map<std::string, HostExpression>& bound, const std::string& name,
                   const HostExpression& expression, const Test& test) {
    const auto passes = [&](const Readings& evidence) {
        return std::ranges::any_of(evidence.template_matches, [&](const TemplateMatch& template_match) {
            return test(*evidence.observation, template_match);
        });
    };
    if (!std::ranges::all_of(group_, passes)) return false;
    for (Readings& evidence : group_)
        std::erase_if(evidence.template_matches, [&](const TemplateMatch& template_match) {
            return !test(*evidence.observation, template_match);
        });
    bound[name] = expression;
    return true;
}

bool Binder::bind_tensor(size_t index) {
    const std::string name = branch_.template_match.tensors[index].first;
    const auto by_pointer = [&](size_t id) {
        return offer(branch_.arguments, name, {"{}", {id}},
                     [&](const Observation& observation, const TemplateMatch& template_match) {
                         return value_of(observation, id) == template_match.tensors[index].second.buffer &&
                                observation.notes.values.at(id).offset == 0;
                     });
    };
    const auto by_type_name = [&](size_t id) {
        return offer(branch_.types, name, {"{}", {id}},
                     [&](const Observation& observation, const TemplateMatch& template_match) {
                         return value_of(observation, id) ==
                                static_cast<int>(template_match.tensors[index].second.type);
                     });
    };
    if (std::ranges::none_of(quantities(Kind::buffer, name), by_pointer)) return false;
    const DType type = group_.front().template_matches.front().tensors[index].second.type;
    return std::ranges::any_of(quantities(Kind::type), by_type_name) ||
           offer(branch_.types, name, {type_name(type)}, [&](const Observation&, const TemplateMatch& template_match) {
               return template_match.tensors[index].second.type == type;
           });
}

bool Binder::bind_size(const std::string& name) {
    const auto by_number = [&](double number) {
        return offer(branch_.arguments, name, {fmt::format("{}", static_cast<int64_t>(number))},
                     [&](const Observation&, const TemplateMatch& template_match) {
                         return template_match.sizes.at(name) == number;
                     });
    };
    if (declared_.contains(name) && parse_number(declared_.at(name)))
        return by_number(parse_number(declared_.at(name)).value_or(0));
    if (!declared_.contains(name) && by_number(1)) return true;
    constexpr size_t kMostIntegers = 40;
    std::vector<size_t> integers = quantities(Kind::integer, name);
    integers.resize(std::min(integers.size(), kMostIntegers));
    for (const Arithmetic& arithmetic : kArithmetic) {
        const auto combinations = static_cast<size_t>(std::pow(integers.size(), arithmetic.operands));
        for (size_t combination = 0; combination < combinations; ++combination) {
            std::vector<size_t> ids(arithmetic.operands);
            for (size_t i = ids.size(), rest = combination; i > 0; --i, rest /= integers.size())
                ids[i - 1] = integers[rest % integers.size()];
            const auto test = [&](const Observation& observation, const TemplateMatch& template_match) {
                const auto operand = [&](size_t i) { return i < ids.size() ? value_of(observation, ids[i]) : 0; };
                return arithmetic.value(operand(0), operand(1), operand(2)) == template_match.sizes.at(name);
            };
            if (offer(branch_.arguments, name, {arithmetic.pattern, ids}, test)) return true;
        }
        if (declared_.contains(name)) return false;
    }
    return by_number(group_.front().template_matches.front().sizes.at(name));
}

bool Binder::bind_scalar(const std::string& name) {
    const bool on_integers = branch_.template_match.on_integers() && branch_.template_match.name != "graph";
    const Kind kind = on_integers ? Kind::integer : Kind::real;
    const auto by = [&](const HostExpression& expression, const std::function<double(const Observation&)>& value) {
        return offer(branch_.arguments, name, expression,
                     [&](const Observation& observation, const TemplateMatch& template_match) {
                         return is_same_scalar(value(observation), template_match.scalars.at(name),
                                               template_match.tensors.front().second.type);
                     });
    };
    const auto by_quantity = [&](size_t id) {
        const bool changes = values_of(id, launches_).size() > 1;
        return (changes || site_.quantities[id].source <= Source::field) &&
               by({"{}", {id}}, [&](const Observation& observation) { return value_of(observation, id); });
    };
    if (std::ranges::any_of(quantities(kind, name), by_quantity)) return true;
    // A tiny number explains the outputs no better than 0 does, but the kernel spells it out for a reason.
    std::map<double, double> misfits;
    for (const Readings& evidence : group_) {
        for (const TemplateMatch& template_match : evidence.template_matches) {
            if (!std::isnan(template_match.scalars.at(name)))
                misfits[template_match.scalars.at(name)] += template_match.misfit;
        }
    }
    std::vector<std::pair<double, double>> numbers(misfits.rbegin(), misfits.rend());
    std::ranges::stable_sort(numbers, {}, [](const auto& entry) { return std::pair(entry.first == 0, entry.second); });
    return !declared_.contains(name) && std::ranges::any_of(numbers, [&](const auto& entry) {
        return by({on_integers ? fmt::format("{}", static_cast<int64_t>(entry.first)) : float_literal(entry.first)},
                  [&](const Observation&) { return entry.first; });
    });
}

HostExpression Binder::bytes_of(size_t tensor) const {
    const HostExpression& type = branch_.types.at(branch_.template_match.tensors[tensor].first);
    HostExpression bytes{"sizeof(" + type.pattern + ")", type.quantities};
    const generator::Expr elements = branch_.template_match.graph.tensors[tensor].elements();
    const Strings parts = split(host_code(elements, [](generator::Expr symbol) { return "@" + symbol->name + "@"; })
                                    .within(generator::Code::Level::product),
                                "@");
    bytes.pattern += " * ";
    for (size_t i = 0; i < parts.size(); ++i) {
        const HostExpression part = i % 2 == 0 ? HostExpression{parts[i]} : branch_.arguments.at(parts[i]);
        bytes.pattern += i % 2 == 1 && contains(part.pattern, " ") ? "(" + part.pattern + ")" : part.pattern;
        std::ranges::copy(part.quantities, std::back_inserter(bytes.quantities));
    }
    bytes.pattern = std::regex_replace(bytes.pattern, std::regex(R"( \* 1(?![0-9]))"), "");
    return bytes;
}

bool Binder::add_condition() {
    Pinning pinning;
    // Types are pinned even where they are bound, as kernels are generated for the width of their elements.
    for (const auto& [name, expression] : branch_.arguments)
        pinning.known.insert(expression.quantities.begin(), expression.quantities.end());
    std::optional<Condition> pins = pins_for(site_, launches_, pinning, syntax_, opaque_);
    if (!pins) return false;
    branch_.condition = std::move(*pins);
    std::vector<Region> regions;
    for (size_t index = 0; index < branch_.template_match.tensors.size(); ++index) {
        const size_t pointer = branch_.arguments.at(branch_.template_match.tensors[index].first).quantities.front();
        if (std::ranges::count(regions, pointer, &Region::pointer) == 0)
            regions.push_back({pointer, bytes_of(index),
                               branch_.template_match.graph.tensors[index].role == generator::Tensor::Role::output});
    }
    branch_.condition.push_back(apart(regions, launches_));
    return true;
}

bool Binder::bind() {
    const TemplateMatch& template_match = branch_.template_match;
    for (size_t index = 0; index < template_match.tensors.size() && unbound_.empty(); ++index) {
        if (!bind_tensor(index)) unbound_ = template_match.tensors[index].first;
    }
    for (const auto& [name, size] : template_match.sizes) {
        if (unbound_.empty() && !bind_size(name)) unbound_ = name;
    }
    for (const auto& [name, scalar] : template_match.scalars) {
        if (unbound_.empty() && !bind_scalar(name)) unbound_ = name;
    }
    branch_.template_match = group_.front().template_matches.front();
    for (const Readings& evidence : group_) branch_.examples.push_back(evidence.template_matches.front().symbols());
    return unbound_.empty() && add_condition();
}

Phrase Binder::problem() const {
    const std::string& name = branch_.template_match.name;
    if (!opaque_.empty()) {
        return phrase("it computes {}, but the launch also passes `{}`, which no condition can pin",
                      "计算与 {} 一致，但启动还传入了 `{}`，无法用条件固定", name, opaque_);
    }
    if (declared_.contains(unbound_)) {
        return phrase("it computes {}, but `{}` is not its `{}` in every case",
                      "计算与 {0} 一致，但 `{1}` 并非在每个 case 中都等于其 `{2}`", name, declared_.at(unbound_),
                      unbound_);
    }
    return phrase("it computes {0}, but nothing at the launch gives its `{1}`; set tune.bindings.{1} in asctune.toml",
                  "计算与 {0} 一致，但启动处找不到其 `{1}`；请在 asctune.toml 中设置 tune.bindings.{1}", name,
                  unbound_);
}

}  // namespace asctune
