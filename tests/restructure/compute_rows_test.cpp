// The rewrite compute-rows.
#include "tests/restructure/rewrite_test.h"

namespace asctune {
namespace {

using Changes = std::map<std::string, std::string>;

class ComputeRows : public RewriteTest, public testing::WithParamInterface<const char*> {};

TEST_P(ComputeRows, ShareEachCallAndEachRoundTrip) {
    open("norm_queues.asc", GetParam());
    EXPECT_GT(apply("compute-rows"), 2);
    EXPECT_THAT(code(), AllOf(HasSubstr("rowStep.SumOfRows(sum, sumBufRows, yLocal, outQueueYRows, "),
                              HasSubstr("scale[r] = 1.0f / sumBufRows.At(sum, r).GetValue(0);"),
                              HasSubstr("Mul(yLocal, xLocal, xLocal, cols * rowStep.count);"),
                              HasSubstr("DataCopyPad(gammaLocal, gammaGm, params, padding);")));
}

TEST_P(ComputeRows, TakeRowsThatTheCoresShareInTurn) {
    open("norm_queues.asc", GetParam(), "float32",
         {{"row = 0; row < rows; row++", "row = AscendC::GetBlockIdx(); row < rows; row += AscendC::GetBlockNum()"},
          {"norm<<<1,", "norm<<<3,"},
          {"ReduceSum", "ReduceMax"},
          {"const float scale = 1.0f / sum.GetValue(0);",
           "float scale = sum.GetValue(0); scale += xLocal.GetValue(0);"}});
    EXPECT_GT(apply("compute-rows"), 2);
    EXPECT_THAT(code(), HasSubstr("xGm[row * cols], rowStep.step * cols, params, padding);"));
}
INSTANTIATE_TEST_SUITE_P(Chips, ComputeRows, testing::Values("Ascend910B1", "Ascend950PR"));

TEST_F(ComputeRows, CopyRowsWithGapsOneByOne) {
    open("rows.asc", "Ascend910B1", "float32",
         {{"/*TOP*/", "const uint32_t source = row * (pitch / 2);"}, {"xGm[row * cols]", "xGm[source]"}});
    EXPECT_GT(apply("compute-rows"), 1.5);
    EXPECT_THAT(code(), HasSubstr("xGm[source][r * rowStep.step * ((pitch / 2))]"));
}

TEST_F(ComputeRows, TakeFewerRowsWhereUbIsFull) {
    open("queued_rows.asc", "Ascend910B1", "float32",
         {{"p.cols, 32, false", "p.cols, p.rows == 128 ? 32 : 192 * 1024 - 512 * (1 + p.rows % 3), false"}});
    EXPECT_GT(apply("compute-rows"), 2);
}

TEST_F(ComputeRows, LeaveTheLoadsToPrefetch) {
    open("norm_queues.asc", "Ascend910B1");
    apply("narrow-barriers");
    apply("double-buffer");
    apply("compute-rows");
    EXPECT_GT(apply("prefetch"), 1);
}

TEST_F(ComputeRows, LeaveRowsThatDependOnTheirNumberOrOnEachOther) {
    const std::vector<std::pair<Changes, std::string>> cases = {
        {{{"Add(out, in, weight, cols);", "Adds(out, in, float(int(row)), cols);"}}, "differs from row to row"},
        {{{"Add(out, in, weight, cols);", "Add(out, in, weight, cols); if (row % 2 == 0) Abs(out, in, cols);"}},
         "differs from row to row"},
        {{{"Add(out, in, weight, cols);", "Abs(out, in, cols); if (in.GetValue(0) > 1) Sqrt(out, in, cols);"}},
         "differs from row to row"},
        {{{"/*BEFORE*/", "Duplicate(out, 0.0f, cols);"}, {"Add(out, in, weight,", "Add(out, in, out,"}},
         "an earlier iteration left"},
        {{{"/*BEFORE*/", "Duplicate(out, 1.0f, cols);"}, {"Add(out, in, weight, cols)", "Add(out, in, weight, 1)"}},
         "outBuf"},
        {{{"/*BEFORE*/", "float shift = 0;"}, {"Add(out, in, weight,", "shift += 1; Adds(out, in, shift,"}},
         "changes a variable from outside"},
        {{{"xGm[row * cols]", "xGm[row / 2 * cols]"}}, "does not advance evenly"},
        {{{"xGm[row * cols]", "xGm[int(int(row) * 0.5f) * cols]"}}, "does not advance evenly"},
        {{{"/*BEFORE*/", "uint32_t starts[128] = {};"}, {"xGm[row * cols]", "xGm[starts[row]]"}},
         "does not advance evenly"},
        {{{"xGm[row * cols]", "xGm[(rows - 1 - row) * cols]"}}, "does not advance evenly"},
        {{{"/*AFTER*/", "DataCopyPad(yGm, out, Floats(cols));"}}, "outBuf"}};
    for (const auto& [changes, reason] : cases) {
        open("rows.asc", "Ascend910B1", "float32", changes);
        const Offer offer = ask("compute-rows");
        EXPECT_TRUE(offer.proposals.empty()) << code();
        EXPECT_THAT(offer.why_not.en, HasSubstr(reason)) << changes.begin()->second;
    }
}

}  // namespace
}  // namespace asctune
