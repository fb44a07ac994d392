// What findings and warnings do to a command's verdict.
#include "tests/workbench/system/command_test.h"

namespace asctune {
namespace {

class Findings : public CommandTest {
protected:
    /// Nothing orders the copy out after Muls, at line 24. The values come out right all the same.
    void use_racing_negation(const std::string& more = "") const {
        use_negation("[check]\ngolden = 'golden.py'\n" + more + "\n[tune.knobs]\nCORES = [2, 16]\n");
        write("op/golden.py", "def golden(x):\n    return -x\n");
        edit("-1.0f, TILE);\n        PipeBarrier<PIPE_ALL>();", "-1.0f, TILE);\n");
    }
};

constexpr auto kAcceptRace = "[[check.accept]]\nkind = 'race'\nplace = 'op.asc:24'\nreason = 'it is slow enough'\n";

TEST_F(Findings, AWarningIsShownAndTheCommandPasses) {
    use_negation();
    edit("const Device device;",
         "const Device device; void* kept = nullptr; aclrtMalloc(&kept, 8, ACL_MEM_MALLOC_HUGE_FIRST);");
    const Reply reply = asctune("verify op");
    EXPECT_EQ(reply.status, 0);
    EXPECT_THAT(reply.output, HasSubstr("op.asc:33: device memory is never freed"));
    EXPECT_EQ(reply.json["cases"][0]["warnings"][0]["kind"], "leak");
    EXPECT_TRUE(reply.json["cases"][0]["findings"].empty());
}

TEST_F(Findings, ABaselineThatPassesItsPrecisionRuleIsTunedAndTheReportLeadsWithThem) {
    use_racing_negation();
    const Reply reply = asctune("tune op");
    EXPECT_EQ(reply.status, 1);
    EXPECT_EQ(reply.json["status"], "failed");
    EXPECT_GT(reply.json["geomean_speedup"], 3) << reply.output;
    EXPECT_EQ(reply.json["findings"][0]["line"], 24);
    EXPECT_GT(reply.json["neighbours_verified"], 0);
    EXPECT_EQ(reply.json["cases"][1]["findings"][0]["kind"], "race");
    const std::string report = read_file(path("op_asctune/tuning_report.md"));
    EXPECT_LT(report.find("op.asc:24: race"), report.find("Best project"));
    EXPECT_LT(reply.output.find("op.asc:24: race"), reply.output.find("Baseline (us)"));
    EXPECT_EQ(asctune("verify op_asctune/op_optimized_A").json["cases"][0]["findings"].size(), 1);
    EXPECT_EQ(asctune("verify op").status, 1) << "the cache must not remember that they were let pass";
}

TEST_F(Findings, NoPlanMayAddOne) {
    use_racing_negation();
    edit("TILE], TILE);\n        PipeBarrier<PIPE_ALL>();",
         "TILE], TILE);\n        if (CORES == 2) PipeBarrier<PIPE_ALL>();");
    const Reply reply = asctune("tune op");
    EXPECT_EQ(reply.status, 1);
    EXPECT_EQ(reply.json["geomean_speedup"], 1) << reply.output;
    EXPECT_THAT(reply.output, HasSubstr("CORES 2 -> 16 (finding"));
}

TEST_F(Findings, ABaselineThatIsAlsoWrongIsNotTuned) {
    use_racing_negation();
    edit("-1.0f", "-2.0f");
    const Reply reply = asctune("tune op");
    EXPECT_EQ(reply.status, 1);
    EXPECT_TRUE(reply.json["best_dir"].is_null());
}

TEST_F(Findings, AnAcceptedOneBecomesAWarningAndFollowsItsCodeIntoThePlan) {
    use_racing_negation(kAcceptRace);
    const Reply verified = asctune("verify op");
    EXPECT_EQ(verified.status, 0) << verified.output;
    EXPECT_THAT(verified.output, HasSubstr("accepted in asctune.toml: it is slow enough"));

    edit("CORES = [2, 16]", "TILE = [64, 1024]", "op/asctune.toml");
    const Reply tuned = asctune("tune op");
    EXPECT_EQ(tuned.status, 0);
    EXPECT_THAT(tuned.output, HasSubstr("Runs if: length % ")) << "the original must take other sizes too";
    EXPECT_THAT(read_file(path("op_asctune/op_optimized_A/asctune.toml")), Not(HasSubstr("op.asc:24")));
    EXPECT_EQ(asctune("verify op_asctune/op_optimized_A").status, 0);

    edit("'race'", "'misaligned'", "op/asctune.toml");
    EXPECT_EQ(asctune("verify op").status, 1);
}

TEST_F(Findings, AWrongResultWithInfinitiesNamesTheCallThatMadeThem) {
    use_negation("[check]\ngolden = 'golden.py'\n");
    write("op/golden.py", "def golden(x):\n    return -x\n");
    edit("Muls(values, values, -1.0f, TILE);", "Muls(values, values, 1e4f, TILE);\nExp(values, values, TILE);");
    const Reply verified = asctune("verify op");
    EXPECT_EQ(verified.status, 1);
    EXPECT_THAT(verified.output, HasSubstr("op.asc:23: Exp makes an infinity in float32 from finite inputs"));

    const std::vector<float> ones(64, 1);
    write("x.bin", std::string(reinterpret_cast<const char*>(ones.data()), std::span(ones).size_bytes()));
    const Reply traced = asctune("run op/op.asc --trace-nan -- 64 x.bin y.bin");
    EXPECT_EQ(traced.json["warnings"][0]["line"], 23) << traced.output;
}

TEST_F(Findings, AcceptingOneNeedsItsKindPlaceAndReason) {
    const std::vector<std::array<std::string, 3>> mistakes = {{"reason = 'it is slow enough'", "", "needs a kind"},
                                                              {"'race'", "'unsupported'", "must be one of"},
                                                              {"op.asc:24", "op.asc", "a file and a line"}};
    for (const auto& [from, to, message] : mistakes) {
        use_racing_negation(replace_all(kAcceptRace, from, to));
        const Reply reply = asctune("verify op");
        EXPECT_EQ(reply.status, 2);
        EXPECT_THAT(reply.output, AllOf(HasSubstr("asctune.toml:"), HasSubstr(message)));
    }
}

}  // namespace
}  // namespace asctune
