// Rules for each output, inputs that the golden file shapes, and projects with no reference.
#include "tests/workbench/system/command_test.h"

namespace asctune {
namespace {

class References : public CommandTest {
protected:
    /// A "program" that needs no build, and whose outputs are its inputs: int8 values and a float scale.
    void use_copier(const std::string& check) const {
        write("op/cases.csv",
              "case_id,input_shape,dtype,value_range,attrs\n"
              "1,\"[[64], [4]]\",\"['int8', 'bfloat16']\",\"[[0, 9], [0, 0]]\",\"{'step': 2}\"\n");
        write("op/asctune.toml", R"(build.command = 'true'
            run.command = ['sh', '-c', 'cat {in0} > {out0}; cat {in1} > {out1}']
            run.time_command = 'echo 1'
            [check]
            golden = 'golden.py'
            output_dtypes = ['int8', '{dtype1}']
            )" + check);
    }
};

TEST_F(References, AToleranceForIntegersLetsNoScaleOfZeroPass) {
    write("op/golden.py", "def golden(x, scale, step):\n    return x + 1, scale + 0.25\n");
    for (const char* rule :
         {"atol = 1", "atol = 1\nrtol = 0", "atol = [1]", "atol = [1, 'default']", "atol = [1, 0.2]"}) {
        use_copier(rule);
        const Reply reply = asctune("verify op");
        const auto& outputs = reply.json["cases"][0]["outputs"];
        EXPECT_EQ(outputs[0]["passed"], true) << rule << reply.output;
        EXPECT_EQ(outputs[1]["passed"], false) << rule;
        EXPECT_THAT(reply.output, AllOf(HasSubstr("0 (int8)"), HasSubstr("1 (bfloat16)")));
    }
    for (const char* rule : {"atol = [1, 0.25]", "atol = 1\nrtol = [0, 1]"}) {
        use_copier(rule);
        EXPECT_EQ(asctune("verify op").json["verified"], true) << rule;
    }
    use_copier("atol = [1, 'loose']");
    EXPECT_THAT(asctune("verify op").output, HasSubstr("asctune.toml:7: check.atol takes numbers"));
}

TEST_F(References, GetInputShapesWhatTheProgramAndTheGoldenFunctionSee) {
    use_copier("");
    const std::string golden =
        "import numpy as np\ndef golden(x, scale, step):\n    return np.arange(64) * step, scale * 0 + 1.5\n";
    write("op/golden.py", golden);
    EXPECT_EQ(asctune("verify op").status, 1);
    for (const char* hook : {"def get_input(x, scale, step):\n    return np.arange(64) * step, scale + 1.5\n",
                             "def get_input(x, scale):\n    x[:] = np.arange(0, 128, 2)\n    scale += 1.5\n"}) {
        write("op/golden.py", golden + hook);
        const Reply reply = asctune("verify op");
        EXPECT_EQ(reply.status, 0) << reply.output;
    }
    write("op/golden.py", golden + "def get_input(x, scale):\n    return x[:8], None\n");
    const Reply reply = asctune("verify op");
    EXPECT_EQ(reply.status, 2);
    EXPECT_THAT(reply.output, HasSubstr("gives input 0 the shape [8], not [64]"));
}

TEST_F(References, WithNoneVerifySaysSoAndNamesAnUnusedGoldenFile) {
    use_negation();
    write("op/golden.py", "def golden(x):\n    return x\n");
    const Reply reply = asctune("verify op");
    EXPECT_EQ(reply.json["verified"], false);
    EXPECT_THAT(reply.output,
                AllOf(HasSubstr("NOT VERIFIED"), HasSubstr("golden.py lies unused"), Not(HasSubstr("PASS"))));
}

}  // namespace
}  // namespace asctune
