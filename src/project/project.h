// A user's operator: its files, its configuration, its cases and the chip that it is for.
#pragma once

#include <functional>

#include "npu/chips/chip.h"
#include "src/project/config.h"
#include "src/project/snapshot.h"

namespace asctune {

class OutputChecker;

struct Project {
    Snapshot snapshot;
    Config config;
    npu::Chip chip;
    fs::path cases_file;  ///< Empty for a program that takes no cases.
    std::vector<Case> cases;
    /// For tuning a registered operator: calls that take its tiling code down each of its paths.
    std::function<std::vector<Case>()> suggest;
    std::string task_key;  ///< Changes with the CANN-Bench task that judges it, if one does.
    std::shared_ptr<OutputChecker>
        output_checker;  ///< That task's golden function. It replaces the project's reference.

    bool is_registered = false;  ///< An operator for the framework, with no program of its own.

    /// Every text of the configuration that can hold placeholders.
    [[nodiscard]] Strings templates() const;
    /// Whether a case's shape reaches the program, so that other shapes can be tried.
    [[nodiscard]] bool takes_shapes() const;
    /// Whether the program reads the seeded inputs, rather than making its own.
    [[nodiscard]] bool takes_our_inputs() const;
    [[nodiscard]] bool builds_per_case() const;
    /// The same for cases that run the same build.
    [[nodiscard]] std::string build_key(const Case& test_case) const;
};

/// Without an asctune.toml, the configuration is the one that `init` would write. The project has no cases yet.
Project load_project(const fs::path& folder, const std::string& soc, const fs::path& cases_file);

/// Reads the cases, and checks that each one fills the placeholders.
void load_cases(Project& project);
/// The same, for cases that were read elsewhere.
void set_cases(Project& project, std::vector<Case> cases);

/// The types that the case declares, or else check.output_dtypes for it. The last one repeats.
std::vector<DType> stated_output_dtypes(const CheckConfig& check, const Case& test_case);

/// The chip named by `soc`, or else the default for `arch`, which may be empty too.
npu::Chip choose_chip(const std::string& soc, const std::string& arch);

}  // namespace asctune
