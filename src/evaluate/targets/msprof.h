// The output of `msprof`, `msprof op` and the PyTorch profiler.
#pragma once

#include "src/evaluate/targets/launch.h"
#include "src/support/files.h"

namespace asctune {

struct Profile {
    std::vector<Launch> launches;
    std::vector<fs::path> files;  ///< Those that were read.
    bool modelled = false;        ///< Written by the stand-in profiler, and so not measured.
};

[[nodiscard]] bool holds_profile(const fs::path& folder);

/// `path` is a capture's folder, at any level, or one of its CSV files.
/// Throws InputError, with the cause, for a file that is cut short or is not a table of kernels.
Profile read_profile(const fs::path& path);

}  // namespace asctune
