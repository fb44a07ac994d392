// Runs `tune` for a benchmark.
#pragma once

#include <nlohmann/json.hpp>

#include "src/support/process.h"

namespace asctune {

/// The project's tune.json. A failure ends the benchmark.
inline nlohmann::json tuned(const fs::path& project) {
    const ScratchFolder out;
    const Exit exit =
        run_command({.arguments = {ASCTUNE_PROGRAM, "tune", project, "--on", "virtual", "--out", out.path()}});
    if (!exit.ok()) {
        fmt::print(stderr, "asctune {}\n", exit.describe());
        std::exit(EXIT_FAILURE);
    }
    return nlohmann::json::parse(read_file(out.path() / "tune.json"));
}

}  // namespace asctune
