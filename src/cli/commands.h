// The commands of asctune.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>

#include "src/cli/options.h"

namespace asctune {

inline constexpr int kExitFine = 0;
inline constexpr int kExitOperatorFailed = 1;
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitInterrupted = 130;

/// Fills `json` as it goes, so that there is a document even if it throws, and returns the exit status.
using CommandFunction = int(const Options& options, nlohmann::ordered_json& json);

/// How far a command goes, which decides the options that it takes.
enum class Reach : uint8_t { nothing, program, cases, search };

struct CommandSpec {
    const char* name;
    const char* operand;  ///< Null if it has none.
    Reach reach;
    const char* summary;
    CommandFunction* function;
};

std::span<const CommandSpec> commands();

CommandFunction command_run;
CommandFunction command_exec;
CommandFunction command_init;
CommandFunction command_doctor;
CommandFunction command_verify;
CommandFunction command_profile;
CommandFunction command_analyze;
CommandFunction command_tune;
CommandFunction command_confirm;
CommandFunction command_round;
CommandFunction command_score;
CommandFunction command_export;
CommandFunction command_mc2;
CommandFunction command_whitebox;
CommandFunction command_api;
CommandFunction command_shelf;
CommandFunction command_mcp;
CommandFunction command_work;

}  // namespace asctune
