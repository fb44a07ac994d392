#include "src/evaluate/result_cache.h"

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
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trail, notes, sites)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseResult, id, failure, cause, precision, outputs, findings, warnings, standing,
                                   launches, source, time_us, wall_seconds, output_bytes, raw_profile, passed_as_is,
                                   has_data_path, trail, cycles, simulated_demand)

namespace {
constexpr int kFormat = 2;
}

ResultCache::ResultCache(fs::path folder, const Snapshot& snapshot) : folder_(std::move(folder)), reads_(snapshot) {
    if (!folder_.empty()) driver::prune_entries(folder_);
}

fs::path ResultCache::entry(const std::string& description) const {
    return driver::entry_path(folder_, digest(environment_ + description));
}

std::optional<std::string> ResultCache::find(const std::string& description) {
    if (folder_.empty() || !fs::exists(entry(description))) return std::nullopt;
    const std::string stored = read_file(entry(description));
    const std::string list = first_line(stored);
    const std::scoped_lock lock(mutex_);
    const auto [verdict, is_new] = lists_that_hold_.try_emplace(list);
    if (is_new && fs::exists(entry(list))) {
        const std::string text = read_file(entry(list));
        verdict->second = digest(text) == list && reads_.holds(text);
    }
    return verdict->second && stored != list ? std::optional(stored.substr(list.size() + 1)) : std::nullopt;
}

void ResultCache::keep(const std::string& description, std::string_view content) {
    if (folder_.empty()) return;
    try {
        std::unique_lock lock(mutex_);
        if (const std::string& list = reads_.list(); saved_list_.empty() || list.size() != saved_size_) {
            write_file(entry(digest(list)), list);
            saved_list_ = digest(list);
            saved_size_ = list.size();
        }
        const std::string stored = fmt::format("{}\n{}", saved_list_, content);
        lock.unlock();
        write_file(entry(description), stored);
    } catch (const std::runtime_error& error) {
        blame_full_disk(error.what());
        throw;
    }
}

std::string encode_result(const CaseResult& result) {
    std::string bytes;
    nlohmann::json::to_cbor({{"format", kFormat}, {"result", result}}, bytes);
    return bytes;
}

std::optional<CaseResult> decode_result(std::string_view bytes) {
    try {
        const auto stored = nlohmann::json::from_cbor(bytes);
        return stored.at("format") == kFormat ? std::optional(stored.at("result").get<CaseResult>()) : std::nullopt;
    } catch (const nlohmann::json::exception&) {
        return std::nullopt;
    }
}

std::optional<CaseResult> load_result(const fs::path& file) {
    return fs::exists(file) ? decode_result(read_file(file)) : std::nullopt;
}

void store_result(const fs::path& file, const CaseResult& result) { write_file(file, encode_result(result)); }

}  // namespace asctune
