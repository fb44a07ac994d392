// Recognising an operator by what it does: each way in which a graph, or the matmul, explains an observation.
#pragma once

#include "src/optimise/equivalence/launch_scope.h"
#include "src/optimise/generate/observation.h"
#include "src/optimise/generate/trace/trace.h"

namespace asctune {

struct TemplateMatch {
    std::string name;  ///< Of the template: "softmax", "elementwise", ...
    /// The matmul's has only its tensors.
    generator::Graph graph;
    bool is_transposed = false;  ///< A product's right factor has a row for each column of the result.
    /// The graph's tensors, from an output, and its symbols.
    std::vector<std::pair<std::string, Tensor>> tensors;
    std::map<std::string, double> sizes;
    std::map<std::string, double> scalars;
    bool has_open_table = false;  ///< An input has more rows than its shape says.
    double misfit = 0;
    bool is_lifted = false;  ///< It comes from the kernel's instructions, and not only from its outputs.

    /// Adds it to the graph too, where the first is the output.
    generator::Tensor add_tensor(const std::string& role, const Tensor& tensor, const generator::Exprs& shape);
    generator::Expr add_size(const std::string& size, uint64_t value);
    [[nodiscard]] generator::Symbols symbols() const;
    /// The same for matches that differ only in their sizes and scalars, and in the types of their floats.
    [[nodiscard]] std::string signature() const;
    [[nodiscard]] uint64_t largest_tensor() const;
    [[nodiscard]] bool on_integers() const { return !is_float(tensors.front().second.type); }
};

/// Whether the generator has loads and stores for it.
[[nodiscard]] bool can_generate(DType type);

/// The likeliest first. Each agrees with all of the observation's samples.
std::vector<TemplateMatch> read_elementwise(const Observation& observation);
std::vector<TemplateMatch> read_reductions(const Observation& observation, const LaunchScope& site);
std::vector<TemplateMatch> read_transposes(const Observation& observation);
std::vector<TemplateMatch> read_products(const Observation& observation);
/// The ways in which the launch's allocations can be the tensors of the golden function's graph.
/// With `opens_tables`, it does without the number of rows of each input that is read at indices from the data.
std::vector<TemplateMatch> read_as_traced(const Observation& observation, const generator::Trace& trace,
                                          bool opens_tables);

/// The observed integers and the products of two of them that divide `whole`, and 1 and `whole`.
std::set<uint64_t> likely_divisors(const Observation& observation, uint64_t whole);

/// The deviation of `expected(position, exponent)` from the samples of the only output, of which it takes at most
/// `most`.
std::optional<double> misfit(const Observation& observation, const std::function<double(uint64_t, int32_t)>& expected,
                             size_t most = npu::kProbeSamples);

/// The element that one of the graph's stores gives, on the probe with an exponent. It refers to `template_match`.
std::function<double(uint64_t, int32_t)> interpreted(const TemplateMatch& template_match,
                                                     const generator::Store& store);

}  // namespace asctune
