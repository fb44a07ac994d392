#include "src/evaluate/data_path.h"

#include <fstream>

namespace asctune {
namespace {

/// Whether kernels touch most of the file's length in buffers that begin as it does.
bool is_on_device(const fs::path& file, const CaseResult& result, uint64_t npu::BufferUse::* touched) {
    std::string start(npu::kBlockBytes, '\0');
    std::ifstream stream(file, std::ios::binary);
    start.resize(stream.read(start.data(), std::ssize(start)).gcount());
    if (start.empty()) return false;
    uint64_t bytes = 0;
    for (const Launch& launch : result.launches) {
        for (const npu::BufferUse& buffer : launch.buffers) {
            if (std::string(buffer.head.begin(), buffer.head.end()).starts_with(start)) bytes += buffer.*touched;
        }
    }
    return 2 * bytes > fs::file_size(file);
}

}  // namespace

void trace_data_path(const Bindings& bindings, Outcome& outcome) {
    CaseResult& result = outcome.result;
    result.has_data_path = true;
    for (size_t i = 0; i < bindings.test_case->inputs.size(); ++i) {
        if (is_on_device(bindings.input(i), result, &npu::BufferUse::bytes_read))
            result.passed_as_is.push_back(fmt::format("input {}", i));
    }
    for (size_t i = 0; i < outcome.outputs.size(); ++i) {
        if (is_on_device(outcome.outputs[i].path, result, &npu::BufferUse::bytes_written))
            result.passed_as_is.push_back(fmt::format("output {}", i));
    }
}

void check_data_path(CaseResult& result, const CaseResult& baseline) {
    for (const std::string& tensor : baseline.passed_as_is) {
        if (!result.has_data_path || std::ranges::count(result.passed_as_is, tensor) > 0) continue;
        result.fail(
            Failure::less_work,
            fmt::format("the host computes: no device buffer holds {} as it is, and one did for the baseline", tensor));
    }
}

}  // namespace asctune
