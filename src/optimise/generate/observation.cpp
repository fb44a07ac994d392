#include "src/optimise/generate/observation.h"

#include "src/project/cases/elements.h"

namespace asctune {

std::optional<Observation> observation_of(const Case& test_case, const CaseResult& result, const std::string& kernel) {
    const auto stem = [](const std::string& name) { return name.substr(0, name.find('<')); };
    const auto launch =
        std::ranges::find(result.launches, stem(kernel), [&](const Launch& each) { return stem(each.kernel); });
    if (launch == result.launches.end()) return std::nullopt;
    Observation observation{&test_case, {.launch = static_cast<uint32_t>(launch - result.launches.begin())}};
    uint64_t most_written = 0;
    for (const npu::BufferUse& use : launch->buffers) {
        if (use.bytes_written == 0) continue;
        observation.outputs.push_back({use.index, use.written_as, use.bytes_written / npu::size_of(use.written_as)});
        most_written = std::max(most_written, observation.outputs.back().elements);
    }
    for (const npu::BufferUse& use : launch->buffers) {
        const Tensor input{use.index, use.read_as, use.bytes_read / npu::size_of(use.read_as)};
        const bool is_listed = std::ranges::any_of(test_case.inputs, [&](const TensorSpec& spec) {
            return spec.dtype == input.type && std::cmp_equal(spec.elements(), input.elements);
        });
        // A few integers more likely steer the kernel than are its data.
        const bool is_data =
            is_float(input.type) || is_listed || (input.type <= DType::boolean && input.elements == most_written);
        if (use.bytes_read > 0 && is_data) {
            observation.inputs.push_back(input);
            observation.request.inputs[use.index] = input.type;
        }
        if (use.bytes_read == 0 || is_data) continue;
        // Scalar code reads indices without naming a type. They keep the case's values, as others might lead astray.
        const auto indices = std::ranges::find_if(test_case.inputs, [&](const TensorSpec& spec) {
            return !is_float(spec.dtype) && std::cmp_equal(spec.bytes(), use.bytes_read);
        });
        if (indices == test_case.inputs.end()) {
            observation.settings.push_back(use.index);
        } else {
            observation.inputs.push_back({use.index, indices->dtype, static_cast<uint64_t>(indices->elements())});
        }
    }
    return observation;
}

std::string probe(Observation& observation, int32_t exponent, const Candidate& candidate, Evaluator& evaluator) {
    observation.request.exponent = exponent;
    ProbeResult result = evaluator.probe(candidate, *observation.test_case, observation.request);
    for (const Tensor& output : observation.outputs) {
        if (!result.reply.samples.contains(output.buffer))
            return result.error.empty() ? "the kernel fails on made-up data" : result.error;
        Samples samples{exponent};
        for (const uint64_t& bits : result.reply.samples.at(output.buffer))
            widen(output.type, std::as_bytes(std::span(&bits, 1)).data(), {&samples.values.emplace_back(), 1});
        observation.samples[output.buffer].push_back(std::move(samples));
    }
    // The program ends after the launch that is probed.
    if (const std::vector<LaunchValues> notes = read_notes(result.notes); !notes.empty())
        observation.notes = notes.back();
    observation.notes.buffers_read = {observation.settings.begin(), observation.settings.end()};
    for (const Tensor& input : observation.inputs) observation.notes.buffers_read.insert(input.buffer);
    observation.flow = std::move(result.reply.flow);
    return "";
}

std::optional<double> deviation(std::span<const double> got, const std::function<double(size_t)>& expected,
                                DType type) {
    const double tolerance = type == DType::f16 ? 0x1p-7 : type == DType::bf16 ? 0x1p-5 : is_float(type) ? 0x1p-13 : 0;
    const double finest = type == DType::f16 ? 0x1p-23 : 0;
    // A result near 0 may be the difference of two of the usual size.
    std::vector<double> sizes;
    for (const double value : got) sizes.push_back(std::isfinite(value) ? std::abs(value) : 0);
    const auto middle = sizes.begin() + std::ssize(sizes) / 2;
    std::ranges::nth_element(sizes, middle);
    double sum = 0;
    for (size_t i = 0; i < got.size(); ++i) {
        const double wanted = expected(i);
        const bool overflows =
            std::isinf(got[i]) && wanted * std::copysign(1, got[i]) > largest_finite(type) * (1 - tolerance);
        const bool is_close = std::abs(got[i] - wanted) <= tolerance * (std::abs(got[i]) + *middle) + finest;
        if (std::isnan(got[i]) ? !std::isnan(wanted) : std::isinf(got[i]) ? !overflows : !is_close) return std::nullopt;
        if (std::isnormal(got[i])) sum += std::abs(got[i] - wanted) / (std::abs(got[i]) + *middle);
    }
    return sum / static_cast<double>(got.size());
}

}  // namespace asctune
