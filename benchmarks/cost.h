// What a command costs, with all the processes that it starts.
#pragma once

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>

#include "src/support/process.h"

namespace asctune {

struct Cost {
    double seconds = 0;
    double cpu_seconds = 0;
    int64_t peak_mb = 0;  ///< Of the largest process.
};

/// Runs it in `folder`, with a cache of its own there. A failure ends the benchmark.
inline Cost cost_of(const Strings& arguments, const fs::path& folder) {
    std::fflush(stdout);
    const auto start = std::chrono::steady_clock::now();
    // The kernel keeps one peak for all of a process's children, so each command gets a parent of its own.
    const pid_t parent = fork();
    if (parent == 0) {
        const Exit exit = run_command(
            {.arguments = arguments, .folder = folder, .environment = {{"ASCTUNE_CACHE_DIR", folder / "cache"}}});
        if (!exit.ok()) fmt::print(stderr, "{} {}\n", join(arguments, " "), exit.describe());
        _exit(exit.code);
    }
    int status = 0;
    rusage usage{};
    if (wait4(parent, &status, 0, &usage) != parent || status != 0) throw std::runtime_error("a command failed");
    const auto seconds = [](timeval time) {
        return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
    };
    return {std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(),
            seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss / 1024};
}

}  // namespace asctune
