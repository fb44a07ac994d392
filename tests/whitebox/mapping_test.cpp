#include <rapidcheck/gtest.h>

#include <numeric>

#include "src/support/csv.h"
#include "src/workflows/whitebox/expression.h"
#include "src/workflows/whitebox/mapper.h"
#include "src/workflows/whitebox/mapping_spec.h"
#include "src/workflows/whitebox/parameters.h"
#include "src/workflows/whitebox/sets.h"
#include "src/workflows/whitebox/ttk.h"
#include "src/workflows/whitebox/verification.h"
#include "tests/workbench/scratch_test.h"

namespace asctune::whitebox {
namespace {

using Mapping = ScratchTest;

Json json(const char* text) { return Json::parse(text); }

Json inputs_of(const char* mapping, const char* item) {
    return map_cases(json(mapping), Json::array({json(item)}))[0]["tensors"]["inputs"];
}

TEST(Decompose, GivesThePublishedVectors) {
    EXPECT_THAT(decompose(128, 3), ElementsAre(4, 4, 8));
    EXPECT_THAT(decompose(5000, 2), ElementsAre(50, 100));
    EXPECT_THAT(decompose(7, 5), ElementsAre(1, 1, 1, 1, 7));
    EXPECT_THAT(decompose(72, 2), ElementsAre(6, 12));
    EXPECT_THAT(decompose(0, 2), ElementsAre(0, 0));
    EXPECT_THAT(decompose(9, 0), ElementsAre());
}

RC_GTEST_PROP(Decompose, KeepsTheProduct, ()) {
    const auto product = *rc::gen::inRange<int64_t>(0, int64_t{1} << 32);
    const Shape shape = decompose(product, *rc::gen::inRange(1, 9));
    RC_ASSERT(std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies()) == product);
    RC_ASSERT(std::ranges::is_sorted(shape));
}

TEST(Expressions, MeanWhatTheyDoInPython) {
    const Json names = json(R"({"x": {"shape": [2, 3, 5]}, "n": -7, "_group": "G1"})");
    EXPECT_EQ(evaluate("x.shape[:-2] + x.shape[-1:]", names), json("[2, 5]"));
    EXPECT_EQ(evaluate("(1,) * (len(x.shape) - 1) + [x.shape[1]]", names), json("[1, 1, 3]"));
    EXPECT_EQ(evaluate("[n // 2, n % 2, 2 + 3 * -n]", names), json("[-4, 1, 23]"));
    EXPECT_EQ(evaluate("_group == 'G1' and not n >= 0", names), true);
    EXPECT_EQ(evaluate("_group in ('G2', 'G3') or x.shape[5:]", names), json("[]"));
    for (const char* bad : {"x.shape[3]", "y", "1 +", "n // 0", "[1] * 99999999999", "shape with axes removed", "(1"}) {
        EXPECT_THAT(refusal([&] { evaluate(bad, names); }), HasSubstr("cannot evaluate")) << bad;
    }
}

TEST_F(Mapping, ARouteSwitchesTheOrderOfAxes) {
    const char* mapping = R"({"dtype": {"param": "t"}, "inputs": {"x": {"rule": "axes", "route": {"param": "layout",
        "orders": {"NC": [{"decompose": "n", "parts": 2}, "c"], "CN": ["c", "n"]}}}, "y": {"rule": "sync_with", "sync_with": "x"}}})";
    EXPECT_EQ(inputs_of(mapping, R"({"t": "DT_BF16", "layout": "NC", "n": 12, "c": 5})")["y"],
              json(R"({"shape": [3, 4, 5], "dtype": "bfloat16"})"));
    EXPECT_EQ(inputs_of(mapping, R"({"t": "int8", "layout": "CN", "n": 12, "c": 5})")["x"]["shape"], json("[5, 12]"));
    EXPECT_THAT(refusal([&] { inputs_of(mapping, R"({"t": "int8", "layout": "HW"})"); }),
                AllOf(HasSubstr("case00000"), HasSubstr("no order for HW")));
}

TEST_F(Mapping, ListsWithoutSizesAreDrawnWithinTheirLimits) {
    const Json mapping = json(R"({"dtype": {"param": "t"}, "ndim": {"range": [0, 8]}, "inputs": {
        "a": {"rule": "list", "count": {"min": 2, "max": "unbounded"}, "member": {"rule": "drawn"}},
        "b": {"rule": "sync_with", "sync_with": "a"}}})");
    const Json cases = map_cases(mapping, Json(30, json(R"({"t": "float32"})")));
    std::set<size_t> ranks;
    for (const Json& mapped : cases) {
        const Json& inputs = mapped["tensors"]["inputs"];
        EXPECT_EQ(inputs["a"], inputs["b"]);
        for (const Json& member : inputs["a"]) {
            EXPECT_LE(TensorSpec{member["shape"]}.elements(), 10'000'000);
            ranks.insert(member["shape"].size());
        }
    }
    EXPECT_EQ(ranks.size(), 9);
    EXPECT_EQ(check_against_mapping(mapping, cases).status(), "pass");
}

TEST_F(Mapping, RulesThatReferToEachOtherAreRefused) {
    const char* mapping =
        R"({"inputs": {"a": {"rule": "sync_with", "sync_with": "b"}, "b": {"rule": "sync_with", "sync_with": "a"}}})";
    EXPECT_THAT(refusal([&] { inputs_of(mapping, "{}"); }), HasSubstr("circle"));
}

class GivenFiles : public ScratchTest {
protected:
    /// `batch` is the text of a group-level dimension, wherever it is to stand.
    Design design_with(const std::string& batch) {
        write(
            kModelFile,
            "\xEF\xBB\xBF"
            R"({"op_name": "Crop", "attributes": [{"name": "mode", "type": "string"}, {"name": "eps", "type": "float"}],
            "inputs": [{"name": "x", "dtype": {"values": ["float16", "float32"]}, "rank": {"min": 3, "max": 5}, "shape": {"constraints": ["h is even"]}},
                       {"name": "size", "dtype": {"values": ["int32"]}, "shape": {"constraints": ["ValueDepend REQUIRED"]}},
                       {"name": "masks", "param_type": "DYNAMIC", "tensor_count": {"min": 1, "max": 3}, "dtype": {"sync_with": "x"}}],
            "outputs": [{"name": "y", "dtype": {"sync_with": "x"}, "shape": {"rule": "same_as_input:x"}}]})");
        write("S2P2_param_def.json",
              R"({"dtype_tensors": [{"tensor": "x", "param": "x_dtype"}], "groups": [{"id": "G1", )" + batch + R"(,
            "per_dtype": {"float16": [{"path": "T1K1", "key": 1, "mode": ["near"], "plane": [{"h": 2, "w": 3}, {"h": 8, "w": 9}], "size_0": [4, 5]}]}}]})");
        return read_design(path(""));
    }
};

TEST_F(GivenFiles, GroupDimensionsMayStandInEitherPlace) {
    const Design direct = design_with(R"("batch": [6, 35])");
    EXPECT_EQ(direct.cases, design_with(R"("group_dims": {"batch": [6, 35]})").cases);
    const Json cases = map_cases(direct.model["shape_mapping"], direct.cases);
    ASSERT_EQ(cases.size(), 4);
    for (const Json& mapped : cases) {
        const Json& params = mapped["params"];
        const Shape shape = mapped["tensors"]["inputs"]["x"]["shape"];
        EXPECT_THAT(Shape(shape.end() - 2, shape.end()),
                    ElementsAre(params["h"].get<int>(), params["h"].get<int>() + 1));
        EXPECT_EQ(TensorSpec{Shape(shape.begin(), shape.end() - 2)}.elements(), params["batch"].get<int>());
        EXPECT_EQ(params["size"], Json::array({params["size_0"]}));
        EXPECT_FALSE(params.contains("eps"));
    }
    EXPECT_THAT(check_against_model(direct.model, cases).problems, ElementsAre());
    const Level host = check_against_host(direct.model, cases, {});
    EXPECT_EQ(host.status(), "not-checked");
    EXPECT_THAT(host.not_checked, testing::Contains(HasSubstr("h is even")));
}

TEST_F(GivenFiles, CasesOutsideTheModelFail) {
    const Design design = design_with(R"("batch": [6])");
    Json cases = map_cases(design.model["shape_mapping"], design.cases);
    cases[1]["tensors"]["inputs"]["x"] = json(R"({"shape": [4], "dtype": "int8"})");
    EXPECT_THAT(check_against_model(design.model, cases).problems,
                testing::IsSupersetOf({HasSubstr("case00001: x is \"int8\""), HasSubstr("the rank of x is 1"),
                                       HasSubstr("y lacks the dtype of x")}));
    EXPECT_THAT(check_against_mapping(design.model["shape_mapping"], cases).problems,
                testing::Contains(HasSubstr("y lacks the shape of x")));
}

TEST_F(GivenFiles, TheSpecHasTheRequiredHeadingsAndNoCode) {
    const std::string spec = mapping_spec(design_with(R"("batch": [6])"), Language::zh);
    Strings headings = split(spec, "\n");
    std::erase_if(headings, [](const std::string& line) { return !line.starts_with('#'); });
    EXPECT_THAT(headings, ElementsAre("# Crop 参数映射", "## 概述", "## dtype", "## shape 构造参数", "### 总览",
                                      "### 各参数语义详解", "### 映射规则汇总", "## 维度数（ndim）", "## 输入 tensor",
                                      "### x（REQUIRED）", "### size（REQUIRED）", "### masks（DYNAMIC）",
                                      "## 输出 tensor", "### y（REQUIRED）", "## 属性", "### 属性参与性判定（强制）",
                                      "### mode", "### const input tensor 处理（强制）", "### const input.size",
                                      "## 验证规则（指导 S5_verify_mapper.py 生成）", "## 网络用例映射"));
    EXPECT_THAT(spec,
                AllOf(HasSubstr("- plane（compound）：case key 为 h, w，控制 x"), HasSubstr("- batch（group 级维度）"),
                      HasSubstr("- mode（路由参数）"), Not(HasSubstr("```"))));
}

TEST_F(GivenFiles, BrokenFilesAreRefusedWithTheirPlace) {
    design_with(R"("batch": [6])");
    write(kCasesJson, "[\n{\"a\": }]");
    EXPECT_THAT(refusal([&] { read_design(path("")); }), AllOf(HasSubstr(kCasesJson), HasSubstr("line 2")));
    write(kCasesJson, std::string(5000, '[') + std::string(5000, ']'));
    EXPECT_THAT(refusal([&] { read_design(path("")); }), HasSubstr("levels of nesting"));
}

TEST_F(Mapping, TheSetsHaveTheirVariantsAndSurviveTtk) {
    const Json model = json(
        R"({"inputs": [{"name": "a"}, {"name": "b", "value_domain": {"type": "positive"}}], "outputs": [{"name": "y"}],
        "shape_mapping": {"dtype": {"param": "t"}, "attrs": {"mode": {}}, "outputs": {"y": {"rule": "same_as", "same_as": "a"}},
        "inputs": {"a": {"rule": "axes", "axes": [2, 3]}, "b": {"rule": "sync_with", "sync_with": "a"}}}})");
    const Json& mapping = model["shape_mapping"];
    const Json mapped =
        with_normal_data(model, map_cases(mapping, json(R"([{"t": "float", "mode": "a,b", "_group": "G1"}])"))[0]);
    // A positive input allows extreme, tiny_pos, all_ones and with_inf.
    EXPECT_EQ(with_each_range(mapping, mapped).size(), 1 + 4 + 8 + 4);
    Json shapes;
    for (const Json& empty : empty_cases(mapping, mapped, 1))
        shapes[empty["id"].get<std::string>()] = empty["tensors"]["inputs"]["b"]["shape"];
    EXPECT_EQ(shapes, json(R"({"case00001_empty": [0, 3], "case00002_empty": [2, 0], "case00003_empty": [0, 0]})"));

    const fs::path file = write("ttk.csv", ttk_text("op", model, Json::array({mapped})));
    EXPECT_EQ(read_csv(file, {"op_name"}).header.size(), 26);
    const Json back = network_cases({.model = model}, {file})[0];
    EXPECT_EQ(back["params"]["mode"], "a,b");
    EXPECT_EQ(back["tensors"]["inputs"]["b"], json(R"({"shape": [2, 3], "dtype": "float32"})"));
}

TEST(PublicRun, IsMappedAsItWasPublished) {
    const std::string data = environment_variable("ASCTUNE_PUBLIC_DATA");
    if (data.empty()) GTEST_SKIP() << "ASCTUNE_PUBLIC_DATA is not set";
    const fs::path folder = fs::path(data) / "whitebox/squaresumv1";
    const Design design = read_design(folder);
    const auto unordered = [](const Json& value) { return nlohmann::json::parse(value.dump()); };
    EXPECT_EQ(unordered(map_cases(design.model["shape_mapping"], design.cases)),
              unordered(read_json(folder / "S5_mapped_cases_path.json")["cases"]));

    const Json rows =
        read_ttk(folder / "../ttk/ttk_kernel_pad_st.csv", json(R"({"inputs": [{"name": "x"}, {"name": "paddings"}]})"));
    EXPECT_EQ(rows[0]["shapes"], json(R"({"x_shape": [890, 6771], "paddings_shape": [2, 2]})"));
    EXPECT_EQ(rows[0]["attributes"]["paddings"], json("[[128, 118], [4236, 4494]]"));
}

}  // namespace
}  // namespace asctune::whitebox
