// The matmul against a reference, and recognition on kernels that share nothing with them but their results.
#include "tests/shelf/shelf_test.h"

namespace asctune {
namespace {

class Shelf : public ShelfTest {
protected:
    [[nodiscard]] nlohmann::json tuned_step(const std::string& options = "") const {
        const Reply reply = asctune("tune op --budget 1" + options);
        EXPECT_EQ(reply.status, 0) << reply.output;
        EXPECT_GT(reply.json["geomean_speedup"], 3) << reply.output << reply.json["considered"];
        return template_step(reply);
    }

    [[nodiscard]] std::string why_not() const {
        const Reply reply = asctune("tune op --budget 1");
        EXPECT_EQ(reply.json["geomean_speedup"], 1) << reply.output;
        return reply.json["considered"].back()["outcome"];
    }
};

constexpr const char* kTemplates = ASCTUNE_SOURCE_DIR "/templates";

TEST_F(Shelf, TheMatmulIsRightOnRandomShapesOnBothArchitectures) {
    const std::string program = ASCTUNE_SOURCE_DIR "/tests/shelf/programs/products.asc";
    for (const char* chip : {"Ascend950PR", "Ascend910B1"}) {
        const Exit exit = run(
            {kProgram, "run", program, "-I", kTemplates, "-I", ASCTUNE_SOURCE_DIR, "--on", "virtual", "--soc", chip});
        EXPECT_TRUE(exit.ok()) << exit.output;
        EXPECT_THAT(exit.output, HasSubstr("passed"));
    }
}

TEST_F(Shelf, FindsAMatmulAndItsThreeSizes) {
    fs::copy(ASCTUNE_SOURCE_DIR "/examples/matmul", path("op"));
    write("op/cases.csv", "input_shape;dtype\n[[200,300],[300,400]];half\n[[500,130],[130,260]];bfloat16\n");
    edit("[check]", "[tune]\nrewrites = false\ndiscover = false\n[check]", "op/asctune.toml");
    const auto step = tuned_step();
    EXPECT_EQ(step["name"], "matmul");
    for (const char* size : {"m", "n", "k"}) EXPECT_EQ(step["bindings"][size], size);
}

TEST_F(Shelf, FindsTheAxisTheWeightAndTheEpsilonOfANorm) {
    use_scalars("(x(at) - mean) / sqrt(squares / length + shape->epsilon) * w(i)");
    const auto step = tuned_step();
    EXPECT_EQ(step["name"], "layer_norm");
    EXPECT_EQ(step["bindings"]["gamma"], "w.data()");
    EXPECT_EQ(step["bindings"]["inner"], "shape.inner");
    EXPECT_EQ(step["bindings"]["epsilon"], "shape.epsilon");
}

TEST_F(Shelf, FindsAMeanOnBothArchitectures) {
    use_scalars("mean", "line");
    for (const char* chip : {" --soc Ascend950PR", " --soc Ascend910B1"}) EXPECT_EQ(tuned_step(chip)["name"], "sum");
}

TEST_F(Shelf, TakesTheGoldenFunctionsGraphWhereNoTemplateFits) {
    use_scalars("(x(at) - mean) / (sqrt(squares / length) + shape->epsilon)");
    edit("[tune]", "[check]\ngolden = 'golden.py'\natol = 1e-5\n[tune]", "op/asctune.toml");
    write("op/golden.py",
          "def golden(x, epsilon):\n    return (x - x.mean(1, keepdims=True)) / (x.std(1, keepdims=True) + epsilon)\n");
    const auto step = tuned_step();
    EXPECT_EQ(step["name"], "graph");
    EXPECT_EQ(step["bindings"]["x.shape[1]"], "shape.length");
    EXPECT_EQ(step["bindings"]["epsilon"], "shape.epsilon");
    const Reply again = asctune("tune op --plan op_asctune/tuning_plan.md --out again");
    EXPECT_GT(again.json["geomean_speedup"], 3) << again.output;
}

TEST_F(Shelf, AGoldenFunctionThatOnlySuitsTheCasesChangesNoOtherResult) {
    use_scalars("(x(at) - mean) / (sqrt(squares / length + 0.01f) + shape->epsilon)");
    write("op/cases.csv",
          "input_shape;dtype;attrs\n[[6,40,30]];float32;{\"epsilon\":0}\n[[90,70,2]];float32;{\"epsilon\":0}\n");
    edit("[tune]", "[check]\ngolden = 'golden.py'\natol = 1e-5\n[tune]", "op/asctune.toml");
    write("op/golden.py",
          "def golden(x, epsilon):\n    return (x - x.mean(1, keepdims=True)) / "
          "(x.var(1, keepdims=True) + 0.01) ** 0.5\n");
    EXPECT_THAT(tuned_step()["conditions"].dump(), HasSubstr("shapeEpsilon == 0.0f"));
}

TEST_F(Shelf, FindsATranspose) {
    use_scalars("x(at)", "line * length + i");
    EXPECT_EQ(tuned_step()["bindings"]["columns"], "shape.inner");
}

TEST_F(Shelf, FindsABroadcastOverTheMiddleAxis) {
    use_scalars("w(i) - x(at)");
    const auto step = tuned_step();
    EXPECT_EQ(step["name"], "broadcast");
    EXPECT_EQ(step["bindings"]["x0"], "w.data()");
}

TEST_F(Shelf, LeavesALookAlikeAlone) {
    use_scalars("(x(at) - mean) / (sqrt(squares / length) + shape->epsilon)");
    EXPECT_THAT(why_not(), HasSubstr("nothing that a template does"));
    use_scalars("mean", "line");
    edit("y.SetValue(PLACE, RESULT)", "y.SetValue(line, mean > 500.0f ? 500.0f : mean)");
    EXPECT_THAT(why_not(), HasSubstr("nothing that a template does"));
}

TEST_F(Shelf, NamesAWrongBinding) {
    use_scalars("mean", "line");
    edit("[tune]", "[tune.bindings]\nlength = 'shape.outer'\n[tune]", "op/asctune.toml");
    EXPECT_THAT(why_not(), HasSubstr("`shape.outer` is not its `length`"));
}

TEST_F(Shelf, LiftsEachFormulaAndKeepsTheKernelForUnseenArguments) {
    use_activation();
    for (const char* chip : {"Ascend950PR", "Ascend910B1"}) {
        EXPECT_THAT(tuned_step(std::string(" --soc ") + chip)["conditions"].get<Strings>(),
                    testing::UnorderedElementsAre(HasSubstr("== 0"), HasSubstr("== 1")));
    }
    const Reply unseen = asctune("run op_asctune/op_optimized_A/op.asc --soc Ascend910B1 -- 4096 2 0 out.bin");
    EXPECT_THAT(unseen.json["launches"][0]["kernel"].get<std::string>(), HasSubstr("activate"));
}

TEST_F(Shelf, RepairsATemplateForAToolkitWithOlderNames) {
    use_activation();
    write("op/older.h", "#include \"kernel_operator.h\"\n#define LoadAlign NoSuchCall\n");
    edit("#include \"host.h\"", "#include \"host.h\"\n#include \"older.h\"");
    EXPECT_THAT(tuned_step()["repairs"].get<Strings>(),
                ElementsAre(HasSubstr("NoSuchCall"), HasSubstr("NoSuchCall"), "with older signatures: it builds"));
}

TEST_F(Shelf, ReportsTheRepairsOfATemplateThatDoesNotBuild) {
    use_activation();
    edit("constexpr uint32_t kTile", "namespace asctune_shelf { int Launch; }\nconstexpr uint32_t kTile");
    EXPECT_THAT(why_not(),
                testing::ContainsRegex("dropped: as it is: .*namespace alias: .*older signatures: .*own headers: "));
}

}  // namespace
}  // namespace asctune
