// Plans that users edit, and rounds.
#include "tests/shelf/shelf_test.h"

namespace asctune {
namespace {

using Plans = ShelfTest;

TEST_F(Plans, AnEditedPlanIsCarriedOutAndLeftAsItIs) {
    use_negation("[tune.knobs]\nCORES = [2, 32]\n");
    ASSERT_EQ(asctune("analyze op").status, 0);
    edit("value = 32", "value = 16", "op_asctune/tuning_plan.md");
    const std::string edited = read_file(path("op_asctune/tuning_plan.md"));
    const Reply reply = asctune("tune op --plan op_asctune/tuning_plan.md");
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_THAT(read_file(path("op_asctune/op_optimized_A/op.asc")), HasSubstr("#define CORES 16"));
    EXPECT_EQ(reply.json["plans"][0]["conformity"][0], "CORES is 16");
    EXPECT_EQ(read_file(path("op_asctune/tuning_plan.md")), edited);
}

TEST_F(Plans, AStepThatCannotBeDoneNamesItsLine) {
    use_negation();
    const std::map<std::string, std::string> steps = {
        {"rewrite = 'magic'", "plan.md:4: there is no rewrite `magic`"},
        {"template = 'softmax'", "the kernel computes elementwise"},
        {"constants = [{name = 'NONE', value = 2}]", "plan.md:4: no source sets"},
        {"rewrit = 'x'", "plan.md:5: step.rewrit is unknown"}};
    for (const auto& [step, message] : steps) {
        write("plan.md", "# Mine\n\n```toml\n[[step]]\n" + step + "\n```\n");
        const Reply reply = asctune("tune op --plan plan.md");
        EXPECT_EQ(reply.status, 2);
        EXPECT_THAT(reply.output, HasSubstr(message));
    }
}

TEST_F(Plans, ATemplatesPlanGivesWhatTheSearchFoundAndItsDiffApplies) {
    use_scalars("mean", "line");
    const Reply planned = asctune("analyze op --budget 1");
    const Reply done = asctune("tune op --plan op_asctune/tuning_plan.md");
    ASSERT_EQ(done.status, 0) << done.output;
    EXPECT_EQ(done.json["geomean_speedup"], planned.json["plans"][0]["geomean_speedup"]);
    ASSERT_TRUE(run({"git", "apply", "../op_asctune/op_optimized_A.diff"}, "op").ok());
    EXPECT_EQ(read_file(path("op/op_kernel/shelf/registers.h")),
              read_file(ASCTUNE_SOURCE_DIR "/templates/shelf/registers.h"));
    EXPECT_EQ(asctune("profile op").json["cases"][0]["time_us"], done.json["cases"][0]["best_us"]);
}

TEST_F(Plans, AProgramWithUnseededDataIsJudgedOnMadeUpData) {
    use_activation();
    write("op/cases.csv", "input_shape;dtype;attrs\n[[8192]];half;{\"mode\":1,\"slope\":0}\n");
    edit("aclrtMemset(x.data(), 2 * count, 0, 2 * count);", "x.load(\"/dev/urandom\");");
    edit("Sqrt(x, t, kTile)", "Muls(x, t, static_cast<T>(kScale), kTile)");
    edit("constexpr uint32_t kTile", "constexpr int kScale = 1;\nconstexpr uint32_t kTile");
    edit("discover = false", "shelf = false\n[tune.knobs]\nkScale = [1, 2]\nkTile = [256, 1024]", "op/asctune.toml");
    const Reply reply = asctune("tune op");
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_THAT(reply.output, HasSubstr("Changes: kTile 256 -> 1024\n"));
    EXPECT_THAT(reply.json["attempts"].dump(),
                HasSubstr("on made-up data, it and the baseline write different values"));
}

TEST_F(Plans, RoundsGoOnFromTheWinnerUntilTheGoalIsMet) {
    use_negation("[tune.knobs]\nCORES = [2, 4]\nTILE = [64, 128]\n");
    const auto rounds = asctune("tune op --budget 1 --rounds 5").json["rounds"].get<std::vector<double>>();
    ASSERT_EQ(rounds.size(), 3);
    EXPECT_GT(rounds[1], rounds[0] * 1.01);
    EXPECT_EQ(rounds[2], rounds[1]);
    EXPECT_EQ(asctune("tune op --budget 1 --goal 1.1x").json["rounds"].size(), 1);
}

}  // namespace
}  // namespace asctune
