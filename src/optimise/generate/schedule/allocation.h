// Sharing UB between values that are not needed at the same time.
#pragma once

#include "npu/chips/chip.h"
#include "src/optimise/generate/schedule/tile_program.h"

namespace asctune::generator {

/// Hands out the lowest free number. It serves for buffers and for registers.
class Pool {
public:
    size_t take();
    void give_back(size_t number) { free_.insert(number); }
    [[nodiscard]] size_t size() const { return size_; }

private:
    std::set<size_t> free_;
    size_t size_ = 0;
};

/// Numbers the buffers, and marks those as `kept` that one pass leaves for another.
void allocate_buffers(TileProgram& program, npu::Arch arch);

/// The most elements for which a tile's buffers fit in UB, with as few slots as can work.
int64_t most_elements(const TileProgram& program, const Graph& graph, const npu::Chip& chip);

/// What the vendor's `Select` overwrites at the end of UB.
uint32_t reserved_bytes(const TileProgram& program, npu::Arch arch);

}  // namespace asctune::generator
