// Readings for the graph of a golden function.
#include "src/optimise/generate/graph/interpreter.h"
#include "src/optimise/generate/graph/rewrite.h"
#include "src/optimise/generate/template_match.h"

namespace asctune {
namespace {

using generator::Expr;
using generator::Exprs;
using Role = generator::Tensor::Role;

Exprs parts_of(const generator::Graph& graph, generator::Op op) {
    Exprs roots = roots_of(graph.stores);
    roots.insert(roots.end(), graph.guards.begin(), graph.guards.end());
    for (const generator::Tensor& tensor : graph.tensors) roots.push_back(tensor.elements());
    return find_all(roots, [&](Expr each) { return each.is(op); });
}

/// Gives one row to each table whose size the graph needs only to count a negative index from its end. A kernel
/// that is not told that size cannot do so either. Returns whether there was such a table.
bool open_tables(generator::Graph& graph) {
    bool has_opened = false;
    for (generator::Tensor& tensor : graph.tensors) {
        if (tensor.role != Role::input || tensor.shape.empty() || !tensor.shape.front().is(generator::Op::symbol))
            continue;
        const Expr rows = tensor.shape.front();
        const auto unwrapped = [&](Expr each) {
            return each.is(generator::Op::select) && each[1] == each[2] + rows ? each[2] : each;
        };
        generator::Graph open = graph;
        for (generator::Store& store : open.stores)
            store = changed(store, [&](Expr each) { return rewrite(each, unwrapped); });
        for (generator::Tensor& input : open.tensors) {
            if (input.role == Role::input && !input.shape.empty() && input.shape.front() == rows)
                input.shape.front() = 1;
        }
        if (std::ranges::count(parts_of(open, generator::Op::symbol), rows) > 0) continue;
        std::ranges::copy(open.tensors, graph.tensors.begin());
        graph.stores = open.stores;
        has_opened = true;
    }
    return has_opened;
}

class Reader {
public:
    Reader(const Observation& observation, const generator::Trace& trace, bool opens_tables)
        : observation_(observation), trace_(trace), example_(trace.example) {
        match_ = {.name = "graph", .graph = trace.graph};
        match_.has_open_table = opens_tables && open_tables(match_.graph);
        const Exprs loads = parts_of(trace.graph, generator::Op::load);
        std::erase_if(match_.graph.tensors, [&](const generator::Tensor& tensor) {
            return tensor.role == Role::input &&
                   std::ranges::none_of(loads, [&](Expr load) { return load->name == tensor.name; });
        });
        std::ranges::stable_sort(match_.graph.tensors, {},
                                 [](const generator::Tensor& tensor) { return tensor.role != Role::output; });
        for (const Expr symbol : parts_of(match_.graph, generator::Op::symbol)) {
            const double value = example_.at(symbol->name);
            (symbol.is_whole() ? match_.sizes : match_.scalars)[symbol->name] =
                symbol.is_whole() ? value : static_cast<float>(value);
        }
    }

    /// Finds an allocation for each tensor that has none yet.
    void assign() {
        constexpr size_t kMostTries = 48;
        if (match_.tensors.size() == match_.graph.tensors.size()) return keep_if_it_agrees();
        const generator::Tensor& wanted = match_.graph.tensors[match_.tensors.size()];
        const auto elements =
            static_cast<uint64_t>(evaluate_size(trace_.graph.tensor(wanted.name).elements(), example_));
        for (Tensor seen : wanted.role == Role::output ? observation_.outputs : observation_.inputs) {
            const auto has_it = [&](const auto& entry) {
                return entry.second.buffer == seen.buffer && match_.graph.tensor(entry.first).role == wanted.role;
            };
            // A golden function gives its floats as doubles, and its integers at any width.
            const bool keeps_own_type =
                wanted.role == Role::output && can_generate(seen.type) && is_float(seen.type) == is_float(wanted.dtype);
            const DType type = keeps_own_type ? seen.type : wanted.dtype;
            const uint64_t bytes = seen.elements * npu::size_of(seen.type);
            const uint64_t all_bytes = elements * npu::size_of(type);
            const bool fits = wanted.role == Role::output ? bytes == all_bytes
                                                          : bytes <= all_bytes && is_float(seen.type) == is_float(type);
            if (!fits || wanted.role == Role::workspace || std::ranges::any_of(match_.tensors, has_it) ||
                tries_ >= kMostTries)
                continue;
            match_.tensors.emplace_back(wanted.name, Tensor{seen.buffer, type, elements});
            assign();
            match_.tensors.pop_back();
        }
    }

    std::vector<TemplateMatch> template_matches;

private:
    /// The share of a few samples that differ. Where the data decides a rounding or an order, some always may.
    [[nodiscard]] double share_that_differs(const TemplateMatch& match) const {
        constexpr size_t kSamples = 12;
        double differing = 0;
        for (const generator::Store& store : match.graph.stores) {
            const Tensor& output =
                std::ranges::find(match.tensors, store.tensor, [](const auto& entry) { return entry.first; })->second;
            if (std::ranges::find(observation_.outputs, output.buffer, &Tensor::buffer)->type != output.type) continue;
            const Samples& samples = observation_.samples.at(output.buffer).front();
            const auto expected = interpreted(match, store);
            for (size_t i = 0; i < kSamples; ++i) {
                const double wanted = expected(npu::sample_position(i, output.elements), samples.exponent);
                constexpr double kCoarsest = 0.05;
                differing +=
                    std::abs(samples.values[i] - wanted) <= kCoarsest * std::abs(wanted) || std::isnan(wanted) ? 0 : 1;
            }
        }
        return differing / static_cast<double>(kSamples * match.graph.stores.size());
    }

    void keep_if_it_agrees() {
        constexpr int64_t kLongestInterpreted = 1 << 15;
        constexpr double kMostDiffering = 0.2;
        ++tries_;
        TemplateMatch match = match_;
        for (size_t i = 0; i < match.tensors.size(); ++i) match.graph.tensors[i].dtype = match.tensors[i].second.type;
        for (generator::Store& store : match.graph.stores)
            store.value = convert(generator::type_of(match.graph.tensor(store.tensor).dtype), store.value);
        const auto is_long = [&](Expr each) {
            return each.binds_axis() && evaluate_size(extent_of(each[0]), example_) > kLongestInterpreted;
        };
        // Where it cannot be told, the cases decide later.
        const bool can_tell = observation_.request.inputs.size() == observation_.inputs.size() &&
                              find_all(roots_of(match.graph.stores), is_long).empty();
        match.misfit = can_tell ? share_that_differs(match) : kMostDiffering;
        if (match.misfit <= kMostDiffering) template_matches.push_back(std::move(match));
    }

    const Observation& observation_;
    const generator::Trace& trace_;
    const generator::Symbols& example_;
    TemplateMatch match_;
    size_t tries_ = 0;
};

}  // namespace

std::vector<TemplateMatch> read_as_traced(const Observation& observation, const generator::Trace& trace,
                                          bool opens_tables) {
    const auto count_of = [&](Role role) {
        return std::ranges::count(trace.graph.tensors, role, &generator::Tensor::role);
    };
    if (!trace.obstacle.empty() || count_of(Role::output) != std::ssize(observation.outputs)) return {};
    Reader reader(observation, trace, opens_tables);
    reader.assign();
    return std::move(reader.template_matches);
}

}  // namespace asctune
