#include "src/precision/golden.h"

#include <nlohmann/json.hpp>

#include "src/cases/elements.h"
#include "src/support/embedded.h"
#include "src/support/error.h"
#include "src/support/process.h"
#include "src/support/python.h"

namespace asctune {
namespace {

using nlohmann::json;

std::string request_text(const GoldenRequest& request, const Case& test_case) {
    json text = {{"golden", request.script},
                 {"folder", request.folder},
                 {"float_type", npu::name_of(request.float_type)},
                 {"stated", !request.output_dtypes.empty()},
                 {"inputs", json::array()},
                 {"attributes", json::object()}};
    for (size_t i = 0; i < test_case.inputs.size(); ++i) {
        const TensorSpec& input = test_case.inputs[i];
        text["inputs"].push_back({{"path", input.present ? json(request.inputs[i]) : json()},
                                  {"dtype", npu::name_of(input.dtype)},
                                  {"shape", input.shape},
                                  {"list", input.list}});
    }
    for (const auto& [name, value] : test_case.attributes) text["attributes"][name] = value.json;
    for (const DType type : request.output_dtypes) text["output_dtypes"].push_back(npu::name_of(type));
    if (request.output_dtypes.empty()) text["output_dtypes"].push_back(test_case.dtype());
    return text.dump(-1, ' ', false, json::error_handler_t::replace);
}

DType dtype_named(const std::string& name) { return parse_dtype(name).value_or(DType::u8); }

TensorFile rounded(const json& output) {
    TensorFile result{output["path"].get<std::string>(), dtype_named(output["dtype"]), output["shape"]};
    const DType stored = dtype_named(output["stored"]);
    if (stored == result.dtype) return result;
    const fs::path wide = std::exchange(result.path, fs::path(result.path).replace_extension("rounded"));
    TensorReader reader(wide, stored);
    TensorWriter writer(result.path, result.dtype);
    std::vector<double> values;
    for (auto block = reader.next_block(); !block.empty(); block = reader.next_block()) {
        values.resize(block.size() / npu::size_of(stored));
        widen(stored, block.data(), values);
        writer.append(values);
    }
    writer.close();
    fs::remove(wide);
    return result;
}

}  // namespace

std::vector<TensorFile> run_golden(const GoldenRequest& request, const Case& test_case) {
    const auto& python = python_with_numpy();
    if (!python) throw InputError("the golden function needs numpy: install python3-numpy, or set ASCTUNE_PYTHON");
    fs::create_directories(request.folder);
    const Exit exit = run_command(
        {.arguments = {*python, "-B", "-c", std::string(embedded::kGoldenWorker), request_text(request, test_case)},
         .folder = request.script.parent_path(),
         .environment = {{"OPENBLAS_NUM_THREADS", "1"}},
         .timeout_s = request.timeout_s});
    if (!exit.ok()) {
        throw InputError("{}: on case {} it {}", request.script.filename().string(), test_case.id, exit.describe());
    }
    std::vector<TensorFile> outputs;
    for (const json& output : json::parse(read_file(request.folder / "outputs.json"))) {
        outputs.push_back(rounded(output));
    }
    return outputs;
}

}  // namespace asctune
