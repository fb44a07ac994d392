// A result comes from the cache only while everything that was read for it is unchanged.
#include "tests/workbench/system/command_test.h"

namespace asctune {
namespace {

constexpr auto kRight = "#define FACTOR -1.0f\n";
constexpr auto kWrong = "#define FACTOR -2.0f\n";

class Caching : public CommandTest {
protected:
    Caching() {
        use_program("padded_rows.asc");
        edit("-1.0f, kColumns", "FACTOR, kColumns");
        edit("const Device device;",
             fmt::format(R"(const Device device; std::ofstream("{}", std::ios::app) << 'x';)", path("runs").string()));
        write("op/cases.csv", "case_id,input_shape,dtype\n1,\"[[8, 64]]\",float32\n");
        write("op/golden.py", "def golden(x):\n    return -x\n");
        write("shared/factor.h", kRight);
    }

    void include(const std::string& header) const {
        edit("using namespace", fmt::format("#include {}\nusing namespace", header));
    }

    void configure(const std::string& more) const {
        write("op/asctune.toml", "run.command = '{exe} {in0} {out0}'\ncheck.golden = 'golden.py'\n" + more);
    }

    [[nodiscard]] int verify(Strings variables = {}, const Strings& options = {}) const {
        variables.insert(variables.begin(), "env");
        variables.insert(variables.end(), {kProgram, "verify", "op", "--on", "virtual"});
        variables.insert(variables.end(), options.begin(), options.end());
        return run(variables).code;
    }

    void expect_cached_pass(const Strings& variables = {}) const {
        ASSERT_EQ(verify(variables), 0);
        const std::string runs = read_file(path("runs"));
        ASSERT_EQ(verify(variables), 0);
        EXPECT_EQ(read_file(path("runs")), runs);
    }

    [[nodiscard]] std::string shared() const { return path("shared"); }
};

TEST_F(Caching, SeesAHeaderInAnOutsideFolderAndOneThatComesToHideIt) {
    include("<factor.h>");
    configure(
        fmt::format("build = {{ sources = 'op.asc', flags = ['-I{0}/first'], include_dirs = ['{0}'] }}", shared()));
    expect_cached_pass();
    write("shared/factor.h", kWrong);
    EXPECT_EQ(verify(), 1);
    write("shared/factor.h", kRight);
    expect_cached_pass();
    write("shared/first/factor.h", kWrong);
    EXPECT_EQ(verify(), 1);
}

TEST_F(Caching, SeesAnAbsoluteIncludeEvenIfItsSizeAndTimeStay) {
    include("<" + shared() + "/factor.h>");
    configure("build.sources = 'op.asc'");
    expect_cached_pass();
    const auto time = fs::last_write_time(path("shared/factor.h"));
    fs::last_write_time(write("shared/factor.h", kWrong), time);
    EXPECT_EQ(verify(), 1);
}

TEST_F(Caching, SeesTheFolderThatTheCommandLineNames) {
    include("<factor.h>");
    configure("build.sources = 'op.asc'");
    write("other/factor.h", kWrong);
    EXPECT_EQ(verify({}, {"-I", "shared"}), 0);
    EXPECT_EQ(verify({}, {"-I", "other"}), 1);
}

TEST_F(Caching, SeesWhatCMakeTakesFromTheEnvironmentAndFromOtherFiles) {
    configure("");
    write("op/CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.16)\nfind_package(ASC REQUIRED)\nproject(op LANGUAGES ASC)\n"
          "include($ENV{COMMON}/factor.cmake)\nadd_executable(demo op.asc)\n");
    write("shared/factor.cmake", "add_compile_definitions(FACTOR=-$ENV{SIZE}.0f)");
    write("other/factor.cmake", "add_compile_definitions(FACTOR=-3.0f)");
    const std::string common = "COMMON=" + shared();
    expect_cached_pass({common, "SIZE=1"});
    EXPECT_EQ(verify({"COMMON=" + path("other").string(), "SIZE=1"}), 1);
    EXPECT_EQ(verify({common, "SIZE=2"}), 1);
    EXPECT_EQ(verify({common, "SIZE=1"}), 0);
    write("shared/factor.cmake", "add_compile_definitions(FACTOR=$ENV{SIZE}.0f)");
    EXPECT_EQ(verify({common, "SIZE=1"}), 1);
}

TEST_F(Caching, SeesTheModulesAndDataOfTheGoldenFunctionAndOfScripts) {
    include("\"../shared/factor.h\"");
    configure(fmt::format("build.sources = 'op.asc'\ncheck.command = ['grep', '-q', 'yes', '{}/verdict']",
                          path("lib").string()));
    write("op/golden.py",
          fmt::format("import sys\nsys.path.append('{}')\nfrom formula import golden\n", path("lib").string()));
    const std::string formula = "def golden(x):\n    return x * int(open(__file__ + '.txt').read())\n";
    for (const auto& [file, wrong] : std::to_array<std::array<std::string, 2>>(
             {{"formula.py", "def golden(x):\n    return x\n"}, {"formula.py.txt", "-2"}, {"verdict", "no"}})) {
        write("lib/formula.py", formula);
        write("lib/formula.py.txt", "-1");
        write("lib/verdict", "yes");
        expect_cached_pass();
        write("lib/" + file, wrong);
        EXPECT_EQ(verify(), 1) << file;
    }
}

TEST_F(Caching, SeesANewFileInAListedFolderButNotInOneThatIsPassedThrough) {
    include("\"../shared/factor.h\"");
    write("marks/first", "");
    write("op/check.sh",
          fmt::format("mkdir -p \"$PWD/a/b\" && test -z \"$(find '{}' -name bad)\"", path("marks").string()));
    configure("build.sources = 'op.asc'\ncheck.command = 'sh check.sh'");
    expect_cached_pass();
    write("marks/bad", "");
    EXPECT_EQ(verify(), 1);
}

}  // namespace
}  // namespace asctune
