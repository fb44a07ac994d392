#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "acl/acl.h"
#include "tiling/platform/platform_ascendc.h"

namespace {

using testing::ElementsAre;
using testing::ExitedWithCode;
using testing::HasSubstr;

class Acl : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_EQ(aclrtSetDevice(0), ACL_SUCCESS);
        ASSERT_EQ(aclrtMalloc(&device, 64, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
    }
    void TearDown() override {
        EXPECT_EQ(aclrtFree(device), ACL_SUCCESS);
        EXPECT_EQ(aclrtResetDevice(0), ACL_SUCCESS);
    }

    void* device = nullptr;
};

TEST_F(Acl, StartsOnlyOnce) {
    EXPECT_EQ(aclInit(nullptr), ACL_SUCCESS);
    EXPECT_EQ(aclInit(nullptr), ACL_ERROR_REPEAT_INITIALIZE);
    EXPECT_EQ(aclFinalize(), ACL_SUCCESS);
}

TEST_F(Acl, KeepsTheLastFailureUntilItIsRead) {
    EXPECT_EQ(aclrtSetDevice(99), ACL_ERROR_RT_INVALID_DEVICEID);
    EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("no device"));
    EXPECT_EQ(aclGetRecentErrMsg(), nullptr);
    EXPECT_EQ(aclrtGetLastError(ACL_RT_THREAD_LEVEL), ACL_ERROR_RT_INVALID_DEVICEID);
    EXPECT_EQ(aclrtPeekAtLastError(ACL_RT_THREAD_LEVEL), ACL_SUCCESS);
}

TEST_F(Acl, AThreadNeedsAContextOfItsOwn) {
    aclrtContext context = nullptr;
    ASSERT_EQ(aclrtGetCurrentContext(&context), ACL_SUCCESS);
    std::thread([&] {
        EXPECT_EQ(aclrtSynchronizeDevice(), ACL_ERROR_RT_CONTEXT_NULL);
        EXPECT_EQ(aclrtSetCurrentContext(context), ACL_SUCCESS);
        EXPECT_EQ(aclrtSynchronizeDevice(), ACL_SUCCESS);
    }).join();
}

TEST_F(Acl, RefusesADestroyedStream) {
    aclrtStream stream = nullptr;
    ASSERT_EQ(aclrtCreateStream(&stream), ACL_SUCCESS);
    EXPECT_EQ(aclrtDestroyStream(stream), ACL_SUCCESS);
    EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_ERROR_RT_STREAM_CONTEXT);
}

TEST_F(Acl, TimesOnlyRecordedEvents) {
    aclrtEvent event = nullptr;
    float ms = -1;
    ASSERT_EQ(aclrtCreateEvent(&event), ACL_SUCCESS);
    EXPECT_EQ(aclrtEventElapsedTime(&ms, event, event), ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID);
    EXPECT_EQ(aclrtRecordEvent(event, nullptr), ACL_SUCCESS);
    EXPECT_EQ(aclrtEventElapsedTime(&ms, event, event), ACL_SUCCESS);
    EXPECT_EQ(ms, 0);
}

TEST_F(Acl, CopiesRowsWithTheirPitch) {
    std::array<uint8_t, 8> bytes{};
    std::iota(bytes.begin(), bytes.end(), 1);
    ASSERT_EQ(aclrtMemset(device, 64, 9, 64), ACL_SUCCESS);
    ASSERT_EQ(aclrtMemcpy2d(device, 3, bytes.data(), 4, 2, 2, ACL_MEMCPY_HOST_TO_DEVICE), ACL_SUCCESS);
    ASSERT_EQ(aclrtMemcpy(bytes.data(), 8, device, 6, ACL_MEMCPY_DEVICE_TO_HOST), ACL_SUCCESS);
    EXPECT_THAT(bytes, ElementsAre(1, 2, 9, 5, 6, 9, 7, 8));
}

TEST_F(Acl, CopiesBetweenCards) {
    void* other = nullptr;
    uint32_t word = 0;
    ASSERT_EQ(aclrtMemset(device, 64, 0x11, 64), ACL_SUCCESS);
    ASSERT_EQ(aclrtSetDevice(1), ACL_SUCCESS);
    ASSERT_EQ(aclrtMalloc(&other, 4, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
    EXPECT_EQ(aclrtMemcpy(other, 4, device, 4, ACL_MEMCPY_DEVICE_TO_DEVICE), ACL_SUCCESS);
    EXPECT_EQ(aclrtMemcpy(&word, 4, other, 4, ACL_MEMCPY_DEVICE_TO_HOST), ACL_SUCCESS);
    EXPECT_EQ(word, 0x11111111);
    EXPECT_EQ(aclrtFree(other), ACL_SUCCESS);
}

TEST_F(Acl, RefusesImpossibleAllocations) {
    void* memory = nullptr;
    EXPECT_EQ(aclrtMalloc(&memory, 0, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_INVALID_PARAM);
    EXPECT_EQ(aclrtMalloc(&memory, size_t{1} << 40, ACL_MEM_MALLOC_HUGE_FIRST), ACL_ERROR_RT_MEMORY_ALLOCATION);
}

TEST_F(Acl, AnIgnoredFailureToCopyFailsTheProgram) {
    const auto program = [&] {
        std::array<char, 32> host{};
        aclrtMemcpy(device, 16, host.data(), host.size(), ACL_MEMCPY_HOST_TO_DEVICE);
        std::exit(EXIT_SUCCESS);
    };
    EXPECT_EXIT(program(), ExitedWithCode(1), "api-misuse: aclrtMemcpy is asked for 32 bytes");
}

TEST(Platform, AgreesWithAclAboutTheChip) {
    platform_ascendc::PlatformAscendC platform = *platform_ascendc::PlatformAscendCManager::GetInstance();
    int64_t cores = 0;
    uint64_t ub_bytes = 0;
    ASSERT_EQ(aclrtGetDeviceInfo(0, ACL_DEV_ATTR_VECTOR_CORE_NUM, &cores), ACL_SUCCESS);
    EXPECT_EQ(platform.GetCoreNumAiv(), cores);
    EXPECT_EQ(platform.CalcTschNumBlocks(5, platform.GetCoreNumAic(), platform.GetCoreNumAiv()), 3);
    platform.ReserveLocalMemory(platform_ascendc::ReservedSize::RESERVED_SIZE_16K);
    platform.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub_bytes);
    EXPECT_EQ(ub_bytes, (248 - 16) * 1024);
}

TEST(Float16, RoundsTiesToEven) {
    EXPECT_EQ(aclFloatToFloat16(2049), 0x6800);
    EXPECT_EQ(aclFloat16ToFloat(aclFloatToFloat16(2051)), 2052);
}

}  // namespace
