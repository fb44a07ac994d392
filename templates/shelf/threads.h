// From asctune's shelf (Apache-2.0): kernels whose SIMT threads each compute elements by themselves, for dav-3510.
#pragma once

#include "common.h"
#include "simt_api/asc_simt.h"

#define ASCTUNE_SHELF_FUNCTION __simt_callee__ inline

namespace asctune_shelf {
namespace element {

constexpr uint32_t kThreads = 1024;
constexpr uint32_t kGrain = 32;  // A warp.

ASCTUNE_SHELF_FUNCTION float FromBfloat(bfloat16_t value) { return __bfloat162float(value); }
ASCTUNE_SHELF_FUNCTION bfloat16_t ToBfloat(float value) { return __float2bfloat16_rn(value); }
ASCTUNE_SHELF_FUNCTION float Abs(float x) { return fabsf(x); }
ASCTUNE_SHELF_FUNCTION float Exp(float x) { return expf(x); }
ASCTUNE_SHELF_FUNCTION float Ln(float x) { return logf(x); }
ASCTUNE_SHELF_FUNCTION float Sqrt(float x) { return sqrtf(x); }
ASCTUNE_SHELF_FUNCTION float Floor(float x) { return floorf(x); }
ASCTUNE_SHELF_FUNCTION float Rint(float x) { return rintf(x); }

#include "elements.h"

}  // namespace element
}  // namespace asctune_shelf

#undef ASCTUNE_SHELF_FUNCTION
