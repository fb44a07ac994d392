// Running one launch on made-up data, to learn what a kernel computes. Both sides can work out every input, so only
// a sample of each output travels back.
#pragma once

#include <filesystem>

#include "npu/record/record.h"

namespace asctune::npu {

struct ProbeRequest {
    uint32_t launch = 0;               ///< Counted from 0. The program ends after it.
    int32_t exponent = 0;              ///< Floats are 0.25 to 2.25 times 2 to this power, of either sign.
    std::map<uint32_t, DType> inputs;  ///< The allocations to overwrite first.
};

/// One instruction of the first core. A place is "u" and a UB offset, "r" and a register, or "#" and a number.
struct FlowStep {
    enum class Kind : uint8_t { copy_in, copy_out, compute, compare, select };

    Kind kind = Kind::compute;
    uint8_t code = 0;  ///< An Op or a Comparison.
    DType type = DType::other;
    std::string target;
    std::vector<std::string> sources;  ///< Those of `select` start with the mask. `compute` ends with the old target.
    uint32_t buffer = 0;               ///< These three are the other end of a copy.
    int64_t offset = 0;
    int64_t bytes = 0;
};

struct ProbeReply {
    /// The bits of each output's elements at sample_position(0), (1), ...
    std::map<uint32_t, std::vector<uint64_t>> samples;
    std::vector<FlowStep> flow;
};

inline constexpr uint32_t kProbeLevels = 256;
inline constexpr uint64_t kProbeSamples = 512;

/// Which of the levels an input's element has.
constexpr uint32_t probe_level(uint32_t buffer, uint64_t index) {
    const uint64_t mixed = (index + (uint64_t{buffer + 1} << 40)) * 0x9e3779b97f4a7c15;
    return (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93 >> 56;
}
/// Every type holds its levels exactly.
double probe_value(uint32_t level, DType type, int32_t exponent);
/// Takes turns at the start, at the end and anywhere.
uint64_t sample_position(uint64_t sample, uint64_t count);

void write_probe_request(const std::filesystem::path& folder, const ProbeRequest& request);
ProbeRequest read_probe_request(const std::filesystem::path& folder);
void write_probe_reply(const std::filesystem::path& folder, const ProbeReply& reply);
/// Empty if the launch never came, or failed.
ProbeReply read_probe_reply(const std::filesystem::path& folder);

}  // namespace asctune::npu
