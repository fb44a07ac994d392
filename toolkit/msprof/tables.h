// Launches in the layout of the vendor's profiler. Every table has a last column, "Modelled By", that real ones lack.
#pragma once

#include <filesystem>
#include <span>

#include "npu/record/record.h"

namespace asctune::msprof {

/// As `msprof` does: PROF_*/mindstudio_profiler_output/op_summary_*.csv, with a row for each launch.
void write_summary(const std::filesystem::path& output, std::span<const npu::LaunchRecord> all);

/// As `msprof op` does: OPPROF_*/OpBasicInfo.csv and PipeUtilization.csv, under <kernel>/<index>/ if there are several.
void write_kernels(const std::filesystem::path& output, std::span<const npu::LaunchRecord> launches);

}  // namespace asctune::msprof
