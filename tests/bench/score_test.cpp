// Baselines, the score, and the submission's rules.
#include "src/workflows/cann_bench/score.h"

#include "src/project/precision/compare.h"
#include "src/workflows/cann_bench/submission_check.h"
#include "tests/workbench/scratch_test.h"

namespace asctune {
namespace {

class Scoring : public ScratchTest {
protected:
    [[nodiscard]] Baselines baselines(const std::string& text, const std::string& soc = "") const {
        write("level1/op/proto.yaml", "operator: {name: Op}");
        write("metadata/950pr.json", text);
        return {read_task(path("level1/op")), choose_chip(soc, ""), ""};
    }

    template <typename T>
    TensorFile tensor(const char* name, const std::vector<T>& values, DType type) const {
        return {write(name, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)}), type};
    }
};

constexpr auto kBaselines =
    R"({"level1": {"op": {"1": {"baseline_perf_us": 8, "t_hw_us": 2}, "2": {"baseline_perf_us": 31.4, "t_hw_us": 3.14},
    "3": {"baseline_perf_us": 0, "t_hw_us": 0.5}, "4": {"baseline_perf_us": "fast", "t_hw_us": 1}}}})";

TEST_F(Scoring, HapIsAnchoredAtTheVendorAndTheFloor) {
    EXPECT_EQ(hap({8, 2}, 8), 0.5);
    EXPECT_EQ(hap({8, 2}, 2), 1);
    EXPECT_EQ(hap({8, 2}, 1), 1.2);
    EXPECT_EQ(hap({8, 2}, 0), std::nullopt);
    EXPECT_EQ(hap({1, 4}, 2), std::nullopt);
}

TEST_F(Scoring, APrecisionMissIsNoRunFailure) {
    Scorecard card;
    for (const Failure failure : {Failure::none, Failure::precision, Failure::run, Failure::finding})
        card.cases.push_back(score_case({}, {8, 2}, {.failure = failure, .time_us = 8.004}));
    EXPECT_DOUBLE_EQ(card.score(), (20 * 2 + 30 + 50 * 0.5) / 4);
}

TEST_F(Scoring, StandInsAreMarked) {
    const Baselines found = baselines(kBaselines);
    EXPECT_FALSE(found.find("1").value_or(Baseline{.is_stand_in = true}).is_stand_in);
    EXPECT_TRUE(found.find("2").value_or(Baseline{}).is_stand_in);
    EXPECT_EQ(found.find("3").value_or(Baseline{}).vendor_us, 10);
    EXPECT_THAT(refusal([&] { return found.find("4"); }), HasSubstr("must be a time"));
}

TEST_F(Scoring, NoBaselineComesFromAnotherChipOrCase) {
    const std::vector<Case> cases = {{.id = "1"}, {.id = "9"}};
    EXPECT_THAT(refusal([&] { baselines(kBaselines).require(cases); }),
                AllOf(HasSubstr("case 9."), HasSubstr("collect_baseline.py --op level1/op")));
    EXPECT_THAT(refusal([&] { baselines(kBaselines, "Ascend950DT").require(cases); }), HasSubstr("950dt, cases 1, 9"));
    EXPECT_THAT(refusal([&] { return baselines(R"({"_metadata": {"hardware": "910b2"}})"); }),
                HasSubstr("of the 910b2"));
    EXPECT_THAT(refusal([&] { return baselines("{\n,"); }), HasSubstr("line 2"));
}

TEST_F(Scoring, ATasksThresholdReplacesTheUsualOne) {
    const auto verdict = [&]<typename T>(const std::vector<T>& output, const std::vector<T>& expected, DType type,
                                         double threshold) {
        const Differences found =
            measure_differences(tensor("y", output, type).path, tensor("g", expected, type), {}, threshold);
        return passes_officially(found, type, [] { return Differences{}; });
    };
    EXPECT_TRUE(verdict(std::vector<int8_t>{5, -3}, {4, -2}, DType::i8, 1));
    EXPECT_FALSE(verdict(std::vector<int8_t>{6, -3}, {4, -2}, DType::i8, 1));
    EXPECT_TRUE(verdict(std::vector{1.004F}, {1}, DType::f32, 0.005));
    EXPECT_FALSE(verdict(std::vector{1.06F}, {1}, DType::f32, 0.005));
    EXPECT_FALSE(verdict(std::vector{-0.0F}, {0}, DType::f32, 0));
}

TEST_F(Scoring, RulesSeeNamesButNotComments) {
    const auto broken = [](const std::string& kernel) {
        Strings ids;
        for (const SubmissionCheck& check : check_rules({{"csrc/ops/op/op_kernel/op.h", kernel}})) {
            if (check.status == Precision::fail) ids.push_back(check.id);
        }
        return ids;
    };
    EXPECT_THAT(broken("__global__ void k() { v.at(0); }  // aclnnExp"), ElementsAre());
    EXPECT_THAT(broken("void f() { at::exp(x); aclnnExp(); aclrtMemcpy(); }"),
                ElementsAre("SUB-BEH-001", "SUB-BEH-003", "SUB-BEH-004", "own-kernel"));
}

}  // namespace
}  // namespace asctune
