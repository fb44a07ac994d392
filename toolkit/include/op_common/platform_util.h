// Short forms of the platform queries.
#pragma once

#include "tiling/platform/platform_ascendc.h"

namespace Ops::Base {

// A kernel asks without a context.
template <typename... Context>
constexpr uint32_t GetUbBlockSize(Context*... /*context*/) {
    return 32;
}

template <typename... Context>
constexpr uint32_t GetVRegSize(Context*... /*context*/) {
    return 256;
}

template <typename Context>
constexpr uint32_t GetCacheLineSize(Context* /*context*/) {
    return __ASCTUNE_ARCH__ == 3510 ? 256 : 512;
}

template <typename Context>
uint32_t GetAivCoreNum(Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
}

template <typename Context>
uint32_t GetAicCoreNum(Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAic();
}

template <typename Context>
uint32_t GetUbSize(Context* context) {
    uint64_t bytes = 0;
    platform_ascendc::PlatformAscendC(context->GetPlatformInfo())
        .GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
    return bytes;
}

template <typename Context>
uint32_t GetWorkspaceSize(Context* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetLibApiWorkSpaceSize();
}

template <typename Context>
constexpr bool IsRegbaseSocVersion(Context* /*context*/) {
    return __ASCTUNE_ARCH__ == 3510;
}

}  // namespace Ops::Base
