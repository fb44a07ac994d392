// What --slurm does without Slurm. tests/cluster has the rest.
#include <cmath>

#include "src/evaluate/cluster/dispatch.h"
#include "src/evaluate/result_cache.h"
#include "tests/workbench/scratch_test.h"

namespace asctune {
namespace {

using Orders = ScratchTest;

TEST(Tasks, AreEvenAndKeepRunsTogether) {
    EXPECT_THAT(share_out({0, 2, 6, 8}, 2, 3),
                ElementsAre(ElementsAre(0, 1, 2, 3), ElementsAre(6, 7), ElementsAre(8, 9)));
    EXPECT_THAT(share_out({5}, 1, 64), ElementsAre(ElementsAre(5)));
}

TEST_F(Orders, HoldEachCandidateAndCaseOnceAndInAnyEncoding) {
    const Candidate gbk = {{"op.asc", "// \xd6\xd0\xce\xc4"}};
    const Case wide{.id = "wide",
                    .inputs = {{.shape = {3, 4}, .dtype = DType::f16, .range = {-HUGE_VAL, HUGE_VAL}}},
                    .attributes = {{"axis", {"1", "1"}}}};
    Order order;
    for (const Mode mode : {Mode::full, Mode::timing}) order.add({gbk, wide, mode, 7});
    write_order(path("order"), order);
    const Order read = read_order(path("order"));
    EXPECT_THAT(read.candidates, ElementsAre(gbk));
    EXPECT_EQ(read.cases.size(), 1);
    EXPECT_EQ(read.unit(1).test_case.key(), wide.key());
    EXPECT_EQ(read.unit(1).mode, Mode::timing);
}

TEST_F(Orders, KeepConstInputsAndDeclaredOutputs) {
    const Case tile{.inputs = {{.shape = {2}, .dtype = DType::i64, .values = {3, 5}}},
                    .outputs = {{.shape = {15}, .dtype = DType::bf16, .list = 0}}};
    Order order;
    order.add({Candidate(), tile});
    write_order(path("order"), order);
    const Case read = read_order(path("order")).cases.at(0);
    EXPECT_EQ(read.key(), tile.key());
    EXPECT_EQ(read.outputs.at(0).shape, tile.outputs[0].shape);
}

TEST_F(Orders, KeepWhatMakesAVariant) {
    const TensorSpec unusual{.shape = {8}, .kind = Values::landmarks, .landmarks = {6}};
    const Case variant{.inputs = {unusual},
                       .variation = Variation{Variation::Kind::in_place, true, {{1, 2, unusual}}, {0, 2}, 56}};
    Order order;
    order.add({Candidate(), variant});
    write_order(path("order"), order);
    EXPECT_EQ(read_order(path("order")).cases.at(0).key(), variant.key());
}

TEST_F(Orders, ResultsKeepWhatOnlyAProfilerGives) {
    CaseResult measured{.launches = {{.pipe_share = {{"vec", 0.5}}, .metrics = {{"l2_hit_percent", 80}}}},
                        .raw_profile = {{"summary.csv", "a,b"}}};
    store_result(path("result"), measured);
    const CaseResult read = load_result(path("result")).value_or(CaseResult());
    EXPECT_EQ(read.launches.at(0).pipe_share, measured.launches[0].pipe_share);
    EXPECT_EQ(read.launches.at(0).metrics, measured.launches[0].metrics);
    EXPECT_EQ(read.raw_profile, measured.raw_profile);
}

}  // namespace
}  // namespace asctune
