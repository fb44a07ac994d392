// tune, analyze and confirm, on the model and on the board path.
#include "tests/workbench/system/command_test.h"

namespace asctune {
namespace {

class Tuning : public CommandTest {
protected:
    [[nodiscard]] std::string winner(const Reply& reply) const {
        return read_file(path("op_asctune") / reply.json["best_dir"].get<std::string>() / "op.asc");
    }
};

constexpr auto kTwoCoreCounts = "[tune.knobs]\nCORES = [2, 32]\n";

TEST_F(Tuning, MovesDependentLiteralsAndLeavesTheWorkAlone) {
    use_program("fixed_add.asc");
    write("op/asctune.toml", "[build]\nsources = ['op.asc']\n[tune]\nrewrites = false\nshelf = false\n");
    const Reply reply = asctune("tune op");
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_GT(reply.json["geomean_speedup"], 10);
    EXPECT_THAT(winner(reply), AllOf(HasSubstr("kTotal = 1 << 20"), HasSubstr("kPasses = 2"), Not(HasSubstr("<<<4,")),
                                     Not(HasSubstr(" 128"))));
    EXPECT_THAT(reply.output, HasSubstr("holds for the given shapes only"));
    ASSERT_TRUE(run({"git", "apply", "../op_asctune/op_optimized_A.diff"}, "op").ok());
    EXPECT_EQ(read_file(path("op/op.asc")), winner(reply));
}

TEST_F(Tuning, AWinnerThatTakesFewerShapesStandsBehindACondition) {
    use_negation("[tune.knobs]\nTILE = [256, 4096]\n");
    const Reply reply = asctune("tune op --lang zh");
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_THAT(winner(reply), AllOf(HasSubstr("#define TILE 4096"), HasSubstr("#define ORIGINAL_TILE 64"),
                                     HasSubstr("if (length % 4096 == 0) {"), Not(HasSubstr("ORIGINAL_CORES"))));
    EXPECT_GT(reply.json["neighbours_verified"], 3);
    EXPECT_THAT(read_file(path("op_asctune/性能调优报告.md")),
                AllOf(HasSubstr("**状态**: ✅完成"),
                      HasSubstr("| 瓶颈类型 | 适用方案 | 基线 aiv(us) | 优化后 aiv(us) | 加速比 | 备注 |"),
                      HasSubstr("否则运行原 kernel")));
    EXPECT_THAT(read_file(path("op_asctune/report.html")), AllOf(HasSubstr("<svg"), HasSubstr("&lt;b&gt;mine")));
}

TEST_F(Tuning, BadCandidatesAreRecordedAndConstraintsHold) {
    use_negation("[tune]\nconstraints = ['CORES != 32']\n[tune.knobs]\nCORES = [4, 8, 16, 32]\n");
    edit("const Device device;", "static_assert(CORES != 8); if (CORES == 16) __builtin_trap(); const Device device;");
    const Reply reply = asctune("tune op");
    ASSERT_EQ(reply.status, 0) << reply.output;
    Strings failures;
    for (const auto& attempt : reply.json["attempts"]) failures.push_back(attempt["failure"]);
    EXPECT_THAT(failures, ElementsAre("none", "build", "run"));
    EXPECT_THAT(winner(reply), HasSubstr("CORES 4"));
}

TEST_F(Tuning, ReadingLessIsNoGainEvenIfTheOutputIsTheSame) {
    use_negation("[tune.knobs]\nSTRIDE = [1, 2]\n");
    write("op/cases.csv", "input_shape;dtype;value_range\n[[32768]];float32;[1, 1]\n");
    edit("#define CORES 2", "#define CORES 2\n#define STRIDE 1");
    edit("DataCopy(values, from[tile * TILE], TILE);", "DataCopy(values, from[tile / STRIDE * TILE], TILE);");
    const Reply reply = asctune("tune op");
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_EQ(reply.json["attempts"][0]["failure"], "less-work");
    EXPECT_EQ(reply.json["geomean_speedup"], 1);
    EXPECT_EQ(winner(reply), read_file(path("op/op.asc")));
    EXPECT_THAT(reply.output, AllOf(HasSubstr("Nothing to gain"), HasSubstr("nothing that was tried gains")));
}

TEST_F(Tuning, AFailingBaselineStopsWithTheCause) {
    use_negation();
    edit("from[tile * TILE]", "from[tile * TILE + length]");
    const Reply reply = asctune("tune op");
    EXPECT_EQ(reply.status, 1);
    EXPECT_THAT(reply.json["error"].get<std::string>(),
                AllOf(HasSubstr("baseline fails on case small"), HasSubstr("op.asc:")));
    EXPECT_THAT(read_file(path("op_asctune/tuning_report.md")), HasSubstr("**Status**: ❌ failed"));
}

TEST_F(Tuning, AnInterruptLeavesAReportAndTheNextRunResumes) {
    use_negation(kTwoCoreCounts);
    // The candidate interrupts asctune once, and every run of the baseline leaves a mark.
    edit("const Device device;",
         fmt::format(
             "if (CORES == 32 && std::remove(\"{}\") == 0) kill(getppid(), SIGINT);\n"
             "if (CORES == 2 && length == 262144) std::ofstream(\"{}\", std::ios::app) << 'x';\nconst Device device;",
             path("once").string(), path("runs").string()));
    edit("#include <string>", "#include <signal.h>\n#include <unistd.h>\n#include <string>");
    edit("[tune.knobs]", "[check]\ngolden = 'golden.py'\n[tune.knobs]", "op/asctune.toml");
    write("op/golden.py", "def golden(x):\n    return -x\n");
    write("once", "");
    EXPECT_EQ(asctune("tune op").status, 130);
    EXPECT_THAT(read_file(path("op_asctune/perf_per_case/summary.csv")), HasSubstr("large,baseline,model"));
    EXPECT_EQ(read_file(path("runs")), "x");
    EXPECT_THAT(winner(asctune("tune op")), HasSubstr("CORES 32"));
    EXPECT_EQ(read_file(path("runs")), "xx") << "the second run is to see which ways it takes";
}

TEST_F(Tuning, TheTutorialsCommandsGiveAFasterProject) {
    std::string script = "export TMPDIR=$PWD; cd checkout\n";
    bool in_block = false;
    for (const std::string& line : split(read_file(ASCTUNE_SOURCE_DIR "/docs/tutorial.md"), "\n")) {
        if (in_block && line != "```") script += line + "\n";
        if (line.starts_with("```")) in_block = line == "```sh";
    }
    fs::create_directory(path("checkout"));
    fs::create_directory_symlink(ASCTUNE_BINARY_DIR, path("checkout/build"));
    fs::create_directory_symlink(ASCTUNE_SOURCE_DIR "/examples", path("checkout/examples"));
    script += "cmp my_exp/exp.asc my_exp_asctune/my_exp_optimized_A/exp.asc; cp my_exp_asctune/*.json $TMPDIR";
    const Exit exit = run({"bash", "-ec", script});
    ASSERT_EQ(exit.code, 0) << exit.output;
    EXPECT_GT(nlohmann::json::parse(read_file(path("tune.json")))["geomean_speedup"], 2);
}

TEST_F(Tuning, AnalyzeWritesPlansButNoProjects) {
    use_negation(kTwoCoreCounts);
    const Reply reply = asctune("analyze op");
    EXPECT_EQ(reply.json["launches"].size(), 2);
    EXPECT_THAT(read_file(path("op_asctune/tuning_plan.md")), HasSubstr("+#define CORES 32"));
    EXPECT_FALSE(fs::exists(path("op_asctune/op_optimized_A")));
}

TEST_F(Tuning, ConfirmPutsThePredictionBesideTheProfilersTime) {
    use_negation(kTwoCoreCounts);
    const Reply tuned = asctune("tune op");
    const Reply confirmed = asctune("confirm op_asctune --repeats 2", true);
    ASSERT_EQ(confirmed.status, 0) << confirmed.output;
    const auto& large = confirmed.json["cases"][1];
    EXPECT_EQ(large["predicted_best_us"], tuned.json["cases"][1]["best_us"]);
    EXPECT_NEAR(large["best_us"].get<double>(), large["predicted_best_us"].get<double>(), 1e-3);
    EXPECT_EQ(confirmed.json["time_source"], "model");
    const Reply analysed = asctune("analyze op_asctune/confirm/perf_per_case/case_large/plan_A/PipeUtilization.csv");
    EXPECT_EQ(analysed.json["launches"][0]["core_us"].size(), 32);
    EXPECT_EQ(analysed.json["time_source"], "model");
}

TEST_F(Tuning, OnTheBoardOnlyTheFirstCasesAreTimedAndAllAreVerified) {
    use_negation(kTwoCoreCounts);
    const Reply reply = asctune("tune op --repeats 2 --max-cases 1", true);
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_THAT(winner(reply), HasSubstr("CORES 32"));
    EXPECT_NEAR(reply.json["geomean_speedup"].get<double>(), reply.json["cases"][0]["speedup"].get<double>(), 1e-9);
    EXPECT_EQ(reply.json["cases"][1]["precision"], "pass");
}

TEST_F(Tuning, AKernelThatFailsOnTheModelIsSearchedOnTheBoard) {
    use_negation(kTwoCoreCounts);
    // Only the virtual target asks for a timeline, so this program fails there and nowhere else.
    edit("const Device device;",
         "const char* spans = getenv(\"ASCTUNE_SPANS\"); if (spans && atoi(spans) > 0) return 1; const Device device;");
    const Reply reply = asctune("tune op --repeats 2", true);
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_THAT(reply.json["notes"][0].get<std::string>(), HasSubstr("on the card alone"));
    EXPECT_THAT(winner(reply), HasSubstr("CORES 32"));
}

TEST_F(Tuning, ACaseWithoutAKernelFailsOnTheBoard) {
    use_negation();
    edit("negate<<<", "if (length > 32768) negate<<<");
    const Reply reply = asctune("profile op --repeats 2", true);
    EXPECT_EQ(reply.json["cases"][0]["failure"], "no-kernel") << reply.output;
    EXPECT_GT(reply.json["cases"][1]["time_us"], 0);
}

}  // namespace
}  // namespace asctune
