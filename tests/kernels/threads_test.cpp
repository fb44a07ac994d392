// Pure SIMT kernels: their values, their launches, and how their predicted times follow the documents.
#include "tests/kernels/kernel_test.h"

namespace asctune {
namespace {

using testing::HasSubstr;

class Threads : public KernelTest {
protected:
    [[nodiscard]] bool build(const std::string& sources, const std::string& flags = "") const {
        const driver::Outcome outcome =
            shell("bisheng " + sources + " -o program --npu-arch=dav-3510 --enable-simt " + flags);
        EXPECT_EQ(outcome.status, 0) << outcome.output;
        return outcome.status == 0;
    }

    [[nodiscard]] npu::LaunchRecord launch(const std::string& arguments) const {
        const Result result = execute(arguments);
        EXPECT_TRUE(result.record.findings.empty()) << describe(result.record.findings.front());
        return result.record.launches.at(0);
    }
};

TEST_F(Threads, ValuesMatchTheirFormulas) {
    for (const std::string level : {"-O2", "-O0"}) {
        ASSERT_TRUE(build(Build{"thread_values"}.source(), level));
        EXPECT_EQ(output_of("./program"), "passed\n") << level;
    }
    EXPECT_EQ(execute("", 1).record_text, execute("", 5).record_text);
}

TEST_F(Threads, ALaunchMustSuitItsKernel) {
    write("op.asc", R"(#include "acl/acl.h"
        __global__ void fill() {
            extern __ubuf__ int dynamic[];
            dynamic[threadIdx.x] = 1;
        }
        int main(int, char** argv) {
            aclrtSetDevice(0);
            if (argv[1][0] == '3') fill<<<1, 0, nullptr>>>();
            else fill<<<1, atoi(argv[1]), argv[2] ? atoi(argv[2]) : 256, nullptr>>>();
        })");
    ASSERT_TRUE(build("op.asc"));
    EXPECT_EQ(output_of("./program 64"), "");
    EXPECT_THAT(failure_of("./program 65"), HasSubstr("thread 64 writes bytes [256, 260)"));
    EXPECT_THAT(failure_of("./program 1025"), HasSubstr("takes 1 to 1024"));
    EXPECT_EQ(output_of("./program 64 221184"), "");
    EXPECT_THAT(failure_of("./program 64 221185"), HasSubstr("that its data cache needs"));
    EXPECT_THAT(failure_of("./program 3"), HasSubstr("compiled with --enable-simt"));
}

TEST_F(Threads, AFunctionOfAnotherFileIsCheckedButCannotWait) {
    write("callee.asc", R"(#include "simt_api/asc_simt.h"
        __aicore__ void put(int* out, int mode) {
            if (mode == 2) asc_syncthreads();
            out[mode == 1 ? 0 : threadIdx.x] = threadIdx.x;
        })");
    write("op.asc", R"(#include "acl/acl.h"
        __aicore__ void put(int* out, int mode);
        __global__ void fill(int* out, int mode) { put(out, mode); }
        int main(int, char** argv) {
            int* out = nullptr;
            aclrtSetDevice(0);
            aclrtMalloc((void**)&out, 256, ACL_MEM_MALLOC_HUGE_FIRST);
            fill<<<1, 64, 0, nullptr>>>(out, atoi(argv[1]));
            aclrtSynchronizeDevice();
            aclrtFree(out);
        })");
    ASSERT_EQ(
        output_of("for name in op callee; do bisheng -dc $name.asc -o $name.o --npu-arch=dav-3510 --enable-simt; done"),
        "");
    ASSERT_TRUE(build("op.o callee.o"));
    EXPECT_EQ(output_of("./program 0"), "");
    EXPECT_THAT(failure_of("./program 1"), HasSubstr("callee.asc:4: race"));
    EXPECT_THAT(failure_of("./program 2"), HasSubstr("callee.asc:3: unsupported"));
}

TEST_F(Threads, StacksHaveTheSizesThatAclInitIsGiven) {
    write("op.asc", R"(#include "acl/acl.h"
        __aicore__ float power(int n) { return n == 0 ? 1 : power(n - 1) * 1.5f + n; }
        __global__ void recur(float* out, int depth) { out[threadIdx.x] = power(depth); }
        __global__ void look_up(float* out, int index) {
            float table[400];
            for (int i = 0; i < 400; ++i) table[i] = i * index;
            out[threadIdx.x] = table[index];
        }
        int main(int, char** argv) {
            float* out = nullptr;
            if (aclInit(argv[2]) != ACL_SUCCESS) return puts(aclGetRecentErrMsg()), 1;
            aclrtSetDevice(0);
            aclrtMalloc((void**)&out, 256, ACL_MEM_MALLOC_HUGE_FIRST);
            if (const int depth = atoi(argv[1])) recur<<<1, 64, 0, nullptr>>>(out, depth);
            else look_up<<<1, 64, 0, nullptr>>>(out, 7);
            aclrtSynchronizeDevice();
            aclrtFree(out);
        })");
    write("large.json", R"({"StackSize": {"simt_stack_size": 1600, "simt_divergence_stack_size": 8192}})");
    write("wrong.json", R"({"StackSize": {"simt_stack_size": "large"}})");
    for (const std::string level : {"-O2", "-O0"}) {
        ASSERT_TRUE(build("op.asc", level));
        EXPECT_THAT(failure_of("./program 0"), HasSubstr("capacity: a thread needs at least 1600 bytes of stack"));
        EXPECT_EQ(output_of("./program 0 large.json"), "");
        EXPECT_EQ(output_of("./program 60"), "");
        EXPECT_THAT(failure_of("./program 99"), HasSubstr("op.asc:2: capacity: 65 nested calls"));
        EXPECT_EQ(output_of("./program 99 large.json"), "");
        EXPECT_THAT(failure_of("./program 300 large.json"), HasSubstr("op.asc:2: capacity: a thread needs"));
    }
    EXPECT_THAT(failure_of("./program 0 wrong.json"), HasSubstr("no number of bytes"));
}

TEST_F(Threads, AValueFromALaneThatHasLeftIsAFindingOnceItIsUsed) {
    write("op.asc", R"(#include "acl/acl.h"
        #include "simt_api/asc_simt.h"
        __global__ void most(float* out, int lanes) {
            if (laneid() >= lanes) return;
            float value = threadIdx.x;
            for (int distance = 8; distance > 0; distance /= 2) value = fmaxf(value, asc_shfl_down(value, distance));
            if (laneid() == 0) *out = value;
        }
        int main(int, char** argv) {
            float* out = nullptr;
            aclrtSetDevice(0);
            aclrtMalloc((void**)&out, 4, ACL_MEM_MALLOC_HUGE_FIRST);
            most<<<1, 32, 0, nullptr>>>(out, atoi(argv[1]));
            aclrtSynchronizeDevice();
            aclrtFree(out);
        })");
    ASSERT_TRUE(build("op.asc"));
    EXPECT_THAT(output_of("./program 16"), HasSubstr("op.asc:6: warning"));
    EXPECT_THAT(failure_of("./program 15"), HasSubstr("op.asc:7: uninitialized"));
}

TEST_F(Threads, OnlyThreadsHaveTheMathLibrary) {
    write("op.asc", R"(#include "kernel_operator.h"
        __global__ __vector__ void scalar(__gm__ float* x) { x[0] = expf(x[0]); })");
    EXPECT_THAT(failure_of("bisheng -c op.asc --npu-arch=dav-3510"), HasSubstr("cannot call the host function 'expf'"));
}

TEST_F(Threads, TimesFollowTheDocumentedCosts) {
    ASSERT_TRUE(build(Build{"thread_timing"}.source()));
    const auto us = [&](const std::string& arguments) { return launch(arguments).pipe_us.at("vec"); };
    // Four schedulers issue a warp's instruction each in a cycle.
    const npu::LaunchRecord uniform = launch("branch 32");
    EXPECT_NEAR(us("branch 32") * 1650 / (static_cast<double>(uniform.counters.warp_instructions) / 4), 1, 0.1);
    // A warp whose lanes part runs both sides.
    EXPECT_NEAR(us("branch 1") / us("branch 32"), 2, 0.3);
    // Lanes that are a line apart each fetch their own.
    EXPECT_EQ(launch("stride 32").counters.bytes_in, 32 * launch("stride 1").counters.bytes_in);
    EXPECT_GT(us("stride 32"), 8 * us("stride 1"));
    // The data cache holds 128 KB, or what the kernel leaves of UB.
    EXPECT_LT(launch("reread 0").counters.bytes_in, 2 * 65536);
    EXPECT_GT(launch("reread 216").counters.bytes_in, 8 * 65536);
    // Rows of 32 floats put a column into two sub-banks, and rows of 34 into all of them.
    EXPECT_GT(us("column 32"), 3 * us("column 34"));
    // One warp has no other to hide its latency.
    EXPECT_GT(us("threads 32"), 4 * us("threads 1024"));
}

}  // namespace
}  // namespace asctune
