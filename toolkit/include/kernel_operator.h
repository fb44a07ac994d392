// The Ascend C kernel API. Every call is a thin spelling of the instruction core that npu/abi declares.
#pragma once

#include "ascendc/copy_reshaping.h"
#include "ascendc/debug.h"
#include "ascendc/initialize.h"
#include "ascendc/pipe.h"
#include "ascendc/reg/arithmetic.h"
#include "ascendc/reg/lanes.h"
#include "ascendc/reg/masks.h"
#include "ascendc/reg/memory.h"
#include "ascendc/scalar.h"
#include "ascendc/vector/cast.h"
#include "ascendc/vector/compare.h"
#include "ascendc/vector/reduce.h"
#include "ascendc/vector/sort.h"
