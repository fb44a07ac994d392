// Builds and runs the self-checking programs in programs/.
#include "tests/toolkit/workspace.h"

namespace asctune::driver {
namespace {

class Program : public Workspace, public testing::WithParamInterface<const char*> {};

TEST_P(Program, PassesWithoutFindings) {
    EXPECT_EQ(output_of(std::string("bisheng \"$PROGRAMS\"/") + GetParam() + " -o program; ./program"), "passed\n");
}

INSTANTIATE_TEST_SUITE_P(Dialect, Program,
                         testing::Values("dialect.asc --npu-arch=dav-3510", "dialect.asc --npu-arch=dav-2201",
                                         "dialect.asc --npu-arch=dav-3510 -O0 -g"));

INSTANTIATE_TEST_SUITE_P(TypedPointers, Program,
                         testing::Values("typed_pointers.asc --npu-arch=dav-3510 -DCASE=1",
                                         "typed_pointers.asc --npu-arch=dav-3510 -DCASE=2",
                                         "typed_pointers.asc --npu-arch=dav-2201 -DCASE=3",
                                         "dialect.asc --npu-arch=dav-3510 --typed-pointers=on",
                                         "c_api_registers.asc --npu-arch=dav-3510 --typed-pointers=on",
                                         "c_api_memory.asc --npu-arch=dav-2201 --typed-pointers=on",
                                         "c_api_copies.asc --npu-arch=dav-3510 --typed-pointers=on",
                                         "cce_names.asc --npu-arch=dav-3510 --typed-pointers=on",
                                         "cce_names.asc --npu-arch=dav-2201 --typed-pointers=on",
                                         "c_api_cube.asc --npu-arch=dav-3510 --typed-pointers=on"));

INSTANTIATE_TEST_SUITE_P(Spelling, Program,
                         testing::Values("c_api_registers.asc --npu-arch=dav-3510",
                                         "c_api_memory.asc --npu-arch=dav-2201", "c_api_copies.asc --npu-arch=dav-3510",
                                         "c_api_copies.asc --npu-arch=dav-2201", "cce_names.asc --npu-arch=dav-3510",
                                         "cce_names.asc --npu-arch=dav-2201", "c_api_cube.asc --npu-arch=dav-3510",
                                         "c_api_cube.asc --npu-arch=dav-2201"));

INSTANTIATE_TEST_SUITE_P(Libraries, Program,
                         testing::Values("cce_cube.asc --npu-arch=dav-2201",
                                         "cce_cube.asc --cce-aicore-arch=dav-c310-cube --typed-pointers=on",
                                         "library_habits.asc --npu-arch=dav-2201",
                                         "library_habits.asc --npu-arch=dav-3510"));

INSTANTIATE_TEST_SUITE_P(Habits, Program,
                         testing::Values("placed_by_hand.asc --npu-arch=dav-2201",
                                         "axpy_rounding.asc --npu-arch=dav-2201"));
INSTANTIATE_TEST_SUITE_P(Checks, Program, testing::Values("harmless.asc --npu-arch=dav-3510"));
INSTANTIATE_TEST_SUITE_P(
    HighLevel, Program,
    testing::Values("initialize.asc --npu-arch=dav-2201", "high_level/elements.asc --npu-arch=dav-3510",
                    "high_level/elements.asc --npu-arch=dav-2201", "high_level/inexact.asc --npu-arch=dav-3510",
                    "high_level/inexact.asc --npu-arch=dav-2201", "high_level/rows.asc --npu-arch=dav-3510",
                    "high_level/rows.asc --npu-arch=dav-2201"));

TEST_F(Workspace, FaultsInHighLevelCallsAreFoundAtTheUsersLine) {
    EXPECT_EQ(output_of("bisheng \"$PROGRAMS\"/high_level/faults.asc --npu-arch=dav-2201; ./a.out"), "passed\n");
    for (const std::string kind : {"capacity", "race", "out-of-bounds"}) {
        EXPECT_THAT(failure_of("./a.out " + kind), testing::HasSubstr("faults.asc:18: " + kind));
    }
    EXPECT_THAT(failure_of("./a.out api-misuse"), testing::HasSubstr("faults.asc:19: api-misuse: Hypot"));
    EXPECT_THAT(failure_of("./a.out uninitialized"), testing::HasSubstr("faults.asc:21: uninitialized"));
}

TEST_F(Workspace, ACheckoutOfShmemGivesWayToTheToolkits) {
    fs::create_directories(path("shmem/host"));
    driver::write_file(path("shmem/host/shmem_host_def.h"), "");
    driver::write_file(path("shmem/shmem.h"), "#error this one needs a card\n");
    write("shmem/utils/prof/shmemi_prof.h", "#error and so does this\n");
    write("op.asc", R"(#include "shmem.h"
        #include "utils/prof/shmemi_prof.h"
        int main() { printf("%d", ACLSHMEM_CMP_LE); })");
    EXPECT_EQ(output_of("bisheng op.asc -Ishmem --npu-arch=dav-3510; ./a.out"), "5");
}

TEST_F(Workspace, AGraphKeepsItsArgumentsAndReadsMemoryAtEachReplay) {
    EXPECT_EQ(output_of("bisheng \"$PROGRAMS\"/graphs.asc --npu-arch=dav-3510; ./a.out"), "1122\n");
    for (const auto& [mistake, finding] : {std::pair{"pageable", "graphs.asc:34: api-misuse"},
                                           {"race", "graphs.asc:41: race"},
                                           {"unjoined", "graphs.asc:46: api-misuse"},
                                           {"wait", "graphs.asc:44: api-misuse"},
                                           {"copy", "graphs.asc:45: api-misuse"}}) {
        EXPECT_THAT(failure_of(std::string("./a.out ") + mistake), testing::HasSubstr(finding));
    }
}

TEST_F(Workspace, HeadersOnCpathAreRewrittenToo) {
    write("library/mark.h", "[aicore] inline int one() { return 1; }");
    write("op.asc", "#include <mark.h>\n__global__ __vector__ void kernel(__gm__ int* out) { *out = one(); }");
    EXPECT_EQ(output_of("CPATH=$PWD/library bisheng -c op.asc --npu-arch=dav-3510"), "");
}

TEST_F(Workspace, KernelsThatOnlyALambdaTellsApartAreNotMixedUp) {
    driver::write_file(path("op.asc"), R"(#include "acl/acl.h"
        #include "kernel_operator.h"
        template <typename F> __global__ __vector__ void apply(F f) { AscendC::printf("%d\n", f()); }
        int main() {
            aclInit(nullptr);
            aclrtSetDevice(0);
            const auto first = [] { return 1; };
            const auto second = [] { return 2; };
            apply<<<1, nullptr, nullptr>>>(second);
            apply<<<1, nullptr, nullptr>>>(first);
            apply<<<1, nullptr, nullptr>>>([] { return 3; });
            aclrtSynchronizeStream(nullptr);
        })");
    EXPECT_EQ(output_of("bisheng op.asc --npu-arch=dav-3510; ./a.out"), "2\n1\n3\n");
}

}  // namespace
}  // namespace asctune::driver
