// Oversized files, awkward names and failing disks.
#include <csignal>

#include "tests/workbench/system/command_test.h"

namespace asctune {
namespace {

std::string times(size_t count, const std::string& text) { return join(Strings(count, text), ""); }

class Input : public CommandTest {
protected:
    /// `words` are asctune's, and `setup` is for the shell that starts it.
    [[nodiscard]] Exit run_after(const std::string& setup, const std::string& words) const {
        return run({"bash", "-c", setup + "; exec \"$0\" " + words + " --on virtual", kProgram});
    }

    void expect_refused(const std::string& words, const std::string& cause) const {
        const Exit exit = run_after("ulimit -v 500000 -t 5", words);
        EXPECT_EQ(exit.code, 2) << cause;
        EXPECT_THAT(exit.output, HasSubstr(cause));
    }
};

TEST_F(Input, PastALimitItIsRefusedWithLittleMemoryAndTime) {
    use_negation();
    const auto expect_rows_refused = [&](const std::string& rows, const std::string& cause) {
        write("big.csv", "input_shape;dtype;attrs\n" + rows);
        expect_refused("verify op --cases big.csv", cause);
    };
    expect_rows_refused("[[65536, 65536, 2]];float32", "inputs are limited to 16 GB");
    expect_rows_refused("[[" + times(33, "1,") + "]];half", "limited to 32 axes");
    expect_rows_refused("[" + times(1025, "[1],") + "];half", "limited to 1024 inputs");
    expect_rows_refused(times(10001, "[[1]];half\n"), "more than 10000 cases");
    expect_rows_refused(times(100000, "[") + ";half", "a cell is limited to 64 KB");
    expect_rows_refused("[[1]];half;{a: " + times(33, "[") + times(33, "]") + "}", "limited to 32 levels");
    expect_rows_refused(times(20000, ";"), "limited to 16384 columns");
    write("deep.yaml", "cases: " + times(100000, "["));
    expect_refused("verify op --cases deep.yaml", "limited to 32 levels");

    for (const char* name : {"huge.csv", "huge.yaml", "op_summary.csv"}) fs::resize_file(write(name, ""), 1 << 30);
    expect_refused("verify op --cases huge.csv", "limited to 4 MB");
    expect_refused("verify op --cases huge.yaml", "limited to 4 MB");
    expect_refused("analyze op_summary.csv", "limited to 512 MB");

    write("op/mc2.toml", "ranks = 9");
    expect_refused("mc2 review op", "must be from 2 to 8");
    write("op/asctune.toml", times(5000, "a.") + "a = 1");
    expect_refused("verify op", "a is unknown");
    write("op/asctune.toml", times(200000, "a.") + "a = 1");
    expect_refused("verify op", "limited to 5000 dots");
    fs::resize_file(path("op/asctune.toml"), 1 << 30);
    expect_refused("verify op", "limited to 4 MB");
}

TEST_F(Input, AnIdStaysTextInPathsAndInCMakesFlags) {
    use_negation();
    const std::string id = "=../../$(error make read it) `exit 1` it's";
    write("op/cases.csv", "case_id,input_shape,dtype\n" + id + ",[[32768]],float32\n");
    write("op/CMakeLists.txt",
          "cmake_minimum_required(VERSION 3.16)\nfind_package(ASC REQUIRED)\n"
          "project(op LANGUAGES ASC CXX)\nadd_executable(op op.asc)\n");
    edit("sources = ['op.asc']", "defines = ['ID=\"{case_id}\"', 'SECOND=2']", "op/asctune.toml");
    write("op/op.asc", read_file(path("op/op.asc")) +
                           fmt::format("static_assert(SECOND == 2 && __builtin_strcmp(ID, \"{}\") == 0);\n", id));
    fs::rename(path("op"), path("my op"));
    const Exit exit = run_after(":", "profile 'my op' --out '结果 1'");
    ASSERT_EQ(exit.code, 0) << exit.output;
    const fs::path profiles = path("结果 1/perf_per_case");
    EXPECT_THAT(read_file(profiles / "summary.csv"), HasSubstr("\n'" + id + ",baseline,"));
    EXPECT_TRUE(fs::exists(profiles / ("case_" + file_name_for(id)) / "baseline/profile.json"));
}

TEST_F(Input, AWriteThatFailsOrIsKilledLosesNothing) {
    use_negation();
    write("out/notes.txt", "mine");
    const std::string words = "profile op --out out";
    ASSERT_EQ(run_after(":", words).code, 0);
    const fs::path trace = path("out/perf_per_case/case_small/baseline/trace.json");
    const std::string before = read_file(trace);

    // Past the limit on a file's size a write fails, as on a full disk, if the signal that would kill is ignored.
    const Exit failed = run_after("trap '' XFSZ; ulimit -f 8", words);
    EXPECT_EQ(failed.code, 2);
    EXPECT_THAT(failed.output, HasSubstr("cannot write it"));
    for (const auto& entry : fs::recursive_directory_iterator(path("out")))
        EXPECT_NE(entry.path().extension(), ".partial");
    EXPECT_EQ(run_after("export TMPDIR=$PWD; ulimit -c 0 -f 8", words).signal, SIGXFSZ);

    EXPECT_EQ(read_file(trace), before);
    EXPECT_EQ(run_after(":", words).code, 0);
    EXPECT_EQ(read_file(path("out/notes.txt")), "mine");
}

}  // namespace
}  // namespace asctune
