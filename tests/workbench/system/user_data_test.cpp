// Users' files, their finished results and their disks come to no harm.
#include "src/support/encoding.h"
#include "src/support/folder_lock.h"
#include "tests/workbench/system/command_test.h"

namespace asctune {
namespace {

using UserData = CommandTest;

constexpr size_t kTableBytes = 8 << 20;

TEST_F(UserData, LargeFilesAreCopiedOnceAndAWriteReachesOnlyItsOwnCase) {
    const std::string table(kTableBytes, 't');
    write("op/unrelated.bin", table);
    write("op/log.txt", "start");
    write("op/cases.csv", "id,shape,dtype\na,[4],half\nb,[4],half\nc,[4],half\nd,[4],half\n");
    write("op/asctune.toml", fmt::format(R"(build.command = 'true'
        run.prepare = ['sh', '-c', 'printf -- -{{case_id}} >> log.txt']
        run.command = ['sh', '-c', 'printf -- -run >> log.txt; du -sk "$0" >> "$0.sizes"', '{}']
        run.time_command = 'echo 1'
        check.command = 'grep -qx start-{{case_id}}-run log.txt')",
                                         path("tmp").string()));
    fs::create_directory(path("tmp"));
    const Exit exit = run({"env", "TMPDIR=" + path("tmp").string(), kProgram, "verify", "op", "--on", "virtual"});
    ASSERT_TRUE(exit.ok()) << exit.output;
    for (const std::string& line : words_in(read_file(path("tmp.sizes")), "\n"))
        EXPECT_LT(std::stoul(line) << 10, kTableBytes * 3 / 2);
    EXPECT_EQ(read_file(path("op/log.txt")), "start");
    EXPECT_TRUE(fs::is_empty(path("tmp")));
}

TEST_F(UserData, AWriteThatEscapesTheHooksStopsTheCommand) {
    write("op/table.bin", std::string(kTableBytes, 't'));
    write("op/asctune.toml", "build.command = ['env', '-u', 'LD_PRELOAD', 'sh', '-c', 'echo > table.bin']");
    const Reply reply = asctune("verify op");
    EXPECT_EQ(reply.status, 2);
    EXPECT_THAT(reply.output, HasSubstr("changed its copy of " + path("op/table.bin").string()));
    EXPECT_EQ(fs::file_size(path("op/table.bin")), kTableBytes);
}

TEST_F(UserData, PlansShareLargeFilesAndKeepTheEncodingAndLineEndsOfSources) {
    use_negation();
    write("op/table.bin", std::string(kTableBytes, 't'));
    edit("\n", "  // \xd6\xd0\xce\xc4\r\n");
    const Reply reply = asctune("tune op --budget 4");
    ASSERT_EQ(reply.status, 0) << reply.output;
    const fs::path best = path("op_asctune") / reply.json["best_dir"].get<std::string>();
    ASSERT_NE(best.filename(), "op_baseline");
    EXPECT_TRUE(fs::equivalent(best / "table.bin", path("op_asctune/op_baseline/table.bin")));
    EXPECT_EQ(fs::hard_link_count(path("op/table.bin")), 1);
    EXPECT_THAT(read_file(best / "op.asc"), HasSubstr("\xd6\xd0\xce\xc4\r\n"));
    for (const char* report : {"report.html", "tuning_plan.md", "tuning_report.md"})
        EXPECT_THAT(read_file(path("op_asctune") / report), AllOf(testing::Truly(is_utf8), HasSubstr("中文")))
            << report;
}

TEST_F(UserData, AFinishedResultOutlivesAnInterrupt) {
    use_negation();
    ASSERT_EQ(asctune("tune op --budget 2").status, 0);
    const auto results = [&] {
        return read_file(path("op_asctune/tune.json")) + read_file(path("op_asctune/report.html"));
    };
    const std::string finished = results();
    edit("[run]\n", "[run]\nprepare = ['sh', '-c', 'kill -INT $PPID']\n", "op/asctune.toml");
    EXPECT_EQ(asctune("tune op --budget 2").status, 130);
    EXPECT_EQ(results(), finished);
}

TEST_F(UserData, ASecondTuneWaitsForTheFirst) {
    use_negation();
    fs::create_directory(path("op_asctune"));
    Progress silent(true);
    std::optional<FolderLock> first(std::in_place, path("op_asctune/.asctune-lock"), "", silent);
    const auto watch = [&](const std::string& news) {
        if (!contains(news, "Waiting for another command")) return true;
        EXPECT_FALSE(fs::exists(path("op_asctune/tune.json")));
        first.reset();
        return true;
    };
    const Exit exit = run_command({.arguments = {kProgram, "tune", "op", "--budget", "1", "--on", "virtual"},
                                   .folder = path("."),
                                   .environment = {{"ASCTUNE_CACHE_DIR", ASCTUNE_BINARY_DIR "/test-cache"}},
                                   .watch = watch});
    EXPECT_TRUE(exit.ok()) << exit.output;
    EXPECT_FALSE(first.has_value());
}

TEST_F(UserData, RollbackStopsAtLinksThatLeaveTheProject) {
    use_negation();
    write("common/old.h", "// one");
    write("common/single.h", "// one");
    fs::create_directory_symlink(path("common"), path("op/common"));
    fs::create_symlink(path("common/single.h"), path("op/single.h"));
    ASSERT_EQ(asctune("round op --hypothesis baseline").status, 0);
    const std::string source = read_file(path("op/op.asc"));
    for (const char* file : {"common/old.h", "common/new.h", "common/single.h", "op/op.asc"}) write(file, "// two");
    const Reply reply = asctune("round op --rollback");
    EXPECT_EQ(read_file(path("op/op.asc")), source);
    for (const char* file : {"common/old.h", "common/new.h", "common/single.h"})
        EXPECT_EQ(read_file(path(file)), "// two");
    EXPECT_THAT(reply.json["left_alone"], ElementsAre("common/new.h", "common/old.h", "common/single.h", "single.h"));
}

TEST_F(UserData, AFullDiskIsNoFaultOfTheOperator) {
    write("op/asctune.toml", "build.command = 'cp asctune.toml /dev/full'");
    const Reply reply = asctune("verify op");
    EXPECT_EQ(reply.status, 2);
    EXPECT_THAT(reply.output, HasSubstr("a disk is full"));
}

TEST_F(UserData, AFolderOnPathThatCannotBeReadIsPassedOver) {
    use_negation("[check]\ngolden = 'golden.py'\n");
    write("op/golden.py", "def golden(x):\n    return -x\n");
    // Unlike a lack of rights, a loop also stops root.
    fs::create_symlink("loop", path("loop"));
    const Exit exit = run({"env", "-u", "ASCTUNE_PYTHON",
                           fmt::format("PATH={}:{}", path("loop").string(), environment_variable("PATH")), kProgram,
                           "verify", "op", "--on", "virtual"});
    EXPECT_TRUE(exit.ok()) << exit.output;
}

}  // namespace
}  // namespace asctune
