#include "src/optimise/generate/lift.h"

#include "npu/api/functions.h"
#include "src/project/cases/case.h"

namespace asctune {
namespace {

using npu::FlowStep;
using Value = std::optional<size_t>;

class Lifter {
public:
    std::optional<Lifted> run(std::span<const FlowStep> flow) {
        for (const FlowStep& step : flow) {
            if (step.kind == FlowStep::Kind::copy_out) return finish(value_of(step.sources.front()));
            if (step.kind == FlowStep::Kind::copy_in) loads_.push_back(&step);
            values_[step.target] = result_of(step);
        }
        return std::nullopt;
    }

private:
    std::optional<Lifted> finish(Value result) {
        if (!result) return std::nullopt;
        std::vector<size_t> used;
        Lifted lifted{formula_.leading_to(*result, used)};
        for (const size_t input : used) lifted.inputs.push_back(origins_[input]);
        return lifted;
    }

    size_t input(InputStart origin) {
        const size_t number = std::ranges::find(origins_, origin) - origins_.begin();
        if (number == origins_.size()) origins_.push_back(origin);
        return formula_.input(number);
    }

    Value value_of(const std::string& place) {
        if (place.starts_with('#')) return formula_.scalar(parse_number(place.substr(1)).value_or(0));
        if (values_.contains(place)) return values_.at(place);
        if (!place.starts_with('u')) return std::nullopt;
        for (const FlowStep* load : loads_) {
            const int64_t inside = std::stoll(place.substr(1)) - std::stoll(load->target.substr(1));
            if (inside > 0 && inside < load->bytes) return input({load->buffer, true});
        }
        return std::nullopt;
    }

    Value result_of(const FlowStep& step) {
        if (step.kind == FlowStep::Kind::copy_in) return input({step.buffer, step.offset > 0});
        const auto op = static_cast<Op>(step.code);
        const size_t count = step.kind == FlowStep::Kind::compute  ? npu::element_function(op).input_count()
                             : step.kind == FlowStep::Kind::select ? 3
                                                                   : 2;
        std::array<size_t, 3> operands{};
        for (size_t i = 0; i < count; ++i) {
            const Value operand = value_of(step.sources.at(i));
            if (!operand) return std::nullopt;
            operands.at(i) = *operand;
        }
        const auto [a, b, c] = operands;
        if (step.kind == FlowStep::Kind::compare)
            return formula_.compare(static_cast<npu::Comparison>(step.code), a, b);
        if (step.kind == FlowStep::Kind::select)
            return formula_.terms()[a].kind == Term::Kind::compare ? Value(formula_.select(a, b, c)) : std::nullopt;
        // A formula drops conversions, which is only harmless between floats.
        const bool is_integer = step.type != DType::other && !is_float(step.type);
        has_floats_ |= is_float(step.type);
        if (is_integer && has_floats_ && !formula_.terms()[a].is_number()) return std::nullopt;
        try {
            return formula_.compute(op, a, b, c);
        } catch (const std::domain_error&) {
            return std::nullopt;
        }
    }

    ScalarFormula formula_;
    std::vector<InputStart> origins_;
    std::map<std::string, Value> values_;
    std::vector<const FlowStep*> loads_;
    bool has_floats_ = false;
};

std::vector<size_t> common_results(ScalarFormula& f, size_t input_count) {
    const size_t x = f.input(0);
    const size_t denominator = f.compute(Op::add, f.compute(Op::exp, f.compute(Op::neg, x)), f.constant(1));
    const size_t silu = f.compute(Op::div, x, denominator);
    std::vector<size_t> results;
    if (input_count == 1) {
        results = {silu, f.compute(Op::reciprocal, denominator)};
        for (const Op op :
             {Op::copy, Op::abs, Op::neg, Op::relu, Op::exp, Op::ln, Op::sqrt, Op::rsqrt, Op::reciprocal, Op::tanh})
            results.push_back(f.compute(op, x));
    } else if (input_count == 2) {
        results = {f.compute(Op::mul, silu, f.input(1))};
        for (const Op op : {Op::add, Op::sub, Op::mul, Op::div, Op::max, Op::min})
            results.push_back(f.compute(op, x, f.input(1)));
    } else if (input_count == 3) {
        results = {f.compute(Op::mul_add_dst, x, f.input(1), f.input(2))};
    }
    return results;
}

}  // namespace

std::optional<Lifted> lift(std::span<const FlowStep> flow) { return Lifter().run(flow); }

std::vector<Lifted> common_formulas(std::vector<InputStart> inputs) {
    ScalarFormula all;
    const std::vector<size_t> results = common_results(all, inputs.size());
    std::vector<Lifted> formulas;
    std::ranges::sort(inputs);
    for (bool more = !results.empty(); more; more = std::ranges::next_permutation(inputs).found) {
        for (const size_t result : results) {
            std::vector<size_t> used;
            Lifted& lifted = formulas.emplace_back(Lifted{all.leading_to(result, used)});
            for (const size_t input : used) lifted.inputs.push_back(inputs[input]);
        }
    }
    return formulas;
}

}  // namespace asctune
