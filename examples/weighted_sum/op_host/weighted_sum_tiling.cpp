#include "../op_kernel/weighted_sum_tiling.h"

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "util/math_util.h"
#include "util/platform_util.h"

namespace optiling {

constexpr uint32_t kTileLength = 4096;
constexpr uint64_t kLeastPerCore = 1024;
constexpr uint64_t kAlignment = 16;
constexpr int32_t kLargestWeight = 2048;  // Up to here, a half holds every integer.

static ge::graphStatus Tiling(gert::TilingContext* context) {
    const size_t terms = context->GetIrInputInstanceInfo(0)->GetInstanceNum();
    const gert::Tensor* weights = context->GetRequiredInputTensor(1);
    OP_CHECK_IF(terms > kMostTerms, OP_LOGE(context, "%zu terms are too many", terms), return ge::GRAPH_FAILED);
    OP_CHECK_IF(weights->GetStorageShape() != gert::Shape{static_cast<int64_t>(terms)},
                OP_LOGE(context, "each term needs one weight"), return ge::GRAPH_FAILED);

    auto* plan = context->GetTilingData<WeightedSumTiling>();
    for (size_t index = 0; index < terms; ++index) {
        const int32_t weight = weights->GetData<int32_t>()[index];
        OP_CHECK_IF(weight < 1 || weight > kLargestWeight, OP_LOGE(context, "the weight %d is out of range", weight),
                    return ge::GRAPH_FAILED);
        plan->weights[index] = static_cast<float>(weight);
    }
    plan->terms = terms;
    plan->tile = kTileLength;
    plan->total = context->GetOutputShape(0)->GetStorageShape().GetShapeSize();
    plan->perCore =
        Ops::Base::CeilAlign(Ops::Base::CeilDiv(plan->total, Ops::Base::GetAivCoreNum(context)), kAlignment);
    if (plan->perCore < kLeastPerCore) plan->perCore = kLeastPerCore;
    context->SetBlockDim(Ops::Base::CeilDiv(plan->total, plan->perCore));
    ASCENDC_TPL_SEL_PARAM(context, context->GetInputDesc(0)->GetDataType(), plan->total % kAlignment == 0);
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(WeightedSum).Tiling(Tiling).TilingInputsDataDependency({1});

}  // namespace optiling
