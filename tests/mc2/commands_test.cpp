#include "tests/workbench/system/command_test.h"

namespace asctune {
namespace {

class Mc2 : public CommandTest {
protected:
    void start(const std::string& options = "--ranks 2") const {
        const Reply reply = asctune("mc2 new op " + options);
        ASSERT_EQ(reply.status, 0) << reply.output;
    }

    void fill_documents() const {
        for (const std::string name : {"DESIGN", "PLAN", "WALKTHROUGH"})
            edit("TODO: ", "✅ ", "op/docs/" + name + ".md");
    }

    void build() const {
        const Exit exit = run({kProgram, "exec", "--", "bisheng", "op/src/main.asc", "-Iop/include", "-o", "program",
                               "--npu-arch=dav-3510"});
        ASSERT_TRUE(exit.ok()) << exit.output;
    }

    /// The status of each of a reply's rules or steps.
    static std::string statuses(const nlohmann::json& items) {
        Strings all;
        for (const auto& item : items) all.push_back(item["status"]);
        return join(all, " ");
    }
    [[nodiscard]] std::string gates() const { return statuses(asctune("mc2 status op").json["steps"]); }
};

class Mc2Operators : public Mc2, public testing::WithParamInterface<std::string> {};

TEST_P(Mc2Operators, AreRightOnEveryRankWhileSlotsAreReused) {
    start("--operator " + GetParam());
    build();
    for (const int ranks : {2, 4, 8}) {
        const Exit exit =
            run(words_in(fmt::format("./program {} {} 136 {} precision 9", 144 * ranks, 192 * ranks, ranks)));
        EXPECT_TRUE(exit.ok()) << exit.output;
        for (int rank = 0; rank < ranks; ++rank)
            EXPECT_THAT(exit.output, HasSubstr(fmt::format("rank {}: PASS", rank)));
    }
    const Exit again = run(words_in("./program 192 128 64 2 perf 6 2"));
    EXPECT_TRUE(again.ok()) << again.output;
}
INSTANTIATE_TEST_SUITE_P(All, Mc2Operators,
                         testing::Values("all_to_all_matmul", "all_gather_matmul", "matmul_reduce_scatter",
                                         "matmul_all_reduce"),
                         [](const auto& info) { return info.param; });

TEST_F(Mc2, EachKnownFaultIsCaught) {
    struct Fault {
        const char* file;
        std::string from;
        std::string to;  ///< `@` is true when the fault is switched on, which n does, so that one build serves.
        const char* message;
        const char* mode = "precision";
    };
    const std::vector<Fault> faults = {
        {"include/kernel.h", "PIPE_MTE2>(kSlotFull", "PIPE_MTE2>((@) + kSlotFull",
         "deadlock: CrossCoreWaitFlag waits forever"},
        {"include/kernel.h", "exchange_.Quiet();", "if (!(@)) exchange_.Quiet();", "race: rank"},
        {"include/kernel.h", "aclshmemx_barrier_all_vec();  // Every rank's",
         "if (!(@)) aclshmemx_barrier_all_vec(); //", "race: rank"},
        {"include/kernel.h", "aclshmemx_barrier_all_vec();  // Every rank has",
         "if (!(@)) aclshmemx_barrier_all_vec(); //", "wait for their readers"},
        {"include/kernel.h", "Put(Slot(slot, exchange_.rank)", "Put(Slot(slot, @ ? exchange_.peer : exchange_.rank)",
         "each source rank its own range"},
        {"include/kernel.h", "before sent it.\n", "\nif (!(@))", "the next launch too", "perf"},
        {"include/kernel.h", "isOwn = source", "isOwn = !(@) && source", "uninitialized: "},
        {"include/kernel.h", "FirstRowFor(exchange_.peer)", "FirstRowFor(@ ? exchange_.rank : exchange_.peer)",
         "rank 0: FAIL"},
        {"include/kernel.h", "kSlotFull + slot", "kSlotFull + (@ ? tile : slot)",
         "collides with aclshmemx_barrier_all_vec"},
        {"include/matmul.h", "splitKNum = ", "splitKNum = (@) + ", "splitKNum is 4, but its sum ends after 3"},
        {"include/matmul.h", "t.layout.terms;", "t.layout.terms - (@);", "splitKIdx 2 where 0 is due"},
        {"src/main.asc", "align(512, ", "align(512, -(@) + ", "out-of-bounds: aclshmemx_udma_put_nbi"},
        {"src/main.asc", "problem.ranks, kHeapBytes", "problem.ranks, @ ? 4096 : kHeapBytes",
         "the symmetric heap is too small"}};
    start();
    for (size_t i = 0; i < faults.size(); ++i) {
        const Fault& fault = faults[i];
        const auto is_on = fmt::format("{}.n == {}", contains(fault.file, "main") ? "problem" : "t_", 16 + i);
        edit(fault.from, replace_all(fault.to, "@", is_on), fs::path("op") / fault.file);
    }
    build();
    for (size_t i = 0; i <= faults.size(); ++i) {
        const Exit exit = run(words_in(fmt::format("{} exec -- ./program 192 192 {} 3 {} 12 2", kProgram, 16 + i,
                                                   i < faults.size() ? faults[i].mode : "precision")));
        EXPECT_EQ(exit.ok(), i == faults.size()) << exit.output;
        if (i < faults.size()) EXPECT_THAT(exit.output, HasSubstr(faults[i].message));
    }
}

TEST_F(Mc2, NewRefusesOtherChipsAndFoldersInUse) {
    EXPECT_THAT(asctune("mc2 new op --soc Ascend910B1").output, HasSubstr("only for dav-3510"));
    EXPECT_FALSE(fs::exists(path("op")));
    write("op/mine.txt", "");
    EXPECT_EQ(asctune("mc2 new op").status, 2);
}

TEST_F(Mc2, AKernelChangedBeforeTheDesignFailsUntilItIsPutBack) {
    start();
    EXPECT_EQ(gates(), "pass pending pending pending pending pending pending pending");
    edit("#pragma once", "#pragma once // early", "op/include/kernel.h");
    EXPECT_EQ(asctune("mc2 status op").status, 1);
    fill_documents();
    EXPECT_EQ(gates(), "pass pass pass fail pending pending pending pending");
    edit(" // early", "", "op/include/kernel.h");
    EXPECT_EQ(asctune("mc2 status op").status, 0);
    edit("#pragma once", "#pragma once // in time", "op/include/kernel.h");
    EXPECT_EQ(asctune("mc2 status op").status, 0);
    edit("256", "1", "op/include/l2_flush.h");
    EXPECT_THAT(asctune("mc2 status op").output, HasSubstr("l2_flush.h is marked [REUSE]"));
}

TEST_F(Mc2, TheSevenStepsEndWithAScanAndAReport) {
    start();
    fill_documents();
    edit("#pragma once", "#pragma once\n// No Hccl::AllReduce here.", "op/include/kernel.h");
    const Reply review = asctune("mc2 review op");
    EXPECT_EQ(review.status, 0) << review.output;
    EXPECT_EQ(statuses(review.json["rules"]), "pass pass pass pass pass pass pass");
    EXPECT_THAT(read_file(path("op/docs/REVIEW.md")), AllOf(HasSubstr("## Round 1 "), HasSubstr("PASS")));

    write("slow.toml", "like = 'Ascend950PR'\nlink.bandwidth.value = 10\n");
    const Reply scan = asctune("mc2 scan op --shape 1024,4096,2048 --tile-counts 2,3 --soc slow.toml");
    ASSERT_EQ(scan.status, 0) << scan.output;
    const auto& points = scan.json["trials"];
    EXPECT_EQ(scan.json["time_source"], "model");
    EXPECT_EQ(scan.json["best_tile_cnt"], 2);
    EXPECT_EQ(points[0]["hidden_share"], 0);
    EXPECT_EQ(points[2]["valid"], false);
    EXPECT_GT(points[1]["hidden_share"], 0.03);
    EXPECT_GT(scan.json["links"][0]["task_us"]["2"], scan.json["links"][2]["task_us"]["2"]);
    EXPECT_THAT(read_file(path("op/docs/DESIGN.md")), HasSubstr("tileCnt 2 is best"));
    EXPECT_THAT(read_file(path("op/docs/perf/round_001/scan.html")), HasSubstr("card 1 link"));
    EXPECT_THAT(nlohmann::json::parse(read_file(path("op/docs/perf/round_001/timeline.json"))).dump(),
                HasSubstr("link to card 0"));
    EXPECT_EQ(gates(), "pass pass pass pass pass pass pass pass");
}

TEST_F(Mc2, PutsAreSplitAndAScanPassesOverSettingsWithAWarning) {
    start();
    // A rank's rows take 1 MiB, and two tiles only add barriers.
    const std::string scan = "mc2 scan op --shape 512,4096,16 --tile-counts 2";
    const Reply split = asctune(scan);
    EXPECT_THAT(split.json["trials"][0]["warnings"], testing::IsEmpty()) << split.output;
    EXPECT_EQ(split.status, 0);

    edit("kLongestPut = 512", "kLongestPut = 4096", "op/include/exchange.h");
    write("late.toml", "like = 'Ascend950PR'\nlink.latency.value = 100000\n");
    const Reply whole = asctune(scan + " --soc late.toml");
    const auto& points = whole.json["trials"];
    EXPECT_LT(points[0]["task_us"], points[1]["task_us"]) << whole.output;
    EXPECT_THAT(points[0]["warnings"], Not(testing::IsEmpty()));
    EXPECT_EQ(whole.json["best_tile_cnt"], 2);

    const Reply none = asctune("mc2 scan op --shape 512,4096,16 --tile-counts 1");
    EXPECT_EQ(none.status, 1);
    EXPECT_THAT(none.output, HasSubstr("no tileCnt is chosen"));
}

TEST_F(Mc2, AScanRunsOnlyWhatTheCacheLacks) {
    start();
    edit("char** argv) {", fmt::format(R"(char** argv) {{ std::system("echo run >> {}");)", path("runs").string()),
         "op/src/main.asc");
    const std::string scan = "mc2 scan op --shape 256,128,16 --tile-counts 2";
    const Reply first = asctune(scan);
    ASSERT_EQ(first.status, 0) << first.output;
    const std::string runs = read_file(path("runs"));
    EXPECT_EQ(asctune(scan).json["trials"], first.json["trials"]);
    EXPECT_EQ(read_file(path("runs")), runs);
    asctune(scan + ",4");
    EXPECT_GT(read_file(path("runs")).size(), runs.size());
}

TEST_F(Mc2, ARunShowsAFlushThatIsOnlyInTheText) {
    start();
    edit("if (request.timed) heavy_add_kernel", "if (launch < 0) heavy_add_kernel", "op/src/main.asc");
    const Reply review = asctune("mc2 review op");
    EXPECT_EQ(review.status, 1);
    EXPECT_EQ(statuses(review.json["rules"]), "pass pass pass pass pass fail fail");
}

TEST_F(Mc2, AProgramOfItsOwnIsStartedOnceForEachRank) {
    write("op/main.asc", R"(#include "acl/acl.h"
        #include "shmem.h"
        __global__ __vector__ void exchange(__gm__ int* slots, bool waits) {
            __gm__ int* own = slots + 64 * aclshmem_my_pe();
            const int peer = 1 - aclshmem_my_pe();
            aclshmemx_udma_put_nbi(own, own, (__ubuf__ int*)0, 64, peer);
            if (waits) aclshmemx_udma_quiet(peer);
            aclshmemx_barrier_all_vec();
        }
        int main(int, char** argv) {
            aclshmemx_init_attr_t job{};
            job.my_pe = atoi(argv[1]);
            job.n_pes = atoi(argv[2]);
            job.local_mem_size = 1 << 24;
            job.option_attr.data_op_engine_type = ACLSHMEM_DATA_OP_UDMA;
            strcpy(job.ip_port, "tcp://127.0.0.1:8766");
            aclrtSetDevice(job.my_pe);
            aclshmemx_init_attr(ACLSHMEMX_INIT_WITH_DEFAULT, &job);
            int* slots = (int*)aclshmem_malloc(512);
            aclrtMemset(slots + 64 * job.my_pe, 256, 1, 256);
            exchange<<<1, nullptr, nullptr>>>(slots, atoi(argv[3]));
            aclrtSynchronizeDevice();
            aclshmem_free(slots);
            aclshmem_finalize();
            if (argv[4]) fclose(fopen("../../elsewhere/output.bin", "wb"));
        })");
    const auto review_with = [&](const std::string& command) {
        write("op/mc2.toml", fmt::format("ranks = 2\nkernel = 'exchange'\ncommand = '{}'\n", command));
        return asctune("mc2 review op").json;
    };
    const nlohmann::json sound = review_with("{exe} {rank} {ranks} 1");
    EXPECT_EQ(sound["rules"][3]["status"], "pass") << sound;
    EXPECT_THAT(sound["must_fix"].dump(), testing::Not(HasSubstr("fails")));
    EXPECT_THAT(review_with("{exe} {rank} {ranks} 0")["findings"].dump(), HasSubstr("quiet"));
    EXPECT_THAT(review_with("{exe} {rank} {ranks} 1 && test {rank} = 1")["must_fix"].dump(), HasSubstr("fails"));
    EXPECT_THAT(asctune("mc2 scan op").output, HasSubstr("has no {tile_count}"));

    write("op/asctune.toml", "[build]\nsources = ['main.asc']\narch = 'dav-3510'\n");
    EXPECT_EQ(review_with("{exe} {rank} {ranks} 1")["rules"][0]["status"], "pass");
    fs::remove(path("op/asctune.toml"));
    write("op/CMakeLists.txt", "add_example_of_the_parent(exchange)");
    EXPECT_THAT(review_with("{exe}")["must_fix"].dump(), HasSubstr("a part of a larger CMake project"));
}

TEST_F(Mc2, ReviewNeedsNoBuildAndStopsAfterThreeFixRounds) {
    start();
    fill_documents();
    write("op/include/link.h", "\nAscendC::Hccl hccl;");
    write("op/third_party/theirs.h", "AscendC::Matmul<T> matmul;");
    edit("find_package", "message(FATAL_ERROR broken)\nfind_package", "op/CMakeLists.txt");
    for (int round = 1; round <= 4; ++round) {
        const Reply review = asctune("mc2 review op");
        EXPECT_EQ(statuses(review.json["rules"]), "pass fail pass not-checked not-checked pass not-checked");
        EXPECT_EQ(review.json["rules"][1]["evidence"], "include/link.h:2: Hccl");
        EXPECT_EQ(review.json["round"], round);
        EXPECT_EQ(asctune("mc2 status op").json["steps"][5]["status"], round < 4 ? "pending" : "fail");
    }
}

TEST_F(Mc2, OnCardsAScanMergesTheirProfiles) {
    start();
    const Reply scan = asctune("mc2 scan op --shape 64,128,64 --tile-counts 1", true);
    ASSERT_EQ(scan.status, 0) << scan.output;
    EXPECT_EQ(scan.json["trials"][0]["card_us"].size(), 2);
    EXPECT_EQ(scan.json["time_source"], "model");  // The stand-in's profiles say so.
    EXPECT_EQ(std::distance(fs::directory_iterator(path("op/docs/perf/round_001/tileCnt_1")), {}), 2);
}

}  // namespace
}  // namespace asctune
