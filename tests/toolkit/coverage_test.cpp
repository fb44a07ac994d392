#include "tests/toolkit/workspace.h"

namespace asctune::driver {
namespace {

TEST(CoveragePage, IsUpToDate) {
    EXPECT_EQ(read_file(fs::path(ASCTUNE_SOURCE_DIR) / "docs/coverage.md"),
              read_file(fs::path(ASCTUNE_BINARY_DIR) / "toolkit/coverage/coverage.md"))
        << "refresh it with: ninja -C build coverage_page";
}

}  // namespace
}  // namespace asctune::driver
