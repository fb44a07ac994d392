#include "src/source/file_kinds.h"
#include "src/support/csv.h"
#include "src/support/document/document.h"
#include "src/support/process.h"
#include "src/workflows/output_folder.h"
#include "tests/workbench/scratch_test.h"

namespace asctune {
namespace {

class Output : public ScratchTest {
protected:
    [[nodiscard]] OutputFolder open() const { return {path("out"), path("op")}; }
};

TEST_F(Output, ChangesThatFailHalfWayLeaveTheOldFiles) {
    open().write("a", "old");
    open().write("b", "old");
    const auto publish = [&](bool fails) {
        OutputFolder out = open();
        out.all_at_once([&] {
            out.write("a", "new");
            out.remove_stale("");
            if (fails) throw InputError("full");
        });
    };
    EXPECT_EQ(refusal([&] { publish(true); }), "full");
    EXPECT_EQ(read_file(path("out/a")) + read_file(path("out/b")), "oldold");
    publish(false);
    EXPECT_EQ(read_file(path("out/a")), "new");
    EXPECT_FALSE(fs::exists(path("out/b")));
}

TEST_F(Output, ReplacesOnlyItsOwnUnchangedFiles) {
    write("out/theirs.md", "theirs");
    open().write("ours.md", "first");
    open().write("ours.md", "second");
    EXPECT_EQ(read_file(path("out/ours.md")), "second");
    write("out/ours.md", "edited");
    EXPECT_THAT(refusal([&] { open().write("ours.md", "third"); }), HasSubstr("leaves it alone"));
    EXPECT_THAT(refusal([&] { open().write("theirs.md", "ours"); }), HasSubstr("leaves it alone"));
    EXPECT_EQ(read_file(path("out/ours.md")) + read_file(path("out/theirs.md")), "editedtheirs");
}

TEST_F(Output, ItsListDoesNotGrowWhenTheSameIsWrittenAgain) {
    open().write("ours.md", "same");
    const std::string list = read_file(path("out") / kManifestFile);
    open().write("ours.md", "same");
    EXPECT_EQ(read_file(path("out") / kManifestFile), list);
}

TEST_F(Output, RemovesOnlyItsOwnStaleFiles) {
    open().write("plan_B/op.asc", "old");
    open().write("plan_C/op.asc", "old");
    write("out/plan_C/notes.txt", "theirs");
    open().remove_stale("plan_");
    EXPECT_FALSE(fs::exists(path("out/plan_B")));
    EXPECT_FALSE(fs::exists(path("out/plan_C/op.asc")));
    EXPECT_TRUE(fs::exists(path("out/plan_C/notes.txt")));
}

TEST_F(Output, KnowsItsFilesAfterAnEntryWasCutShort) {
    open().write("first.md", "first");
    fs::resize_file(path("out") / kManifestFile, fs::file_size(path("out") / kManifestFile) - 3);
    open().write("second.md", "old");
    EXPECT_EQ(refusal([&] { open().write("second.md", "new"); }), "accepted");
}

TEST_F(Output, NeverWritesIntoAProjectThatItMadeEarlier) {
    open().write("plan_A/op.asc", "tuned");
    EXPECT_THAT(refusal([&] { OutputFolder(path("out"), path("out/plan_A")).write("plan_A/op.asc", "again"); }),
                HasSubstr("would be overwritten"));
}

TEST(UsersText, StaysTextInEveryFormat) {
    const std::string text = "<script>a|b</script> ![x](y) \033[2J";
    Document document(Language::en);
    document.heading(1, verbatim(text));
    document.table({verbatim("Note")}, {{text}});
    EXPECT_THAT(to_html(document), AllOf(Not(HasSubstr("<script")), HasSubstr("<title>&lt;script&gt;a|b")));
    EXPECT_THAT(to_markdown(document), HasSubstr(R"(| &lt;script>a\|b&lt;/script> ![x]\(y))"));
    EXPECT_THAT(to_terminal(document), Not(HasSubstr("\033")));
    EXPECT_EQ(csv_line({"=1+1", "-3", "a,\"b\""}), "'=1+1,-3,\"a,\"\"b\"\"\"\n");
    EXPECT_THAT(file_name_for("../a"),
                AllOf(Not(HasSubstr("/")), Not(HasSubstr(".")), testing::Ne(file_name_for("___a"))));
}

TEST(Processes, TellHowTheyEnded) {
    EXPECT_EQ(run_command({.arguments = {"sh", "-c", "echo $A; exit 3"}, .environment = {{"A", "hello"}}}).describe(),
              "exited with status 3\nhello");
    EXPECT_THAT(run_command({.arguments = {"sh", "-c", "kill -SEGV $$"}}).describe(), HasSubstr("crashed"));
    EXPECT_THAT(run_command({.arguments = {"no-such-program"}}).describe(), HasSubstr("No such file"));
    EXPECT_TRUE(run_command({.arguments = {"sleep", "600"}, .timeout_s = 0.05}).timed_out);
}

}  // namespace
}  // namespace asctune
