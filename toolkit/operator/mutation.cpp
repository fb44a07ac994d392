#include "toolkit/operator/mutation.h"

#include <cmath>
#include <numeric>

namespace asctune::runner {
namespace {

using Type = ops::AttrDataType;

constexpr size_t kMostMembers = 50;
constexpr size_t kMostValues = 32;

bool holds_data(const ops::OpParamDef& input) { return !input.values_are_read && !input.is_scalar; }

/// A scalar holds data too once it has been given a larger shape, as a graph may do.
bool holds_data(const ops::OpParamDef& input, const Operand& operand) {
    return holds_data(input) || (!input.values_are_read && operand.elements() != 1);
}

/// Calls `visit` with each tensor whose shape is free.
template <typename AnyCall, typename Visit>
void for_data(const Definition& definition, AnyCall& call, Visit visit) {
    for (size_t input = 0; input < call.inputs.size(); ++input) {
        for (auto& operand : call.inputs[input]) {
            if (holds_data(definition.inputs[input], operand)) visit(operand);
        }
    }
}

Numbers leading_shape(const Definition& definition, const Call& call) {
    std::optional<Numbers> shape;
    for_data(definition, call, [&](const Operand& operand) { shape = shape.value_or(operand.shape); });
    return shape.value_or(Numbers{1});
}

int oddity_of(const Numbers& shape, const Numbers& lead) {
    int oddity = (shape.empty() ? 1 : 0) + (std::ranges::count(shape, 0) > 0 ? 8 : 0);
    if (shape == lead) return oddity;
    // A shape that broadcasts to the first is less odd than one that the first broadcasts to, or that is unrelated.
    int relation = shape.size() > lead.size() ? 3 : 2;
    for (size_t axis = 1; axis <= std::min(shape.size(), lead.size()); ++axis) {
        const double own = shape[shape.size() - axis];
        const double other = lead[lead.size() - axis];
        if (own != other && own != 1) relation = std::max(relation, other == 1 ? 3 : kUnrelated);
    }
    return oddity + relation;
}

void add_plainer_numbers(Call& call, Numbers& numbers, std::vector<Call>& plainer) {
    for (double& number : numbers) {
        const double original = number;
        for (const double nearer : {0.0, 1.0, std::trunc(original / 2), original - std::copysign(1.0, original)}) {
            number = nearer;
            if (std::abs(nearer) < std::abs(original)) plainer.push_back(call);
        }
        number = original;
    }
}

}  // namespace

int shape_oddity(const Definition& definition, const Call& call) {
    int oddity = 0;
    const Numbers lead = leading_shape(definition, call);
    for_data(definition, call, [&](const Operand& operand) { oddity += oddity_of(operand.shape, lead); });
    for (size_t input = 0; input < call.inputs.size(); ++input) {
        for (const Operand& operand : call.inputs[input])
            oddity += definition.inputs[input].is_scalar && operand.elements() != 1 ? kUnrelated : 0;
    }
    return oddity;
}

Cost cost_of(const Definition& definition, const Call& call, const Plan& plan) {
    Cost cost{shape_oddity(definition, call), 0};
    const auto add_numbers = [&](const Numbers& numbers) {
        for (const double number : numbers) cost.second += (1 + std::min(std::abs(number), kMostElements)) / 1024;
    };
    for (const std::vector<Argument>* side : {&call.inputs, &plan.outputs}) {
        for (const Argument& argument : *side) {
            for (const Operand& operand : argument) {
                cost.second += operand.elements() + static_cast<double>(operand.shape.size()) / 16;
                cost.first += operand.elements() == 0 ? 2 : 0;
                add_numbers(operand.values);
            }
        }
    }
    for (size_t index = 0; index < call.attributes.size(); ++index) {
        const ops::OpAttrDef& attribute = definition.attributes[index];
        const bool is_count = attribute.name == "N";
        if (call.attributes[index] != usual_value(attribute) && !is_count) ++cost.first;
        add_numbers(call.attributes[index].numbers);
    }
    return cost;
}

std::vector<Axis> axes_of(const Definition& definition, const Call& call) {
    std::vector<Axis> axes;
    for (size_t input = 0; input < call.inputs.size(); ++input) {
        for (size_t member = 0; holds_data(definition.inputs[input]) && member < call.inputs[input].size(); ++member) {
            for (size_t from_right = 1; from_right <= call.inputs[input][member].shape.size(); ++from_right) {
                const Axis axis{input, member, from_right};
                const auto is_tied = [&](Axis known) {
                    return known.from_right == from_right && size_at(call, known) == size_at(call, axis);
                };
                if (std::ranges::none_of(axes, is_tied)) axes.push_back(axis);
            }
        }
    }
    return axes;
}

double size_at(const Call& call, Axis axis) {
    const Numbers& shape = call.inputs[axis.input][axis.member].shape;
    return shape[shape.size() - axis.from_right];
}

Call resized(const Definition& definition, Call call, Axis axis, double size) {
    const double before = size_at(call, axis);
    const size_t rank = call.inputs[axis.input][axis.member].shape.size();
    for_data(definition, call, [&](Operand& operand) {
        Numbers& shape = operand.shape;
        // One element beside a tensor of another rank is a scalar, and stays one.
        if (shape.size() < axis.from_right || (operand.elements() == 1 && shape.size() != rank)) return;
        if (double& own = shape[shape.size() - axis.from_right]; own == before) own = size;
    });
    return call;
}

Call reshaped(const Definition& definition, Call call, const Numbers& shape) {
    const Numbers lead = leading_shape(definition, call);
    for_data(definition, call, [&](Operand& operand) {
        if (operand.shape == lead) operand.shape = shape;
    });
    return call;
}

std::vector<Call> simplifications(const Definition& definition, const Call& call) {
    std::vector<Call> plainer;
    const Numbers lead = leading_shape(definition, call);
    for_data(definition, plainer.emplace_back(call), [&](Operand& operand) { operand.shape = lead; });
    for (size_t index = 0; index < call.attributes.size(); ++index) {
        plainer.emplace_back(call).attributes[index] = usual_value(definition.attributes[index]);
    }
    for (size_t input = 0; input < call.inputs.size(); ++input) {
        if (call.inputs[input].size() > 1) plainer.emplace_back(call).inputs[input].pop_back();
    }
    for (size_t axis = 0; axis < lead.size() && lead.size() > 1; ++axis) {
        Numbers shape = lead;
        shape.erase(shape.begin() + static_cast<ptrdiff_t>(axis));
        plainer.push_back(reshaped(definition, call, shape));
        shape.back() *= lead[axis];
        plainer.push_back(reshaped(definition, call, shape));
    }
    for (const Axis axis : axes_of(definition, call)) {
        const double size = size_at(call, axis);
        if (size > 1) plainer.push_back(resized(definition, call, axis, 1));
        // Steps that are powers of two keep an alignment.
        for (double step = std::exp2(std::floor(std::log2(size))); step >= 1; step /= 2) {
            if (step < size) plainer.push_back(resized(definition, call, axis, size - step));
        }
    }
    Call changed = call;
    for (Value& value : changed.attributes) add_plainer_numbers(changed, value.numbers, plainer);
    for (Argument& input : changed.inputs) {
        for (Operand& operand : input) add_plainer_numbers(changed, operand.values, plainer);
    }
    std::erase(plainer, call);
    return plainer;
}

std::vector<Call> Mutator::seeds() const {
    std::vector<Call> seeds;
    for (size_t variant = 0; variant < definition_.combinations.size() * 12; ++variant) {
        const size_t rank = variant % 4 + 1;
        const double value = static_cast<double>(variant / 4 % 3);
        Call& call = seeds.emplace_back(Call{.combination = variant / 12});
        for (const ops::OpParamDef& input : definition_.inputs) {
            Operand operand{Numbers(holds_data(input) ? rank : 1, holds_data(input) ? 4 : 1)};
            if (input.values_are_read && value > 0) operand.shape = {static_cast<double>(rank)};
            if (input.values_are_read) operand.values.assign(static_cast<size_t>(operand.elements()), value);
            call.inputs.emplace_back(input.option == ops::DYNAMIC ? 2 : 1, operand);
        }
        std::ranges::transform(definition_.attributes, std::back_inserter(call.attributes), usual_value);
        call = settled(std::move(call));
    }
    return seeds;
}

double Mutator::up_to(double most) {
    constexpr size_t kSteps = 1 << 20;
    return std::floor(std::pow(most + 1, static_cast<double>(below(kSteps)) / kSteps));
}

double Mutator::draw_size() {
    switch (below(8)) {
        case 0: return 1;
        case 1:
        case 2: return static_cast<double>(below(9));
        case 3: return std::exp2(below(17));
        case 4: return std::exp2(below(17)) + (below(2) == 0 ? 1 : -1);
        case 5: return up_to(1 << 24);
        default: return up_to(1 << 12);
    }
}

Numbers Mutator::draw_shape(size_t rank, double elements) {
    Numbers shape(rank, 1);
    for (size_t left = rank; left > 0; --left) {
        const double size = left == 1 ? std::ceil(elements) : up_to(elements);
        shape[left - 1] = size;
        std::swap(shape[left - 1], shape[left - 1 + below(rank - left + 1)]);
        elements /= size;
    }
    return shape;
}

double Mutator::draw_number(const Call& call, bool is_real) {
    constexpr std::array kReals{0.0, 1.0, -1.0, 0.5, -0.5, 2.0, -2.0, 3.0, 1e-5, 10.0};
    if (is_real && below(4) > 0) return one_of(kReals);
    const Numbers lead = leading_shape(definition_, call);
    switch (below(4)) {
        case 0: return draw_size();
        case 1: return lead.empty() ? 1 : one_of(lead);
        default: return static_cast<double>(below(2 * lead.size() + 2)) - static_cast<double>(lead.size());
    }
}

Numbers Mutator::draw_numbers(size_t count, const Call& call, bool are_real) {
    Numbers numbers(count, draw_number(call, are_real));
    const Numbers lead = leading_shape(definition_, call);
    switch (below(4)) {
        case 0: std::ranges::generate(numbers, [&] { return draw_number(call, are_real); }); break;
        case 1: std::copy_n(lead.rbegin(), std::min(count, lead.size()), numbers.rbegin()); break;
        case 2:  // Some of the axes, in some order.
            std::iota(numbers.begin(), numbers.end(), count < lead.size() ? below(lead.size() - count + 1) : 0);
            if (count > 0) std::swap(numbers[below(count)], numbers.back());
            break;
        default: break;
    }
    return numbers;
}

Value Mutator::draw_value(const ops::OpAttrDef& attribute, const Call& call) {
    if (attribute.type == Type::STRING)
        return {.text = definition_.layout.texts.empty() ? "" : one_of(definition_.layout.texts)};
    const size_t rank = leading_shape(definition_, call).size();
    const std::array lengths{rank, 2 * rank, below(kMostAxes + 1), below(3)};
    Value value{draw_numbers(is_list(attribute) ? one_of(lengths) : 1, call, is_real(attribute))};
    if (attribute.type == Type::FLOAT && below(16) == 0) value.numbers = {INFINITY};
    if (attribute.type == Type::BOOL || attribute.type == Type::LIST_BOOL) {
        std::ranges::generate(value.numbers, [&] { return below(2); });
    }
    return value;
}

void Mutator::change_shape(Operand& operand, const Call& call) {
    Numbers& shape = operand.shape;
    const Argument& other = one_of(call.inputs);
    const auto place = shape.begin() + static_cast<ptrdiff_t>(below(shape.size() + 1));
    switch (below(6)) {
        case 0: shape.assign(below(2), 1); break;
        case 1: shape = other.empty() ? shape : Numbers(one_of(other).shape); break;
        case 2: shape.insert(place, draw_size()); break;
        case 3: shape.erase(place, std::min(place + static_cast<ptrdiff_t>(1 + below(3)), shape.end())); break;
        default:
            if (!shape.empty()) one_of(shape) = below(2) == 0 ? 1 : std::abs(draw_number(call, false));
    }
}

void Mutator::change_input(Call& call) {
    const size_t index = below(call.inputs.size());
    const ops::OpParamDef& declared = definition_.inputs[index];
    Argument& argument = call.inputs[index];
    if (argument.empty()) {
        argument.push_back({holds_data(declared) ? leading_shape(definition_, call) : Numbers{1}});
    } else if (declared.option != ops::REQUIRED && below(3) == 0) {
        argument.resize(declared.option == ops::OPTIONAL ? 0 : static_cast<size_t>(up_to(kMostMembers)),
                        argument.back());
    } else if (declared.values_are_read) {
        Operand& operand = one_of(argument);
        const bool are_real = is_real(definition_.combinations[call.combination][index].type);
        const auto rank = static_cast<double>(leading_shape(definition_, call).size());
        const std::array<Numbers, 6> shapes{
            {operand.shape, {}, {1}, {rank}, {rank, 2}, {static_cast<double>(below(kMostAxes + 1))}}};
        if (operand.values.empty() || below(2) == 0) {
            operand.shape = one_of(shapes);
            operand.values = draw_numbers(static_cast<size_t>(operand.elements()), call, are_real);
        } else {
            one_of(operand.values) = draw_number(call, are_real);
        }
    } else if (declared.is_scalar) {
        argument.front().shape = below(2) == 0 ? Numbers{1} : leading_shape(definition_, call);
    } else {
        change_shape(one_of(argument), call);
    }
}

/// Takes one side of a comparison for a number of the call, or for a multiple of one, and moves it to the other.
void Mutator::follow_comparison(Call& call, const Trace& trace) {
    auto [seen, wanted] = static_cast<std::pair<double, double>>(one_of(trace.comparisons));
    if (below(3) == 0) std::swap(seen, wanted);
    const double nudge = below(2) == 0 ? 0 : below(2) == 0 ? 1 : -1;
    const auto moved = [&](double number) {
        return std::round(seen == 0 ? number + wanted : number * wanted / seen) + nudge;
    };
    std::vector<std::function<void()>> equal;
    std::vector<std::function<void()>> any;
    const auto offer = [&](double number, const std::function<void(double)>& set) {
        (number == seen ? equal : any).emplace_back([=] { set(number == seen ? wanted + nudge : moved(number)); });
    };
    const auto as_length = [](double number) {
        return static_cast<size_t>(std::clamp<double>(number, 0, kMostValues));
    };
    const auto offer_each = [&](Numbers& numbers) {
        for (double& number : numbers) offer(number, [&](double to) { number = to; });
    };
    for (const Axis axis : axes_of(definition_, call)) {
        offer(size_at(call, axis), [&, axis](double to) { call = resized(definition_, call, axis, to); });
    }
    Numbers lead = leading_shape(definition_, call);
    if (static_cast<double>(lead.size()) == seen) {
        offer(seen, [&](double to) {
            lead.resize(as_length(to), 2);
            call = reshaped(definition_, call, lead);
        });
    }
    for (Argument& argument : call.inputs) {
        for (Operand& operand : argument) {
            offer_each(operand.values);
            if (below(2) == 0) offer_each(operand.shape);
            if (static_cast<double>(operand.shape.size()) == seen)
                offer(seen, [&](double to) { operand.shape.resize(as_length(to), 2); });
        }
    }
    for (size_t index = 0; index < call.attributes.size(); ++index) {
        const ops::OpAttrDef& attribute = definition_.attributes[index];
        Numbers& numbers = call.attributes[index].numbers;
        if (attribute.type == Type::INT || attribute.type == Type::LIST_INT) offer_each(numbers);
        if (is_list(attribute) && static_cast<double>(numbers.size()) == seen)
            offer(seen, [&](double to) { numbers.resize(as_length(to), 1); });
    }
    auto& changes = equal.empty() || (below(4) == 0 && !any.empty()) ? any : equal;
    if (!changes.empty()) one_of(changes)();
}

Call Mutator::settled(Call call) const {
    const auto bound = [](Numbers& numbers, double least) {
        for (double& number : numbers) number = std::clamp(number, least, kMostElements);
    };
    size_t members = 0;
    for (size_t index = 0; index < call.inputs.size(); ++index) {
        const ops::OpParamDef& declared = definition_.inputs[index];
        const ge::DataType type = definition_.combinations[call.combination][index].type;
        if (declared.option == ops::DYNAMIC) members = call.inputs[index].size();
        for (Operand& operand : call.inputs[index]) {
            operand.shape.resize(std::min(operand.shape.size(), kMostAxes));
            bound(operand.shape, 0);
            const bool is_single = declared.is_scalar && (declared.values_are_read || operand.elements() <= 1);
            if (is_single || (declared.values_are_read && operand.elements() > kMostValues)) operand.shape = {1};
            if (declared.values_are_read) operand.values.resize(static_cast<size_t>(operand.elements()), 1);
            bound(operand.values, -kMostElements);
            for (double& value : operand.values) value = is_real(type) ? value : std::round(value);
        }
    }
    for (size_t index = 0; index < call.attributes.size(); ++index) {
        const ops::OpAttrDef& attribute = definition_.attributes[index];
        if (attribute.type == Type::INT || attribute.type == Type::LIST_INT)
            bound(call.attributes[index].numbers, -kMostElements);
        // By custom this is the length of the list.
        if (attribute.name == "N" && members > 0) call.attributes[index].numbers = {static_cast<double>(members)};
    }
    return call;
}

Call Mutator::mutate(Call call, const Trace& trace) {
    for (size_t changes = below(4) == 0 ? 2 + below(3) : 1; changes > 0; --changes) {
        const std::vector<Axis> axes = axes_of(definition_, call);
        const size_t choice = below(16);
        if (choice < 5 && !trace.comparisons.empty()) {
            follow_comparison(call, trace);
        } else if (choice < 8 && !axes.empty()) {
            call = resized(definition_, call, one_of(axes), draw_size());
        } else if (choice < 10 && !call.attributes.empty()) {
            const size_t index = below(call.attributes.size());
            call.attributes[index] = draw_value(definition_.attributes[index], call);
        } else if (choice < 13 && !call.inputs.empty()) {
            change_input(call);
        } else if (choice < 15) {
            call = reshaped(definition_, call, draw_shape(below(below(2) == 0 ? 5 : kMostAxes + 1), up_to(1 << 24)));
        } else {
            call.combination = below(definition_.combinations.size());
        }
        call = settled(std::move(call));
    }
    return call;
}

}  // namespace asctune::runner
