#include "src/optimise/generate/trace/trace.h"

#include "src/optimise/generate/trace/reader.h"
#include "src/support/embedded.h"
#include "src/support/error.h"
#include "src/support/process.h"
#include "src/support/python.h"

namespace asctune::generator {
namespace {

using nlohmann::json;

Trace trace_in(const json& entry) {
    Trace trace{.obstacle = entry.value("obstacle", ""), .is_loose = entry.value("is_loose", false)};
    Case call;
    for (const json& input : entry.at("case").at("inputs")) {
        call.inputs.push_back({.shape = input.at("shape"),
                               .dtype = parse_dtype(input.at("dtype").get<std::string>()).value_or(DType::other),
                               .present = input.at("present"),
                               .list = input.at("list")});
    }
    trace.arguments = call.arguments();
    for (const char* kind : {"defaults", "attributes"}) {
        for (const auto& [name, text] : entry.at("case").at(kind).items()) trace.attributes[name] = text;
    }
    if (!trace.obstacle.empty()) return trace;
    for (const auto& [name, text] : entry.at("example").items())
        trace.example[name] = parse_number(text.get<std::string>()).value_or(0);
    read_graph(entry.at("graph"), trace);
    return trace;
}

}  // namespace

std::vector<Trace> trace_function(const json& function, std::span<const Case> cases, bool variants) {
    constexpr double kTimeoutSeconds = 300;
    const std::string file = function.at("golden");
    const bool uses_torch = std::regex_search(read_file(file), std::regex(R"((import\s[\w ,.]*|from\s+)\btorch\b)"));
    const auto& python = uses_torch ? python_with_torch() : python_with_numpy();
    if (!python && uses_torch) throw InputError("reading {} needs PyTorch: {}", file, kHowToGetTorch);
    if (!python) throw InputError("reading {} needs numpy: install python3-numpy, or set ASCTUNE_PYTHON", file);
    const ScratchFolder folder;
    write_tracer_files(folder.path());
    json request = {{"task", function}, {"front", uses_torch ? "torch" : "numpy"}, {"variants", variants}};
    for (const Case& test_case : cases) request["cases"].push_back(case_request(test_case));
    write_file(folder.path() / "request.json", request.dump(-1, ' ', false, json::error_handler_t::replace));
    const Exit exit =
        run_command({.arguments = {*python, "-B", "tracer.py"}, .folder = folder.path(), .timeout_s = kTimeoutSeconds});
    if (!exit.ok()) throw InputError("{}: tracing it {}", file, exit.describe());
    std::vector<Trace> traces;
    for (const json& entry : json::parse(read_file(folder.path() / "reply.json"))) traces.push_back(trace_in(entry));
    return traces;
}

json case_request(const Case& test_case) {
    json request = {
        {"id", test_case.id}, {"inputs", json::array()}, {"attributes", json::object()}, {"defaults", json::object()}};
    for (const TensorSpec& input : test_case.inputs) {
        request["inputs"].push_back({{"present", input.present},
                                     {"dtype", npu::name_of(input.dtype)},
                                     {"shape", input.shape},
                                     {"list", input.list}});
    }
    for (const auto& [name, value] : test_case.attributes)
        request[value.is_default ? "defaults" : "attributes"][name] = value.json;
    return request;
}

void write_tracer_files(const fs::path& folder) {
    for (const auto& [path, text] : embedded_files()) {
        if (path.starts_with("src/optimise/generate/trace/python/"))
            write_file(folder / fs::path(path).filename(), text);
    }
}

}  // namespace asctune::generator
