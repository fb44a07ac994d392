// Readings for the elementwise and broadcast templates.
#include "src/optimise/generate/formula_code.h"
#include "src/optimise/generate/lift.h"
#include "src/optimise/generate/template_match.h"

namespace asctune {
namespace {

struct Grid {
    uint64_t rows = 1;  ///< In one group.
    uint64_t columns = 1;

    [[nodiscard]] uint64_t index(Pattern pattern, uint64_t at) const {
        switch (pattern) {
            case Pattern::whole: return at;
            case Pattern::one: return 0;
            case Pattern::row: return at % columns;
            case Pattern::column: return at / columns % rows;
            default: return at + (at / columns + (pattern == Pattern::second_half ? 1 : 0)) * columns;
        }
    }
};

class Reader {
public:
    Reader(const Observation& observation, npu::Arch arch)
        : observation_(observation), arch_(arch), y_(observation.outputs.front()) {}

    void try_formula(const Lifted& lifted, bool is_lifted) {
        TemplateMatch template_match{.formula = lifted.formula, .tensors = {{"y", y_}}, .is_lifted = is_lifted};
        std::set<uint32_t> used;
        for (const InputStart& origin : lifted.inputs) {
            const auto input = std::ranges::find(observation_.inputs, origin.buffer, &Tensor::buffer);
            if (input == observation_.inputs.end() || !can_load(input->type)) return;
            template_match.tensors.emplace_back(fmt::format("x{}", template_match.tensors.size() - 1), *input);
            used.insert(origin.buffer);
        }
        if (used.size() != observation_.inputs.size() ||
            !can_write(lifted.formula, template_match.on_integers(), arch_))
            return;
        for (const Term& term : lifted.formula.terms()) {
            if (term.kind == Term::Kind::scalar)
                template_match.scalars[fmt::format("scalar{}", term.code)] = term.value;
        }
        try_grid(template_match, std::vector(lifted.inputs.size(), Pattern::whole), {});
        if (arch_ != npu::Arch::dav3510) return;
        for (const uint64_t columns : likely_divisors(observation_, y_.elements))
            try_patterns(template_match, lifted, {}, {0, columns});
    }

    std::vector<TemplateMatch> template_matches;

private:
    [[nodiscard]] bool can_load(DType type) const {
        if (!is_float(y_.type)) return type == y_.type && type <= DType::u64;
        return is_float(type) || (arch_ == npu::Arch::dav3510 && (type == DType::i8 || type == DType::u8));
    }

    /// Chooses a pattern for the next input, among those that its size allows.
    void try_patterns(const TemplateMatch& template_match, const Lifted& lifted, const std::vector<Pattern>& chosen,
                      Grid grid) {
        const uint64_t all_rows = y_.elements / grid.columns;
        if (chosen.size() == lifted.inputs.size()) {
            if (std::cmp_not_equal(std::ranges::count(chosen, Pattern::whole), chosen.size()))
                try_grid(template_match, chosen, {grid.rows == 0 ? all_rows : grid.rows, grid.columns});
            return;
        }
        const uint64_t elements = template_match.tensors[chosen.size() + 1].second.elements;
        const auto go_on = [&](Pattern pattern, uint64_t rows) {
            std::vector<Pattern> longer = chosen;
            longer.push_back(pattern);
            try_patterns(template_match, lifted, longer, {rows, grid.columns});
        };
        if (elements == 2 * y_.elements)
            go_on(lifted.inputs[chosen.size()].is_second_half ? Pattern::second_half : Pattern::first_half, grid.rows);
        if (elements == y_.elements) go_on(Pattern::whole, grid.rows);
        if (elements == grid.columns) go_on(Pattern::row, grid.rows);
        if (elements == 1) go_on(Pattern::one, grid.rows);
        if (all_rows % elements == 0 && (grid.rows == 0 || grid.rows == elements)) go_on(Pattern::column, elements);
    }

    void try_grid(TemplateMatch template_match, const std::vector<Pattern>& patterns, Grid grid) {
        const bool is_flat = std::cmp_equal(std::ranges::count(patterns, Pattern::whole), patterns.size());
        std::vector<double> values(patterns.size());
        const auto expected = [&](uint64_t at, int32_t exponent) {
            for (size_t i = 0; i < values.size(); ++i)
                values[i] =
                    Observation::element(template_match.tensors[i + 1].second, grid.index(patterns[i], at), exponent);
            return template_match.formula.evaluate(values);
        };
        const auto found = misfit(observation_, expected);
        if (!found) return;
        template_match.misfit = *found;
        template_match.name = is_flat ? "elementwise" : "broadcast";
        template_match.patterns = patterns;
        const uint64_t groups = y_.elements / grid.rows / grid.columns;
        template_match.sizes = {{"count", y_.elements}};
        if (!is_flat) template_match.sizes = {{"groups", groups}, {"rows", grid.rows}, {"columns", grid.columns}};
        template_matches.push_back(std::move(template_match));
    }

    const Observation& observation_;
    npu::Arch arch_;
    const Tensor& y_;
};

}  // namespace

std::vector<TemplateMatch> read_elementwise(const Observation& observation, npu::Arch arch) {
    Reader reader(observation, arch);
    if (const auto lifted = lift(observation.flow)) reader.try_formula(*lifted, true);
    std::vector<InputStart> origins;
    for (const Tensor& input : observation.inputs) {
        origins.push_back({input.buffer});
        if (input.elements == 2 * observation.outputs.front().elements) origins.push_back({input.buffer, true});
    }
    for (const Lifted& common : common_formulas(origins)) reader.try_formula(common, false);
    return std::move(reader.template_matches);
}

}  // namespace asctune
