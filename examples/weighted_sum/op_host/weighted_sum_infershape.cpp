#include "log/log.h"
#include "register/op_impl_registry.h"

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    const gert::Shape& first = *context->GetDynamicInputShape(0, 0);
    for (size_t index = 1; index < context->GetIrInputInstanceInfo(0)->GetInstanceNum(); ++index) {
        OP_CHECK_IF(*context->GetDynamicInputShape(0, index) != first,
                    OP_LOGE(context, "term %zu has another shape", index), return ge::GRAPH_FAILED);
    }
    *context->GetOutputShape(0) = first;
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(WeightedSum).InferShape(InferShape);

}  // namespace ops
