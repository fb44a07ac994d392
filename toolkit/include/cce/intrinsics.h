// The raw CCE names of the vector core, which the vendor's compiler knows without any #include.
#pragma once

#include "cce/copies.h"
#include "cce/memory_compute.h"
#include "cce/register_compute.h"
#include "cce/register_memory.h"
#include "cce/scalar.h"

namespace __cce_simd = asctune::cce::names;
using namespace asctune::cce::names;
