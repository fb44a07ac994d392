#include "op_kernel/real_part_key.h"
#include "register/op_def_registry.h"

namespace ops {

static ge::graphStatus Tile(gert::TilingContext* context) {
    const int64_t count = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (count > 512) return ge::GRAPH_FAILED;
    const bool is_image = context->GetInputDesc(0)->GetOriginFormat() == ge::FORMAT_NCHW;
    context->GetTilingData<RealPartTiling>()->count = count;
    uint32_t mode = context->GetInputShape(1)->GetStorageShape().GetShapeSize() == 1 ? 0 : 2;
    if (std::isinf(*context->GetAttrs()->GetFloat(0))) mode = 1;
    if (mode == 2 && !is_image) return ge::GRAPH_FAILED;
    context->SetBlockDim(1);
    return ASCENDC_TPL_SEL_PARAM(context, C_DT_FLOAT, mode);
}

class RealPart : public OpDef {
public:
    explicit RealPart(const char* name) : OpDef(name) {
        Input("x").DataType({ge::DT_COMPLEX64});
        Input("unused").DataType({ge::DT_FLOAT}).Scalar();
        Output("y").DataType({ge::DT_FLOAT});
        Output("z").Follow("x");
        Attr("order").AttrType(OPTIONAL).Float(2);
        AICore().SetTiling(Tile).AddConfig("ascend910b");
    }
};

OP_ADD(RealPart);

}  // namespace ops
