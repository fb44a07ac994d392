#include "src/source/constants.h"

#include <rapidcheck.h>

#include "src/support/text.h"
#include "tests/workbench/scratch_test.h"

namespace asctune {
namespace {

using testing::IsEmpty;
using testing::UnorderedElementsAre;

/// "name=value" of each constant that a launch, a buffer or a copy depends on.
Strings reached(const Sources& sources) {
    Strings found;
    for (const Constant& constant : find_constants(sources)) {
        if (constant.distance < Constant::kUnreached)
            found.push_back(fmt::format("{}={}", constant.name, constant.value));
    }
    return found;
}

Strings reached_in(const std::string& source) { return reached({{"op.asc", source}}); }

std::string with_first_constant(const std::string& source, int64_t value) {
    const Sources sources = {{"op.asc", source}};
    const Sources changed = apply_edits(sources, edits_setting(find_constants(sources).at(0), value));
    return changed.empty() ? source : changed.at("op.asc");
}

TEST(Constants, AreFoundInEveryUsualSpelling) {
    EXPECT_THAT(reached_in("#define A (4)\nconstexpr int b = 2 * 1024; const int c{2}; enum { d = 1 << 5 };\n"
                           "void f() { pipe.InitBuffer(q, c, b * d); k<<<A, nullptr, s>>>(); }"),
                UnorderedElementsAre("A=4", "b=2048", "c=2", "d=32"));
    EXPECT_THAT(reached_in("void f() { pipe.InitBuffer(q, 1, 512 * sizeof(T)); k<<<8, nullptr, s>>>();\n#pragma unroll "
                           "2\nfor (;;); }"),
                UnorderedElementsAre("InitBuffer=1", "InitBuffer=512", "<<<...>>>=8", "#pragma unroll=2"));
}

TEST(Constants, ReachALaunchByMacro) {
    EXPECT_THAT(reached_in("void f() { int n = 8; ACLRT_LAUNCH_KERNEL(add)(n, stream, 3); }"), ElementsAre("n=8"));
}

TEST(Constants, AreFollowedThroughTemplatesCallsAndStructs) {
    EXPECT_THAT(reached_in("template <typename T, int N, int M = 2> __global__ void k() { p.InitBuffer(q, M, N); }\n"
                           "void f() { k<float, 128><<<n, nullptr, s>>>(); }"),
                UnorderedElementsAre("N=128", "M=2"));
    EXPECT_THAT(reached({{"tiling.h", "struct Tiling { int total; int step; };"},
                         {"op.asc",
                          "void Init(int len) { p.InitBuffer(q, n, len); } void k(Tiling t) { op.Init(t.step); }\n"
                          "int main() { Tiling tiling = {9000, 256}; }"}}),
                ElementsAre("step=256"));
}

TEST(Constants, NamesAndCommentsDoNotCount) {
    EXPECT_THAT(
        reached_in("constexpr int TILE_LENGTH = 256; // k<<<8, 0, s>>>\n auto text = \"InitBuffer(q, 2, 64)\";"),
        IsEmpty());
}

TEST(Constants, AMacroOfTheBuildOverridesItsDefault) {
    const Sources sources = {{"CMakeLists.txt", "add_definitions(-DCORES=4)"},
                             {"op.asc", "#ifndef CORES\n#define CORES 2\n#endif\nvoid f() { k<<<CORES, 0, s>>>(); }"}};
    EXPECT_THAT(reached(sources), ElementsAre("CORES=4"));
    EXPECT_EQ(apply_edits(sources, edits_setting(find_constants(sources).at(0), 64)).at("CMakeLists.txt"),
              "add_definitions(-DCORES=64)");
}

TEST(Constants, EditsKeepTheSpelling) {
    EXPECT_EQ(with_first_constant("int a = 16u * 1024;", 32768), "int a = 32u * 1024;");
    EXPECT_EQ(with_first_constant("int a = 16 * 1024;", 512), "int a = 512;");
    EXPECT_EQ(with_first_constant("int a = 0x100UL;", 4096), "int a = 0x1000UL;");
    EXPECT_EQ(with_first_constant("p.InitBuffer(q, n, 256); Add(z[i * 256], x, y, 256); // 256", 64),
              "p.InitBuffer(q, n, 64); Add(z[i * 64], x, y, 64); // 256");
}

TEST(Constants, AnyTextCanBeScanned) {
    const Strings pieces = {"k",  "<<<",      ">",        "<",       "(",          ")",           "{",  "}", "=",
                            ";",  ",",        "8",        "256",     "*",          "<<",          "\"", "'", "/*",
                            "\n", "#define ", "template", "struct ", "InitBuffer", "LocalTensor", " ",  "\\"};
    EXPECT_TRUE(rc::check([&] {
        const std::string source = join(*rc::gen::container<Strings>(rc::gen::elementOf(pieces)), "");
        for (const Constant& constant : find_constants({{"op.asc", source}})) {
            for (const Spelling& place : constant.spellings)
                RC_ASSERT(source.substr(place.offset, place.text.size()) == place.text);
        }
    }));
}

}  // namespace
}  // namespace asctune
