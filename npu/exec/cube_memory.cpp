#include "npu/exec/cube_memory.h"

#include <utility>

namespace asctune::npu {

void CubeMemory::note_written(int64_t end) {
    const Space space = local_space(end);
    int64_t& written = written_[static_cast<size_t>(space)];
    written = std::max(written, round_up<int64_t>(end - base_of(space), kBlockBytes));
}

void CubeMemory::clear(int64_t index, int64_t bytes) {
    std::memset(at(index), 0, bytes);
    shadow.undefine(index, bytes, nullptr);
}

void CubeMemory::reset() {
    for (const Space operand : {Space::l0a, Space::l0b}) {
        if (written_[static_cast<size_t>(operand)] > 0) clear(companion_of(base_of(operand), 1), kCompanionBytes);
    }
    for (size_t space = 0; space < kSpaceCount; ++space) clear(start_of(space), std::exchange(written_[space], 0));
    units.clear();
}

}  // namespace asctune::npu
