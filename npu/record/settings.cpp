#include "npu/record/settings.h"

#include <cstdlib>

namespace asctune::npu {
namespace {

std::string text_variable(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

uint32_t number_variable(const char* name) { return std::strtoul(text_variable(name).c_str(), nullptr, 10); }

}  // namespace

Settings Settings::from_environment() {
    return {.soc = text_variable("ASCTUNE_SOC"),
            .record_file = text_variable("ASCTUNE_RECORD"),
            .capture_dir = text_variable("ASCTUNE_CAPTURE"),
            .probe_dir = text_variable("ASCTUNE_PROBE"),
            .experiment_dir = text_variable("ASCTUNE_EXPERIMENT"),
            .timing_only = number_variable("ASCTUNE_TIMING_ONLY") != 0,
            .warm_l2 = number_variable("ASCTUNE_WARM_L2") != 0,
            .threads = number_variable("ASCTUNE_THREADS"),
            .spans_per_core = number_variable("ASCTUNE_SPANS"),
            .fresh_is_zero = number_variable("ASCTUNE_FRESH_IS_ZERO") != 0,
            .trace_non_finite = number_variable("ASCTUNE_TRACE_NON_FINITE") != 0};
}

std::map<std::string, std::string> Settings::to_environment() const {
    return {{"ASCTUNE_SOC", soc},
            {"ASCTUNE_RECORD", record_file},
            {"ASCTUNE_CAPTURE", capture_dir},
            {"ASCTUNE_PROBE", probe_dir},
            {"ASCTUNE_EXPERIMENT", experiment_dir},
            {"ASCTUNE_TIMING_ONLY", timing_only ? "1" : "0"},
            {"ASCTUNE_WARM_L2", warm_l2 ? "1" : "0"},
            {"ASCTUNE_THREADS", std::to_string(threads)},
            {"ASCTUNE_SPANS", std::to_string(spans_per_core)},
            {"ASCTUNE_FRESH_IS_ZERO", fresh_is_zero ? "1" : "0"},
            {"ASCTUNE_TRACE_NON_FINITE", trace_non_finite ? "1" : "0"}};
}

}  // namespace asctune::npu
