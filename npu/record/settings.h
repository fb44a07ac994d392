// How the workbench tells a user's program to run. Settings travel as environment variables.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace asctune::npu {

/// Exit status of a timing-only run in which a skipped result reached a scalar or an address: run it in full.
inline constexpr int kExitNeedsFullRun = 113;

/// What device memory holds until it is written. It is huge in every float type, but finite: a NaN would pass a
/// program's own `fabs(a - b) > tolerance`.
inline constexpr uint8_t kFreshByte = 0x7a;

struct Settings {
    std::string soc;                ///< A chip's name or the path of a chip file. Empty: the default for the program.
    std::string record_file;        ///< Launches and findings are appended here. Empty: findings go to stderr.
    std::string capture_dir;        ///< If set, each buffer that the program copies back is saved here.
    std::string probe_dir;          ///< If set, it holds a ProbeRequest, and takes the reply.
    std::string experiment_dir;     ///< If set, it holds an Experiment, and takes what a surveyed program reports.
    bool timing_only = false;       ///< Skip the arithmetic and large copies. Outputs are then meaningless.
    bool warm_l2 = false;           ///< Time each launch as if it had just run. By default L2 starts flushed.
    uint32_t threads = 0;           ///< 0: one for each processor. Results do not depend on it.
    uint32_t spans_per_core = 0;    ///< How many of each core's first spans to keep for a timeline.
    bool fresh_is_zero = false;     ///< In place of kFreshByte, to see whether a result depends on it.
    bool trace_non_finite = false;  ///< Warn of the first call that makes a NaN or an infinity from finite inputs.

    [[nodiscard]] uint8_t fresh_byte() const { return fresh_is_zero ? 0 : kFreshByte; }
    static Settings from_environment();
    [[nodiscard]] std::map<std::string, std::string> to_environment() const;
};

}  // namespace asctune::npu
