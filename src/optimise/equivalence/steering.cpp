#include "src/optimise/equivalence/steering.h"

namespace asctune {
namespace {

/// One side of a comparison, and what it would have to be.
struct Goal {
    double now;
    double wanted;
};

/// A side that is the same in every run is a constant, and cannot be moved.
std::vector<Goal> goals_for(const BranchRecord& here, const BranchRecord& everywhere) {
    std::vector<Goal> goals;
    if (!everywhere.left.is_point()) goals.push_back({here.left.most, here.right.most});
    if (!everywhere.right.is_point()) goals.push_back({here.right.most, here.left.most});
    std::erase_if(goals, [](const Goal& goal) { return !std::isfinite(goal.now) || !std::isfinite(goal.wanted); });
    return goals;
}

/// What a number of the input should be. It is the compared side itself, or that grows with it, or is its remainder.
std::set<double> guesses_for(double value, const Goal& goal, double step, bool exactly_only) {
    if (value == goal.now) {
        std::set<double> guesses = {goal.wanted - step, goal.wanted, goal.wanted + step};
        // Doubling keeps the divisors that may have let this size come so far.
        if (!exactly_only && value > 0 && goal.wanted >= value)
            guesses.insert(value * std::exp2(std::floor(std::log2(goal.wanted / value)) + 1));
        return guesses;
    }
    if (exactly_only) return {};
    std::set<double> guesses = {value + goal.wanted - goal.now};
    if (goal.now > 0 && goal.wanted > 0) {
        const double scaled = std::ceil(value * goal.wanted / goal.now);
        guesses.insert({scaled, std::ceil(scaled * 1.25) + step});
    }
    return guesses;
}

Cases for_data(const BranchRecord& here, const Visit& base, const Survey& survey) {
    std::vector<double> numbers;
    std::vector<double> scales;
    for (const auto& [fixed, moving] : {std::pair(here.right, here.left), std::pair(here.left, here.right)}) {
        if (!fixed.is_point()) continue;
        numbers.push_back(fixed.least);
        const double scale = std::abs(fixed.least) / std::max(std::abs(moving.least), std::abs(moving.most));
        if (std::isnormal(scale)) scales.insert(scales.end(), {scale > 1 ? scale * 4 : scale / 4, -std::sqrt(scale)});
    }
    return numbers.empty() ? Cases() : threshold_variants(base, numbers, scales, survey);
}

}  // namespace

Cases variants_towards(const Gap& gap, Family& family, const Survey& survey) {
    constexpr double kMostSize = 1e9;
    const Visit& base = *family.base();
    const BranchRecord& here = base.coverage.places().at(gap.place);
    if (gap.follows_data) return for_data(here, base, survey);
    Cases variants;
    // Most of what the host compares has nothing to do with the launch.
    const bool exactly_only = !gap.place.on_device && !gap.lies_beyond;
    for (const Goal& goal : goals_for(here, survey.coverage().places().at(gap.place))) {
        if (std::abs(goal.wanted) > kMostSize) continue;
        for (const Family::Size& size : family.sizes()) {
            const auto now = static_cast<double>(size.in(base.input));
            for (double guess : guesses_for(now, goal, static_cast<double>(size.unit), exactly_only)) {
                // A threshold that is out of reach becomes a bound, which should then be as high as can be.
                constexpr double kLargest = 4e6;
                if (family.sizes().size() == 1 && gap.place.on_device) guess = std::min(guess, kLargest);
                const auto variant =
                    std::abs(guess) < kMostSize ? family.with_size(size, std::llround(guess)) : std::nullopt;
                if (variant) variants.push_back(*variant);
            }
        }
        for (const std::string& name : family.attributes()) {
            const Json value = Json::parse(base.input.attributes.at(name).json, nullptr, false);
            if (!value.is_number()) continue;
            const bool is_whole = value.is_number_integer();
            const double now = is_whole ? value.get<double>() : value.get<float>();
            for (const double guess : guesses_for(now, goal, is_whole ? 1 : std::abs(goal.wanted) / 2, true))
                variants.push_back(
                    with_attribute(base.input, name, is_whole ? Json(std::llround(guess)) : Json(guess)));
        }
    }
    return variants;
}

}  // namespace asctune
