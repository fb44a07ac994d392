// Device memory that nobody wrote is a fault where it is used, and only there.
#include "tests/workbench/system/command_test.h"

namespace asctune {
namespace {

class FreshMemory : public CommandTest {
protected:
    FreshMemory() {
        use_program("padded_rows.asc");
        write("op/cases.csv", "case_id,input_shape,dtype,value_range\n1,\"[[8, 64]]\",float32,\"[0, 0]\"\n");
        write("op/asctune.toml", "build.sources = 'op.asc'\nrun.command = '{exe} {in0} {out0}'\n");
    }

    void expect_finding(const std::string& command, const std::string& message) const {
        const Reply reply = asctune(command);
        ASSERT_EQ(reply.status, 1) << reply.output;
        EXPECT_THAT(reply.output, AllOf(HasSubstr("uninitialized: " + message), HasSubstr("no kernel or host call")));
    }
};

TEST_F(FreshMemory, PaddingThatTheHostDropsIsHarmless) {
    const Reply reply = asctune("verify op");
    EXPECT_EQ(reply.status, 0) << reply.output;
}

TEST_F(FreshMemory, UnwrittenOutputFailsWithAndWithoutAGoldenFunction) {
    edit("WRITTEN = 64", "WRITTEN = 56");
    expect_finding("verify op", "output 0: 64 of 512 elements (the tail of each row");
    EXPECT_EQ(asctune("verify op").json["cases"][0]["findings"][0]["line"], 20);
    write("op/golden.py", "def golden(x):\n    return -x\n");
    write("op/asctune.toml", read_file(path("op/asctune.toml")) + "check.golden = 'golden.py'\n");
    expect_finding("verify op", "output 0: 64 of 512");
}

TEST_F(FreshMemory, StaysUndefinedThroughACopyOnTheDeviceAndArithmeticOnTheHost) {
    edit("WRITTEN = 64", "WRITTEN = 56");
    edit("rows.data(), kBytes, y.data()", "rows.data(), kBytes, moved.data()");
    edit("value = rows", "value = 0.5f * rows");
    expect_finding("verify op", "output 0: 64 of 512");
}

TEST_F(FreshMemory, WithoutOutputFilesWhatTheProgramPrintsCounts) {
    edit("{out0}", "/dev/null", "op/asctune.toml");
    edit("WRITTEN = 64", "WRITTEN = 56");
    EXPECT_EQ(asctune("verify op").status, 0);
    edit("std::ofstream file", "std::printf(\"%g\", rows[60]); std::ofstream file");
    expect_finding("verify op", "what the program prints");
}

TEST_F(FreshMemory, RunWarnsOfGapsAndFailsOneThatCannotBePadding) {
    write("x.bin", std::string(2048, '\0'));
    const Reply reply = asctune("run op/op.asc -- x.bin y.bin");
    EXPECT_EQ(reply.status, 0);
    EXPECT_THAT(reply.output, HasSubstr("copies back 256 bytes"));
    edit("FIRST_ROW = 0", "FIRST_ROW = 4");
    expect_finding("run op/op.asc -- x.bin y.bin", "the host copies back");
}

}  // namespace
}  // namespace asctune
