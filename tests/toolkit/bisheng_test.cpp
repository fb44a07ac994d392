// The driver as its users meet it.
#include "npu/record/recorder.h"
#include "tests/toolkit/workspace.h"

namespace asctune::driver {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class Bisheng : public Workspace {
protected:
    /// Writes a program whose kernel has `body` on line 3, and which prints the first of the words at `out`.
    void write_program(const std::string& name, const std::string& first_line, const std::string& body) const {
        write(name, first_line + R"(
            #include "harness.h"
            __global__ __vector__ void kernel(__gm__ int* out, int n) { )" +
                        body + R"( }
            int main() {
                const Buffer<int> out(8);
                kernel<<<1, 0, nullptr>>>(out, 1000);
                std::printf("%d\n", out.read()[0]);
            })");
    }

    /// A script that builds with `arguments` and runs the result.
    static std::string build_and_run(const std::string& arguments = "a.asc") {
        return "bisheng --npu-arch=dav-3510 -I\"$PROGRAMS\" -o program " + arguments + "; ./program";
    }

    [[nodiscard]] npu::LaunchRecord recorded_launch(const std::string& first_line, const std::string& body) const {
        write_program("a.asc", first_line, body);
        std::ignore = output_of("rm -f record; export ASCTUNE_RECORD=record; " + build_and_run());
        return npu::read_record(path("record")).launches.at(0);
    }
};

TEST_F(Bisheng, SeesEachEditOfAHeaderOrMacro) {
    write_program("a.asc", "#include \"value.h\"\n#include <stdio.h>", "out[0] = kValue * SCALE;");
    write("value.h", "constexpr int kValue = 1;");
    EXPECT_EQ(output_of(build_and_run("a.asc -DSCALE=1")), "1\n");
    write("value.h", "constexpr int kValue = 2;");
    EXPECT_EQ(output_of(build_and_run("a.asc -DSCALE=1")), "2\n");
    EXPECT_EQ(output_of(build_and_run("a.asc -DSCALE=3 -I/usr/include")), "6\n");
}

TEST_F(Bisheng, BuildsAWindowsFileUnderAnyName) {
    write_program("算子 1/a b.asc", "\xEF\xBB\xBF#include \"头 文件.h\"\r", "out[0] = two();");
    write("算子 1/头 文件.h", "\xEF\xBB\xBF#pragma once\r\n[aicore] inline int two() { return 2; }\r\n");
    EXPECT_EQ(output_of(build_and_run("'算子 1/a b.asc'")), "2\n");
}

TEST_F(Bisheng, KeepsTheUsersNamesApartFromHeadersThatTheyDidNotInclude) {
    write_program("a.asc", "constexpr int y1 = 5;", "out[0] = y1 + T;");  // <cmath> has a function y1.
    write("harness.h", "#undef T\n#include <harness.h>\n#define T 2");
    EXPECT_EQ(output_of(build_and_run("a.asc -DT=2")), "7\n");
}

TEST_F(Bisheng, BuildsManyVariantsAtOnceInAnEmptyCache) {
    write_program("a.asc", "", "out[0] = VALUE;");
    EXPECT_EQ(output_of(R"(export ASCTUNE_CACHE_DIR=cache
        for n in 1 2 2 3; do bisheng --npu-arch=dav-3510 -I"$PROGRAMS" a.asc -DVALUE=$n -o "p$n-$BASHPID" & done
        wait; for program in p*; do "./$program"; done | uniq)"),
              "1\n2\n3\n");
}

TEST_F(Bisheng, CopiesOfAProjectShareObjectsUnlessAMacroNamesTheCopy) {
    write("a.asc", "#include <cstdio>\nint main() { std::puts(__FILE__ DATA); }\n");
    EXPECT_EQ(output_of(R"(for copy in one two; do
            mkdir -p $copy/home && cp a.asc $copy/home
            export ASCTUNE_COPY_DIR=$PWD/$copy
            for data in "" " $ASCTUNE_COPY_DIR"; do
                bisheng --npu-arch=dav-3510 $PWD/$copy/home/a.asc "-DDATA=\"$data\"" -c -o $copy/a${#data}.o
                bisheng $copy/a${#data}.o && ./a.out | sed "s|$PWD/||"
            done
        done
        cmp one/a0.o two/a0.o)"),
              "/home/a.asc\n/home/a.asc one\n/home/a.asc\n/home/a.asc two\n");
}

TEST_F(Bisheng, PointsAnErrorAtTheUsersLineOnce) {
    write_program("a.asc", "", "out[0] = mistake;");
    const std::string errors = failure_of(build_and_run());
    EXPECT_THAT(errors, AllOf(HasSubstr("a.asc:3:"), HasSubstr("1 error generated"), Not(HasSubstr("unsupported"))));
    EXPECT_EQ(errors.find("error:"), errors.rfind("error:"));
}

TEST_F(Bisheng, TakesBlockLocalOnlyAtTheStartOfADeclaration) {
    write_program("a.asc", "inline __BLOCK_LOCAL__ int visits;", "out[0] = visits;");
    EXPECT_THAT(failure_of(build_and_run()), AllOf(HasSubstr("a.asc:"), HasSubstr("attribute")));
}

TEST_F(Bisheng, ReportsAMissingCallAsUnsupported) {
    write_program("a.asc", "", "aclmdlExecute(0);");
    EXPECT_THAT(failure_of(build_and_run()),
                HasSubstr("a.asc:3: unsupported: asctune does not implement 'aclmdlExecute'"));
}

TEST_F(Bisheng, RefusesAVariableThatOnlyTheHostInitialises) {
    write_program("a.asc", "int five() { return 5; } static const int kFive = five();", "out[0] = kFive;");
    EXPECT_THAT(failure_of(build_and_run()), HasSubstr("'kFive', which only the host initialises"));
}

TEST_F(Bisheng, LinksDeviceFunctionsAndVariablesAcrossFiles) {
    write("b.asc", "__gm__ int base = 40; __aicore__ int more(int n) { return n + 2; }");
    write_program("a.asc", "extern __gm__ int base; __aicore__ int more(int n);", "out[0] = more(base);");
    EXPECT_EQ(output_of("bisheng --npu-arch=dav-3510 -I\"$PROGRAMS\" -dc a.asc b.asc; " + build_and_run("a.o b.o")),
              "42\n");
}

TEST_F(Bisheng, MakesLibrariesThatAnotherCompilerCanUse) {
    write_program("a.asc", "#define main run", "out[0] = 9;");
    write("main.cpp", "int run(); int main() { run(); }");
    EXPECT_EQ(output_of(R"(sed -i 's/read()\[0\]);/& return 0;/' a.asc
        bisheng --npu-arch=dav-3510 -I"$PROGRAMS" a.asc -shared -o libshared.so
        bisheng --npu-arch=dav-3510 -I"$PROGRAMS" a.asc -lib -o libstatic.a
        g++ main.cpp ./libshared.so -o shared; g++ main.cpp libstatic.a -lascendcl -o static; ./shared; ./static)"),
              "9\n9\n");
}

TEST_F(Bisheng, WorksFromAMovedFolder) {
    write_program("a.asc", "", "out[0] = 4;");
    EXPECT_EQ(output_of(R"(cp -a "$ASCEND_HOME_PATH" "new place"; source "new place/set_env.sh"
        export ASCTUNE_CACHE_DIR=cache; unset LD_LIBRARY_PATH; )" +
                        build_and_run() + "; ldd program | grep -c 'new place'"),
              "4\n1\n");
}

TEST_F(Bisheng, ARawAccessOutOfBoundsFailsTheProgramAtItsLine) {
    for (const char* body : {"out[n] = 1;", "__builtin_memset(out, 0, n);", "while (n-- > 0) *out++ = n;"}) {
        write_program("a.asc", "", body);
        EXPECT_THAT(failure_of(build_and_run()), HasSubstr("a.asc:3: out-of-bounds")) << body;
    }
}

TEST_F(Bisheng, AKernelReadsItsOwnConstantsButNoMemoryOfTheHost) {
    write("a.asc", R"(#include "harness.h"
        #include "kernel_operator.h"
        constexpr float kOwn[] = {1, 2};
        __attribute__((noinline)) __aicore__ float Read(const float* from) { return *from; }
        __global__ __vector__ void kernel(__gm__ float* scale, int n) {
            AscendC::TPipe pipe;
            AscendC::TBuf<> buffer;
            pipe.InitBuffer(buffer, 32);
            AscendC::Duplicate(buffer.Get<float>(), *scale, Read(kOwn + n));
        }
        const float kConstant = 1;
        float variable = 1;
        int main(int, char** words) {
            const Buffer<float> device(1);
            float local = 1;
            float* places[] = {device, &local, new float(1), &variable, const_cast<float*>(&kConstant)};
            kernel<<<1, nullptr, nullptr>>>(places[words[1][0] - '0'], 1);
            aclrtSynchronizeDevice();
        })");
    EXPECT_EQ(output_of(build_and_run() + " 0"), "");
    for (const std::string place : {"1", "2", "3", "4"})
        EXPECT_THAT(failure_of("./program " + place),
                    testing::AllOf(HasSubstr("a.asc:17: out-of-bounds"), HasSubstr("at a.asc:9")))
            << place;
}

TEST_F(Bisheng, CountsScalarWorkInProportion) {
    const auto scalar_us = [&](int rounds) {
        return recorded_launch("constexpr int kRounds = " + std::to_string(rounds) + ";",
                               "unsigned x = 1; for (int i = 0; i < n * kRounds; ++i) x = (x * x) ^ i; out[0] = x;")
            .pipe_us.at("scalar");
    };
    EXPECT_NEAR(scalar_us(200) / scalar_us(100), 2, 0.01);
}

TEST_F(Bisheng, DrawsTheSameRandomNumbersAsGccWithoutCallingLogl) {
    write("a.cpp", R"(#include <cstdio>
        #include <random>
        int main() {
            std::mt19937 bits(1);
            for (int i = 0; i < 9; ++i) std::printf("%a\n", std::uniform_real_distribution<double>(0, 1)(bits));
        })");
    EXPECT_EQ(output_of(build_and_run("-x asc a.cpp") + "; nm program | sed -n /logl/p"),
              output_of("g++ a.cpp; ./a.out"));
}

TEST_F(Bisheng, ADebuggerStepsThroughAKernel) {
    write_program("a.asc", "", "int twice = 2 * n;\n out[0] = twice;");
    EXPECT_THAT(output_of(build_and_run("a.asc -g -O0") +
                          "; gdb -nx -batch -ex 'break a.asc:3' -ex run -ex next -ex 'print twice' ./program"),
                AllOf(HasSubstr("n=1000) at ./a.asc:3"), HasSubstr("$1 = 2000")));
}

}  // namespace
}  // namespace asctune::driver
