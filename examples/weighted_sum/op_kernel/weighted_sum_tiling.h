// What the host and the kernel share.
#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

constexpr uint32_t kMostTerms = 8;

struct WeightedSumTiling {
    uint64_t total;
    uint64_t perCore;
    uint32_t tile;
    uint32_t terms;
    float weights[kMostTerms];
};

ASCENDC_TPL_ARGS_DECL(WeightedSum, ASCENDC_TPL_DATATYPE_DECL(T, C_DT_FLOAT, C_DT_FLOAT16),
                      ASCENDC_TPL_BOOL_DECL(kIsAligned, 0, 1));
ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_DATATYPE_SEL(T, C_DT_FLOAT, C_DT_FLOAT16),
                                     ASCENDC_TPL_BOOL_SEL(kIsAligned, 0, 1)));
