// y = weights[0] * x[0] + weights[1] * x[1] + ..., in float. x is a tensor list, and weights a const input.
#include "register/op_def_registry.h"

namespace ops {

class WeightedSum : public OpDef {
public:
    explicit WeightedSum(const char* name) : OpDef(name) {
        Input("x").ParamType(DYNAMIC).DataType({ge::DT_FLOAT, ge::DT_FLOAT16}).FormatList({ge::FORMAT_ND});
        Input("weights")
            .ParamType(REQUIRED)
            .DataTypeList({ge::DT_INT32})
            .FormatList({ge::FORMAT_ND})
            .ValueDepend(REQUIRED);
        Output("y").ParamType(REQUIRED).DataTypeList({ge::DT_FLOAT}).FormatList({ge::FORMAT_ND});
        AICore().AddConfig("ascend910b").AddConfig("ascend950");
    }
};

OP_ADD(WeightedSum);

}  // namespace ops
