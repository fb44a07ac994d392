// What tiling code may ask about the chip.
#pragma once

#include <cstdint>

namespace asctune::npu {
struct Chip;
}

enum class NpuArch : uint32_t { DAV_1001 = 1001, DAV_2002 = 2002, DAV_2201 = 2201, DAV_3002 = 3002, DAV_3510 = 3510 };

namespace fe {
struct PlatFormInfos {
    const asctune::npu::Chip* chip = nullptr;
};
}  // namespace fe

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_95 = ASCEND950,
    ASCEND910_93,
    RESERVED_VERSION = 99999,
};

class PlatformAscendC {
public:
    explicit PlatformAscendC(const asctune::npu::Chip& chip) : chip_(&chip) {}
    explicit PlatformAscendC(const fe::PlatFormInfos* platform) : chip_(platform->chip) {}

    [[nodiscard]] SocVersion GetSocVersion() const;
    [[nodiscard]] NpuArch GetCurNpuArch() const;
    [[nodiscard]] uint32_t GetCoreNum() const;
    [[nodiscard]] uint32_t GetCoreNumAic() const;
    [[nodiscard]] uint32_t GetCoreNumAiv() const;
    [[nodiscard]] uint32_t GetCoreNumVector() const;
    [[nodiscard]] uint32_t GetVecRegLen() const;
    [[nodiscard]] uint32_t GetLibApiWorkSpaceSize() const;
    [[nodiscard]] uint32_t CalcTschNumBlocks(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const;
    [[nodiscard]] uint32_t CalcTschBlockDim(uint32_t sliceNum, uint32_t aicCoreNum, uint32_t aivCoreNum) const {
        return CalcTschNumBlocks(sliceNum, aicCoreNum, aivCoreNum);
    }
    void GetCoreMemSize(const CoreMemType& memType, uint64_t& size) const;
    /// In bytes per cycle and cube core.
    void GetCoreMemBw(const CoreMemType& memType, uint64_t& bwSize) const;
    void ReserveLocalMemory(ReservedSize size);

private:
    const asctune::npu::Chip* chip_;
    uint32_t reserved_ub_bytes_ = 0;
};

class PlatformAscendCManager {
public:
    /// Describes the chip that the program runs on, whatever name it is given.
    static PlatformAscendC* GetInstance(const char* customSocVersion = nullptr);
};

}  // namespace platform_ascendc
