#include "npu/checks/dropped_tail.h"

#include <fmt/core.h>

namespace asctune::npu {

Finding dropped_block_finding(const char* call, uint64_t asked, const Site* site) {
    return {.kind = FindingKind::misaligned,
            .where = Location::of(site),
            .message = fmt::format(
                "{} is asked for {} bytes, which is not a whole number of 32-byte blocks; the card moves only {}", call,
                asked, asked / kBlockBytes * kBlockBytes),
            .fix = "use DataCopyPad, which takes a length in bytes"};
}

bool DroppedTail::has_arrived() const {
    return allocation->written.contains(offset, bytes) &&
           std::equal(data.begin(), data.begin() + bytes, allocation->memory.data() + offset);
}

}  // namespace asctune::npu
