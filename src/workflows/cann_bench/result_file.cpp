#include "src/workflows/cann_bench/result_file.h"

#include <fmt/chrono.h>

#include "src/support/error.h"

namespace asctune {
namespace {

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json times_json(const CaseScore& entry) {
    return {{"elapsed_us", entry.elapsed_us > 0 ? Json(entry.elapsed_us) : Json()},
            {"speedup", or_null(entry.speedup())},
            {"baseline_perf_us", entry.baseline.vendor_us},
            {"t_hw_us", entry.baseline.floor_us},
            {"perf_score", or_null(entry.perf_score())},
            {"baseline_is_stand_in", entry.baseline.is_stand_in}};
}

Json error_of(const CaseScore& entry) { return entry.passed ? Json() : Json(entry.result.cause); }

Json accuracy_json(const Task& task, const CaseScore& entry) {
    if (!entry.ran) return {};
    Json outputs = Json::array();
    for (const OutputCheck& check : entry.result.outputs) {
        const size_t index = outputs.size();
        outputs.push_back({{"index", index},
                           {"name", index < task.outputs.size() ? task.outputs[index].name : ""},
                           {"dtype", check.dtype},
                           {"passed", check.passed_officially},
                           {"mismatch_count", check.mismatches},
                           {"total_count", check.elements},
                           {"threshold", check.threshold},
                           {"mere", check.mean_relative_error},
                           {"mare", check.max_relative_error},
                           {"max_diff", check.max_absolute_error}});
    }
    return {{"passed", entry.passed}, {"error_msg", error_of(entry)}, {"output_results", outputs}};
}

Json case_json(const Task& task, const CaseScore& entry) {
    std::map<std::string, double> kernels;
    for (const Launch& launch : entry.result.launches) kernels[launch.kernel] += launch.task_us;
    Json json = {
        {"rel_path", task.relative_path()},
        {"operator", task.name},
        {"case_id", task.relative_path() + "_" + entry.test_case.id},
        {"status", entry.passed ? "success" : "failed"},
        {"op_times", {{"device_kernels", kernels}}},
        {"accuracy", accuracy_json(task, entry)},
        {"failure_type", entry.passed ? Json() : Json(entry.ran ? "precision_mismatch" : "compile_runtime_error")},
        {"error_msg", error_of(entry)}};
    json.update(times_json(entry));
    return json;
}

double mean_speedup(const Scorecard& card) {
    double sum = 0;
    for (const CaseScore& entry : card.cases) sum += entry.speedup().value_or(0);
    return sum / static_cast<double>(std::max<size_t>(card.passed(), 1));
}

Json parts_json(const Scorecard& card) {
    return {{"score", card.score()},
            {"compilation_score", card.compilation_score()},
            {"function_score", card.function_score()},
            {"performance_score", card.performance_score()}};
}

}  // namespace

Json result_file_json(const Task& task, const Scorecard& card, const std::string& chip, std::time_t now) {
    const Json counts = {{"total_cases", card.cases.size()},
                         {"passed_cases", card.passed()},
                         {"failed_cases", card.cases.size() - card.passed()},
                         {"pass_rate", static_cast<double>(card.passed()) / static_cast<double>(card.cases.size())}};
    Json entry = {{"rel_path", task.relative_path()},
                  {"operator", task.name},
                  {"avg_speedup", mean_speedup(card)},
                  {"score_error_code", nullptr}};
    entry.update(counts);
    entry.update(parts_json(card));
    for (const CaseScore& scored : card.cases) entry["cases"].push_back(case_json(task, scored));
    Json summary = {{"total_operators", 1}, {"overall_score", card.score()}};
    summary.update(counts);
    Json json = {{"framework_version", "1.0.0"},
                 {"tasks_version", "1.0.0"},
                 {"eval_code", fmt::format("{}_eval_{:%Y%m%d_%H%M%S}", card.label, fmt::localtime(now))},
                 {"timestamp", fmt::format("{:%FT%T}", fmt::localtime(now))},
                 {"device", card.is_estimate() ? "virtual" : "npu:0"},
                 {"time_source", name_of(card.source)},
                 {"estimate", card.is_estimate()}};
    json.update(summary);
    json["summary"] = summary;
    json["setup_info"] = {{"metadata", {{"framework", "asctune"}, {"times", card.timing.en}}},
                          {"environment", {{"npu", chip}}}};
    json["operators"] = Json::array({entry});
    return json;
}

void apply_result_file(const fs::path& file, Scorecard& card) {
    try {
        Json entry = read_json(file).at("operators").at(0);
        if (entry["score_error_code"].is_string()) card.voided = entry["score_error_code"];
        std::map<std::string, Json> reported;
        for (const Json& found : entry.at("cases"))
            reported[split(found.at("case_id").get<std::string>(), "_").back()] = found;
        for (CaseScore& scored : card.cases) {
            Json& found = reported[scored.test_case.id];
            scored.passed = found["status"] == "success";
            scored.ran = scored.passed || found["failure_type"] == "precision_mismatch";
            if (scored.passed && found["elapsed_us"].is_number()) scored.elapsed_us = found["elapsed_us"];
            if (scored.passed) continue;
            scored.result.fail(scored.ran ? Failure::precision : Failure::run,
                               found["error_msg"].is_string() ? found["error_msg"] : "the evaluator gave no result");
        }
    } catch (const Json::exception& error) {
        throw InputError("{}: not a result file of CANN-Bench 1.0: {}", file.string(), error.what());
    }
}

Json score_json(const Scorecard& card) {
    Json json = parts_json(card);
    json.update({{"time_source", name_of(card.source)},
                 {"estimate", card.is_estimate()},
                 {"reference", card.reference.en},
                 {"result_file", card.result_file.string()}});
    for (const CaseScore& entry : card.cases) {
        Json scored = {{"id", entry.test_case.id}};
        scored.update(times_json(entry));
        const auto verdict = [&](bool passed) {
            return name_of(passed ? Precision::pass : entry.ran ? Precision::fail : Precision::not_checked);
        };
        scored.update({{"precision", verdict(entry.passed)},
                       {"strict_precision", verdict(entry.result.ok())},
                       {"failure", name_of(entry.passed ? Failure::none : entry.result.failure)},
                       {"cause", entry.result.cause}});
        json["cases"].push_back(scored);
    }
    return json;
}

}  // namespace asctune
