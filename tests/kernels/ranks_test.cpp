// Ranks as processes: how they meet, how they end, and how their clocks combine.
#include <regex>

#include "npu/chips/chip.h"
#include "tests/kernels/kernel_test.h"

namespace asctune {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Ranks : public KernelTest {
protected:
    void SetUp() override { ASSERT_TRUE(compile({"ranks_host"})); }

    static auto both_are_right() { return AllOf(HasSubstr("rank 0 got 11"), HasSubstr("rank 1 got 10")); }
};

TEST_F(Ranks, MeetWhetherForkedOrStartedSeparately) {
    EXPECT_THAT(output_of("./program plain"), both_are_right());
    EXPECT_THAT(output_of("./program plain 1 job$$ & ./program plain 0 job$$; wait $!"), both_are_right());
    // Two forking programs at one address keep apart.
    EXPECT_THAT(output_of("./program plain >/dev/null & ./program plain; wait $!"), both_are_right());
}

TEST_F(Ranks, HoldNoSocketNoNamedMemoryAndOnlyThePagesTheyTouch) {
    const std::string output = output_of("./program looks </dev/null");
    EXPECT_THAT(output, AllOf(HasSubstr("memfd:asctune-heap"), Not(HasSubstr("socket"))));
    EXPECT_TRUE(std::regex_search(output, std::regex(R"(/dev/shm/asctune-ranks-\S+ \(deleted\))")));
    std::smatch peak;
    ASSERT_TRUE(std::regex_search(output, peak, std::regex(R"(VmHWM:\s+(\d+) kB)")));
    EXPECT_LT(std::stol(peak[1]), 200 << 10);
}

TEST_F(Ranks, OneThatDiesEndsTheOthersWithAMessage) {
    EXPECT_THAT(failure_of("./program killed"), AllOf(HasSubstr("ranks_host.asc:"), HasSubstr("rank 1 has ended")));
    EXPECT_THAT(failure_of("./program killed 1 job$$ & ./program killed 0 job$$"), HasSubstr("rank 1 has ended"));
    EXPECT_THAT(failure_of("./program ends_early"), HasSubstr("rank 1 ended before it got here"));
}

TEST_F(Ranks, EndWithTheProgramThatTheWorkbenchStarted) {
    // The pipe stays open for as long as any rank lives.
    EXPECT_THAT(output_of("ASCTUNE_RECORD=record ./program orphaned | cat"), Not(HasSubstr("got")));
}

TEST_F(Ranks, MistakesOfTheHostAreFindings) {
    EXPECT_THAT(failure_of("./program wrong_engine"), HasSubstr("not started with the UDMA engine"));
    EXPECT_THAT(failure_of("./program too_many"), HasSubstr("n_pes is 9; the range is 1 to 8"));
    EXPECT_THAT(failure_of("./program uneven"), HasSubstr("but for 1073741824 on rank 0"));
    EXPECT_THAT(failure_of("./program cleared_late"), HasSubstr("race: rank"));
    EXPECT_THAT(output_of("./program cleared"), both_are_right());
}

TEST_F(Ranks, ABarrierEndsWhenTheSlowestLinkIsQuiet) {
    const npu::RunRecord record = execute("plain").record;
    ASSERT_EQ(record.launches.size(), 2);
    const npu::Chip chip = npu::load_chip("Ascend950PR");
    const double least_us = ((1 << 20) / chip.link_gb_per_s + 2 * chip.link_latency_ns) / 1000;
    for (const npu::LaunchRecord& launch : record.launches) {
        EXPECT_GT(launch.task_us, least_us);
        EXPECT_LT(launch.task_us, least_us + 3);
        EXPECT_THAT(launch.warnings.back().message, HasSubstr("no cube core calls aclshmem_barrier_all"));
    }
    EXPECT_THAT(record.launches[0].warnings.front().message, HasSubstr("moves 1024 KiB at once"));
    EXPECT_EQ(record.launches[1].warnings.size(), 1);
}

}  // namespace
}  // namespace asctune
