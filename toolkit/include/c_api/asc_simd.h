// The C API. Its calls are other spellings of the CCE names, or of the instructions behind them.
#pragma once

#include "c_api/conversions.h"
#include "c_api/copies.h"
#include "c_api/cube_compute.h"
#include "c_api/cube_loads.h"
#include "c_api/memory_compute.h"
#include "c_api/register_compute.h"
#include "c_api/register_memory.h"
#include "c_api/scalar.h"
