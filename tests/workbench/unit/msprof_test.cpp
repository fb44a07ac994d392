#include "src/evaluate/targets/msprof.h"

#include "src/optimise/diagnosis/diagnosis.h"
#include "tests/workbench/scratch_test.h"

namespace asctune {
namespace {

constexpr auto kSummary =
    "Op Name,Task Start Time(us),Task Duration(us),Block Num,Input Shapes,aiv_time(us),aiv_total_cycles,"
    "aiv_vec_time(us),aiv_vec_ratio,aiv_mte2_time(us),aiv_mte2_ratio\n";

class Profiles : public ScratchTest {
protected:
    [[nodiscard]] Launch read_row(const std::string& row) const {
        write("PROF_1/mindstudio_profiler_output/op_summary_2027.csv", kSummary + row);
        return read_profile(path("PROF_1")).launches.at(0);
    }
};

Launch launch_with(const std::map<std::string, double>& pipe_us) {
    return Launch::from_record({.task_us = 101, .aiv_us = 100, .pipe_us = pipe_us});
}

TEST_F(Profiles, ReadsASummaryRow) {
    const Launch launch = read_row("add,\"1700000000000000.123\t\",12.5,40,\"\"\"8,4;4\"\"\",10,900,2,0.2,9,0.9\n");
    EXPECT_EQ(launch.kernel, "add");
    EXPECT_EQ(launch.blocks, 40);
    EXPECT_EQ(launch.task_us, 12.5);
    EXPECT_EQ(launch.pipe_us.at("mte2"), 9);
    EXPECT_EQ(diagnose(launch, 0).bound, Bound::mem);
}

TEST_F(Profiles, RatiosServeWhereTimesAreMissing) {
    const Launch launch = read_row("add,1,12.5,0,N/A,0.0,900,0.0,0.8,0.0,0.3\n");
    EXPECT_TRUE(launch.pipe_us.empty());
    EXPECT_EQ(diagnose(launch, 0).bound, Bound::vec);
    EXPECT_THAT(diagnose(read_row("add,1,12.5,0,N/A,N/A,N/A,N/A,N/A,N/A,N/A\n"), 0).evidence.en,
                HasSubstr("no pipe times"));
}

TEST_F(Profiles, ReadsOneKernelCoreByCore) {
    write("OPPROF_1/OpBasicInfo.csv", "Op Name,Task Duration(us),Block Dim,Rated Freq,\nsum,42,2,1800,\n");
    const fs::path pipes = write("OPPROF_1/PipeUtilization.csv",
                                 "block_id,aic_time(us),aiv_time(us),aiv_scalar_time(us),\n0,NA,40,30,\n1,NA,20,18,\n");
    for (const fs::path& given : {path("OPPROF_1"), pipes}) {
        const Launch launch = read_profile(given).launches.at(0);
        EXPECT_EQ(launch.task_us, 42);
        EXPECT_EQ(launch.aiv_us, 30);
        EXPECT_EQ(diagnose(launch, 0).bound, Bound::scalar);
        EXPECT_EQ(diagnose(launch, 0).imbalance, 0.5);
    }
}

TEST_F(Profiles, ARowOfTotalsIsNoCore) {
    const fs::path pipes =
        write("PipeUtilization.csv", "block_id,aiv_time（us）,aiv_vec_ratio\n0,40,1\n1,20,1\nTotal,60,2\n");
    EXPECT_THAT(read_profile(pipes).launches.at(0).core_us, ElementsAre(40, 20));
}

TEST_F(Profiles, ABadFileGetsItsCause) {
    EXPECT_THAT(refusal([&] { return read_row("add,1,12.5,4"); }), HasSubstr(":2: the file is truncated"));
    EXPECT_THAT(refusal([&] { return read_row("add,1,2,1e30,0,0,0,0,0,0,0"); }), HasSubstr("too large for a count"));
    EXPECT_THAT(refusal([&] { return read_row(""); }), HasSubstr("no kernel was captured"));
    EXPECT_THAT(refusal([&] { return read_row("add,1,fast,0,0,0,0,0,0,0,0"); }),
                HasSubstr("column Task Duration(us): `fast`"));
    EXPECT_THAT(refusal([&] { read_profile(write("prices.csv", "item,price\ntea,3\n")); }),
                HasSubstr("expected a profiler's op_summary"));
}

TEST_F(Profiles, ReadsEveryPublicCapture) {
    const fs::path data = environment_variable("ASCTUNE_PUBLIC_DATA");
    if (data.empty()) GTEST_SKIP() << "ASCTUNE_PUBLIC_DATA is not set";
    for (const char* tool : {"msprof", "msprof-op"}) {
        for (const auto& capture : fs::directory_iterator(data / tool)) {
            const Profile profile = read_profile(capture.path());
            EXPECT_GT(main_launch(profile.launches).task_us, 0) << capture.path();
            EXPECT_FALSE(profile.modelled);
        }
    }
}

TEST(Diagnoses, ABoundNeedsHalfOfTheCoresTime) {
    EXPECT_EQ(diagnose(launch_with({{"vec", 50}, {"mte2", 49}}), 0).bound, Bound::vec);
    EXPECT_EQ(diagnose(launch_with({{"vec", 49}, {"mte2", 40}}), 0).bound, Bound::none);
    EXPECT_EQ(diagnose(launch_with({{"vec", 20}, {"mte2", 40}, {"mte3", 35}}), 0).bound, Bound::mem);
}

TEST(Diagnoses, ACostlyBarrierGetsItsReplacement) {
    Launch launch = launch_with({{"vec", 40}, {"mte2", 40}});
    launch.barriers = {{{"/op/a.asc", 7}, {"MTE2_V"}, 0.3}, {{"/op/a.asc", 9}, {}, 0.01}};
    EXPECT_THAT(join(diagnose(launch, 0).advice).en,
                AllOf(HasSubstr("barrier at a.asc:7 to MTE2_V"), Not(HasSubstr("a.asc:9"))));
}

TEST(Diagnoses, OverlapRunsFromSerialToHidden) {
    EXPECT_NEAR(diagnose(launch_with({{"vec", 60}, {"mte2", 40}}), 0).overlap.value_or(-1), 0, 1e-9);
    EXPECT_NEAR(diagnose(launch_with({{"vec", 100}, {"mte2", 40}}), 0).overlap.value_or(-1), 1, 1e-9);
}

}  // namespace
}  // namespace asctune
