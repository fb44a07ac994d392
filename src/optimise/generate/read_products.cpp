// Readings for the template of matrix products.
#include "src/optimise/generate/template_match.h"

namespace asctune {
namespace {

void read_in_order(const Observation& observation, const Tensor& a, const Tensor& b,
                   std::vector<TemplateMatch>& template_matches) {
    const Tensor& y = observation.outputs.front();
    // The three counts of elements leave only one shape.
    const auto k = static_cast<uint64_t>(std::llround(std::sqrt(
        static_cast<double>(a.elements) * static_cast<double>(b.elements) / static_cast<double>(y.elements))));
    if (k == 0 || a.elements % k != 0 || b.elements % k != 0) return;
    const uint64_t m = a.elements / k;
    const uint64_t n = b.elements / k;
    if (m * n != y.elements) return;
    for (const bool transposed : {false, true}) {
        const auto found = misfit(observation, [&](uint64_t at, int32_t exponent) {
            double sum = 0;
            for (uint64_t i = 0; i < k; ++i) {
                sum += Observation::element(a, at / n * k + i, exponent) *
                       Observation::element(b, transposed ? at % n * k + i : i * n + at % n, exponent);
            }
            return sum;
        });
        if (!found) continue;
        TemplateMatch& match = template_matches.emplace_back(
            TemplateMatch{.name = "matmul", .is_transposed = transposed, .misfit = *found});
        const generator::Exprs sizes = {match.add_size("m", m), match.add_size("n", n), match.add_size("k", k)};
        match.add_tensor("y", y, {sizes[0], sizes[1]});
        match.add_tensor("a", a, {sizes[0], sizes[2]});
        match.add_tensor("b", b, {sizes[2], sizes[1]});
    }
}

}  // namespace

std::vector<TemplateMatch> read_products(const Observation& observation) {
    if (observation.inputs.size() != 2) return {};
    const Tensor& y = observation.outputs.front();
    const Tensor& first = observation.inputs[0];
    const Tensor& second = observation.inputs[1];
    const bool has_types = (first.type == DType::f16 || first.type == DType::bf16) && second.type == first.type &&
                           (y.type == first.type || y.type == DType::f32);
    if (!has_types || y.buffer == first.buffer || y.buffer == second.buffer) return {};
    std::vector<TemplateMatch> template_matches;
    read_in_order(observation, first, second, template_matches);
    read_in_order(observation, second, first, template_matches);
    return template_matches;
}

}  // namespace asctune
