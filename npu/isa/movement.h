// Moves elements within UB, with their state. Everything is read before anything is written, so the sides may overlap.
#pragma once

#include "npu/exec/instruction.h"
#include "npu/isa/strided_copy.h"

namespace asctune::npu {

struct Movement {
    Ref dst;
    Ref src;
    uint32_t size = 1;  ///< The bytes of an element.
    uint32_t alignment = kBlockBytes;
};

/// The byte offsets of the elements on each side. A side without a list has them one after another.
struct OffsetLists {
    std::span<const uint32_t> to;
    std::span<const uint32_t> from;
};

/// These check the span that each side covers, and return the UB offset at which that of the destination ends.
int64_t move_listed(Instruction& instruction, const Movement& movement, const OffsetLists& lists);
int64_t move_along(Instruction& instruction, const Movement& movement, std::span<const MoveAxis> axes,
                   int64_t first_source = 0);

/// For an instruction that has checked its operands itself. The lists hold offsets in UB.
void move_in_ub(Core& core, uint32_t size, const OffsetLists& lists);

}  // namespace asctune::npu
