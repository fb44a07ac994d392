// The rewrite keep-results.
#include "tests/restructure/rewrite_test.h"

namespace asctune {
namespace {

class KeepResults : public RewriteTest, public testing::WithParamInterface<const char*> {
protected:
    /// `calls` follow a sum of `out` into `sum`.
    void compute(const std::string& calls, const std::string& soc = "Ascend910B1",
                 std::map<std::string, std::string> changes = {}) {
        changes.insert({{"Queue, 1, cols", "Queue, 2, cols"},
                        {"{128, 64}", "{128, 600}"},
                        {"p.cols, 32, false", "p.cols, 1024, false"},
                        {"/*COMPUTE*/", R"(LocalTensor<float> sum = spareBuf.Get<float>();
                            PipeBarrier<PIPE_V>();
                            ReduceSum(sum, out, sum[8], cols);
                            SetFlag<HardEvent::V_S>(0);
                            WaitFlag<HardEvent::V_S>(0);
                            )" + calls}});
        open("queued_rows.asc", soc, "float32", changes);
    }

    static constexpr auto kScales = "Muls(out, in, 1.0f / sum.GetValue(0), cols);";
};

TEST_P(KeepResults, LetTheLoadsRunAhead) {
    compute(kScales, GetParam());
    EXPECT_GT(apply("keep-results"), 1.2);
    EXPECT_THAT(code(),
                HasSubstr("cols); MulsWithNumber(out, in, 1.0f / VectorNumber::FirstOf(sum, numberRoom), cols);"));
}

TEST_P(KeepResults, DoEachKindOfArithmeticAndOutliveTheirSource) {
    compute(R"(const float total = sum.GetValue(0);
        Duplicate(out, total / int(cols), cols);
        PipeBarrier<PIPE_V>();
        ReduceMax(sum, in, sum[8], cols);
        PipeBarrier<PIPE_ALL>();
        auto peak = sum.GetValue(0);
        float shift = sqrt(peak * total + 0.5f) - (-peak + 0.25f) + (9 - peak) * 2;
        for (int twice = 0; twice < 2; ++twice) { Adds(out, out, shift, cols); PipeBarrier<PIPE_V>(); }
        Mul(out, out, in, cols);)",
            GetParam());
    apply("keep-results");
    EXPECT_THAT(code(), AllOf(HasSubstr("const VectorNumber shift = SquareRoot(peak * total + 0.5f)"),
                              Not(HasSubstr("PIPE_ALL"))));
}

TEST_P(KeepResults, KeepSubnormals) {
    compute("Muls(out, in, static_cast<float>(sqrt(sum.GetValue(0) * 1e-22f * 1e-20f / 0.5f)) * 1e21f, cols);",
            GetParam());
    apply("keep-results");
}
INSTANTIATE_TEST_SUITE_P(Chips, KeepResults, testing::Values("Ascend910B1", "Ascend950PR"));

TEST_F(KeepResults, LeaveTheWorkToTheScalarUnitWhereUbIsFull) {
    compute(kScales, "Ascend910B1",
            {{"p.cols, 32, false", "p.cols, p.rows == 128 ? 1024 : 192 * 1024 - (p.cols + 7) / 8 * 128, false"}});
    EXPECT_GT(apply("keep-results"), 1.2);
}

TEST_F(KeepResults, LeaveWhatTheScalarUnitNeeds) {
    const std::map<std::string, std::string> reasons = {
        {"float s = sum.GetValue(0); if (s > 9) Muls(out, in, s, cols);", "needs the result in the scalar unit"},
        {"float s = sum.GetValue(0); s += 1; Muls(out, in, s, cols);", "needs the result in the scalar unit"},
        {"Muls(out, in, float(1.0 / sum.GetValue(0)), cols);", "needs the result in the scalar unit"},
        {"float s = sum.GetValue(0); for (int i = 0; i < 9; ++i) Adds(out, in, s * i, cols);", "needs the result"},
        {"Muls(out, in, out.GetValue(cols - 1), cols);", "the first float of a vector result"},
        {"Muls(out, in, in.GetValue(0), cols);", "the first float of a vector result"},
        // The wait also keeps this load behind the calls that read `in`.
        {"float s = sum.GetValue(0); DataCopyPad(in, xGm, Floats(cols), {false, 0, 0, 0}); PipeBarrier<PIPE_ALL>(); "
         "Muls(out, in, s, cols);",
         "would no longer wait"}};
    for (const auto& [calls, reason] : reasons) {
        compute(calls);
        EXPECT_THAT(ask("keep-results").why_not.en, HasSubstr(reason)) << calls;
    }
}

}  // namespace
}  // namespace asctune
