// The guards that read a change's text, and the advice after a round.
#include "src/workflows/rounds/advice.h"
#include "src/workflows/rounds/change.h"
#include "tests/workbench/scratch_test.h"

namespace asctune {
namespace {

using testing::IsEmpty;

const Sources kBefore = {{"op.asc", R"(
constexpr int kTile = 64;
#define CORES 2
namespace op {
template <class T = float> class Kernel {
public:
    void Init() { pipe.InitBuffer(queue, 1, kTile); }
    void Compute() { Add(a, b); mem_bar(VST_VLD); AscendC::PipeBarrier<PIPE_ALL>(); Muls(a, 2); }
    void Copy() { set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0); Muls(c, 3); }
};
}
int main() { launch(CORES); }
)"}};

Sources edited(const std::vector<std::pair<std::string, std::string>>& edits) {
    std::string text = kBefore.at("op.asc");
    for (const auto& [from, to] : edits) text = replace_all(text, from, to);
    return {{"op.asc", text}};
}

TEST(RoundGuards, SynchronisationThatGoesOrNarrowsIsNamed) {
    EXPECT_THAT(removed_synchronisation(kBefore, edited({{"mem_bar(VST_VLD);", "/* mem_bar(VST_VLD); */"}})),
                ElementsAre("mem_bar(VST_VLD)"));
    EXPECT_THAT(removed_synchronisation(kBefore, edited({{"PIPE_ALL", "PIPE_V"}})),
                ElementsAre("PipeBarrier(PIPE_ALL)"));
    EXPECT_THAT(removed_synchronisation(kBefore, edited({{"EVENT_ID0", "ids[i % 2]"}})), IsEmpty());
    EXPECT_THAT(removed_synchronisation({{"k.py", "def k():\n  wait_flag(a)\n"}},
                                        {{"k.py", "def k():\n  pass # wait_flag(a)\n"}}),
                ElementsAre("wait_flag()"));
}

TEST(RoundGuards, PlacesAreUnrelatedUnlessTheChangeLinksThem) {
    EXPECT_THAT(unrelated_places(kBefore, edited({{"= 64", "= 128"}, {"CORES 2", "CORES 8"}})),
                ElementsAre(ElementsAre("CORES (op.asc:3)"), ElementsAre("kTile (op.asc:2)")));
    EXPECT_EQ(unrelated_places(kBefore, edited({{"Add(a, b)", "Sub(a, b)"}, {"c, 3", "c, 4"}})).size(), 2);
    EXPECT_EQ(unrelated_places(kBefore, edited({{"= 64", "= 128"}, {"1, kTile", "2, kTile"}})).size(), 1);
    EXPECT_EQ(unrelated_places(kBefore, edited({{"queue,", "spare,"}, {"(c, 3)", "(spare, 3)"}})).size(), 1);
    EXPECT_EQ(unrelated_places(kBefore, edited({{"Muls", "Scale"}})).size(), 1);
    EXPECT_THAT(unrelated_places(kBefore, edited({{"{ ", "{ // why\n"}})), IsEmpty());
}

TEST(RoundAdvice, APlateauTurnsToAClassThatWasNotTried) {
    Series series;
    for (const double speedup : {1.0, 2.0, 2.02, 1.9, 0.0, 2.04, 2.0, 3.0, 3.0, 3.0, 3.0}) {
        const bool is_best = series.rounds.empty() || speedup > series.best().speedup;
        series.rounds.push_back({.number = series.rounds.size(),
                                 .claim = {.bottleneck = "reduction"},
                                 .reasons = std::vector<Reason>(speedup == 0 ? 1 : 0),
                                 .speedup = speedup,
                                 .is_new_best = is_best,
                                 .bottlenecks = {{"reduction", 0.6}, {"barriers", 0.3}}});
    }
    EXPECT_FALSE(advise(series, 5).plateau);
    EXPECT_EQ(advise(series, 5).next_bottleneck, "reduction");
    EXPECT_TRUE(advise(series, 6).plateau);
    EXPECT_EQ(advise(series, 6).next_bottleneck, "barriers");
    EXPECT_FALSE(advise(series, 7).plateau);
    EXPECT_FALSE(advise(series, 9).shows_rules);
    EXPECT_TRUE(advise(series, 10).shows_rules);
    EXPECT_EQ(advise(series, 10).next_bottleneck, "barriers");
}

}  // namespace
}  // namespace asctune
