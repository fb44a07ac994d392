// Reading task folders.
#include "src/workflows/cann_bench/task.h"

#include <cmath>

#include "src/project/cases/case_writer.h"
#include "src/project/cases/cases_csv.h"
#include "src/project/project.h"
#include "src/workflows/cann_bench/baselines.h"
#include "tests/workbench/scratch_test.h"

namespace asctune {
namespace {

constexpr auto kProto = R"(operator:
  name: Blend
  precision_thresholds: {float32: 0.005, int8: 1}
  inputs: [{name: parts}, {name: bias}, {name: mask}]
  outputs:
  - name: y
  - {name: where, compare: false, index_gather: {input: parts, value_output: y}}
  schema: blend(Tensor[] parts, Tensor? bias, mask, *, list[int] pads=[1, 2],
    str mode="a,b", float? limit=None) -> (Tensor y, Tensor where)
)";

constexpr auto kCases = R"(cases:
- case_id: 1
  input_shape: [[[4, 8], [2]], null, []]
  dtype: &types [[float16, float32], "null", bool]
  attrs: {limit: -.inf, mode: sum}
  value_range: [[[-1, 1], [.nan, .nan]], null, [false, true]]
- case_id: 2
  input_shape: [[[3]], [3], [3]]
  dtype: [bfloat16]
  attrs: {limit: "1e-5"}
  value_range: {mask: [2, 3], parts: {mean: [-1, 1], std: [1, 2]}}
)";

class Tasks : public ScratchTest {
protected:
    [[nodiscard]] Task task(const std::string& cases = kCases, const std::string& proto = kProto) const {
        write("level2/blend/proto.yaml", proto);
        write("level2/blend/cases.yaml", cases);
        return read_task(path("level2/blend"));
    }
};

TEST_F(Tasks, ProtoGivesSignatureAndRule) {
    const Task blend = task();
    EXPECT_EQ(blend.function, "blend");
    EXPECT_EQ(blend.relative_path(), "level2/blend");
    ASSERT_EQ(blend.parameters.size(), 6);
    EXPECT_TRUE(blend.parameters[0].is_list && blend.parameters[1].is_optional && !blend.parameters[3].is_tensor());
    EXPECT_EQ(blend.thresholds, (std::map<DType, double>{{DType::f32, 0.005}, {DType::i8, 1}}));
    EXPECT_FALSE(blend.outputs[1].compared);
    EXPECT_EQ(blend.outputs[1].index_gather.at("value_output"), "y");
}

TEST_F(Tasks, CasesHaveListsOptionalInputsSpecialValuesAndDefaults) {
    const std::vector<Case> cases = task().cases();
    EXPECT_EQ(cases[0].shapes(), "[4, 8] [2] none []");
    EXPECT_EQ(cases[0].arguments().size(), 3);
    EXPECT_EQ(cases[0].inputs[1].dtype, DType::f32);
    EXPECT_TRUE(std::isnan(cases[0].inputs[1].range.low));
    EXPECT_EQ(cases[0].inputs[3].range.high, 1);
    EXPECT_EQ(cases[0].attributes.at("limit").json, "-Infinity");
    EXPECT_EQ(cases[0].attributes.at("pads").argument, "1,2");
    EXPECT_EQ(cases[1].attributes.at("mode").argument, "a,b");
    EXPECT_EQ(cases[1].attributes.at("limit").json, "1e-5");
    EXPECT_EQ(cases[1].inputs[0].range.low, -7);
    EXPECT_EQ(cases[1].inputs[1].range.high, 1);
    EXPECT_EQ(cases[1].inputs[2].range.low, 2);
}

TEST_F(Tasks, WrittenCasesReadBackTheSame) {
    const Task blend = task();
    const std::vector<Case> cases = blend.cases();
    for (const fs::path& file :
         {write("again.csv", cases_csv_text("Blend", cases)), write("again.yaml", cases_yaml_text("Blend", cases))}) {
        const std::vector<Case> again = blend.read_cases(file);
        ASSERT_EQ(again.size(), cases.size());
        for (size_t i = 0; i < cases.size(); ++i) EXPECT_EQ(again[i].key(), cases[i].key());
    }
}

TEST_F(Tasks, MistakesNameTheirLine) {
    const auto in_cases = [&](const std::string& from, const std::string& to) {
        return refusal([&] { return task(replace_all(kCases, from, to)).cases(); });
    };
    const auto in_proto = [&](const std::string& from, const std::string& to) {
        return refusal([&] { return task(kCases, replace_all(kProto, from, to)); });
    };
    EXPECT_THAT(in_cases("[bfloat16]", "[bfloat]"), HasSubstr("cases.yaml:9: dtype"));
    EXPECT_THAT(in_cases("case_id: 2", "case_id: 1"), HasSubstr("cases.yaml:7: case_id `1` is already taken"));
    EXPECT_THAT(in_cases("{mask:", "{masks:"), HasSubstr("`masks` is not an input"));
    EXPECT_THAT(in_cases("[bfloat16]", "[bfloat16"), HasSubstr("not valid YAML"));
    EXPECT_THAT(in_cases("mode: sum", "mode: &loop [*loop]"), HasSubstr("too large or too deep"));
    EXPECT_THAT(in_cases("cases:", "tests:"), HasSubstr("under `cases:`"));
    EXPECT_THAT(in_proto("0.005", "loose"), HasSubstr("proto.yaml:3: precision_thresholds"));
    EXPECT_THAT(in_proto("mask, *", "masks, *"), HasSubstr("proto.yaml:8: schema: `masks`"));
    EXPECT_THAT(refusal([&] { return read_task(path("level2")); }), HasSubstr("no proto.yaml"));
}

TEST(PublicTasks, LoadWithTheirBaselines) {
    const std::string data = environment_variable("ASCTUNE_PUBLIC_DATA");
    if (data.empty()) GTEST_SKIP() << "ASCTUNE_PUBLIC_DATA is not set";
    size_t tasks = 0;
    for (const auto& entry : fs::recursive_directory_iterator(fs::path(data) / "cann-bench")) {
        if (entry.path().filename() != kProtoFile) continue;
        SCOPED_TRACE(entry.path());
        ++tasks;
        const Task task = read_task(entry.path().parent_path());
        const std::vector<Case> cases = task.cases();
        EXPECT_EQ(cases.size(), 20);
        if (task.cases_file.extension() != ".yaml") continue;
        EXPECT_EQ(task.read_cases(task.folder / "cases.csv").back().shapes(), cases.back().shapes());
        EXPECT_THAT(Baselines(task, choose_chip("", ""), "").missing(cases), testing::IsEmpty());
    }
    EXPECT_GT(tasks, 10);
}

}  // namespace
}  // namespace asctune
