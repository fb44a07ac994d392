#include "src/evaluate/guards.h"

#include <gtest/gtest.h>

namespace asctune {
namespace {

Failure verdict_on_writing(uint64_t before, uint64_t after) {
    const auto writing = [](uint64_t bytes) {
        return CaseResult{.launches = {{{.buffers = {{.bytes = 1000, .bytes_written = bytes}}}}}};
    };
    CaseResult result = writing(after);
    check_work(result, writing(before), Case{});
    return result.failure;
}

TEST(Work, ABufferThatTheBaselineFillsMustStayFull) {
    EXPECT_EQ(verdict_on_writing(1000, 950), Failure::less_work);
    EXPECT_EQ(verdict_on_writing(1000, 1000), Failure::none);
    EXPECT_EQ(verdict_on_writing(900, 850), Failure::none);
}

}  // namespace
}  // namespace asctune
