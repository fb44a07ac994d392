// The least time in which a chip moves a kernel's bytes.
#pragma once

#include <algorithm>

#include "npu/chips/chip.h"

namespace asctune::npu {

/// Each byte moves once, at the speed of the memory that has to move it.
inline double memory_floor_us(const Chip& chip, double bytes_read, double bytes_written, bool warm_l2) {
    const double cached = static_cast<double>(chip.l2_bytes) * chip.l2_usable_share;
    // Written data may still be in L2 when the kernel ends.
    const double hbm_ns = std::max(0.0, bytes_read - (warm_l2 ? cached : 0)) / chip.hbm_read_gb_per_s +
                          std::max(0.0, bytes_written - cached) / chip.hbm_write_gb_per_s;
    return std::max(hbm_ns, (bytes_read + bytes_written) / chip.l2_gb_per_s) / 1000;
}

}  // namespace asctune::npu
