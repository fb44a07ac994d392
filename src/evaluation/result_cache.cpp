#include "src/evaluation/result_cache.h"

#include <nlohmann/json.hpp>

#include "npu/record/record_json.h"
#include "toolkit/driver/cache.h"

namespace asctune {

inline void to_json(nlohmann::json& json, const Launch& launch) {
    npu::to_json(json, launch);
    json.update({{"pipe_share", launch.pipe_share}, {"metrics", launch.metrics}});
}
inline void from_json(const nlohmann::json& json, Launch& launch) {
    npu::from_json(json, launch);
    json.at("pipe_share").get_to(launch.pipe_share);
    json.at("metrics").get_to(launch.metrics);
}
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Phrase, en, zh)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(OutputCheck, passed, passed_officially, dtype, elements, mismatches,
                                   mean_relative_error, max_relative_error, max_absolute_error, threshold, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseResult, id, failure, cause, precision, outputs, findings, launches, source,
                                   time_us, wall_seconds, output_bytes, raw_profile, passed_as_is, has_data_path,
                                   cycles, simulated_demand)

namespace {
constexpr int kFormat = 2;
}

fs::path cache_entry(const fs::path& cache, const std::string& description) {
    return driver::entry_path(cache, digest(description));
}

void prune_results(const fs::path& cache) { driver::prune_entries(cache); }

std::optional<CaseResult> load_result(const fs::path& file) {
    if (!fs::exists(file)) return std::nullopt;
    try {
        const auto stored = nlohmann::json::from_cbor(read_file(file));
        return stored.at("format") == kFormat ? std::optional(stored.at("result").get<CaseResult>()) : std::nullopt;
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

void store_result(const fs::path& file, const CaseResult& result) {
    std::string bytes;
    nlohmann::json::to_cbor({{"format", kFormat}, {"result", result}}, bytes);
    write_file(file, bytes);
}

}  // namespace asctune
