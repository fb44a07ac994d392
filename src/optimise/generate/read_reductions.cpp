// Readings for the templates of reductions and normalisations.
#include "src/optimise/generate/stored_graphs.h"
#include "src/optimise/generate/template_match.h"

namespace asctune {
namespace {

/// Of the elements that one result depends on. Probes have few different values, so counting those is far quicker than
/// interpreting a graph.
struct Line {
    double sum = 0;
    double squares = 0;
    double exponentials = 0;  ///< Probe values are small, so these need no maximum taken off.
    double most = -HUGE_VAL;
    double least = HUGE_VAL;
};

class Reader {
public:
    Reader(const Observation& observation, const LaunchScope& site, const Tensor& x)
        : observation_(observation), x_(x), y_(observation.outputs.front()) {
        epsilons_.insert(site.numbers.begin(), site.numbers.end());
        for (const auto& [id, noted] : observation.notes.values) {
            if (noted.kind == LaunchValue::Kind::real && std::isfinite(noted.value)) epsilons_.insert(noted.value);
        }
        std::erase_if(epsilons_, [](double value) { return value < 0 || value > 0.25; });
    }

    void try_axis(uint64_t length, uint64_t inner, const std::vector<Tensor>& weights) {
        length_ = length;
        inner_ = inner;
        lines_.clear();
        if (y_.elements == x_.elements) try_maps(weights);
        if (y_.elements * length != x_.elements || !weights.empty()) return;
        const auto try_result = [&](const char* name, double Line::* field, bool averages) {
            keep_if({name, averages}, {}, [&](uint64_t at, int32_t exponent) {
                return line(at, exponent).*field / (averages ? static_cast<double>(length) : 1);
            });
        };
        for (const bool averages : {false, true}) try_result("sum", &Line::sum, averages);
        try_result("max", &Line::most, false);
        try_result("min", &Line::least, false);
    }

    std::vector<TemplateMatch> template_matches;

private:
    const Line& line(uint64_t number, int32_t exponent) {
        const auto [entry, is_new] = lines_.try_emplace({number, exponent});
        if (!is_new) return entry->second;
        std::array<double, npu::kProbeLevels> counts{};
        for (uint64_t i = 0; i < length_; ++i)
            ++counts.at(npu::probe_level(x_.buffer, (number / inner_ * length_ + i) * inner_ + number % inner_));
        Line& line = entry->second;
        for (uint32_t level = 0; level < npu::kProbeLevels; ++level) {
            const double value = npu::probe_value(level, x_.type, exponent);
            const double count = counts.at(level);
            if (count == 0) continue;
            line = {line.sum + count * value, line.squares + count * value * value,
                    line.exponentials + count * std::exp(value), std::max(line.most, value),
                    std::min(line.least, value)};
        }
        return line;
    }

    const Line& line_through(uint64_t at, int32_t exponent) {
        return line(at / inner_ / length_ * inner_ + at % inner_, exponent);
    }

    void try_maps(const std::vector<Tensor>& weights) {
        if (weights.empty()) {
            keep_if({"softmax"}, {}, [&](uint64_t at, int32_t exponent) {
                return std::exp(Observation::element(x_, at, exponent)) / line_through(at, exponent).exponentials;
            });
        }
        for (const double epsilon : epsilons_) {
            try_norm({"rms_norm", true}, epsilon, weights);
            try_norm({"layer_norm", true}, epsilon, weights);
            try_norm({"rms_norm", false}, epsilon, weights);
        }
    }

    void try_norm(const Reduction& norm, double epsilon, const std::vector<Tensor>& weights) {
        const double factor = norm.averages ? 1 / static_cast<double>(length_) : 1;
        const size_t before = template_matches.size();
        keep_if(norm, weights, [&](uint64_t at, int32_t exponent) {
            const Line& own = line_through(at, exponent);
            const double mean = norm.name == "layer_norm" ? own.sum * factor : 0;
            double value = (Observation::element(x_, at, exponent) - mean) /
                           std::sqrt(own.squares * factor - mean * mean + epsilon);
            if (!weights.empty()) value *= Observation::element(weights[0], at / inner_ % length_, exponent);
            if (weights.size() > 1) value += Observation::element(weights[1], at / inner_ % length_, exponent);
            return value;
        });
        if (template_matches.size() > before) template_matches.back().scalars[kEpsilon] = epsilon;
    }

    void keep_if(const Reduction& reduction, const std::vector<Tensor>& weights,
                 const std::function<double(uint64_t, int32_t)>& expected) {
        constexpr uint64_t kMostElementsRead = 1 << 22;
        const auto found =
            misfit(observation_, expected, std::clamp<uint64_t>(kMostElementsRead / length_, 16, npu::kProbeSamples));
        if (!found) return;
        TemplateMatch& match = template_matches.emplace_back(TemplateMatch{.name = reduction.name, .misfit = *found});
        match.tensors = {{"y", y_}, {"x", x_}};
        for (size_t i = 0; i < weights.size(); ++i) match.tensors.emplace_back(i == 0 ? "gamma" : "beta", weights[i]);
        const uint64_t outer = x_.elements / length_ / inner_;
        match.sizes = {{"outer", outer}, {"length", length_}, {"inner", inner_}};
        match.graph =
            graph_of(reduction, x_.type, std::vector(weights.size(), weights.empty() ? x_.type : weights.front().type));
    }

    const Observation& observation_;
    const Tensor& x_;
    const Tensor& y_;
    std::set<double> epsilons_ = {0};
    uint64_t length_ = 1;
    uint64_t inner_ = 1;
    std::map<std::pair<uint64_t, int32_t>, Line> lines_;
};

/// `inputs` are x, and then gamma and beta.
std::vector<TemplateMatch> read_in_order(const Observation& observation, const LaunchScope& site,
                                         const std::vector<Tensor>& inputs) {
    const Tensor& x = inputs.front();
    const std::vector<Tensor> weights(inputs.begin() + 1, inputs.end());
    const auto fits = [&](const Tensor& weight) {
        return is_float(weight.type) && weight.type == weights.front().type;
    };
    if (x.type != observation.outputs.front().type || !is_float(x.type) || !can_generate(x.type) ||
        !std::ranges::all_of(weights, fits))
        return {};
    Reader reader(observation, site, x);
    const std::set<uint64_t> divisors = likely_divisors(observation, x.elements);
    for (const uint64_t inner : divisors) {
        for (const uint64_t length : divisors) {
            const bool has_weights =
                std::ranges::all_of(weights, [&](const Tensor& weight) { return weight.elements >= length; });
            if (x.elements / inner % length == 0 && has_weights) reader.try_axis(length, inner, weights);
        }
    }
    return std::move(reader.template_matches);
}

}  // namespace

std::vector<TemplateMatch> read_reductions(const Observation& observation, const LaunchScope& site) {
    constexpr size_t kMostInputs = 3;
    std::vector<TemplateMatch> template_matches;
    std::vector<Tensor> inputs = observation.inputs;
    for (bool more = !inputs.empty() && inputs.size() <= kMostInputs; more;
         more = std::ranges::next_permutation(inputs, {}, &Tensor::buffer).found) {
        std::ranges::move(read_in_order(observation, site, inputs), std::back_inserter(template_matches));
    }
    return template_matches;
}

}  // namespace asctune
