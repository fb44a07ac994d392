// Conditions that keep a plan from the launches on which it is wrong.
#include "src/optimise/equivalence/separation.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <deque>

#include "templates/shelf/guards.h"

namespace asctune {
namespace {

/// Launches with the arguments `rows` and `cols`.
class Launched {
public:
    Launches of(const std::vector<std::pair<int64_t, int64_t>>& sizes) {
        Launches launches;
        for (const auto& [rows, cols] : sizes) {
            notes_.push_back(
                {0, {{0, {.value = static_cast<double>(rows)}}, {1, {.value = static_cast<double>(cols)}}}, 64});
            launches.push_back(&notes_.back());
        }
        return launches;
    }

    [[nodiscard]] std::string condition_for(const Outcomes& outcomes) const {
        return text_at(site, separate(site, outcomes).condition, outcomes.listed);
    }

    LaunchScope site{.quantities = {{"rows", Quantity::Source::argument}, {"cols", Quantity::Source::argument}}};

private:
    std::deque<LaunchValues> notes_;
};

TEST(Separation, FindsTheSimpleCause) {
    Launched at;
    const Launches listed = at.of({{100, 512}, {37, 1024}});
    EXPECT_EQ(at.condition_for({listed, at.of({{3, 7}, {900, 2000}}), at.of({{3, 5000}, {50, 9000}})}), "cols <= 2000");
    EXPECT_EQ(at.condition_for({listed, at.of({{3, 256}, {5, 768}}), at.of({{3, 64}, {50, 640}, {3, 4160}})}),
              "cols % 256 == 0");
    EXPECT_EQ(at.condition_for({listed, at.of({{3, 7}, {900, 2000}}), at.of({{8, 7}, {70, 64}, {3000, 2000}})}),
              "static_cast<int64_t>(rows) <= static_cast<int64_t>(cols)");
}

TEST(Separation, AdmitsEveryListedLaunchAndNoWrongOneThatDiffersFromThem) {
    EXPECT_TRUE(rc::check([] {
        const auto sizes = rc::gen::nonEmpty(rc::gen::container<std::vector<std::pair<int64_t, int64_t>>>(
            rc::gen::pair(rc::gen::inRange<int64_t>(1, 300), rc::gen::inRange<int64_t>(1, 300))));
        Launched at;
        const Outcomes outcomes{at.of(*rc::gen::resize(3, sizes)), at.of(*rc::gen::resize(20, sizes)),
                                at.of(*rc::gen::resize(8, sizes))};
        const Separation found = separate(at.site, outcomes);
        for (const LaunchValues* listed : outcomes.listed) RC_ASSERT(holds(found.condition, *listed));
        for (const LaunchValues* wrong : outcomes.wrong) {
            const auto is_listed = [&](size_t id) {
                return values_of(id, outcomes.listed).contains(wrong->value_of(id));
            };
            RC_ASSERT(holds(found.condition, *wrong) == (std::ranges::count(found.left, wrong) > 0));
            RC_ASSERT(!holds(found.condition, *wrong) || (is_listed(0) && is_listed(1)));
        }
    }));
}

TEST(Guards, ApartIsFalseExactlyIfAnOutputSharesAByte) {
    using asctune_shelf::Apart;
    const std::array<char, 24> memory{};
    for (int input = 0; input <= 16; ++input) {
        const bool shares = input + 8 > 8 && input < 12;
        EXPECT_EQ(Apart({{&memory[8], 4}}, {{&memory.at(input), 8}}), !shares) << input;
        EXPECT_EQ(Apart({{&memory[8], 4}}, {{&memory.at(input), 8}}, true), !shares || input == 8) << input;
    }
    EXPECT_TRUE(Apart({{&memory[8], 4}}, {{memory.data(), 4}, {memory.data(), 4}, {nullptr, 0}}));
    EXPECT_FALSE(Apart({{&memory[8], 4}}, {{nullptr, 4}}));
    EXPECT_FALSE(Apart({{&memory[8], 0}}, {{memory.data(), 4}}));
}

}  // namespace
}  // namespace asctune
