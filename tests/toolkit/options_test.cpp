#include "toolkit/driver/options.h"

#include <gmock/gmock.h>

#include "toolkit/driver/unsupported.h"

namespace asctune::driver {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

TEST(Options, KeepFilesAndLibrariesInOrder) {
    const Options options = parse_options({"a.asc", "-l", "m", "b.cpp", "c.o", "-x", "asc", "d.cpp", "-xnone", "e.c"});
    EXPECT_THAT(options.inputs, ElementsAre(FieldsAre("a.asc", "asc"), FieldsAre("-lm", ""), FieldsAre("b.cpp", "c++"),
                                            FieldsAre("c.o", ""), FieldsAre("d.cpp", "asc"), FieldsAre("e.c", "c")));
}

TEST(Options, KeepTheUsersMacrosOutOfThePrecompiledHeader) {
    const Options options = parse_options({"-DN=5", "-D", "NDEBUG", "-Wall", "-std=c++20"});
    EXPECT_THAT(options.unit_flags, ElementsAre("-DN=5", "-Wall"));
    EXPECT_THAT(options.language_flags, ElementsAre("-DNDEBUG", "-std=c++20"));
}

TEST(Options, TakeTheLastArchitectureAndPreferItToAChip) {
    EXPECT_EQ(parse_options({"--npu-arch=dav-2201", "--npu-arch", "dav-3510"}).arch, npu::Arch::dav3510);
    EXPECT_EQ(parse_options({"--npu-arch=dav-3510", "--npu-soc=Ascend910B2"}).arch, npu::Arch::dav3510);
    EXPECT_EQ(parse_options({"--npu-soc=Ascend910B2"}).arch, npu::Arch::dav2201);
}

TEST(Options, ReadTheVendorsSwitches) {
    EXPECT_FALSE(parse_options({"--cce-auto-sync=off"}).auto_sync);
    EXPECT_TRUE(parse_options({"--cce-auto-sync=off", "--cce-auto-sync", "--cce-auto-sync-log=x"}).auto_sync);
    EXPECT_FALSE(parse_options({"--cce-simd-vf-fusion=false"}).vf_fusion);
    EXPECT_THAT(parse_options({"--cce-res-usage", "-mllvm", "-cce-aicore-stack-size=0x8000"}).language_flags,
                IsEmpty());
}

TEST(Options, SayWhatIsWrong) {
    const auto refusal = [](const char* text) { return ThrowsMessage<std::runtime_error>(HasSubstr(text)); };
    EXPECT_THAT([] { parse_options({"--npu-arch=dav-2002"}); }, refusal("'dav-2002'; try --npu-arch=dav-3510"));
    EXPECT_THAT([] { parse_options({"a.asc", "-o"}); }, refusal("-o needs a value"));
    EXPECT_THAT([] { parse_options({"--cce-auto-sync=maybe"}); }, refusal("expected on, off"));
}

TEST(Unsupported, NamesEachDocumentedCallOnce) {
    const auto findings = find_unsupported(
        "a b.asc:7:3: error: no member named 'Mmad' in namespace 'AscendC'\n"
        "a b.asc:9:3: error: no member named 'Mmad' in namespace 'AscendC'\n"
        "k.h:2:10: fatal error: 'lib/matmul_intf.h' file not found\n",
        "Mmad\nlib/*");
    ASSERT_EQ(findings.size(), 2);
    EXPECT_EQ(findings[0].where, (npu::Location{"a b.asc", 7}));
    EXPECT_THAT(findings[0].message, HasSubstr("'Mmad'"));
    EXPECT_THAT(findings[1].message, HasSubstr("'lib/matmul_intf.h'"));
}

TEST(Unsupported, LeavesTheUsersOwnMistakesAlone) {
    EXPECT_THAT(find_unsupported("a.asc:1:1: error: no member named 'Mmadd' in namespace 'AscendC'\n"
                                 "a.asc:2:1: error: no member named 'Mmad' in 'MyKernel'\n"
                                 "a.asc:3:1: error: use of undeclared identifier 'Add'; did you mean 'AscendC::Add'?\n"
                                 "a.asc:4:1: error: 'Add' is a private member of 'AscendC::Thing'\n",
                                 "Add Mmad"),
                IsEmpty());
}

}  // namespace
}  // namespace asctune::driver
