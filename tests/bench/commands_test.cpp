// init --task, score, tune --task and export. None needs PyTorch, as these tasks are written in numpy.
#include "src/support/python.h"
#include "tests/workbench/system/command_test.h"

namespace asctune {
namespace {

class Benchmark : public CommandTest {
protected:
    /// Two cases, with baselines. `body` is that of the golden function.
    void write_task(const std::string& signature, const std::string& names, const std::string& body,
                    const Strings& cases) const {
        write("tasks/one/f/proto.yaml",
              "operator:\n  name: F\n  inputs: [{name: x}, {name: w}]\n  schema: f(" + signature + ") -> Tensor\n");
        write("tasks/one/f/golden.py",
              "import math\nimport numpy as np\n\n\ndef f(" + names + "):\n    " + body + "\n");
        write("tasks/one/f/cases.yaml", "cases:\n- {" + join(cases, "}\n- {") + "}\n");
        write(
            "tasks/metadata/950pr.json",
            R"({"one": {"f": {"1": {"baseline_perf_us": 4, "t_hw_us": 1}, "2": {"baseline_perf_us": 10, "t_hw_us": 1}}}})");
    }

    Reply start(const std::string& numpy_golden) const {
        Reply reply = asctune("init op --task tasks/one/f");
        EXPECT_EQ(reply.status, 0) << reply.output;
        write("op/golden.py", "import numpy as np\n\ndef golden" + numpy_golden + "\n");
        edit("[check]\n", "[check]\ngolden = 'golden.py'\n", "op/asctune.toml");
        return reply;
    }

    void start_scaling() const {
        write_task("Tensor x, float k=2.0", "x, k=2.0", "return x * math.sqrt(k)",
                   {"input_shape: [[70000]], dtype: float32, value_range: [1, 2]",
                    "input_shape: [[9]], dtype: float32, attrs: {k: 3}"});
        start("(x, k): return x * np.sqrt(k)");
    }
};

TEST_F(Benchmark, InitFollowsBranchesViewsAndBroadcastingAndTakesOtherShapes) {
    const std::string body =
        "a, b = np.split(x, 2, axis=-1)\n    return (np.tanh(a) * b if k > 0 else np.exp(a * k)) * w";
    write_task("Tensor x, Tensor w, float k=2.0", "x, w, k=2.0", body,
               {"input_shape: [[3, 2, 5, 3, 74], [3, 1, 5, 1, 37]], dtype: float32, value_range: [-7, 7]",
                "input_shape: [[33, 130], [33, 1]], dtype: float16, attrs: {k: -0.5}, value_range: [-9, 9]"});
    EXPECT_EQ(start("(x, w, k):\n    " + body).json["templates"], Strings{"graph"});
    write("other.csv",
          "input_shape,dtype,attrs\n\"[[4,6],[1,3]]\",float16,{'k': -0.25}\n\"[[1,8],[9,4]]\",float32,{'k': -1}\n");
    for (const char* command : {"verify op", "verify op --cases other.csv"}) {
        const Reply verified = asctune(command);
        EXPECT_EQ(verified.status, 0) << verified.output;
        EXPECT_EQ(verified.json["cases"][1]["precision"], "pass");
    }
}

TEST_F(Benchmark, InitTracesWhatNumpyDispatches) {
    const std::string body = R"(half = x.shape[-1] // 2
    turned = np.empty_like(x)
    turned[..., 0::2], turned[..., 1::2] = -x[..., 1::2], x[..., 0::2]
    rows = x[w][:, None, :half] * np.arange(3)[:, None]
    best = np.argsort(-x, axis=-1, kind="stable")[:, :k]
    joined = np.concatenate([x[:, half:], np.cumsum(x[:, :3], axis=0)], axis=-1)
    return turned, rows, np.take_along_axis(x, best, -1), best.astype(np.int32), joined, np.abs(x).max(0) / x.var(0))";
    write_task("Tensor x, Tensor w, int k", "x, w, k", body,
               {"input_shape: [[9, 70], [5]], dtype: [float32, int32], attrs: {k: 4}, value_range: [[1, 7], [0, 8]]"});
    start("(x, w, k):\n    " + body);
    edit("[check]\n", "[check]\noutput_dtypes = ['float32', 'float32', 'float32', 'int32', 'float32']\n",
         "op/asctune.toml");
    const Reply verified = asctune("verify op");
    EXPECT_EQ(verified.status, 0) << verified.output;
    EXPECT_EQ(verified.json["cases"][0]["precision"], "pass");
}

TEST_F(Benchmark, ASkeletonBuildsAndSaysWhatIsLeft) {
    write_task("Tensor x", "x", "return x if x.sum() > 0 else -x", {"input_shape: [[64]], dtype: float32"});
    EXPECT_THAT(start("(x): return x").output, HasSubstr("(line 6: Python reads the data)"));
    const Reply scored = asctune("score op --task tasks/one/f");
    EXPECT_EQ(scored.status, 1);
    EXPECT_EQ(scored.json["score"], 0);
    EXPECT_THAT(scored.output, HasSubstr("has no kernel for this case yet"));
    EXPECT_EQ(asctune("init op --task tasks/one/f").status, 2);
    EXPECT_EQ(asctune("score op --task tasks/one/f --out tasks/one/f/out").status, 2);
    if (python_with_torch()) return;
    edit("golden = 'golden.py'\n", "", "op/asctune.toml");
    EXPECT_THAT(asctune("verify op").output, HasSubstr("pip install torch"));
    edit("import math", "import torch", "tasks/one/f/golden.py");
    EXPECT_THAT(asctune("init other --task tasks/one/f").output, HasSubstr("pip install torch"));
}

TEST_F(Benchmark, ScoreShowsBothVerdictsAndWritesTheResultFile) {
    start_scaling();
    edit("(std::sqrt(", "(1.0006 * std::sqrt(", "op/op_kernel/operator.h");  // Five times the threshold.
    const Reply reply = asctune("score op --task tasks/one/f --baselines tasks/metadata/950pr.json");
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_THAT(reply.output, AllOf(HasSubstr("Estimated score"), HasSubstr("stricter rule"), HasSubstr("10.00 †")));
    const nlohmann::json& cases = reply.json["cases"];
    EXPECT_EQ(cases[0]["precision"], "pass");
    EXPECT_EQ(cases[0]["strict_precision"], "fail");
    EXPECT_DOUBLE_EQ(cases[0]["perf_score"], 3 / (cases[0]["elapsed_us"].get<double>() - 1 + 3));
    EXPECT_DOUBLE_EQ(reply.json["score"],
                     50 + 25 * (cases[0]["perf_score"].get<double>() + cases[1]["perf_score"].get<double>()));
    const auto file = nlohmann::json::parse(read_file(reply.json["result_file"]));
    EXPECT_EQ(file["overall_score"], reply.json["score"]);
    EXPECT_EQ(file["operators"][0]["cases"][1]["case_id"], "one/f_2");
}

TEST_F(Benchmark, TuneEndsWithThreeSpeedUps) {
    start_scaling();
    edit("kShelfStartupBytes = 512", "kShelfStartupBytes = 500000", "op/op_kernel/shelf_dispatch.h");
    edit("kShelfTileBytes = [32768, 16384]\n", "", "op/asctune.toml");
    edit("kShelfSlots = [4, 3]\n", "", "op/asctune.toml");
    edit("[512, 256]", "[512]", "op/asctune.toml");
    EXPECT_THAT(asctune("tune op --task tasks/one/f --soc Ascend950DT").output, HasSubstr("collect_baseline.py"));
    const Reply reply = asctune("tune op --task tasks/one/f --lang zh");
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_GT(reply.json["cann_bench"]["score"], reply.json["cann_bench"]["original"]["score"]);
    EXPECT_THAT(read_file(path("op_asctune/CANN-Bench评测报告.md")),
                AllOf(HasSubstr("原始基线 vs 官方"), HasSubstr("优化后 vs 官方"), HasSubstr("优化后 vs 原始基线"),
                      HasSubstr("kShelfStartupBytes")));
    EXPECT_EQ(asctune("score op_asctune --task tasks/one/f").json["score"], reply.json["cann_bench"]["score"]);
}

TEST_F(Benchmark, ExportCompilesTheKernelAndSaysWhatItDidNot) {
    start_scaling();
    const Reply reply = asctune("export op --task tasks/one/f");
    ASSERT_EQ(reply.status, 0) << reply.output;
    std::map<std::string, std::string> status;
    for (const auto& rule : reply.json["rules"]) status[rule["id"]] = rule["status"];
    EXPECT_EQ(status["kernel"], "pass");
    EXPECT_EQ(status["wheel"], "not-checked");
    EXPECT_THAT(read_file(path("op_asctune/submission/cann_bench/__init__.py")), HasSubstr("def f(x=None, k=2.0)"));
    EXPECT_THAT(asctune("export " ASCTUNE_SOURCE_DIR "/examples/softmax --task tasks/one/f --out other").output,
                HasSubstr("plan_operator"));
}

// The benchmark's two scripts are played by ones that only check their arguments and write their files.
TEST_F(Benchmark, OnACardItsOwnScriptsCollectAndEvaluate) {
    start_scaling();
    const std::string own = R"({"one": {"f": {"1": {"baseline_perf_us": 4, "t_hw_us": 1}}}})";
    write("tasks/metadata/950pr.json", own);
    write("scripts/collect_baseline.py", R"(import json, sys
assert "--cases=2" in sys.argv and "one/f" in sys.argv
entry = {"baseline_perf_us": 7, "t_hw_us": 1}
json.dump({"_metadata": {"hardware": "950pr"}, "one": {"f": {"1": entry, "2": entry}}}, open(sys.argv[-1], "w")))");
    write("src/kernel_eval/cli.py", R"(import json, os, sys
assert os.path.exists(sys.argv[sys.argv.index("--source-dir") + 1] + "/build.sh")
cases = [{"case_id": "one/f_1", "status": "success", "elapsed_us": 4.0},
         {"case_id": "one/f_2", "status": "failed", "failure_type": "precision_mismatch", "error_msg": "too far"}]
json.dump({"operators": [{"cases": cases}]}, open(sys.argv[-1] + "/cann_eval_1.json", "w")))");
    const Reply reply = asctune("score op --task tasks/one/f", true);
    ASSERT_EQ(reply.status, 1) << reply.output;
    EXPECT_EQ(reply.json["time_source"], "board");
    EXPECT_EQ(reply.json["score"], 20 + 15 + 12.5);
    EXPECT_EQ(reply.json["cases"][1]["baseline_perf_us"], 7);
    EXPECT_EQ(read_file(path("tasks/metadata/950pr.json")), own);
    EXPECT_TRUE(fs::exists(path("op_asctune/metadata/950pr.json")));
}

TEST_F(Benchmark, TheExpExampleReachesItsScore) {
    const std::string data = environment_variable("ASCTUNE_PUBLIC_DATA");
    if (data.empty()) GTEST_SKIP() << "ASCTUNE_PUBLIC_DATA is not set";
    const Reply reply =
        asctune("score " ASCTUNE_SOURCE_DIR "/examples/exp --out out --task " + data + "/cann-bench/tasks/level1/exp");
    EXPECT_EQ(reply.status, 0) << reply.output;
    EXPECT_GE(reply.json["score"], 72);
}

}  // namespace
}  // namespace asctune
