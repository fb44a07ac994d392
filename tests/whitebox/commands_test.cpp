#include "src/project/cases/case.h"
#include "tests/workbench/system/command_test.h"

namespace asctune {
namespace {

using nlohmann::json;

constexpr auto kHost = "op/op_host/scale_shift.cpp";
constexpr auto kKernel = "op/op_kernel/scale_shift.cpp";

class Registered : public CommandTest {
protected:
    void use(const std::string& example) const {
        fs::copy(ASCTUNE_SOURCE_DIR "/examples/" + example, path("op"), fs::copy_options::recursive);
    }

    /// Without the golden function, which takes most of the time.
    void use_unjudged(const std::string& example) const {
        use(example);
        fs::remove(path("op/golden.py"));
    }

    [[nodiscard]] Reply whitebox(const std::string& more = "") const {
        return asctune("whitebox op --high-budget 0" + more);
    }
    [[nodiscard]] std::string written(const std::string& file) const {
        return read_file(path("op_asctune/whitebox") / file);
    }

    static Strings statuses(const Reply& reply) {
        Strings all;
        for (const json& level : reply.json["levels"]) all.push_back(level["status"]);
        return all;
    }
};

TEST_F(Registered, AListAndAConstInputPassEveryLevel) {
    use("weighted_sum");
    const Reply reply = asctune("whitebox op --high-budget 1");
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_THAT(statuses(reply), ElementsAre("pass", "pass", "pass", "pass"));
    EXPECT_GT(reply.json["high_runs"], 0);
    EXPECT_GT(reply.json["compared"], reply.json["high_runs"]);
    // The type is in the low byte, and the flag above it.
    EXPECT_EQ(json::parse(written("S6_tilingkey_coverage.json"))["covered_keys"], json::parse("[0, 1, 256, 257]"));
    EXPECT_THAT(written("S5_mapping_spec.md"),
                AllOf(HasSubstr("### x（DYNAMIC）"), HasSubstr("### const input.weights")));
    EXPECT_THAT(written("S2P1_path_list.json"), HasSubstr(R"("source_expr": "terms > kMostTerms")"));
    EXPECT_THAT(written("ttk_weighted_sum_cases_low.csv"), HasSubstr("{'weights': [1"));
    EXPECT_EQ(run({"python3", "-m", "py_compile", "op_asctune/whitebox/S6_test_weighted_sum.py"}).code, 0);
}

TEST_F(Registered, ComplexDataAndKeysBehindAnInfinityOrALargeScalarAreRun) {
    fs::copy(ASCTUNE_SOURCE_DIR "/tests/whitebox/real_part", path("op"), fs::copy_options::recursive);
    const Reply reply = whitebox();
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_EQ(reply.json["coverage"]["expected_keys"], json::parse("[0, 256, 512]"));
    EXPECT_EQ(reply.json["coverage"]["coverage_rate"], 1);
    EXPECT_THAT(written("ttk_real_part_cases_low.csv"), HasSubstr("{'order': float('inf')}"));
    constexpr auto kUsePlugin =
        "import runpy; names = runpy.run_path('op_asctune/whitebox/golden_plugin.py');"
        "print(names[names['__golden__']['kernel']['real_part']](1 + 2j, 0, order=2, input_formats=()))";
    EXPECT_EQ(run({"python3", "-c", kUsePlugin}).output, "[1.0, (1+2j)]\n");

    edit("x.real, x", "x.real, x.conj()", "op/golden.py");
    EXPECT_THAT(asctune("verify op --cases op_asctune/whitebox/cases.csv").output,
                HasSubstr("output 1: 1 of 2 elements are wrong"));
}

TEST_F(Registered, AFaultBehindANarrowKeyIsFoundShrunkAndReproduced) {
    use_unjudged("scale_shift");
    edit("    return ge::GRAPH_SUCCESS;\n}\n\n}  // namespace optiling",
         "if (shape.GetDimNum() == 3 && shape[2] >= 500 && shape[2] <= 506) context->SetTilingKey(7);\nreturn 0; }}",
         kHost);
    edit("    if (TILING_KEY_IS(1)) {",
         "if (TILING_KEY_IS(9)) return;\n"
         "if (TILING_KEY_IS(7)) { tilingData.total += 64; tilingData.perCore += 64; ScaleAndShift<DTYPE_X, false>(x, "
         "shift, y, tilingData); }\n"
         "if (TILING_KEY_IS(1)) {",
         kKernel);
    const Reply reply = whitebox();
    ASSERT_EQ(reply.status, 1) << reply.output;
    EXPECT_EQ(reply.json["coverage"]["covered_keys"], json::parse("[1, 2, 7]"));
    EXPECT_EQ(reply.json["coverage"]["details"][3]["status"], "not reached");
    EXPECT_THAT(written("cases.csv"),
                AllOf(HasSubstr("1, 499]"), HasSubstr("1, 500]"), HasSubstr("1, 506]"), HasSubstr("1, 507]")));
    const json& fault = reply.json["faults"].at(0);
    EXPECT_EQ(fault["call"]["inputs"][0][0]["shape"], json::parse("[1, 1, 500]"));
    EXPECT_EQ(fault["findings"][0]["file"], path(kKernel).string());
    const Reply again = asctune(fault["command"].get<std::string>().substr(std::strlen("asctune ")));
    EXPECT_EQ(again.json["cases"][0]["findings"], fault["findings"]);
}

TEST_F(Registered, AWrongResultFailsTheRunAndShrinks) {
    use("scale_shift");
    edit("Add(yTile, yTile, shiftTile, count);", "if (at == begin) Add(yTile, yTile, shiftTile, count);", kKernel);
    const Reply reply = whitebox();
    ASSERT_EQ(reply.json["faults"].size(), 1) << reply.output;
    const json& fault = reply.json["faults"][0];
    EXPECT_EQ(fault["failure"], "precision");
    EXPECT_EQ(fault["key"], 2);
    // A second tile needs more than 48 cores x 512 elements.
    EXPECT_THAT(TensorSpec{fault["call"]["inputs"][0][0]["shape"]}.elements(),
                AllOf(testing::Gt(48 * 512), testing::Lt(4 * 48 * 512)));
}

TEST_F(Registered, TilingThatCrashesOrLoopsIsAFindingAndTheSearchGoesOn) {
    use_unjudged("scale_shift");
    edit("    ScaleShiftTilingData tiling;",
         "if (total == 77) context->SetBlockDim(cores / (total - 77));\n"
         "if (total == 88) for (uint8_t i = 0; i < 300; ++i) {}\n"
         "if (total == 99) context->SetBlockDim(context->GetInputShape(5)->GetStorageShape().GetDimNum());\n"
         "ScaleShiftTilingData tiling;",
         kHost);
    const Reply reply = whitebox();
    EXPECT_EQ(reply.status, 1);
    EXPECT_EQ(reply.json["coverage"]["coverage_rate"], 1);
    Strings causes;
    for (const json& fault : reply.json["faults"]) causes.push_back(fault["cause"]);
    EXPECT_THAT(causes, testing::UnorderedElementsAre(HasSubstr("divides by zero"), HasSubstr("does not end"),
                                                      HasSubstr("crashes (Segmentation fault)")));
}

TEST_F(Registered, ASeedGivesTheSameFilesAndAnEditedMappingIsChecked) {
    use_unjudged("scale_shift");
    const Reply first = whitebox();
    ASSERT_EQ(whitebox(" --out again -j1").status, 0);
    EXPECT_EQ(run({"diff", "-r", "op_asctune/whitebox", "again/whitebox"}).output, "");
    EXPECT_THAT(first.json["levels"][3]["not_checked"].dump(), HasSubstr("precision"));
    EXPECT_THAT(written("S5_mapped_cases_low.json"), Not(HasSubstr("\"scale\"")));

    edit(R"("optional_param": "shift_present")", R"("optional_param": "never")",
         "op_asctune/whitebox/S2P1_operator_model.json");
    EXPECT_EQ(whitebox().status, 2);
    const Reply edited = whitebox(" --from op_asctune/whitebox");
    EXPECT_THAT(statuses(edited), ElementsAre("pass", "pass", "fail", "pass"));
    EXPECT_THAT(edited.output, HasSubstr("the tiling key is 1, and not 2"));

    const Reply alone = asctune("whitebox again/whitebox --out mapped");
    EXPECT_THAT(statuses(alone), ElementsAre("pass", "pass", "not-checked", "not-checked"));
    EXPECT_EQ(read_file(path("mapped/whitebox/S5_mapped_cases_path.json")),
              read_file(path("again/whitebox/S5_mapped_cases_path.json")));
}

TEST_F(Registered, CasesGiveConstValuesAsAttributesAndRefusalsHaveALine) {
    use("weighted_sum");
    const std::string header = "input_shape;dtype;attrs\n[[[3, 50], [3, 50]], [2]];['fp16', 'int32'];";
    write("op/cases.csv", header + "{'weights': [3, 5]}");
    const Reply reply = asctune("profile op --soc Ascend910B1");
    EXPECT_EQ(reply.json["cases"][0]["precision"], "pass") << reply.output;
    EXPECT_EQ(reply.json["cases"][0]["launches"][0]["kernel"], "weighted_sum");
    write("op/cases.csv", header + "{'weights': [3, 0]}");
    EXPECT_THAT(asctune("verify op").output, HasSubstr("weighted_sum_tiling.cpp:"));
    write("op/cases.csv", header + "{}");
    EXPECT_THAT(asctune("verify op").output, HasSubstr("must give its 2 values"));
}

TEST_F(Registered, AKernelThatNeverRunsIsNotChecked) {
    use_unjudged("scale_shift");
    edit("= *context->GetInputShape(0);", "= {0};", kHost);
    EXPECT_EQ(statuses(whitebox()).back(), "not-checked");
}

TEST_F(Registered, DefaultCasesGiveWorkToAnOutputThatAnAttributeSizes) {
    use_unjudged("scale_shift");
    edit("Attr(\"scale\")",
         "Attr(\"scale\").AttrType(OPTIONAL).Float(2); Attr(\"shape\").ListInt({1}); Attr(\"scale\")", kHost);
    edit("= *context->GetInputShape(0);",
         "= {}; const auto* sizes = context->GetAttrs()->GetListInt(1);"
         "for (size_t i = 0; i < sizes->GetSize(); ++i) context->GetOutputShape(0)->AppendDim(sizes->GetData()[i]);",
         kHost);
    // The kernel writes as much as it reads, which an output of the default shape could not hold.
    const Reply reply = asctune("verify op");
    EXPECT_EQ(reply.status, 0) << reply.output;
}

TEST_F(Registered, TuningTurnsTheConstantsOfTheTilingFunction) {
    use_unjudged("scale_shift");
    write("op/cases.csv", "input_shape,dtype\n[[4096]],float32\n[[400000]],float32\n");
    write("op/asctune.toml", "[tune]\nfrozen = ['kAlignment']\n");
    const Reply reply = asctune("tune op --budget 24");
    ASSERT_EQ(reply.status, 0) << reply.output;
    EXPECT_GT(reply.json["geomean_speedup"], 1.3);
    const fs::path best = path("op_asctune") / reply.json["best_dir"].get<std::string>();
    EXPECT_THAT(read_file(best / "op_host/scale_shift.cpp"),
                AllOf(Not(HasSubstr("kTileLength = 512;")), HasSubstr("CoresFor(context")));
}

}  // namespace
}  // namespace asctune
