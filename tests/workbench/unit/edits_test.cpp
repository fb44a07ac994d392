// Edits follow the way in which a file is saved.
#include "src/source/edits.h"

#include "src/support/encoding.h"
#include "tests/workbench/scratch_test.h"

namespace asctune {
namespace {

std::string edited(const std::string& text, size_t offset, size_t length, const std::string& added) {
    return apply_edits({{"a", text}}, {{"a", offset, length, added}}).at("a");
}

TEST(Edits, KeepLineEnds) {
    EXPECT_EQ(edited("a\nb\n", 2, 0, "x\n"), "a\nx\nb\n");
    EXPECT_EQ(edited("a\r\nb\r\n", 3, 0, "x\ny\r\n"), "a\r\nx\r\ny\r\nb\r\n");
    EXPECT_EQ(edited("a\r\nb\r\n", 2, 0, "\nx"), "a\r\nx\r\nb\r\n");
    EXPECT_EQ(edited("a\r\nb\r\n", 0, 2, "x"), "x\r\nb\r\n");
}

TEST(Edits, KeepTheEncodingAndItsMark) {
    EXPECT_EQ(edited("\xEF\xBB\xBFz", 0, 0, "x"), "\xEF\xBB\xBFxz");
    EXPECT_EQ(edited("// \xd6\xd0\n", 0, 0, "// 文 \xd6\xd0\n"), "// \xce\xc4 \xd6\xd0\n// \xd6\xd0\n");
}

TEST(Encoding, ReadsEachLineAsWhatItIs) { EXPECT_EQ(as_utf8("文\n\xd6\xd0\nx\xff y"), "文\n中\nx? y"); }

}  // namespace
}  // namespace asctune
