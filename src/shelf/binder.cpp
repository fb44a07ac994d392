#include "src/shelf/binder.h"

#include "src/shelf/formula_code.h"

namespace asctune {
namespace {

using Kind = Noted::Kind;
using Source = Quantity::Source;

double value_of(const Observation& observation, size_t quantity) {
    return observation.notes.contains(quantity) ? observation.notes.at(quantity).value : std::nan("");
}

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

Binder::Binder(const Site& site, std::vector<Evidence> group, const ArgumentBindings& declared)
    : site_(site), group_(std::move(group)), declared_(declared) {
    for (Evidence& evidence : group_) std::ranges::stable_sort(evidence.readings, {}, &Reading::misfit);
    // The largest has the fewest readings, so it goes first and rules out most.
    std::ranges::stable_sort(group_, std::greater(), [](const Evidence& evidence) {
        return evidence.readings.front().tensors[1].second.elements;
    });
    branch_.reading = group_.front().readings.front();
}

std::vector<size_t> Binder::quantities(Kind kind, const std::string& for_argument) const {
    std::vector<size_t> found;
    for (size_t id = 0; id < site_.quantities.size(); ++id) {
        const auto is_noted = [&](const Evidence& evidence) {
            return evidence.observation->notes.contains(id) && evidence.observation->notes.at(id).kind == kind;
        };
        const bool is_wanted =
            !declared_.contains(for_argument) || declared_.at(for_argument) == site_.quantities[id].expression;
        if (is_wanted && std::ranges::all_of(group_, is_noted)) found.push_back(id);
    }
    return found;
}

std::set<double> Binder::values_of(size_t quantity) const {
    std::set<double> values;
    for (const Evidence& evidence : group_) {
        const double value = value_of(*evidence.observation, quantity);
        values.insert(std::isnan(value) ? std::numeric_limits<double>::max() : value);
    }
    return values;
}

bool Binder::offer(std::map<std::string, HostExpression>& bound, const std::string& name,
                   const HostExpression& expression, const Test& test) {
    const auto passes = [&](const Evidence& evidence) {
        return std::ranges::any_of(evidence.readings,
                                   [&](const Reading& reading) { return test(*evidence.observation, reading); });
    };
    if (!std::ranges::all_of(group_, passes)) return false;
    for (Evidence& evidence : group_)
        std::erase_if(evidence.readings, [&](const Reading& reading) { return !test(*evidence.observation, reading); });
    bound[name] = expression;
    return true;
}

bool Binder::bind_tensor(size_t index) {
    const std::string name = branch_.reading.tensors[index].first;
    const auto by_pointer = [&](size_t id) {
        return offer(branch_.arguments, name, {"{}", {id}},
                     [&](const Observation& observation, const Reading& reading) {
                         return value_of(observation, id) == reading.tensors[index].second.buffer;
                     });
    };
    const auto by_type_name = [&](size_t id) {
        return offer(branch_.types, name, {"{}", {id}, Kind::type},
                     [&](const Observation& observation, const Reading& reading) {
                         return value_of(observation, id) == static_cast<int>(reading.tensors[index].second.type);
                     });
    };
    if (std::ranges::none_of(quantities(Kind::buffer, name), by_pointer)) return false;
    const DType type = group_.front().readings.front().tensors[index].second.type;
    return std::ranges::any_of(quantities(Kind::type), by_type_name) ||
           offer(branch_.types, name, {type_name(type)}, [&](const Observation&, const Reading& reading) {
               return reading.tensors[index].second.type == type;
           });
}

bool Binder::bind_size(const std::string& name) {
    const auto by_number = [&](double number) {
        return offer(branch_.arguments, name, {fmt::format("{}", static_cast<int64_t>(number))},
                     [&](const Observation&, const Reading& reading) { return reading.sizes.at(name) == number; });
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
            const auto test = [&](const Observation& observation, const Reading& reading) {
                const auto operand = [&](size_t i) { return i < ids.size() ? value_of(observation, ids[i]) : 0; };
                return arithmetic.value(operand(0), operand(1), operand(2)) == reading.sizes.at(name);
            };
            if (offer(branch_.arguments, name, {arithmetic.pattern, ids}, test)) return true;
        }
        if (declared_.contains(name)) return false;
    }
    return by_number(group_.front().readings.front().sizes.at(name));
}

bool Binder::bind_scalar(const std::string& name) {
    const bool on_integers = branch_.reading.on_integers();
    const Kind kind = on_integers ? Kind::integer : Kind::real;
    const auto by = [&](const HostExpression& expression, const std::function<double(const Observation&)>& value) {
        return offer(branch_.arguments, name, expression, [&](const Observation& observation, const Reading& reading) {
            return is_same_scalar(value(observation), reading.scalars.at(name), reading.tensors.front().second.type);
        });
    };
    const auto by_quantity = [&](size_t id) {
        const bool changes = values_of(id).size() > 1;
        return (changes || site_.quantities[id].source <= Source::field) &&
               by({"{}", {id}, kind}, [&](const Observation& observation) { return value_of(observation, id); });
    };
    if (std::ranges::any_of(quantities(kind, name), by_quantity)) return true;
    // A tiny number explains the outputs no better than 0 does, but the kernel spells it out for a reason.
    std::map<double, double> misfits;
    for (const Evidence& evidence : group_) {
        for (const Reading& reading : evidence.readings) {
            if (!std::isnan(reading.scalars.at(name))) misfits[reading.scalars.at(name)] += reading.misfit;
        }
    }
    std::vector<std::pair<double, double>> numbers(misfits.rbegin(), misfits.rend());
    std::ranges::stable_sort(numbers, {}, [](const auto& entry) { return std::pair(entry.first == 0, entry.second); });
    return !declared_.contains(name) && std::ranges::any_of(numbers, [&](const auto& entry) {
        return by({on_integers ? fmt::format("{}", static_cast<int64_t>(entry.first)) : float_literal(entry.first)},
                  [&](const Observation&) { return entry.first; });
    });
}

bool Binder::is_used(size_t quantity) const {
    const auto uses = [&](const auto& entry) { return std::ranges::count(entry.second.quantities, quantity) > 0; };
    return std::ranges::any_of(branch_.arguments, uses) || std::ranges::any_of(branch_.types, uses);
}

void Binder::allow_only(size_t quantity, const std::set<double>& values) {
    const Kind kind = group_.front().observation->notes.at(quantity).kind;
    Strings parts;
    for (const double value : values) {
        parts.push_back(kind == Kind::type
                            ? type_name(static_cast<DType>(value))
                            : "{0} == " + (kind == Kind::real ? float_literal(value)
                                                              : fmt::format("{}", static_cast<int64_t>(value))));
    }
    if (kind == Kind::type) {
        branch_.type_guards.push_back({"kIsOneOf<{}, " + join(parts, ", ") + ">", {quantity}, kind});
    } else {
        branch_.guards.push_back(
            {parts.size() == 1 ? parts.front() : "(" + join(parts, " || ") + ")", {quantity}, kind});
    }
    tests_.emplace_back(
        [=](const Observation& observation) { return values.contains(value_of(observation, quantity)); });
}

void Binder::add_guards() {
    const Source reaching = group_.front().observation->reads_more ? Source::field : Source::template_argument;
    for (const Kind kind : {Kind::type, Kind::integer, Kind::real}) {
        const std::vector<size_t> all = quantities(kind);
        for (const size_t id : all) {
            const Source source = site_.quantities[id].source;
            if (source == Source::declared || (source > reaching && !is_used(id))) continue;
            const std::set<double> values = values_of(id);
            if (kind == Kind::type || values.size() == 1 || (kind == Kind::real && site_.compares_floats)) {
                allow_only(id, values);
                continue;
            }
            // Of two that were always equal, the kernel may use the one that we did not bind.
            const auto twin = std::ranges::find_if(all, [&](size_t other) {
                return is_used(other) && std::ranges::all_of(group_, [&](const Evidence& evidence) {
                           return value_of(*evidence.observation, id) == value_of(*evidence.observation, other);
                       });
            });
            if (twin == all.end() || is_used(id)) continue;
            branch_.guards.push_back({"{} == {}", {id, *twin}, kind});
            tests_.emplace_back([id, other = *twin](const Observation& observation) {
                return value_of(observation, id) == value_of(observation, other);
            });
        }
    }
}

bool Binder::bind() {
    const Reading& reading = branch_.reading;
    for (size_t index = 0; index < reading.tensors.size() && unbound_.empty(); ++index) {
        if (!bind_tensor(index)) unbound_ = reading.tensors[index].first;
    }
    for (const auto& [name, size] : reading.sizes) {
        if (unbound_.empty() && !bind_size(name)) unbound_ = name;
    }
    for (const auto& [name, scalar] : reading.scalars) {
        if (unbound_.empty() && !bind_scalar(name)) unbound_ = name;
    }
    if (unbound_.empty()) add_guards();
    return unbound_.empty();
}

Phrase Binder::problem() const {
    const std::string& name = branch_.reading.name;
    if (declared_.contains(unbound_)) {
        return phrase("it computes {}, but `{}` is not its `{}` in every case",
                      "计算与 {0} 一致，但 `{1}` 并非在每个 case 中都等于其 `{2}`", name, declared_.at(unbound_),
                      unbound_);
    }
    return phrase("it computes {0}, but nothing at the launch gives its `{1}`; set tune.bindings.{1} in asctune.toml",
                  "计算与 {0} 一致，但启动处找不到其 `{1}`；请在 asctune.toml 中设置 tune.bindings.{1}", name,
                  unbound_);
}

bool Binder::admits(const Observation& observation) const {
    return std::ranges::all_of(tests_, [&](const auto& test) { return test(observation); });
}

}  // namespace asctune
