// The installed tree, and what helps at the command line.
#include "tests/workbench/system/command_test.h"

namespace asctune {
namespace {

using Installation = CommandTest;

TEST_F(Installation, CanBeMovedAndKeepsItsCacheWhereXdgSays) {
    const Exit installed = run({"cmake", "--install", ASCTUNE_BINARY_DIR, "--prefix", path("first")});
    ASSERT_TRUE(installed.ok()) << installed.output;
    fs::rename(path("first"), path("moved here"));
    const Exit exit = run_command({.arguments = {path("moved here/bin/asctune"), "verify", "--on", "virtual",
                                                 "moved here/share/asctune/examples/softmax_vf"},
                                   .folder = path("."),
                                   .environment = {{"ASCTUNE_CACHE_DIR", ""}, {"XDG_CACHE_HOME", path("xdg")}}});
    EXPECT_TRUE(exit.ok()) << exit.output;
    EXPECT_FALSE(fs::is_empty(path("xdg/asctune/results")));
}

TEST_F(Installation, TheShellCompletesCommandsOptionsAndChips) {
    write("completion", run({kProgram, "--completion"}).output);
    const std::string script =
        "source completion; COMP_WORDS=(asctune $1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _asctune; echo "
        "${COMPREPLY[@]}";
    const auto complete = [&](const std::string& line) { return run({"bash", "-c", script, "bash", line}).output; };
    EXPECT_EQ(complete("tu"), "tune\n");
    EXPECT_EQ(complete("tune op --bu"), "--budget\n");
    EXPECT_EQ(complete("verify op --bu"), "\n");
    EXPECT_EQ(complete("run op.asc --soc Ascend950P"), "Ascend950PR\n");
}

TEST_F(Installation, ExamplesInTheHelpUseOnlyOptionsThatItLists) {
    for (const char* command :
         {"run", "init", "verify", "profile", "analyze", "tune", "round", "score", "export", "mc2"}) {
        const std::string help = run({kProgram, command, "--help"}).output;
        const size_t examples = help.find("Examples:");
        ASSERT_NE(examples, std::string::npos) << command;
        for (const std::string& word : words_in(help.substr(examples))) {
            if (word.starts_with('-')) EXPECT_LT(word == "--" ? 0 : help.find(word + " "), examples) << word;
        }
    }
}

TEST_F(Installation, AMistypedCommandIsNamed) {
    const Exit exit = run({kProgram, "tnue", "op"});
    EXPECT_EQ(exit.code, 2);
    EXPECT_THAT(exit.output, HasSubstr("`tnue` is not a command"));
}

TEST_F(Installation, NoColorLeavesATerminalWithoutControlCodes) {
    use_negation();
    const auto on_terminal = [&](const std::string& setting) {
        const std::string command =
            fmt::format("TERM=xterm NO_COLOR={} '{}' verify op --on virtual", setting, kProgram);
        return run({"script", "--quiet", "--command", command, "/dev/null"}).output;
    };
    EXPECT_THAT(on_terminal(""), HasSubstr("\033["));
    EXPECT_THAT(on_terminal("1"), AllOf(HasSubstr("small"), testing::Not(HasSubstr("\033"))));
}

}  // namespace
}  // namespace asctune
