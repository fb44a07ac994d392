#pragma once

#include "register/tilingdata_base.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(ScaleShiftTilingData)
TILING_DATA_FIELD_DEF(uint64_t, total)
TILING_DATA_FIELD_DEF(uint64_t, perCore)
TILING_DATA_FIELD_DEF(uint32_t, tile)
TILING_DATA_FIELD_DEF(float, scale)
END_TILING_DATA_DEF;

REGISTER_TILING_DATA_CLASS(ScaleShift, ScaleShiftTilingData)

}  // namespace optiling
