// A kernel that works on tiles in UB. Its flags are those of two rings of slots, one for each direction of the copies.
#pragma once

#include "src/optimise/generate/print/names.h"
#include "src/optimise/generate/schedule/tile_program.h"

namespace asctune::generator {

KernelCode tile_kernel(const TileProgram& program, const Graph& graph, npu::Arch arch);

}  // namespace asctune::generator
