#include "src/optimise/generate/lift.h"

#include "npu/api/functions.h"
#include "src/optimise/generate/graph/functions.h"
#include "src/optimise/generate/graph/rewrite.h"
#include "src/project/cases/case.h"

namespace asctune {
namespace {

using generator::Expr;
using npu::FlowStep;
using Value = std::optional<Expr>;

/// `old` is the former value of the target, for instructions that add to it.
Value result_of(npu::Op op, Expr a, Expr b = 0, Expr old = 0) {
    using namespace generator;
    static const std::map<npu::Op, Op> kPrimitives = {{npu::Op::add, Op::add},
                                                      {npu::Op::sub, Op::sub},
                                                      {npu::Op::mul, Op::mul},
                                                      {npu::Op::min, Op::min},
                                                      {npu::Op::max, Op::max}};
    static const std::map<npu::Op, const char*> kFunctions = {
        {npu::Op::log2, "log2"},   {npu::Op::log10, "log10"}, {npu::Op::reciprocal, "reciprocal"},
        {npu::Op::rsqrt, "rsqrt"}, {npu::Op::tanh, "tanh"},   {npu::Op::erf, "erf"},
        {npu::Op::erfc, "erfc"}};
    if (kPrimitives.contains(op)) return apply(kPrimitives.at(op), {a, b});
    if (kFunctions.contains(op)) return a.is_whole() ? std::nullopt : call(kFunctions.at(op), a);
    switch (op) {
        case npu::Op::copy: return a;
        case npu::Op::neg: return -a;
        case npu::Op::abs: return apply(Op::abs, {a});
        case npu::Op::relu: return greater(a, 0);
        case npu::Op::abs_sub: return apply(Op::abs, {a - b});
        case npu::Op::add_relu: return greater(a + b, 0);
        case npu::Op::sub_relu: return greater(a - b, 0);
        case npu::Op::mul_add_dst: return a * b + old;
        case npu::Op::mul_dst_add: return old * a + b;
        case npu::Op::mul_dst_add_relu: return greater(old * a + b, 0);
        default: break;
    }
    if (a.is_whole()) return std::nullopt;
    switch (op) {
        case npu::Op::div: return a / b;
        case npu::Op::exp: return apply(Op::exp, {a});
        case npu::Op::ln: return apply(Op::ln, {a});
        case npu::Op::sqrt: return apply(Op::sqrt, {a});
        case npu::Op::exp_sub: return apply(Op::exp, {a - b});
        case npu::Op::prelu: return select(is_below(0, a), a, a * b);
        default: return std::nullopt;
    }
}

Expr comparison_of(npu::Comparison comparison, Expr a, Expr b) {
    using generator::is_at_most;
    using generator::is_below;
    using generator::is_equal;
    return std::array{is_below(a, b),   is_below(b, a),   is_equal(a, b),
                      is_at_most(a, b), is_at_most(b, a), negation(is_equal(a, b))}
        .at(static_cast<size_t>(comparison));
}

class Lifter {
public:
    explicit Lifter(npu::DType result) : result_(result) {}

    std::optional<Lifted> run(std::span<const FlowStep> flow) {
        for (const FlowStep& step : flow) {
            if (step.kind == FlowStep::Kind::copy_out) return finish(value_of(step.sources.front()));
            if (step.kind == FlowStep::Kind::copy_in) loads_.push_back(&step);
            values_[step.target] = value_after(step);
        }
        return std::nullopt;
    }

private:
    /// Drops what the result does not use, and numbers the rest anew.
    std::optional<Lifted> finish(Value result) {
        if (!result || (*result)->type == generator::Type::truth) return std::nullopt;
        Lifted lifted;
        generator::Replacements names;
        for (const Expr used :
             generator::find_all({*result}, [](Expr each) { return each.is(generator::Op::symbol); })) {
            if (origins_.contains(used)) {
                names[used] = input_symbol(lifted.inputs.size(), result_);
                lifted.inputs.push_back(origins_.at(used));
            } else {
                names[used] = generator::symbol(fmt::format("scalar{}", lifted.scalars.size()), used->type);
                lifted.scalars[names[used]->name] = scalars_.at(used);
            }
        }
        lifted.formula = replace(*result, names);
        return lifted;
    }

    Expr input(InputStart origin) {
        const Expr symbol =
            generator::symbol(fmt::format("{} {}", origin.buffer, origin.is_second_half), generator::type_of(result_));
        origins_[symbol] = origin;
        return symbol;
    }

    Value value_of(const std::string& place) {
        if (place.starts_with('#')) {
            const Expr scalar = generator::symbol(std::to_string(scalars_.size()), generator::type_of(result_));
            scalars_[scalar] = parse_number(place.substr(1)).value_or(0);
            return scalar;
        }
        if (values_.contains(place)) return values_.at(place);
        if (!place.starts_with('u')) return std::nullopt;
        for (const FlowStep* load : loads_) {
            const int64_t inside = std::stoll(place.substr(1)) - std::stoll(load->target.substr(1));
            if (inside > 0 && inside < load->bytes) return input({load->buffer, true});
        }
        return std::nullopt;
    }

    Value value_after(const FlowStep& step) {
        if (step.kind == FlowStep::Kind::copy_in) return input({step.buffer, step.offset > 0});
        const auto op = static_cast<npu::Op>(step.code);
        const size_t count = step.kind == FlowStep::Kind::compute  ? npu::element_function(op).input_count()
                             : step.kind == FlowStep::Kind::select ? 3
                                                                   : 2;
        std::array<Expr, 3> operands{};
        for (size_t i = 0; i < count; ++i) {
            const Value operand = value_of(step.sources.at(i));
            if (!operand) return std::nullopt;
            operands.at(i) = *operand;
        }
        const auto [a, b, c] = operands;
        if (step.kind == FlowStep::Kind::compare) return comparison_of(static_cast<npu::Comparison>(step.code), a, b);
        if (step.kind == FlowStep::Kind::select)
            return a->type == generator::Type::truth ? Value(select(a, b, c)) : std::nullopt;
        // A formula drops conversions, which is only harmless between floats.
        const bool is_integer = step.type != DType::other && !is_float(step.type);
        has_floats_ |= is_float(step.type);
        if (is_integer && has_floats_ && !scalars_.contains(a)) return std::nullopt;
        const Value result = result_of(op, a, b, c);
        const bool may_overflow =
            op != npu::Op::copy && op != npu::Op::min && op != npu::Op::max && op != npu::Op::relu;
        return result && result->is_whole() && may_overflow ? Value(generator::narrow(result_, *result)) : result;
    }

    npu::DType result_;
    std::map<Expr, InputStart> origins_;
    std::map<Expr, double> scalars_;
    std::map<std::string, Value> values_;
    std::vector<const FlowStep*> loads_;
    bool has_floats_ = false;
};

std::vector<Value> common_results(size_t input_count, npu::DType result) {
    using npu::Op;
    const auto x = [&](size_t number) { return input_symbol(number, result); };
    const auto of_reals = [&](const char* name) {
        return is_float(result) ? generator::call(name, x(0)) : std::nullopt;
    };
    std::vector<Value> results;
    if (input_count == 1) {
        results = {of_reals("silu"), of_reals("sigmoid")};
        for (const Op op :
             {Op::copy, Op::abs, Op::neg, Op::relu, Op::exp, Op::ln, Op::sqrt, Op::rsqrt, Op::reciprocal, Op::tanh})
            results.push_back(result_of(op, x(0)));
    } else if (input_count == 2) {
        if (const Value silu = of_reals("silu")) results = {*silu * x(1)};
        for (const Op op : {Op::add, Op::sub, Op::mul, Op::div, Op::max, Op::min})
            results.push_back(result_of(op, x(0), x(1)));
    } else if (input_count == 3) {
        results = {result_of(Op::mul_add_dst, x(0), x(1), x(2))};
    }
    return results;
}

}  // namespace

Expr input_symbol(size_t number, npu::DType result) {
    return generator::symbol(fmt::format("x{}", number), generator::type_of(result));
}

std::optional<Lifted> lift(std::span<const FlowStep> flow, npu::DType result) { return Lifter(result).run(flow); }

std::vector<Lifted> common_formulas(std::vector<InputStart> inputs, npu::DType result) {
    const std::vector<Value> results = common_results(inputs.size(), result);
    std::vector<Lifted> formulas;
    std::ranges::sort(inputs);
    for (bool more = !results.empty(); more; more = std::ranges::next_permutation(inputs).found) {
        for (const Value& formula : results) {
            if (formula)
                formulas.push_back({formula->is_whole() ? generator::narrow(result, *formula) : *formula, inputs});
        }
    }
    return formulas;
}

}  // namespace asctune
