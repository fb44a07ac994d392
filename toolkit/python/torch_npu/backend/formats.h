// FRACTAL_NZ, the order in which the cube core takes a matrix: columns of tiles, each tile of 16 rows.
#pragma once

#include "framework/hosting.h"
#include "memory.h"

namespace asctune::pytorch {

[[nodiscard]] bool is_tiled(const at::Tensor& tensor);

/// Each copies between the bytes of a tiled storage and the same elements in their plain order, all on the host.
void untile(const Layout& layout, void* tiles, void* plain);
void tile(const Layout& layout, void* plain, void* tiles);

/// The bytes of the tiles that are no padding.
std::vector<framework::Runs> runs_in_tiles(const Layout& layout);

}  // namespace asctune::pytorch
