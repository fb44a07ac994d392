// Readings for the elementwise and broadcast templates.
#include "src/optimise/generate/graph/rewrite.h"
#include "src/optimise/generate/lift.h"
#include "src/optimise/generate/template_match.h"

namespace asctune {
namespace {

using generator::Expr;
using generator::Exprs;

/// How an input follows the output's rows and columns.
enum class Pattern : uint8_t { whole, one, row, column, first_half, second_half };

struct Grid {
    uint64_t rows = 1;  ///< In one group.
    uint64_t columns = 1;
};

/// The shape of an input, and the place in it of the output's element, from those of the output.
std::pair<Exprs, Exprs> input_for(Pattern pattern, Exprs shape, Exprs place) {
    switch (pattern) {
        case Pattern::whole: return {shape, place};
        case Pattern::one: return {};
        case Pattern::row: return {{shape[2]}, {place[2]}};
        case Pattern::column: return {{shape[1]}, {place[1]}};
        default:
            shape.insert(shape.end() - 1, 2);
            place.insert(place.end() - 1, pattern == Pattern::second_half ? 1 : 0);
            return {shape, place};
    }
}

class Reader {
public:
    explicit Reader(const Observation& observation) : observation_(observation), y_(observation.outputs.front()) {}

    void try_formula(const Lifted& lifted, bool is_lifted) {
        inputs_.clear();
        std::set<uint32_t> used;
        for (const InputStart& origin : lifted.inputs) {
            const auto input = std::ranges::find(observation_.inputs, origin.buffer, &Tensor::buffer);
            if (input == observation_.inputs.end() || !can_load(input->type)) return;
            inputs_.push_back(*input);
            used.insert(origin.buffer);
        }
        if (used.size() != observation_.inputs.size()) return;
        is_lifted_ = is_lifted;
        try_grid(lifted, std::vector(lifted.inputs.size(), Pattern::whole), {});
        for (const uint64_t columns : likely_divisors(observation_, y_.elements))
            try_patterns(lifted, {}, {0, columns});
    }

    std::vector<TemplateMatch> template_matches;

private:
    [[nodiscard]] bool can_load(DType type) const {
        if (!is_float(y_.type)) return type == y_.type && type != DType::boolean && can_generate(type);
        return can_generate(y_.type) && can_generate(type) &&
               (is_float(type) || type == DType::i8 || type == DType::u8);
    }

    /// Chooses a pattern for the next input, among those that its size allows.
    void try_patterns(const Lifted& lifted, const std::vector<Pattern>& chosen, Grid grid) {
        const uint64_t all_rows = y_.elements / grid.columns;
        if (chosen.size() == lifted.inputs.size()) {
            if (std::cmp_not_equal(std::ranges::count(chosen, Pattern::whole), chosen.size()))
                try_grid(lifted, chosen, {grid.rows == 0 ? all_rows : grid.rows, grid.columns});
            return;
        }
        const uint64_t elements = inputs_[chosen.size()].elements;
        const auto go_on = [&](Pattern pattern, uint64_t rows) {
            std::vector<Pattern> longer = chosen;
            longer.push_back(pattern);
            try_patterns(lifted, longer, {rows, grid.columns});
        };
        if (elements == 2 * y_.elements)
            go_on(lifted.inputs[chosen.size()].is_second_half ? Pattern::second_half : Pattern::first_half, grid.rows);
        if (elements == y_.elements) go_on(Pattern::whole, grid.rows);
        if (elements == grid.columns) go_on(Pattern::row, grid.rows);
        if (elements == 1) go_on(Pattern::one, grid.rows);
        if (all_rows % elements == 0 && (grid.rows == 0 || grid.rows == elements)) go_on(Pattern::column, elements);
    }

    void try_grid(const Lifted& lifted, const std::vector<Pattern>& patterns, Grid grid) {
        const bool is_flat = std::cmp_equal(std::ranges::count(patterns, Pattern::whole), patterns.size());
        TemplateMatch match{
            .name = is_flat ? "elementwise" : "broadcast", .scalars = lifted.scalars, .is_lifted = is_lifted_};
        const Exprs shape = is_flat ? Exprs{match.add_size("count", y_.elements)}
                                    : Exprs{match.add_size("groups", y_.elements / grid.rows / grid.columns),
                                            match.add_size("rows", grid.rows), match.add_size("columns", grid.columns)};
        match.graph.fill(match.add_tensor("y", y_, shape), [&](const Exprs& axes) {
            generator::Replacements loads;
            for (size_t i = 0; i < patterns.size(); ++i) {
                const Expr symbol = input_symbol(i, y_.type);
                const auto [own_shape, place] = input_for(patterns[i], shape, axes);
                loads[symbol] = convert(symbol->type, match.add_tensor(symbol->name, inputs_[i], own_shape).at(place));
            }
            return replace(lifted.formula, loads);
        });
        const auto found = misfit(observation_, interpreted(match, match.graph.stores.front()));
        if (!found) return;
        match.misfit = *found;
        template_matches.push_back(std::move(match));
    }

    const Observation& observation_;
    const Tensor& y_;
    std::vector<Tensor> inputs_;  ///< Of the formula in hand.
    bool is_lifted_ = false;
};

}  // namespace

std::vector<TemplateMatch> read_elementwise(const Observation& observation) {
    Reader reader(observation);
    const DType result = observation.outputs.front().type;
    if (const auto lifted = lift(observation.flow, result)) reader.try_formula(*lifted, true);
    std::vector<InputStart> origins;
    for (const Tensor& input : observation.inputs) {
        origins.push_back({input.buffer});
        if (input.elements == 2 * observation.outputs.front().elements) origins.push_back({input.buffer, true});
    }
    for (const Lifted& common : common_formulas(origins, result)) reader.try_formula(common, false);
    return std::move(reader.template_matches);
}

}  // namespace asctune
