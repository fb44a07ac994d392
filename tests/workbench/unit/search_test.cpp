#include "src/optimise/search/search.h"

#include <rapidcheck.h>

#include <cmath>

#include "src/source/constraint.h"
#include "tests/workbench/scratch_test.h"

namespace asctune {
namespace {

/// Its values are 1, 2, 3, 4, 6, 8, 12, ...
Knob knob_of(Role role, size_t count, size_t suggested) {
    Knob knob{.role = role, .values = {1, 2, 3}, .suggested = suggested, .ub_use = std::vector<double>(count, 1)};
    while (knob.values.size() < count) knob.values.push_back(2 * knob.values[knob.values.size() - 2]);
    return knob;
}

/// Searches with `score` as the judge, and lists what was asked.
Setting search_with(const std::vector<Knob>& knobs, const std::function<Score(const Setting&)>& score,
                    std::vector<Setting>& asked) {
    const auto judge = [&](const std::vector<Setting>& settings) {
        std::vector<Score> scores;
        std::ranges::transform(settings, std::back_inserter(scores), score);
        std::ranges::copy(settings, std::back_inserter(asked));
        return scores;
    };
    return search({.knobs = knobs, .ub_bytes = 1, .ub_capacity = 100, .budget = 50, .score = judge});
}

TEST(Search, FindsASinglePeakWithoutAskingTwice) {
    EXPECT_TRUE(rc::check([] {
        const Setting peak = {*rc::gen::inRange<size_t>(0, 7), *rc::gen::inRange<size_t>(0, 4),
                              *rc::gen::inRange<size_t>(0, 15)};
        const auto height = [&](const Setting& setting) {
            double distance = 0;
            for (size_t i = 0; i < peak.size(); ++i)
                distance += std::abs(static_cast<double>(setting[i]) - static_cast<double>(peak[i]));
            return std::exp(-distance / 10);
        };
        std::vector<Setting> asked;
        const Setting best = search_with(
            {knob_of(Role::blocks, 7, 6), knob_of(Role::buffers, 4, 1), knob_of(Role::tile, 15, 12)},
            [&](const Setting& setting) { return Score{height(setting) / height({0, 0, 0}), 1}; }, asked);
        RC_ASSERT(best == peak);
        RC_ASSERT(std::set(asked.begin(), asked.end()).size() == asked.size());
        RC_ASSERT(asked.size() < 60U);
    }));
}

TEST(Search, LeavesOutWhatCannotFitTheBuffer) {
    Knob tile = knob_of(Role::tile, 18, 17);
    tile.ub_use.assign(tile.values.begin(), tile.values.end());
    std::vector<Setting> asked;
    const auto larger_is_better = [&](const Setting& setting) {
        return Score{tile.ub_use[setting[0]], tile.ub_use[setting[0]]};
    };
    EXPECT_EQ(tile.values[search_with({tile}, larger_is_better, asked)[0]], 96);
    EXPECT_EQ(tile.values[std::ranges::max(asked)[0]], 96);
}

TEST(Search, JumpsByDoublingsWhereOnlyThoseDivide) {
    const Knob tile = knob_of(Role::tile, 15, 14);
    const auto score = [&](const Setting& setting) {
        const int64_t value = tile.values[setting[0]];
        return Score{128 % value == 0 ? static_cast<double>(value) : 0, 1};
    };
    std::vector<Setting> asked;
    EXPECT_EQ(tile.values[search_with({tile}, score, asked)[0]], 128);
    EXPECT_LE(asked.size(), 4);
}

TEST(Search, TriesAllOfASmallDeclaredSpace) {
    std::vector<Setting> asked;
    const auto needle = [](const Setting& setting) { return Score{setting == Setting{3, 2} ? 2.0 : 0.0, 1}; };
    EXPECT_THAT(search_with({knob_of(Role::declared, 5, 4), knob_of(Role::declared, 5, 4)}, needle, asked),
                ElementsAre(3, 2));
}

TEST(Constraints, FollowTheRulesOfC) {
    const std::map<std::string, int64_t> values = {{"TILE", 100}, {"N", 3}};
    EXPECT_TRUE(satisfies("TILE / N * N == 99 && TILE % N == 1", values));
    EXPECT_TRUE(satisfies("2 + N * 4 == 14 && 10 - N - 2 == 5 && -(N + 1) < 0", values));
    EXPECT_TRUE(satisfies("N >= 3 || N > 9 && !TILE", values));
    EXPECT_FALSE(satisfies("TILE * N <= 0xff", values));
    EXPECT_THAT(refusal([&] { satisfies("TILES > 1", values); }), HasSubstr("TILES is not an integer constant"));
    EXPECT_THAT(refusal([&] { satisfies("(N > 1", values); }), HasSubstr("not closed"));
    EXPECT_THAT(refusal([&] { satisfies("N = 1", values); }), HasSubstr("out of place"));
}

}  // namespace
}  // namespace asctune
