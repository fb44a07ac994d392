// y = scale * x + shift, where shift is optional. The definition, infershape and tiling are in one file, as msOpGen
// lays them out.
#include <algorithm>

#include "register/op_def_registry.h"
#include "scale_shift_tiling.h"
#include "tiling/platform/platform_ascendc.h"

namespace optiling {

constexpr uint32_t kTileLength = 512;
constexpr uint64_t kAlignment = 16;

static ge::graphStatus TilingFunc(gert::TilingContext* context) {
    const gert::Shape& shape = context->GetInputShape(0)->GetStorageShape();
    const gert::StorageShape* shift = context->GetOptionalInputShape(1);
    if (shift != nullptr && shift->GetStorageShape() != shape) return ge::GRAPH_FAILED;

    const uint64_t total = shape.GetShapeSize();
    const uint64_t cores = platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).GetCoreNumAiv();
    const uint64_t perCore =
        std::max<uint64_t>((total + cores * kAlignment - 1) / (cores * kAlignment), 1) * kAlignment;
    ScaleShiftTilingData tiling;
    tiling.set_total(total);
    tiling.set_perCore(perCore);
    tiling.set_tile(kTileLength);
    tiling.set_scale(*context->GetAttrs()->GetFloat(0));
    tiling.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
    context->GetRawTilingData()->SetDataSize(tiling.GetDataSize());
    context->SetBlockDim((total + perCore - 1) / perCore);
    context->SetTilingKey(shift == nullptr ? 1 : 2);
    return ge::GRAPH_SUCCESS;
}

}  // namespace optiling

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = *context->GetInputShape(0);
    return ge::GRAPH_SUCCESS;
}

class ScaleShift : public OpDef {
public:
    explicit ScaleShift(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).Format({ge::FORMAT_ND, ge::FORMAT_ND});
        Input("shift").ParamType(OPTIONAL).Follow("x");
        Output("y").ParamType(REQUIRED).Follow("x");
        Attr("scale").AttrType(OPTIONAL).Float(2);
        SetInferShape(InferShape);
        AICore().SetTiling(optiling::TilingFunc).AddConfig("ascend910b");
    }
};

OP_ADD(ScaleShift);

}  // namespace ops
