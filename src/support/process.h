// Child processes with a time limit. No shell sees their arguments.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "src/support/files.h"
#include "src/support/text.h"

namespace asctune {

using Environment = std::map<std::string, std::string>;

struct Command {
    Strings arguments;
    fs::path folder;            ///< Empty: ours.
    Environment environment;    ///< On top of ours.
    double timeout_s = 0;       ///< 0: no limit.
    bool pass_through = false;  ///< Share our terminal, where otherwise the output is captured.
    /// Called often, with the output that is new. If it returns false, the command is asked to end.
    std::function<bool(const std::string&)> watch;
};

struct Exit {
    int code = 0;  ///< 128 plus the signal for a crash, and 127 for a program that did not start.
    int signal = 0;
    bool timed_out = false;
    double seconds = 0;
    std::string output;  ///< Both streams. The middle of a long output is left out.

    [[nodiscard]] bool ok() const { return code == 0; }
    /// "exited with status 3", "crashed (Segmentation fault)", ..., and then the output.
    [[nodiscard]] std::string describe() const;
};

/// Ends the command and all that it started on a timeout, and on Ctrl-C, which throws Interrupted.
Exit run_command(const Command& command);
std::optional<fs::path> find_program(const std::string& name, const Environment& environment = {});

}  // namespace asctune
