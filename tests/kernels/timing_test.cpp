// Rules that predicted times obey whatever the chip's parameters, and the review of full barriers.
#include "tests/kernels/kernel_test.h"

namespace asctune {
namespace {

class Predictions : public KernelTest {
protected:
    void SetUp() override { ASSERT_TRUE(compile({"timing"})); }

    [[nodiscard]] npu::LaunchRecord launch(const std::string& arguments) const {
        const npu::RunRecord record = execute(arguments).record;
        EXPECT_THAT(record.findings, testing::IsEmpty()) << arguments;
        return record.launches.at(0);
    }

    [[nodiscard]] double slowdown_of(const std::string& habit) const {
        return launch(habit + " faulty").aiv_us / launch(habit + " repaired").aiv_us;
    }
};

TEST_F(Predictions, BadHabitsAreSlower) {
    EXPECT_THAT(slowdown_of("single_buffer"), testing::AllOf(testing::Gt(1.1), testing::Lt(4)));
    EXPECT_GT(slowdown_of("short_copies"), 2);
    EXPECT_GT(slowdown_of("dependent_chain"), 1.5);
}

TEST_F(Predictions, FullBarriersGetTheirNarrowestReplacement) {
    const std::vector<npu::BarrierAdvice> barriers = launch("full_barriers faulty").barriers;
    ASSERT_EQ(barriers.size(), 2);
    EXPECT_THAT(barriers[0].needed, testing::ElementsAre("MTE2_MTE3"));
    EXPECT_THAT(barriers[1].needed, testing::IsEmpty());
    EXPECT_EQ(barriers[1].where.line, barriers[0].where.line + 2);
    EXPECT_GT(barriers[1].gain, 0);
    EXPECT_LT(barriers[1].gain, 1.05 - 1 / slowdown_of("full_barriers")) << "more than replacing both gains";
}

TEST_F(Predictions, TheGainOfABarrierIsWhatRemovingItSaves) {
    const double saved = 1 - 1 / slowdown_of("barrier_before_every_scalar_store");
    EXPECT_GT(saved, 0.3);
    EXPECT_NEAR(launch("barrier_before_every_scalar_store faulty").barriers.at(1).gain, saved, 0.1);
}

TEST_F(Predictions, BarriersThatOtherCoresRelyOnGetNoAdvice) {
    EXPECT_THAT(launch("barrier_before_a_flag repaired").barriers, testing::IsEmpty());
}

}  // namespace
}  // namespace asctune
