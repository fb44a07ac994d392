// run, exec, init, doctor, verify and profile.
#include "tests/workbench/system/command_test.h"

namespace asctune {
namespace {

using Checking = CommandTest;

class Examples : public CommandTest, public testing::WithParamInterface<std::string> {};

TEST_P(Examples, PassEveryCase) {
    fs::copy(ASCTUNE_SOURCE_DIR "/examples/" + GetParam(), path("op"), fs::copy_options::recursive);
    const Reply reply = asctune("verify op");
    EXPECT_EQ(reply.status, 0) << reply.output;
    ASSERT_EQ(reply.json["cases"].size(), std::ranges::count(read_file(path("op/cases.csv")), '\n') - 1);
    for (const auto& entry : reply.json["cases"]) EXPECT_EQ(entry["precision"], "pass");
}
INSTANTIATE_TEST_SUITE_P(All, Examples, testing::Values("exp", "exp_draft", "softmax", "rms_norm", "matmul"),
                         [](const auto& info) { return info.param; });

TEST_F(Checking, ACubeKernelHasItsBoundItsFloorAndItsPipesInTheTrace) {
    write("op/op.asc", R"(#include "shelf/matmul.h"
        #include "tests/toolkit/programs/harness.h"
        int main() {
            const Buffer<half> a(256 * 2048), b(256 * 2048), c(256 * 256);
            asctune_shelf::Matmul<half, half, true>({2, 0, 0, 32768, 4, 0, 256 << 10}, nullptr, 256, 256, 2048, c, a, b);
            aclrtSynchronizeStream(nullptr);
        })");
    const Reply reply = asctune("run op/op.asc --warm-l2 --trace trace.json -I " ASCTUNE_SOURCE_DIR
                                "/templates -I " ASCTUNE_SOURCE_DIR);
    ASSERT_EQ(reply.status, 0) << reply.output;
    const auto& launch = reply.json["launches"][0];
    EXPECT_EQ(launch["bound"], "CUBE");
    // 16 by 16 fractals, 128 cycles each, spread over 32 cores at 1650 MHz.
    EXPECT_GE(launch["floor_us"], 16 * 16 * 128 / 32.0 / 1650);
    EXPECT_NEAR(launch["pipe_us"]["cube"], 16 * 16 * 128 / 1650.0, 1);
    EXPECT_THAT(lower(read_file(path("trace.json"))),
                AllOf(HasSubstr("mte1"), HasSubstr("cube"), HasSubstr("fixpipe")));
}

TEST_F(Checking, AFasterVersionHasTheFloorOfTheDraftAndDoesNotBeatIt) {
    write("op/host.h", read_file(ASCTUNE_SOURCE_DIR "/examples/exp/host.h"));
    write("op/asctune.toml", "[build]\nsources = ['op.asc']\n[run]\ncommand = '{exe} {in0} {out0}'\n");
    write("op/cases.csv", "case_id;input_shape;dtype\nall;[[48, 4096]];float32\n");
    const auto launch_with = [&](int detours) {
        write("op/op.asc", fmt::format("#define DETOURS {}\n{}", detours,
                                       read_file(ASCTUNE_SOURCE_DIR "/tests/workbench/programs/detours.asc")));
        const Reply reply = asctune("profile op --soc Ascend910B1");
        EXPECT_EQ(reply.status, 0) << reply.output;
        return reply.json["cases"][0]["launches"][0];
    };
    const auto draft = launch_with(1);
    const auto faster = launch_with(0);
    EXPECT_GT(draft["pipe_us"]["vec"], 2 * faster["task_us"].get<double>());
    EXPECT_GT(draft["floor_us"], 0);
    EXPECT_EQ(draft["floor_us"], faster["floor_us"]);
    EXPECT_GE(faster["task_us"], draft["floor_us"]);
}

TEST_F(Checking, RunHandsFlagsToTheCompiler) {
    const std::string run = "run " ASCTUNE_SOURCE_DIR "/tests/workbench/programs/no_barrier.asc --npu-arch=dav-2201 ";
    const Reply ordered = asctune(run + "-O1");
    EXPECT_EQ(ordered.status, 0) << ordered.output;
    EXPECT_EQ(ordered.json["soc"], "Ascend910B1");
    EXPECT_EQ(asctune(run + "--cce-auto-sync=off").json["findings"][0]["kind"], "race");
    EXPECT_EQ(asctune(run + "--trase").status, 2);
}

TEST_F(Checking, RunPassesOutputThroughAndProfiles) {
    use_program("fixed_add.asc");
    const Reply reply = asctune("run op/op.asc --trace trace.json");
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_THAT(reply.output, AllOf(HasSubstr("sums are right"), HasSubstr("awaiting confirmation")));
    EXPECT_EQ(reply.json["time_source"], "model");
    EXPECT_EQ(reply.json["launches"][0]["blocks"], 4);
    const auto trace = nlohmann::json::parse(read_file(path("trace.json")));
    std::set<std::string> tracks;
    for (const auto& event : trace["traceEvents"]) {
        if (event["ph"] == "M") tracks.insert(event["args"]["name"].get<std::string>());
    }
    EXPECT_THAT(tracks, testing::IsSupersetOf({"core 0", "core 3", "mte2", "vec", "mte3"}));
}

TEST_F(Checking, RunListsFullBarriersWithTheirReplacements) {
    use_program("fixed_add.asc");
    edit("in.FreeTensor(values);", "in.FreeTensor(values); PipeBarrier<PIPE_ALL>();");
    const Reply reply = asctune("run op/op.asc");
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_THAT(reply.output, HasSubstr("it orders no hazard"));
    const auto& barrier = reply.json["launches"][0]["barriers"].at(0);
    EXPECT_EQ(barrier["line"], 31);
    EXPECT_GT(barrier["predicted_gain"], 0);
    EXPECT_THAT(asctune("profile op --lang zh").output, HasSubstr("预测收益"));
}

TEST_F(Checking, ACMakeProjectIsBuiltInACopyAndItsFindingsPointBack) {
    use_program("fixed_add.asc");
    edit("DataCopy(values, from[at], 128);", "DataCopy(values, from[at + 8], 128);");
    write("op/CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.16)\nfind_package(ASC REQUIRED)\nproject(op LANGUAGES ASC "
          "CXX)\nadd_executable(demo op.asc)\n");
    const Reply reply = asctune("run op");
    ASSERT_EQ(reply.status, 1) << reply.output;
    EXPECT_EQ(reply.json["status"], "failed");
    EXPECT_EQ(reply.json["findings"][0]["kind"], "out-of-bounds");
    EXPECT_EQ(reply.json["findings"][0]["file"], path("op/op.asc").string());
    EXPECT_EQ(std::distance(fs::directory_iterator(path("op")), {}), 3);
    EXPECT_EQ(asctune("run op").json["findings"], reply.json["findings"]);
}

TEST_F(Checking, BuildErrorsCrashesAndHangsFailTheOperator) {
    for (const auto& [body, cause] : {std::pair{"oops", "a.asc:1"},
                                      {"__builtin_trap();", "crashed"},
                                      {"for (volatile int i = 0;; i = 0) {}", "did not finish"}}) {
        write("a.asc", fmt::format("int main() {{ {} }}", body));
        const Reply reply = asctune("run a.asc --timeout 0.3");
        EXPECT_EQ(reply.status, 1);
        EXPECT_THAT(reply.output, HasSubstr(cause));
    }
    EXPECT_EQ(asctune("run missing.asc").status, 2);
}

TEST_F(Checking, DoctorTellsTheStandInFromACard) {
    const Reply reply = asctune("doctor", true);
    EXPECT_EQ(reply.status, 0) << reply.output;
    EXPECT_THAT(reply.json["checks"].back()["detail"].get<std::string>(), HasSubstr("model time"));
}

TEST_F(Checking, InitWritesAConfigurationThatWorks) {
    use_negation();
    EXPECT_EQ(asctune("init op").status, 2);
    fs::remove(path("op/asctune.toml"));
    write("op/golden.py", "def golden(x):\n    return -x\n");
    ASSERT_EQ(asctune("init op").status, 0);
    const Reply reply = asctune("verify op");
    EXPECT_EQ(reply.json["cases"][1]["precision"], "pass") << reply.output;
}

TEST_F(Checking, VerifyFailsOnlyTheWrongCaseAndSaysWhere) {
    use_negation("[check]\ngolden = 'golden.py'\n");
    write("op/golden.py", "def golden(x):\n    y = -x\n    y[262000:] += 1\n    return y\n");
    const Reply reply = asctune("verify op");
    EXPECT_EQ(reply.status, 1);
    EXPECT_EQ(reply.json["cases"][0]["precision"], "pass");
    EXPECT_EQ(reply.json["cases"][1]["outputs"][0]["place"], "the tail of the output: its last 144 elements");
}

TEST_F(Checking, EachCaseGetsAFreshGoldenFunctionThoughPythonIsKept) {
    use_negation("[check]\ngolden = 'golden.py'\n");
    write("op/helpers/state.py", "calls = []\n");
    write("op/sign.txt", "-1");
    write("op/golden.py", R"(from helpers.state import calls
def golden(x):
    calls.append(x.size)
    return x * int(open("sign.txt").read()) * len(calls))");
    const Reply reply = asctune("verify op -j1");
    EXPECT_EQ(reply.status, 0) << reply.output;
    edit("calls.append(x.size)", "assert x.size > 32768, 'too small'", "op/golden.py");
    const Reply failed = asctune("verify op -j1");
    EXPECT_EQ(failed.status, 2);
    EXPECT_THAT(failed.output, AllOf(HasSubstr("on case small"), HasSubstr("op/golden.py\", line 3")));
}

TEST_F(Checking, FixedFilesAGeneratorAndACompileTimeShape) {
    use_negation();
    edit("std::stoul(argv[1])", "32768");
    edit("argv[2]", "\"input/x.bin\"");
    edit("argv[3]", "\"output/y.bin\"");
    write("op/make_data.py",
          "import sys, numpy as np\nx = np.arange(int(sys.argv[1]), "
          "dtype='f4')\nx.tofile('input/x.bin')\n(-x).tofile('want.bin')\n");
    write("op/asctune.toml",
          "[build]\nsources = ['op.asc']\nconstants = { length = '{numel0}' }\n[run]\nprepare = 'python3 make_data.py "
          "{numel0}'\n"
          "outputs = ['output/y.bin']\n[check]\nexpected = ['want.bin']\n");
    write("op/input/keep", "");
    const Reply reply = asctune("profile op");
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_EQ(reply.json["cases"][1]["outputs"][0]["elements"], 262144);
    EXPECT_FALSE(fs::exists(path("op/want.bin")));
    EXPECT_TRUE(fs::exists(path("op_asctune/perf_per_case/case_large/baseline/trace.json")));
}

TEST_F(Checking, OutsideCommandsBuildCheckAndTime) {
    write("op/asctune.toml",
          "[build]\ncommand = 'cp kernel.txt built.txt'\nexecutable = 'built.txt'\n[run]\ncommand = 'cat {exe}'\n"
          "time_command = 'cat {exe}'\n[check]\ncommand = 'grep -q right {exe}'\n");
    write("op/kernel.txt", "right, in 12.5 us");
    const Reply reply = asctune("profile op");
    EXPECT_EQ(reply.json["time_source"], "command");
    EXPECT_EQ(reply.json["cases"][0]["time_us"], 12.5);
    write("op/kernel.txt", "wrong, in 1 us");
    EXPECT_EQ(asctune("verify op").json["cases"][0]["precision"], "fail");
}

}  // namespace
}  // namespace asctune
