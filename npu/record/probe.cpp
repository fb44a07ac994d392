#include "npu/record/probe.h"

#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>

namespace asctune::npu {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeRequest, launch, exponent, inputs)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FlowStep, kind, code, type, target, sources, buffer, offset, bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProbeReply, samples, flow)

double probe_value(uint32_t level, DType type, int32_t exponent) {
    switch (type) {
        case DType::boolean: return level % 2;
        case DType::f16:
        case DType::bf16:
        case DType::f32: return std::ldexp((level % 2 == 0 ? 1 : -1) * (16.0 + (level >> 1)), exponent - 6);
        case DType::i8:
        case DType::i16:
        case DType::i32:
        case DType::i64: return level % 101 - 50.0;
        default: return level % 101;
    }
}

uint64_t sample_position(uint64_t sample, uint64_t count) {
    const uint64_t turn = sample / 4 % count;
    if (sample % 4 < 2) return sample % 4 == 0 ? turn : count - 1 - turn;
    return (sample * 0x9e3779b97f4a7c15 >> 16) % count;
}

void write_probe_request(const std::filesystem::path& folder, const ProbeRequest& request) {
    std::ofstream(folder / "request.json") << nlohmann::json(request);
}

ProbeRequest read_probe_request(const std::filesystem::path& folder) {
    return nlohmann::json::parse(std::ifstream(folder / "request.json"));
}

void write_probe_reply(const std::filesystem::path& folder, const ProbeReply& reply) {
    std::ofstream(folder / "reply.json") << nlohmann::json(reply);
}

ProbeReply read_probe_reply(const std::filesystem::path& folder) {
    const auto json = nlohmann::json::parse(std::ifstream(folder / "reply.json"), nullptr, false);
    return json.is_discarded() ? ProbeReply{} : json.get<ProbeReply>();
}

}  // namespace asctune::npu
