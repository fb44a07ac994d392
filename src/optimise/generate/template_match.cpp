#include "src/optimise/generate/template_match.h"

#include "npu/abi/type_sets.h"
#include "src/optimise/generate/graph/interpreter.h"
#include "src/optimise/generate/graph/rewrite.h"

namespace asctune {

using generator::Expr;
using generator::Exprs;

generator::Tensor TemplateMatch::add_tensor(const std::string& role, const Tensor& tensor, const Exprs& shape) {
    using Role = generator::Tensor::Role;
    tensors.emplace_back(role, tensor);
    return graph.add(tensors.size() == 1 ? Role::output : Role::input, role, tensor.type, shape);
}

Expr TemplateMatch::add_size(const std::string& size, uint64_t value) {
    sizes[size] = static_cast<double>(value);
    return generator::size_symbol(size);
}

generator::Symbols TemplateMatch::symbols() const {
    generator::Symbols all = sizes;
    all.insert(scalars.begin(), scalars.end());
    return all;
}

std::string TemplateMatch::signature() const {
    const auto alike = [](DType type) { return type == DType::bf16 ? DType::f16 : type; };
    const auto with_halves = [&](Expr each) {
        generator::Node node = *each;
        node.dtype = alike(node.dtype);
        return Expr(std::move(node));
    };
    std::string text = fmt::format("{} {}", name, is_transposed);
    for (const auto& [role, tensor] : tensors) text += fmt::format(" {} {}", role, npu::name_of(alike(tensor.type)));
    for (const Expr root : roots_of(graph.stores)) text += fmt::format(" {}", rewrite(root, with_halves)->hash);
    for (const Expr guard : graph.guards) text += fmt::format(" {}", guard->hash);
    return text;
}

uint64_t TemplateMatch::largest_tensor() const {
    return std::ranges::max(tensors, {}, [](const auto& entry) { return entry.second.elements; }).second.elements;
}

bool can_generate(DType type) {
    return npu::has(npu::kFloats | npu::kBytes | npu::types(DType::boolean, DType::i16, DType::i32, DType::i64), type);
}

std::function<double(uint64_t, int32_t)> interpreted(const TemplateMatch& template_match,
                                                     const generator::Store& store) {
    const auto symbols = std::make_shared<generator::Symbols>(template_match.symbols());
    const auto interpreters = std::make_shared<std::map<int32_t, generator::Interpreter>>();
    return [=, &template_match](uint64_t position, int32_t exponent) {
        const auto read = [=, &template_match](const std::string& name, int64_t offset) {
            const auto input =
                std::ranges::find(template_match.tensors, name, [](const auto& entry) { return entry.first; });
            return Observation::element(input->second, offset, exponent);
        };
        generator::Interpreter& interpreter = interpreters->try_emplace(exponent, *symbols, read).first->second;
        interpreter.go_to(store, static_cast<int64_t>(position));
        return interpreter.value_of(store.value);
    };
}

std::set<uint64_t> likely_divisors(const Observation& observation, uint64_t whole) {
    std::set<uint64_t> single = {1, whole};
    for (const auto& [id, noted] : observation.notes.values) {
        if (noted.kind == LaunchValue::Kind::integer && noted.value >= 1 && noted.value <= static_cast<double>(whole))
            single.insert(static_cast<uint64_t>(noted.value));
    }
    for (const Tensor& input : observation.inputs) single.insert(std::max<uint64_t>(input.elements, 1));
    std::erase_if(single, [&](uint64_t size) { return whole % size != 0; });
    std::set<uint64_t> all = single;
    for (const uint64_t a : single) {
        all.insert(whole / a);
        for (const uint64_t b : single) {
            if (whole / a % b == 0) all.insert(a * b);
        }
    }
    return all;
}

std::optional<double> misfit(const Observation& observation, const std::function<double(uint64_t, int32_t)>& expected,
                             size_t most) {
    const Tensor& output = observation.outputs.front();
    // A kernel may compute in the type of a narrow input, even if it writes floats.
    DType coarsest = output.type;
    for (const Tensor& input : observation.inputs) {
        if (coarsest == DType::f32 && is_float(input.type)) coarsest = input.type;
    }
    double sum = 0;
    for (const Samples& samples : observation.samples.at(output.buffer)) {
        const auto at = [&](size_t i) { return expected(npu::sample_position(i, output.elements), samples.exponent); };
        const auto found = deviation(std::span(samples.values).first(most), at, coarsest);
        if (!found) return std::nullopt;
        sum += *found;
    }
    return sum;
}

std::vector<TemplateMatch> read_transposes(const Observation& observation) {
    const Tensor& y = observation.outputs.front();
    if (observation.inputs.size() != 1 || !can_generate(y.type)) return {};
    const Tensor& x = observation.inputs.front();
    if (x.type != y.type || x.buffer == y.buffer) return {};
    std::vector<TemplateMatch> template_matches;
    const std::set<uint64_t> divisors = likely_divisors(observation, y.elements);
    for (const uint64_t rows : divisors) {
        for (const uint64_t columns : divisors) {
            const auto expected = [&](uint64_t at, int32_t exponent) {
                return Observation::element(x, (at / rows / columns * rows + at % rows) * columns + at / rows % columns,
                                            exponent);
            };
            if (y.elements / rows % columns != 0 || !misfit(observation, expected)) continue;
            TemplateMatch& match = template_matches.emplace_back(TemplateMatch{"transpose"});
            const Exprs shape = {match.add_size("matrices", y.elements / rows / columns), match.add_size("rows", rows),
                                 match.add_size("columns", columns)};
            match.graph.fill(match.add_tensor("y", y, {shape[0], shape[2], shape[1]}), [&](const Exprs& axes) {
                return match.add_tensor("x", x, shape).at({axes[0], axes[2], axes[1]});
            });
        }
    }
    return template_matches;
}

}  // namespace asctune
