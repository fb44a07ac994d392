#include "src/optimise/rewrites/common/basic_calls.h"

namespace asctune {
namespace {

/// What the vendor allows without a TPipe, under old names and new. Other calls take events or memory from one.
constexpr auto kAllowed =
    "Abs Add AddRelu AddReluCast Adds And Axpy BlockReduceMax BlockReduceMin BlockReduceSum Brcb Cast CastDeq "
    "CastDequant Compare CompareScalar Compares Copy CountLeadingZero CrossCoreSetFlag CrossCoreWaitFlag "
    "DataCacheCleanAndInvalid DataCachePreload DataCopy DataCopyPad DataSyncBarrier DisableDmaAtomic Div Duplicate Exp "
    "FusedMulAdd Gather GatherMask Gatherb GetBlockIdx GetBlockNum GetCmpMask GetDataBlockSizeInBytes GetSubBlockIdx "
    "GetSubBlockNum GetTaskRatio GetTPipePtr GetUserWorkspace InitSocState LeakyRelu Ln Max Maxs Min Mins MrgSort Mul "
    "MulAddDst MulAddRelu MulCast Muls Not Or PairReduceSum PipeBarrier Reciprocal ReduceDataBlock ReducePairElem "
    "ReduceRepeat Relu ResetMask Rsqrt SetAtomicAdd SetAtomicMax SetAtomicMin SetAtomicNone SetCmpMask "
    "SetDeqScale SetFlag SetMaskCount SetMaskNorm SetPadValue SetSysWorkspace SetVectorMask ShiftLeft ShiftRight "
    "Sort32 Sqrt Sub SubRelu SubReluCast ToBfloat16 ToFloat Transpose WaitFlag WholeReduceMax WholeReduceMin "
    "WholeReduceSum AlignUp CeilDivision DivCeil GetVecLen";
constexpr auto kAlsoOn3510 =
    "AbsSub Ands CreateVecIndex DeInterleave Divs FusedExpSub Interleave Mull MulsCast Neg Ors Prelu Scatter Subs "
    "SyncAll Truncate VF_CALL";

}  // namespace

bool is_basic_call(const Node& call, npu::Arch arch) {
    static const Strings kEverywhere = words_in(kAllowed);
    static const Strings kNewer = words_in(kAlsoOn3510);
    const bool is_api = !call.name.empty() && std::isupper(call.name.front()) != 0 && call.object() == nullptr;
    if (!is_api || contains(call[0].text, "Reg::") || contains(call[0].text, "MicroAPI::")) return true;
    // With more template arguments or a buffer for scratch, this name is a high-level call.
    if (call.name == "Exp" && (contains(call[0].text, ",") || call.arguments().size() == 4)) return false;
    // The vendor lists it for dav-3510 alone, and not in the form without a mask.
    if (call.name == "Select") return arch == npu::Arch::dav3510 && call.arguments().size() >= 6;
    // With tensors, this name is a high-level call.
    if (call.name == "Ceil") return call.arguments().size() == 2 && !contains(call[1].type, "Tensor");
    return std::ranges::count(kEverywhere, call.name) > 0 ||
           (arch == npu::Arch::dav3510 && std::ranges::count(kNewer, call.name) > 0);
}

}  // namespace asctune
