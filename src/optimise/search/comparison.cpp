#include "src/optimise/search/comparison.h"

#include "src/optimise/equivalence/host_flow.h"
#include "src/project/cases/unusual_values.h"

namespace asctune {
namespace {

using Kind = Variation::Kind;

void add_sizes(const Visits& visits, const Family& family, Comparison& comparison) {
    const Case& base = family.base()->input;
    const auto rank = [](const TensorSpec& input) { return input.shape.size(); };
    for (const Family::Size& size : family.sizes()) {
        std::set<int64_t> values;
        for (const Visit* visit : visits) {
            if (std::ranges::equal(visit->input.inputs, base.inputs, {}, rank, rank))
                values.insert(size.in(visit->input));
        }
        if (values.size() > 1)
            comparison.varied.push_back(
                phrase("{} from {} to {}", "{} 取 {} 至 {}", size.name(), *values.begin(), *values.rbegin()));
    }
}

void add_attributes(const Visits& visits, const Family& family, Comparison& comparison) {
    for (const std::string& name : family.attributes()) {
        std::set<std::string> values;
        for (const Visit* visit : visits) {
            if (visit->input.attributes.contains(name)) values.insert(visit->input.attributes.at(name).argument);
        }
        if (values.size() > 1)
            comparison.varied.push_back(phrase("{1} values of {0}", "{} 的 {} 个取值", name, values.size()));
    }
}

}  // namespace

Comparison comparison_on(const Visits& visits, const Exploration& exploration) {
    Comparison comparison{.inputs = visits.size()};
    std::set<std::string> shapes;
    std::set<Kind> kinds;
    bool has_special_values = false;
    for (const Visit* visit : visits) {
        const Variation variation = visit->input.variation.value_or(Variation());
        shapes.insert(visit->input.shapes());
        kinds.insert(variation.kind);
        has_special_values |= !std::ranges::all_of(visit->input.inputs, is_finite) ||
                              !std::ranges::all_of(variation.fills, is_finite, &Variation::Fill::data);
    }
    for (const Case& listed : exploration.survey.project().cases) shapes.erase(listed.shapes());
    comparison.shapes = shapes.size();
    if (!exploration.families().empty()) {
        add_sizes(visits, exploration.families().front(), comparison);
        add_attributes(visits, exploration.families().front(), comparison);
    }
    const std::map<Kind, Phrase> words = {
        {Kind::values, has_special_values
                           ? Phrase{"zeros, infinities, NaN and extreme values", "零、无穷大、NaN 及极端值"}
                           : Phrase{"zeros and extreme values", "零及极端值"}},
        {Kind::filled_outputs, {"outputs that already hold data", "已有数据的输出"}},
        {Kind::in_place, {"in place", "原地计算"}},
        {Kind::fewer_cores, {"a card with fewer cores", "核数更少的卡"}}};
    for (const auto& [kind, text] : words) {
        if (kinds.contains(kind)) comparison.varied.push_back(text);
    }
    return comparison;
}

Strings unreached_branches(const Survey& survey) {
    Strings places;
    for (const Gap& gap : survey.gaps()) {
        // Most of the host's are its checks for errors.
        const bool gives_up =
            mentions(gap.code, {"exit", "abort", "throw", "return", "fprintf", "printf", "cerr", "require"});
        if (!gap.place.on_device && (gives_up || gap.body.empty())) continue;
        const std::string place = fmt::format("{}:{}", gap.place.file, gap.place.line);
        if (std::ranges::count(places, place) == 0) places.push_back(place);
    }
    return places;
}

}  // namespace asctune
