#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

struct RealPartTiling {
    uint32_t count;
};

// The definition has no bfloat16.
ASCENDC_TPL_ARGS_DECL(RealPart, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_BF16, ASCENDC_TPL_OUTPUT(0)),
                      ASCENDC_TPL_UINT_DECL(kMode, 2, ASCENDC_TPL_UI_LIST, 0, 1, 2));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_BF16),
                                     ASCENDC_TPL_UINT_SEL(kMode, ASCENDC_TPL_UI_LIST, 0, 1, 2)));
