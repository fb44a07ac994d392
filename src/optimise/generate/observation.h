// What one case's main launch did on made-up data, and what the host's quantities were at that moment.
#pragma once

#include "src/evaluate/evaluator.h"
#include "src/optimise/equivalence/launch_values.h"

namespace asctune {

struct Tensor {
    uint32_t buffer = 0;
    DType type = DType::other;
    uint64_t elements = 0;
};

/// Outputs at npu::sample_position(0), (1), ...
struct Samples {
    int32_t exponent = 0;
    std::vector<double> values;
};

struct Observation {
    const Case* test_case = nullptr;
    npu::ProbeRequest request;
    std::vector<Tensor> inputs;
    std::vector<Tensor> outputs;
    std::vector<uint32_t> settings;  ///< The allocations that it reads, but that are no tensors, such as its tiling.

    LaunchValues notes;
    std::vector<npu::FlowStep> flow;
    std::map<uint32_t, std::vector<Samples>> samples;  ///< For each output, from each probe so far.

    /// An input's element in the probe with this exponent.
    [[nodiscard]] static double element(const Tensor& input, uint64_t index, int32_t exponent) {
        return npu::probe_value(npu::probe_level(input.buffer, index), input.type, exponent);
    }
};

/// The tensors of the first launch of `kernel` in a result, not yet probed. Nothing if there is no such launch.
std::optional<Observation> observation_of(const Case& test_case, const CaseResult& result, const std::string& kernel);

/// Probes a candidate once more. Returns why that failed, or nothing.
std::string probe(Observation& observation, int32_t exponent, const Candidate& candidate, Evaluator& evaluator);

/// Their mean relative difference. Nothing if one differs by more than computing in `type` explains.
std::optional<double> deviation(std::span<const double> got, const std::function<double(size_t)>& expected, DType type);

}  // namespace asctune
