// Registers, masks and the enumerations of AscendC::Reg.
#pragma once

#include "ascendc/common.h"
#include "npu/abi/registers.h"

namespace AscendC {
namespace Reg {

struct DefaultType {};

struct RegTrait {
    int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1};
/// Two registers: one holds the low or real half of every element, the other the rest.
inline constexpr RegTrait RegTraitNumTwo = {2};

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = regTrait.REG_NUM;
    static constexpr Vnpu::DType kType = Vnpu::type_of<T>();

    Vnpu::Register reg[REG_NUM];
};

using MaskReg = Vnpu::Predicate;
using UnalignReg = Vnpu::StoreStream;
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

struct AddrReg {
    uint32_t bytes = 0;
};

// clang-format off
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class HighLowPart { LOWEST, HIGHEST };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class PairReduce { SUM };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class HistogramsBinType { BIN0, BIN1 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
// clang-format on

using AscendC::CMPMODE, AscendC::ReduceType, AscendC::RoundMode, AscendC::SpecialPurposeReg;

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait castTrait = {};

template <typename Algo>
struct SpecificMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    Algo algo = Algo::INTRINSIC;
};
template <typename Algo>
struct SpecificPrecisionMode {
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;
    bool precisionMode = false;
    Algo algo = Algo::INTRINSIC;
};
using ExpSpecificMode = SpecificMode<ExpAlgo>;
using LnSpecificMode = SpecificMode<LnAlgo>;
using LogSpecificMode = SpecificMode<LogAlgo>;
using Log2SpecificMode = LogSpecificMode;
using Log10SpecificMode = LogSpecificMode;
using DivSpecificMode = SpecificPrecisionMode<DivAlgo>;
using SqrtSpecificMode = SpecificPrecisionMode<SqrtAlgo>;

}  // namespace Reg

namespace MicroAPI = Reg;

}  // namespace AscendC

namespace asctune::api {

inline constexpr Predicate kEveryLane{kAllBits, kNoBits, 0, 1};

constexpr Masking masking_of(AscendC::Reg::MaskMergeMode mode) {
    return mode == AscendC::Reg::MaskMergeMode::MERGING ? Masking::merging : Masking::zeroing;
}

/// The element type of a call: the one stated, or else the register's.
template <typename Stated, typename Tensor>
using ElementOf =
    std::conditional_t<std::is_same_v<Stated, AscendC::Reg::DefaultType>, typename Tensor::ActualT, Stated>;

/// A pair of registers as two whole ones: the first half of the elements, then the second.
struct Halves {
    Halves() {}
    template <typename Tensor>
    explicit Halves(const Tensor& pair) : part{pair.reg[0], pair.reg[1]} {
        reg::join_halves(sizeof(typename Tensor::ActualT) / 2, part[0], part[1]);
    }

    template <typename Tensor>
    void put(Tensor& pair) {
        reg::split_halves(sizeof(typename Tensor::ActualT) / 2, part[0], part[1]);
        pair.reg[0] = part[0];
        pair.reg[1] = part[1];
    }

    Register part[2];
};

/// Calls `run(dst, mask, sources...)` on whole registers: once, or for each half of a pair.
template <typename Run, typename Dst, typename... Sources>
void on_registers(Run run, Dst& dst, const Predicate& mask, const Sources&... sources) {
    if constexpr (Dst::REG_NUM == 1) {
        run(dst.reg[0], mask, sources.reg[0]...);
    } else {
        Halves result(dst);
        for (int half = 0; half < 2; ++half)
            run(result.part[half], reg::half_of(mask, half == 1), Halves(sources).part[half]...);
        result.put(dst);
    }
}

template <typename Tensor>
auto& only_register(Tensor& tensor) {
    if constexpr (Tensor::REG_NUM != 1) report_unsupported("this call on a RegTraitNumTwo register");
    return tensor.reg[0];
}

}  // namespace asctune::api
