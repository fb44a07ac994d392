// Where programs are built for and run: the virtual NPU or a card. Nothing above this knows which.
#pragma once

#include <memory>

#include "npu/chips/chip.h"
#include "src/evaluate/targets/launch.h"
#include "src/support/process.h"

namespace asctune {

enum class TimeSource : uint8_t { model, board, command, simulator };
std::string_view name_of(TimeSource source);

enum class Mode : uint8_t {
    timing,  ///< Only the times count. The outputs may be meaningless.
    full,
    detail  ///< Also what explains the times: a timeline, or the time of each core.
};

struct RunRequest {
    Command command;
    Mode mode = Mode::full;
    fs::path folder;             ///< For the target's own files.
    bool capture = false;        ///< Keep the buffers that the program copies back, if the target can.
    fs::path probe;              ///< The folder of a ProbeRequest, which only the virtual NPU takes.
    fs::path experiment;         ///< The same for an Experiment.
    bool fresh_is_zero = false;  ///< See npu::Settings.
    bool trace_non_finite = false;
};

struct Execution {
    Exit exit;
    TimeSource source = TimeSource::model;
    std::vector<Launch> launches;
    std::vector<npu::Finding> findings;
    std::vector<npu::Finding> warnings;
    std::vector<npu::Capture> captures;
    std::vector<npu::Finding> unwritten;             ///< See npu::RunRecord.
    std::map<std::string, std::string> raw_profile;  ///< The profiler's own files, by name.
};

class Target {
public:
    virtual ~Target() = default;

    /// What builds and runs need, on top of our environment.
    [[nodiscard]] virtual const Environment& environment() const = 0;
    /// Everything of the target that decides a result. Empty if results are measured: those are never cached.
    [[nodiscard]] virtual std::string identity() const = 0;
    /// The state of L2 when a launch starts.
    [[nodiscard]] virtual Phrase cache_state() const = 0;
    /// May be called from several threads.
    virtual Execution run(const RunRequest& request) = 0;

    [[nodiscard]] bool measures() const { return identity().empty(); }
};

struct VirtualOptions {
    std::string soc;  ///< Empty: the default for the program.
    bool warm_l2 = false;
    uint32_t threads = 0;
    uint32_t spans_per_core = 0;
};

std::unique_ptr<Target> make_virtual_target(const VirtualOptions& options);
/// Uses the toolkit at ASCEND_HOME_PATH. Throws InputError if it or its profiler is missing.
std::unique_ptr<Target> make_board_target();
/// Adds no toolkit and no profiler. The times come from the project's time command or dumps.
std::unique_ptr<Target> make_own_target();
[[nodiscard]] bool has_card();

}  // namespace asctune
